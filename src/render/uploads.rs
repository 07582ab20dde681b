//! The first pass: copies the frame's plan into the GPU's own memory.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::BufferUsageFlags as Flags;
use glam::Vec3;

use super::Target;
use crate::{
    gpu::{Binding, Buffer, Gpu, Recorder, Usage},
    plan::{Plan, Planner},
    shader_data::*,
};

/// Enough that few scenes ever outgrow it.
const FIRST_STREAM_BYTES: usize = 1 << 20;

pub struct Uploads {
    gpu: Arc<Gpu>,
    frame: Buffer,
    objects: Buffer,
    light_spheres: Buffer,
    light_cones: Buffer,
    light_colors: Buffer,
    /// The one that the GPU fills for itself.
    bins: Buffer,
    shadow_maps: Buffer,
    patches: Buffer,
    pub instances: Buffer,
    pub hidden_area: Buffer,
    /// Clip x and y, and the eye.
    pub hidden_corners: Vec<Vec3>,
}

impl Uploads {
    pub fn new(gpu: &Arc<Gpu>, planner: &Planner, eyes: u32) -> Result<Self> {
        let storage = |name, size_bytes| Buffer::on_device(gpu, name, size_bytes, Flags::STORAGE_BUFFER);
        // Shaders read these as uniform or as storage buffers, whichever is faster for them.
        let either = |name, size_bytes: usize| {
            Buffer::on_device(
                gpu,
                name,
                size_bytes.max(UNIFORM_BYTES as usize),
                Flags::UNIFORM_BUFFER | Flags::STORAGE_BUFFER,
            )
        };
        let most_patches = ((planner.atlas_texels() / PATCH_TEXELS) as usize).pow(2);
        Ok(Self {
            gpu: gpu.clone(),
            frame: Buffer::on_device(gpu, "frame", size_of::<Frame>(), Flags::UNIFORM_BUFFER)?,
            objects: Buffer::filled(gpu, "objects", &planner.initial_objects(), Flags::STORAGE_BUFFER)?,
            light_spheres: either("light spheres", 0)?,
            light_cones: either("light cones", 0)?,
            light_colors: either("light colours", 0)?,
            bins: storage("light bins", planner.bin_grid().size_bytes(eyes))?,
            shadow_maps: either("shadow maps", planner.shadow_map_count() * size_of::<ShadowMap>())?,
            patches: storage("atlas patches", most_patches * size_of::<Patch>())?,
            instances: Buffer::on_device(gpu, "instances", FIRST_STREAM_BYTES, Flags::VERTEX_BUFFER)?,
            hidden_area: Buffer::on_device(gpu, "hidden area", FIRST_STREAM_BYTES, Flags::VERTEX_BUFFER)?,
            hidden_corners: Vec::new(),
        })
    }

    pub fn bindings(&self) -> [(u32, Binding<'_>); 11] {
        [
            (BINDING_FRAME, Binding::Uniform(&self.frame)),
            (BINDING_OBJECTS, Binding::Storage(&self.objects)),
            (BINDING_LIGHT_SPHERES, Binding::Uniform(&self.light_spheres)),
            (BINDING_LIGHT_CONES, Binding::Uniform(&self.light_cones)),
            (BINDING_LIGHT_COLORS, Binding::Uniform(&self.light_colors)),
            (BINDING_STORED_SPHERES, Binding::Storage(&self.light_spheres)),
            (BINDING_STORED_CONES, Binding::Storage(&self.light_cones)),
            (BINDING_BINS, Binding::Storage(&self.bins)),
            (BINDING_FEW_SHADOW_MAPS, Binding::Uniform(&self.shadow_maps)),
            (BINDING_SHADOW_MAPS, Binding::Storage(&self.shadow_maps)),
            (BINDING_PATCHES, Binding::Storage(&self.patches)),
        ]
    }

    pub fn record(&mut self, recorder: &mut Recorder, plan: &Plan, target: &Target) -> Result<()> {
        self.hidden_corners.clear();
        for (index, (eye, corners)) in target.eyes.iter().zip(target.hidden_area).enumerate() {
            let in_clip = |corner| 2.0 * (corner - eye.fov.top_left()) / eye.fov.span() - 1.0;
            let whole_triangles = corners.as_chunks::<3>().0.as_flattened();
            self.hidden_corners
                .extend(whole_triangles.iter().map(|&corner| Vec3::from((in_clip(corner), index as f32))));
        }
        grow(&self.gpu, &mut self.instances, size_of_val(&plan.draws.instances[..]))?;
        grow(&self.gpu, &mut self.hidden_area, size_of_val(&self.hidden_corners[..]))?;

        recorder.barrier(Usage::ShaderRead, Usage::CopyDestination);
        recorder.upload(&self.frame, &[plan.frame])?;
        recorder.upload_runs(&self.objects, &plan.moved_to, runs(&plan.moved))?;
        recorder.upload(&self.light_spheres, &plan.lights.spheres)?;
        recorder.upload(&self.light_cones, &plan.lights.cones)?;
        recorder.upload(&self.light_colors, &plan.lights.colors)?;
        recorder.upload(&self.shadow_maps, &plan.shadow_maps)?;
        recorder.upload(&self.patches, &plan.restored)?;
        recorder.upload_runs(&self.patches, &plan.cleared, [(plan.restored.len(), plan.cleared.len())])?;
        recorder.upload(&self.instances, &plan.draws.instances)?;
        recorder.upload(&self.hidden_area, &self.hidden_corners)?;
        recorder.barrier(Usage::CopyDestination, Usage::ShaderRead);
        Ok(())
    }
}

/// The start and length of each stretch of consecutive numbers.
fn runs(indices: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    indices.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run.len()))
}

fn grow(gpu: &Arc<Gpu>, stream: &mut Buffer, size_bytes: usize) -> Result<()> {
    if size_bytes > stream.size_bytes() {
        *stream = Buffer::on_device(gpu, "a frame's vertex stream", 2 * size_bytes, Flags::VERTEX_BUFFER)?;
    }
    Ok(())
}
