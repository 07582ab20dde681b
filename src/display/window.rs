//! The program's one window, which is the desktop view or the mirror.
//!
//! Windows blocks the event loop while a title bar is dragged, and X11 while its server is busy. So the loop keeps the
//! thread that it was made on, frames run on another, and the two share only a lock that is never held across a call.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    path::PathBuf,
    sync::{Arc, Mutex, mpsc},
    thread,
};

use anyhow::{Context, Result, anyhow};
use glam::UVec2;
use winit::{
    application::ApplicationHandler,
    dpi::{LogicalSize, PhysicalSize},
    error::EventLoopError,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy},
    keyboard::{Key, NamedKey},
    raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle},
    window::WindowId,
};

use super::{
    input::{Controls, Input, QualityKey, WindowKey},
    sidebar::{Sidebar, SidebarEvents},
};
use crate::gpu::{Swapchain, lock};

const NO_WINDOW: &str = "no window can be opened; start vrlab from a desktop, or use vrlab render";

/// What the frames' thread asks of the event loop.
pub enum Request {
    Show {
        title: &'static str,
    },
    /// Follows the title, for a user who has no terminal in sight.
    Tell(String),
    Hide,
    Exit,
}

/// A handle for any thread. None of its methods but `swapchain` waits for the window system.
#[derive(Clone)]
pub struct Window(Arc<Shared>);

struct Shared {
    window: winit::window::Window,
    handles: Handles,
    requests: EventLoopProxy<Request>,
    largest_px: UVec2,
    sidebar: Arc<Sidebar>,
    state: Mutex<State>,
}

struct State {
    size_px: UVec2,
    minimised: bool,
    closed: bool,
    wants_screenshot: bool,
    dropped_file: Option<PathBuf>,
    controls: Controls,
}

/// winit hands these out only on the event loop's thread.
struct Handles(RawDisplayHandle, RawWindowHandle);

// SAFETY: they go only to Vulkan, which may make a surface on any thread.
unsafe impl Send for Handles {}
unsafe impl Sync for Handles {}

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

    pub fn is_closed(&self) -> bool {
        lock(&self.0.state).closed
    }

    /// The last that was dropped on it since the last call.
    pub fn take_dropped_file(&self) -> Option<PathBuf> {
        lock(&self.0.state).dropped_file.take()
    }

    /// Those pressed since the last call, in order.
    pub fn take_quality_keys(&self) -> Vec<QualityKey> {
        std::mem::take(&mut lock(&self.0.state).controls.quality_keys)
    }

    pub fn sidebar(&self) -> &Arc<Sidebar> {
        &self.0.sidebar
    }

    /// Of what it shows next.
    pub fn wish_for_screenshot(&self) {
        lock(&self.0.state).wants_screenshot = true;
    }

    pub(super) fn wants_screenshot(&self) -> bool {
        lock(&self.0.state).wants_screenshot
    }

    pub(super) fn take_screenshot_wish(&self) -> bool {
        std::mem::take(&mut lock(&self.0.state).wants_screenshot)
    }

    pub(super) fn request(&self, request: Request) {
        // If the loop has ended, the window counts as closed, and frames stop.
        let _ = self.0.requests.send_event(request);
    }

    /// `None` while nothing of it can be seen.
    pub(super) fn size_px(&self) -> Option<UVec2> {
        let state = lock(&self.0.state);
        Some(state.size_px).filter(|size_px| size_px.min_element() > 0 && !state.minimised)
    }

    /// The size that it would have if it filled any of the monitors.
    pub(super) fn largest_px(&self) -> UVec2 {
        self.0.largest_px
    }

    pub(super) fn take_input(&self) -> Input {
        lock(&self.0.state).controls.take()
    }

    /// # Safety
    /// The result must be dropped before this handle is.
    pub(super) unsafe fn swapchain(&self) -> Result<Swapchain> {
        let Handles(display, window) = self.0.handles;
        // SAFETY: this handle keeps the window open.
        unsafe { Swapchain::open(display, window) }
    }

    fn open(
        event_loop: &ActiveEventLoop,
        [width, height]: [u32; 2],
        requests: EventLoopProxy<Request>,
    ) -> Result<Self> {
        let attributes = winit::window::Window::default_attributes().with_inner_size(LogicalSize::new(width, height));
        let window = event_loop.create_window(attributes.with_title("vrlab").with_visible(false))?;
        let size_px = to_px(window.inner_size());
        Ok(Self(Arc::new(Shared {
            handles: Handles(window.display_handle()?.as_raw(), window.window_handle()?.as_raw()),
            largest_px: event_loop.available_monitors().map(|monitor| to_px(monitor.size())).fold(size_px, UVec2::max),
            state: Mutex::new(State {
                size_px,
                minimised: false,
                closed: false,
                wants_screenshot: false,
                dropped_file: None,
                controls: Controls::new(),
            }),
            sidebar: Arc::default(),
            requests,
            window,
        })))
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

fn to_px(size: PhysicalSize<u32>) -> UVec2 {
    UVec2::new(size.width, size.height)
}

/// winit starts its messages with the place in its source that made them.
fn without_source_line(error: &EventLoopError) -> String {
    let text = error.to_string();
    text.split_once(": ").map_or(text.as_str(), |(_, reason)| reason).to_owned()
}
