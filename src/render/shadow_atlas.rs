//! The pass that brings the shadow atlas up to date, once for both eyes.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, ImageUsageFlags as Flags};
use glam::{UVec2, UVec3};

use super::{
    geometry::{CUTOUT_STREAMS, Meshes, SHAPE_STREAMS},
    pipelines::{DEPTH_FORMAT, MOST_GROUPS, MeshPipelines, Workshop, depth_only, plain_spec, shader},
};
use crate::{
    gpu::{
        Attachment, Binding, Gpu, GraphicsSpec, Image, ImageSpec, Load, Pipeline, Recorder, Rendering, Sampler, Usage,
    },
    plan::{Plan, TileJob},
    shader_data::*,
};

/// Between passes, all three images are ready for shaders.
pub struct AtlasImages {
    atlas: Image,
    /// The same tiles, with only their static casters.
    cache: Image,
    /// `shaders/depth_ranges.comp` describes it.
    depth_ranges: Image,
    comparing: Sampler,
    nearest: Sampler,
}

impl AtlasImages {
    pub fn new(gpu: &Arc<Gpu>, side_texels: u32) -> Result<Self> {
        let size = UVec2::splat(side_texels);
        let depths = ImageSpec::new(DEPTH_FORMAT, size, Flags::DEPTH_STENCIL_ATTACHMENT | Flags::SAMPLED);
        let ranges = ImageSpec::new(vk::Format::R32G32_SFLOAT, size / 2, Flags::STORAGE | Flags::SAMPLED);
        let clamp = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        let nearest = vk::SamplerCreateInfo::default().address_mode_u(clamp).address_mode_v(clamp);
        let linear = nearest.mag_filter(vk::Filter::LINEAR).min_filter(vk::Filter::LINEAR);
        let comparing = linear.compare_enable(true).compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        let images = Self {
            atlas: Image::new(gpu, "the shadow atlas", depths)?,
            cache: Image::new(gpu, "the shadow cache", depths)?,
            depth_ranges: Image::new(gpu, "the shadow atlas's depth ranges", ranges)?,
            comparing: Sampler::new(gpu, "shadow comparison", &comparing)?,
            nearest: Sampler::new(gpu, "shadow texels", &nearest)?,
        };
        gpu.run(|recorder| {
            recorder.transition(&images.cache, Usage::Discarded, Usage::ShaderRead);
            recorder.transition(&images.depth_ranges, Usage::Discarded, Usage::ShaderRead);
            // Depth ranges at a tile's edge read a little of its neighbours, which must not be NaN.
            draw_into(recorder, &images.atlas, Usage::Discarded, Load::Clear([0.0; 4]), |_| {});
            Ok(())
        })?;
        Ok(images)
    }

    pub fn bindings(&self) -> [(u32, Binding<'_>); 5] {
        let texture = |image, sampler| Binding::Textures(vec![(image, sampler)]);
        [
            (BINDING_ATLAS, texture(&self.atlas, &self.comparing)),
            (BINDING_ATLAS_DEPTHS, texture(&self.atlas, &self.nearest)),
            (BINDING_CACHE, texture(&self.cache, &self.nearest)),
            (BINDING_DEPTH_RANGES, texture(&self.depth_ranges, &self.nearest)),
            (BINDING_DEPTH_RANGES_OUT, Binding::StorageImage(&self.depth_ranges)),
        ]
    }
}

pub struct ShadowAtlas {
    images: AtlasImages,
    clipped_casters: MeshPipelines,
    clamped_casters: MeshPipelines,
    restore: Pipeline,
    find_depth_ranges: Pipeline,
}

impl ShadowAtlas {
    pub fn new(workshop: &Workshop, images: AtlasImages) -> Result<Self> {
        let casters = |depth_clamp: bool, used_by: u32| {
            let used = workshop.specialization.options & used_by != 0;
            let key = |surface: u32| (used && surface & (BLENDED | LINES | POINTS) == 0).then(|| depth_only(surface));
            workshop.for_meshes(key, |surface| match surface & MASKED {
                0 => GraphicsSpec { streams: SHAPE_STREAMS, depth_clamp, ..plain_spec(shader!("caster.vert")) },
                _ => GraphicsSpec {
                    fragment: Some(shader!("cutout.frag")),
                    streams: CUTOUT_STREAMS,
                    depth_clamp,
                    ..plain_spec(shader!("caster_cutout.vert"))
                },
            })
        };
        Ok(Self {
            images,
            clipped_casters: casters(false, SPOT_SHADOWS | CUBE_SHADOWS)?,
            clamped_casters: casters(true, SUN_SHADOWS)?,
            restore: workshop.graphics(&GraphicsSpec {
                fragment: Some(shader!("restore.frag")),
                depth_test: vk::CompareOp::ALWAYS,
                ..plain_spec(shader!("restore.vert"))
            })?,
            find_depth_ranges: workshop.compute(shader!("depth_ranges.comp"))?,
        })
    }

    pub fn record(&self, recorder: &mut Recorder, plan: &Plan, meshes: &Meshes) {
        meshes.bind(recorder);
        if !plan.cache_jobs.is_empty() {
            draw_into(recorder, &self.images.cache, Usage::ShaderRead, Load::Keep, |recorder| {
                self.draw_tiles(recorder, &plan.cache_jobs, plan, meshes);
            });
        }
        let patches = plan.restored.len() + plan.cleared.len();
        if patches > 0 {
            draw_into(recorder, &self.images.atlas, Usage::ShaderRead, Load::Keep, |recorder| {
                recorder.bind_pipeline(&self.restore);
                recorder.draw(0..6 * plan.restored.len() as u32, 0..1);
                self.draw_tiles(recorder, &plan.atlas_jobs, plan, meshes);
            });

            self.update_depth_ranges(recorder, patches);
        }
    }

    fn draw_tiles(&self, recorder: &mut Recorder, jobs: &[TileJob], plan: &Plan, meshes: &Meshes) {
        for job in jobs {
            recorder.set_viewport(job.square.origin_texels, UVec2::splat(job.square.side_texels));
            let origin_texels = job.square.origin_texels + UVec2::Y * job.rows.start;
            let size_texels = UVec2::new(job.square.side_texels, job.rows.len() as u32);
            recorder.set_scissor(origin_texels, size_texels);
            if job.clear {
                recorder.clear_depth(origin_texels, size_texels);
            }
            recorder.push_constants(size_of::<Material>(), &job.tile_from_world);
            let pipelines = if job.clamp_depth { &self.clamped_casters } else { &self.clipped_casters };
            meshes.draw(recorder, &plan.draws.list[job.draws.clone()], pipelines);
        }
    }

    fn update_depth_ranges(&self, recorder: &mut Recorder, patches: usize) {
        recorder.transition(&self.images.depth_ranges, Usage::ShaderRead, Usage::ComputeWrite);
        recorder.bind_pipeline(&self.find_depth_ranges);
        for first in (0..patches).step_by(MOST_GROUPS) {
            if first > 0 {
                // Patches may overlap.
                recorder.barrier(Usage::ComputeWrite, Usage::ComputeWrite);
            }
            recorder.push_constants(0, &(first as u32));
            recorder.dispatch(UVec3::new((patches - first).min(MOST_GROUPS) as u32, 1, 1));
        }
        recorder.transition(&self.images.depth_ranges, Usage::ComputeWrite, Usage::ShaderRead);
    }
}

fn draw_into(recorder: &mut Recorder, image: &Image, from: Usage, load: Load, draw: impl FnOnce(&mut Recorder)) {
    recorder.transition(image, from, Usage::DepthAttachment);
    let depth = Attachment { image, load, store: true, resolve_to: None };
    recorder.render(&Rendering { size_px: image.spec.size_px, view_mask: 0, color: None, depth: Some(depth) }, draw);
    recorder.transition(image, Usage::DepthAttachment, Usage::ShaderRead);
}
