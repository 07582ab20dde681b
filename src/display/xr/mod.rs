//! The headset, through OpenXR.

mod actions;
mod counters;
mod headset;
mod profiles;
mod runtime;
mod search;
mod session;
mod size;
mod swapchain;
mod views;

pub use headset::Headset;
pub use runtime::{Loaders, Missing, Runtime, System};
pub use search::{Found, Search, find};
pub use session::Session;
pub use size::EyeSize;

const STEREO: openxr::ViewConfigurationType = openxr::ViewConfigurationType::PRIMARY_STEREO;

/// Compositors filter past the submitted rectangle, so this much more of the scene is drawn on each side of it.
pub const GUARD_PX: u32 = 2;
