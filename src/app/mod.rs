//! The frame loop, and the loop around it that opens displays.

mod build;
mod clock;
mod content;
mod displays;
mod edits;
mod ground;
mod hands;
mod inspector;
mod overload;
mod quality;
mod stage;
mod stats;
mod studio;
mod viewer;
mod visit;
mod watcher;

use std::{
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

pub use content::{Content, Source, load_scene};
pub use displays::run;
pub use ground::Ground;
pub use hands::{Hands, World};
pub use stage::Stage;
pub use studio::Studio;
pub use viewer::Viewer;
pub use watcher::Watcher;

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
    /// A load that takes longer than this shows its progress on the panel.
    pub progress_after: Duration,
    /// Any thread may set it, to end the run in good order.
    pub quit: Arc<AtomicBool>,
    pub loaders: Loaders,
}
