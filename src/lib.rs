//! vrlab: a forward renderer that puts a person inside a lit glTF scene.
//!
//! `docs/architecture.md` shows how the modules fit together.

pub mod app;
pub mod bake;
pub mod cli;
pub mod config;
pub mod display;
pub mod governor;
pub mod gpu;
pub mod plan;
#[cfg(test)]
mod reference;
pub mod render;
pub mod scene;
#[cfg(test)]
mod schemas;
pub mod shader_data;
pub mod texture;
