//! A display that keeps its picture, for `render`, `bench` and tests.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;
use glam::{Affine3A, UVec2};
use image::{GenericImage, RgbImage, RgbaImage, buffer::ConvertBuffer};

use super::{Begun, Display, Frame};
use crate::{
    gpu::{Buffer, FrameQueue, Gpu, Image, ImageSpec, Recorder, Semaphores, Standalone, Usage},
    plan::{Eye, Fov},
    render::{Target, TargetSpec},
};

const VERTICAL_FOV_RAD: f32 = 100f32.to_radians();

pub struct Offscreen {
    gpu: Arc<Gpu>,
    color: Image,
    eyes: Vec<Eye>,
}

impl Offscreen {
    pub fn open(size_px: UVec2, eyes: u32) -> Result<Self> {
        Self::on(Gpu::new(&Standalone, &[], &[])?, size_px, eyes)
    }

    pub fn on(gpu: Arc<Gpu>, size_px: UVec2, eyes: u32) -> Result<Self> {
        use vk::ImageUsageFlags as Flags;
        let spec = ImageSpec::new(vk::Format::R8G8B8A8_SRGB, size_px, Flags::COLOR_ATTACHMENT | Flags::TRANSFER_SRC);
        let color = Image::new(&gpu, "the picture", ImageSpec { layers: eyes, ..spec })?;
        gpu.run(|recorder| {
            recorder.transition(&color, Usage::Discarded, Usage::ColorAttachment);
            Ok(())
        })?;
        Ok(Self { gpu, color, eyes: Vec::new() })
    }

    pub fn eyes(world_from_head: Affine3A, size_px: UVec2, count: u32) -> Vec<Eye> {
        Eye::set(world_from_head, Fov::symmetric(VERTICAL_FOV_RAD, size_px), count)
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    pub fn spec(&self) -> TargetSpec {
        let spec = self.color.spec;
        TargetSpec { color_format: spec.format, depth_format: None, max_size_px: spec.size_px, eyes: spec.layers }
    }

    pub fn target<'a>(&'a self, eyes: &'a [Eye]) -> Target<'a> {
        Target { color: &self.color, depth: None, size_px: self.color.spec.size_px, eyes, hidden_area: [&[]; 2] }
    }

    pub(super) fn image(&self) -> &Image {
        &self.color
    }

    /// Waits for the frames submitted so far, and returns the last one with its eyes side by side.
    pub fn picture(&self) -> Result<RgbImage> {
        read_back(&self.gpu, &self.color, Usage::ColorAttachment)
    }
}

/// Waits for all that has been submitted, and returns an RGBA image's layers side by side. It stays in `usage`.
pub(super) fn read_back(gpu: &Arc<Gpu>, image: &Image, usage: Usage) -> Result<RgbImage> {
    let ImageSpec { size_px: UVec2 { x: width, y: height }, layers, .. } = image.spec;
    let layer_bytes = 4 * width as usize * height as usize;
    let readback = Buffer::for_readback(gpu, "the picture's copy", layer_bytes * layers as usize)?;
    gpu.run(|recorder| {
        recorder.transition(image, usage, Usage::CopySource);
        recorder.download(image, &readback);
        recorder.transition(image, Usage::CopySource, usage);
        Ok(())
    })?;
    let mut picture = RgbImage::new(width * layers, height);
    for (eye, texels) in (0..layers).zip(readback.bytes().chunks_exact(layer_bytes)) {
        let layer = RgbaImage::from_raw(width, height, texels.to_vec()).context("the picture's copy is short")?;
        picture.copy_from::<RgbImage>(&layer.convert(), eye * width, 0)?;
    }
    Ok(picture)
}

impl Display for Offscreen {
    fn gpu(&self) -> &Arc<Gpu> {
        self.gpu()
    }

    fn spec(&self) -> TargetSpec {
        self.spec()
    }

    fn begin(&mut self) -> Result<Begun> {
        Ok(Begun::Frame(Frame::default()))
    }

    fn aim(&mut self, world_from_room: Affine3A, _scale: f32) -> Target<'_> {
        let ImageSpec { size_px, layers, .. } = self.color.spec;
        self.eyes = Self::eyes(world_from_room, size_px, layers);
        self.target(&self.eyes)
    }

    fn submit(&mut self, recorder: Recorder, frames: &mut FrameQueue) -> Result<()> {
        frames.submit(recorder, Semaphores::default()).map(drop)
    }
}
