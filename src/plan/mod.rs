//! Per-frame decisions, as plain data.

mod view;

pub use view::{Eye, Fov, NEAR_M, rigid};
