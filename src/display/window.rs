//! The program's one window, which is the desktop view or the mirror.
//!
//! Windows blocks the event loop while a title bar is dragged, and X11 while its server is busy. So the loop keeps the
//! thread that it was made on, frames run on another, and the two share only a lock that is never held across a call.

mod host;

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
};

use anyhow::Result;
use glam::UVec2;
use winit::{
    dpi::{LogicalSize, PhysicalSize},
    event_loop::{ActiveEventLoop, EventLoopProxy},
    raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle},
};

use super::{
    input::{Controls, Input, QualityKey},
    sidebar::Sidebar,
};
use crate::gpu::{Swapchain, lock};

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

fn to_px(size: PhysicalSize<u32>) -> UVec2 {
    UVec2::new(size.width, size.height)
}
