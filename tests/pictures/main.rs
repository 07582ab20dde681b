//! Draws small scenes with Vulkan's validation on, and judges the pictures. See `docs/testing.md`.

mod harness;
mod oracle;

mod atlas;
mod cache;
mod debug_views;
mod fast_path;
mod lighting;
mod materials;
mod output;
mod sampling;
mod shadows;
mod sun;
