//! The passes of a frame.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use glam::{UVec2, Vec2};

use crate::{
    config::Config,
    gpu::{Gpu, Image, Recorder},
    plan::Eye,
    scene::{Pose, Scene},
};

/// What stays the same in all of a display's frames.
#[derive(Clone, Debug)]
pub struct TargetSpec {
    /// 8-bit sRGB.
    pub color_format: vk::Format,
    /// `D32_SFLOAT` or `D16_UNORM`, if the display wants depth.
    pub depth_format: Option<vk::Format>,
    /// The largest size that a frame may have.
    pub max_size_px: UVec2,
    /// One or two.
    pub eyes: u32,
}

/// Where one frame goes. The images have a layer for each eye. They arrive and are left in their attachment usage.
pub struct Target<'a> {
    pub color: &'a Image,
    pub depth: Option<&'a Image>,
    /// Drawn from the top left corner. Nothing outside it is touched.
    pub size_px: UVec2,
    pub eyes: &'a [Eye],
    /// For each eye, triangles that the lens hides, as corners on the plane one metre ahead of it.
    pub hidden_area: [&'a [Vec2]; 2],
}

/// A scene on the GPU.
pub struct Renderer {}

impl Renderer {
    pub fn new(_gpu: &Arc<Gpu>, _scene: &Scene, _config: &Config, _spec: &TargetSpec) -> Result<Self> {
        Ok(Self {})
    }

    pub fn draw(&mut self, _recorder: &mut Recorder, _scene: &Scene, _pose: &Pose, _target: &Target) -> Result<()> {
        anyhow::bail!("the passes are not written yet")
    }
}
