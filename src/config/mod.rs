//! Settings. `config/config.toml` holds the defaults and says what each key means.
//!
//! Also the reading of files that people write by hand, which scene files and governor loads share.

pub mod files;
mod layers;
mod ranges;
mod settings;
pub mod toml_file;

pub use layers::{Loaded, UsageError, load};
pub use ranges::LARGEST_SCALE;
pub use settings::*;
