//! The frame loop, and the loop around it that opens displays.

mod clock;
mod displays;
mod floor;
mod quality;
mod stage;
mod stats;
mod studio;
mod viewer;
mod visit;

use std::{
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
};

pub use displays::run;
pub use stage::Stage;
pub use studio::Studio;

use crate::display::xr::Loaders;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// The headset, and the desktop view for as long as there is none.
    Either,
    Headset,
    Desktop,
}

pub struct Options {
    pub mode: Mode,
    /// Stops after drawing this many.
    pub frames: Option<u64>,
    /// A CSV file that gets a row for each frame.
    pub stats: Option<PathBuf>,
    /// Any thread may set it, to end the run in good order.
    pub quit: Arc<AtomicBool>,
    pub loaders: Loaders,
}
