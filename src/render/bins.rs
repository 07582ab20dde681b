//! The pass that sorts lights into bins. `shaders/bins.glsl` describes them.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use glam::UVec3;

use super::{
    Target,
    pipelines::{Workshop, shader},
};
use crate::{
    gpu::{Binding, Buffer, Gpu, Pipeline, Recorder, Usage},
    scene::{LightKind, MAX_LIGHTS, Scene},
    shader_data::{BIN_SLICES, BIN_TILES, BINDING_BINS, MAX_BIN_WORDS, REFERENCE},
};

const _: () = assert!(MAX_LIGHTS <= 32 * MAX_BIN_WORDS as usize);

pub fn bin_words(scene: &Scene) -> u32 {
    scene.lights.iter().filter(|light| light.kind != LightKind::Sun).count().div_ceil(32) as u32
}

pub struct Bins {
    /// Absent where nothing reads the bins.
    pipeline: Option<Pipeline>,
    _buffer: Buffer,
}

impl Bins {
    pub fn buffer(gpu: &Arc<Gpu>, scene: &Scene, eyes: u32) -> Result<Buffer> {
        let words = bin_words(scene) + bin_words(scene).div_ceil(32);
        let size_bytes = (eyes * BIN_TILES * BIN_TILES * BIN_SLICES * words) as usize * size_of::<u32>();
        Buffer::on_device(gpu, "light bins", size_bytes, vk::BufferUsageFlags::STORAGE_BUFFER)
    }

    pub fn binding(buffer: &Buffer) -> (u32, Binding<'_>) {
        (BINDING_BINS, Binding::Storage(buffer))
    }

    pub fn new(workshop: &Workshop, buffer: Buffer) -> Result<Self> {
        let needed = workshop.specialization.bin_words > 0 && workshop.specialization.options & REFERENCE == 0;
        Ok(Self { pipeline: needed.then(|| workshop.compute(shader!("bins.comp"))).transpose()?, _buffer: buffer })
    }

    pub fn record(&self, recorder: &mut Recorder, plan: &crate::plan::Plan, target: &Target) {
        let Some(pipeline) = &self.pipeline else { return };
        let tiles =
            (target.size_px.as_vec2() * plan.frame.tiles_per_px).ceil().as_uvec2().min(glam::UVec2::splat(BIN_TILES));
        recorder.barrier(Usage::ShaderRead, Usage::ComputeWrite);
        recorder.bind_pipeline(pipeline);
        recorder.dispatch(UVec3::from((tiles, target.eyes.len() as u32)));
        recorder.barrier(Usage::ComputeWrite, Usage::ShaderRead);
    }
}
