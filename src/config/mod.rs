//! Settings. `config/config.toml` holds the defaults and says what each key means.

mod settings;

pub use settings::*;
