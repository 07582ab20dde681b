//! The frame loop.

mod studio;

pub use studio::Studio;
