//! vrlab: a forward renderer that puts a person inside a lit glTF scene.
//!
//! `docs/architecture.md` shows how the modules fit together.

pub mod config;
pub mod scene;
