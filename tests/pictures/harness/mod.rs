//! What the tests share: scenes, eyes, a validated renderer, and ways to judge its pictures.

mod compare;
mod eyes;
mod rig;
mod shapes;
mod staging;
mod swatch;
mod validation;
mod warnings;

pub use compare::*;
pub use eyes::*;
pub use rig::*;
pub use shapes::*;
pub use staging::*;
pub use swatch::*;
pub use validation::ValidatedGpu;
pub use warnings::take_warnings;
