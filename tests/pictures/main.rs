//! Draws small scenes with Vulkan's validation on, and judges the pictures. See `docs/testing.md`.

#[expect(dead_code, reason = "only the means to write a file are used here")]
#[path = "../files/support.rs"]
mod files;
mod harness;
mod oracle;

mod atlas;
mod atmosphere;
mod baked;
mod cache;
mod debug_views;
mod deformation;
mod distance;
mod fast_path;
mod finishes;
mod lighting;
mod lines;
mod materials;
mod output;
mod path_traced;
mod report;
mod sampling;
mod scenes;
mod shadows;
mod sun;
