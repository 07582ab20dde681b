//! A display that keeps its picture, for `render`, `bench` and tests.

use std::sync::Arc;

use anyhow::{Context, Result};
use ash::vk;
use glam::UVec2;
use image::{GenericImage, RgbImage, RgbaImage, buffer::ConvertBuffer};

use crate::{
    gpu::{Buffer, Gpu, Image, ImageSpec, Standalone, Usage},
    plan::Eye,
    render::{Target, TargetSpec},
};

pub struct Offscreen {
    gpu: Arc<Gpu>,
    color: Image,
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
        Ok(Self { gpu, color })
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

    /// Waits for the frames submitted so far, and returns the last one with its eyes side by side.
    pub fn picture(&self) -> Result<RgbImage> {
        let ImageSpec { size_px: UVec2 { x: width, y: height }, layers, .. } = self.color.spec;
        let layer_bytes = 4 * width as usize * height as usize;
        let readback = Buffer::for_readback(&self.gpu, "the picture's copy", layer_bytes * layers as usize)?;
        self.gpu.run(|recorder| {
            recorder.transition(&self.color, Usage::ColorAttachment, Usage::CopySource);
            recorder.download(&self.color, &readback);
            recorder.transition(&self.color, Usage::CopySource, Usage::ColorAttachment);
            Ok(())
        })?;
        let mut picture = RgbImage::new(width * layers, height);
        for (eye, texels) in (0..layers).zip(readback.bytes().chunks_exact(layer_bytes)) {
            let layer = RgbaImage::from_raw(width, height, texels.to_vec()).context("the picture's copy is short")?;
            picture.copy_from::<RgbImage>(&layer.convert(), eye * width, 0)?;
        }
        Ok(picture)
    }
}
