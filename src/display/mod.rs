//! Where frames go: a headset, a window or an image.
//!
//! A display places its eyes in its *room*. A headset's room has its origin on the real floor. The other displays
//! track nothing, so their room is the head itself.

mod controller;
mod deadline;
mod desktop;
mod input;
mod loss;
mod mirror;
mod offscreen;
mod presenter;
mod screenshot;
mod sidebar;
mod window;
mod worker;
pub mod xr;

use std::{sync::Arc, time::Duration};

use anyhow::Result;
pub use controller::{Controller, Controllers};
pub use deadline::{Deadline, exit_now};
pub use desktop::Desktop;
use glam::Affine3A;
pub use input::{Input, QualityKey};
pub use loss::Loss;
pub use offscreen::Offscreen;
pub use sidebar::{Sidebar, SidebarInput};
pub use window::Window;

use crate::{
    gpu::{FrameQueue, Gpu, Recorder},
    render::{Target, TargetSpec},
};

/// How long a display with nothing to draw rests, so that it does not spin.
const IDLE_PAUSE: Duration = Duration::from_millis(5);

/// Each `begin` that yields a frame is followed by one `aim` and one `submit`.
pub trait Display {
    fn gpu(&self) -> &Arc<Gpu>;

    fn spec(&self) -> TargetSpec;

    /// Waits until the next frame is due.
    fn begin(&mut self) -> Result<Begun>;

    /// Fixes the frame's eyes and its size. Only a headset has a scale other than 1.
    fn aim(&mut self, world_from_room: Affine3A, scale: f32) -> Target<'_>;

    /// Submits the commands and shows the result.
    fn submit(&mut self, recorder: Recorder, frames: &mut FrameQueue) -> Result<()>;

    /// Whether its frames are tracked, and may have controllers.
    fn is_headset(&self) -> bool {
        false
    }

    /// A short pulse in the left (0) or the right controller.
    fn tick(&self, _hand: usize) {}

    /// An OpenXR runtime's own measurements, if it offers any.
    fn runtime_counters(&self) -> Option<String> {
        None
    }
}

#[expect(clippy::large_enum_variant, reason = "there is one at a time, and a box would be made in every frame")]
pub enum Begun {
    Frame(Frame),
    /// Nobody would see a frame just now. Ask again.
    Idle,
    /// The runtime wants the program to end.
    Exit,
}

#[derive(Default)]
pub struct Frame {
    /// Only a headset has these.
    pub tracked: Option<Tracked>,
    pub input: Input,
}

/// What the OpenXR runtime says of a frame. The times are passed on unchecked.
#[derive(Clone, Copy, Default)]
pub struct Tracked {
    pub room_from_head: Affine3A,
    pub display_time_ns: i64,
    pub period_ns: i64,
    pub refresh_hz: Option<f32>,
    /// False while the runtime shows something of its own over the scene, such as a dashboard.
    pub focused: bool,
    pub controllers: Controllers,
}
