//! Where frames go: a headset, a window or an image.

mod offscreen;

pub use offscreen::Offscreen;
