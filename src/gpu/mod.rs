//! A thin owning layer over ash and gpu-allocator. Its callers need no `unsafe`.
//!
//! It keeps handles alive for as long as the GPU uses them. Layouts, barriers and ranges are the caller's to get
//! right, and the tests check those with the validation layer.

mod bindings;
mod buffer;
mod commands;
mod device;
mod frames;
mod image;
mod owned;
mod pipeline;
mod recorder;
mod shading_rate;
mod swapchain;
mod usage;

pub use bindings::{Binding, Bindings};
pub use buffer::Buffer;
pub use commands::Semaphores;
pub use device::{Gpu, INSTALL_A_DRIVER, Provider, Standalone, lock};
pub use frames::{FrameQueue, FrameTiming};
pub use image::{Image, ImageSpec, Sampler};
pub use owned::Owned;
pub use pipeline::{Blend, GraphicsSpec, Pipeline, Rate, Shader, VertexStream};
pub use recorder::{Attachment, Load, Recorder, Region, Rendering};
pub use shading_rate::RateMaps;
pub use swapchain::Swapchain;
pub use usage::Usage;
