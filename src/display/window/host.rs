//! The event loop, which opens the window and keeps its state up to date.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::mpsc,
    thread,
};

use anyhow::{Context, Result, anyhow};
use winit::{
    application::ApplicationHandler,
    error::EventLoopError,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy},
    keyboard::{Key, NamedKey},
    window::WindowId,
};

use super::{Request, Window, to_px};
use crate::{
    display::{input::WindowKey, sidebar::SidebarEvents},
    gpu::lock,
};

const NO_WINDOW: &str = "no window can be opened; start vrlab from a desktop, or use vrlab render";

impl Window {
    pub fn event_loop() -> Result<EventLoop<Request>, EventLoopError> {
        EventLoop::with_user_event().build()
    }

    /// Runs `frames` on a new thread, with a hidden window or the reason why there is none, and serves that window.
    pub fn host<T: Send>(
        event_loop: Result<EventLoop<Request>, EventLoopError>,
        size: [u32; 2],
        frames: impl FnOnce(Result<Window>) -> T + Send,
    ) -> T {
        let event_loop = match event_loop {
            Ok(event_loop) => event_loop,
            Err(error) => return frames(Err(anyhow!(without_source_line(&error)).context(NO_WINDOW))),
        };
        let requests = event_loop.create_proxy();
        let (opened, window) = mpsc::channel();
        thread::scope(|scope| {
            let mut host =
                Host { size, requests: requests.clone(), opened: Some(opened), window: None, title: "", sidebar: None };
            let frames = scope.spawn(move || {
                let window = window.recv().unwrap_or_else(|_| Err(anyhow!(NO_WINDOW)));
                let outcome = catch_unwind(AssertUnwindSafe(|| frames(window)));
                // If the loop has ended already, there is nobody to tell.
                let _ = requests.send_event(Request::Exit);
                outcome
            });
            if let Err(error) = event_loop.run_app(&mut host) {
                log::warn!("the window has failed: {}", without_source_line(&error));
            }
            host.opened = None;
            if let Some(window) = &host.window {
                lock(&window.0.state).closed = true;
            }
            frames.join().flatten().unwrap_or_else(|panic| resume_unwind(panic))
        })
    }
}

struct Host {
    size: [u32; 2],
    requests: EventLoopProxy<Request>,
    opened: Option<mpsc::Sender<Result<Window>>>,
    window: Option<Window>,
    title: &'static str,
    /// Absent while the sidebar is closed.
    sidebar: Option<SidebarEvents>,
}

impl Host {
    fn fit_sidebar(&self) {
        if let Some((sidebar, window)) = self.sidebar.as_ref().zip(self.window.as_ref()) {
            sidebar.fit(window.size_px().unwrap_or_default(), window.0.window.scale_factor() as f32);
        }
    }
}

impl ApplicationHandler<Request> for Host {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(opened) = self.opened.take() {
            let window = Window::open(event_loop, self.size, self.requests.clone()).context(NO_WINDOW);
            self.window = window.as_ref().ok().cloned();
            opened.send(window).expect("the frames' thread waits for its window");
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, request: Request) {
        match (request, &self.window) {
            (Request::Exit, _) => event_loop.exit(),
            (Request::Show { title }, Some(Window(shared))) => {
                self.title = title;
                shared.window.set_title(&format!("{title} (F1 inspects, F12 takes a screenshot)"));
                shared.window.set_visible(true);
            }
            (Request::Tell(news), Some(Window(shared))) => shared.window.set_title(&format!("{}: {news}", self.title)),
            (Request::Hide, Some(Window(shared))) => {
                self.sidebar = None;
                shared.window.set_visible(false);
            }
            (_, None) => {}
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(Window(shared)) = &self.window else { return };
        let cursor_px = lock(&shared.state).controls.cursor_px;
        if self.sidebar.as_mut().is_some_and(|sidebar| sidebar.take(&shared.window, &event, cursor_px)) {
            return;
        }
        let mut state = lock(&shared.state);
        match event {
            WindowEvent::Resized(size) => state.size_px = to_px(size),
            WindowEvent::DroppedFile(file) => state.dropped_file = Some(file),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => state.closed = true,
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.logical_key == Key::Named(NamedKey::Escape) && event.state.is_pressed() && !event.repeat =>
            {
                state.closed = true
            }
            event => match state.controls.handle(&event) {
                Some(WindowKey::Screenshot) => state.wants_screenshot = true,
                Some(WindowKey::ToggleInspector) => {
                    drop(state);
                    self.sidebar = self.sidebar.is_none().then(|| SidebarEvents::open(&shared.sidebar, &shared.window));
                    self.fit_sidebar();
                }
                None => {}
            },
        }
    }

    /// X11 has no event for minimising, but whatever it sends then wakes the loop.
    fn about_to_wait(&mut self, _: &ActiveEventLoop) {
        if let Some(Window(shared)) = &self.window {
            let minimised = shared.window.is_minimized() == Some(true);
            lock(&shared.state).minimised = minimised;
        }
        self.fit_sidebar();
    }
}

/// winit starts its messages with the place in its source that made them.
fn without_source_line(error: &EventLoopError) -> String {
    let text = error.to_string();
    text.split_once(": ").map_or(text.as_str(), |(_, reason)| reason).to_owned()
}
