//! The one render pass that draws both eyes: depth, then all lights, then the resolve.

use anyhow::Result;
use ash::vk::{self, CompareOp, ImageUsageFlags as Flags};
use glam::Vec3;

use super::{
    Target, TargetSpec,
    geometry::{ALL_STREAMS, CUTOUT_STREAMS, Faces, Meshes, SHAPE_STREAMS, per_vertex},
    pipelines::{DEPTH_FORMAT, MeshPipelines, Workshop, depth_only, plain_spec, shader},
};
use crate::{
    config::{Config, DebugView},
    gpu::{
        Attachment, Blend, GraphicsSpec, Image, ImageSpec, Load, Pipeline, Recorder, Rendering, Usage, VertexStream,
    },
    plan::Plan,
    scene::Scene,
    shader_data::{BLENDED, MASKED},
};

const HIDDEN_AREA_STREAMS: &[VertexStream] = &[per_vertex::<Vec3>(&[(vk::Format::R32G32B32_SFLOAT, 0)])];

pub struct Forward {
    /// Each is absent where the pass draws straight into the target's own.
    color: Option<Image>,
    depth: Option<Image>,
    view_mask: u32,
    background: Vec3,
    hidden_area: Pipeline,
    depth_pipelines: MeshPipelines,
    shading_pipelines: MeshPipelines,
    atlas_view: Option<Pipeline>,
    x: u32,
}

impl Forward {
    pub fn new(workshop: &Workshop, scene: &Scene, config: &Config, target: &TargetSpec) -> Result<Self> {
        let samples = workshop.gpu.supported_samples(config.image.msaa);
        log::info!("drawing on {} with {samples}x MSAA", workshop.gpu.name());
        let (view_mask, depth_format) = ((1 << target.eyes) - 1, target.depth_format.unwrap_or(DEPTH_FORMAT));
        let color_format = Some(target.color_format);
        let spec = |vertex| GraphicsSpec { color_format, depth_format, samples, view_mask, ..plain_spec(vertex) };
        let overdraw = config.debug.view == DebugView::Overdraw;
        let x = workshop.specialization.x;

        // Masked surfaces cut their holes here, so that shading can reject hidden pixels early.
        let in_depth_pass = |surface: u32| {
            (surface & BLENDED == 0 && (x & 8 == 0 || surface & MASKED != 0)).then(|| depth_only(surface))
        };
        let depth_spec = |surface: u32| match surface & MASKED {
            0 => GraphicsSpec { streams: SHAPE_STREAMS, ..spec(shader!("depth.vert")) },
            _ => GraphicsSpec {
                fragment: Some(if samples > 1 && x & 64 == 0 {
                    shader!("coverage.frag")
                } else {
                    shader!("cutout.frag")
                }),
                streams: CUTOUT_STREAMS,
                alpha_to_coverage: samples > 1 && x & 64 == 0,
                ..spec(shader!("depth_cutout.vert"))
            },
        };
        let shading_spec = |surface: u32| GraphicsSpec {
            fragment: Some(shader!("forward.frag")),
            streams: ALL_STREAMS,
            depth_test: match surface & (MASKED | BLENDED) {
                _ if overdraw => CompareOp::ALWAYS,
                MASKED => CompareOp::EQUAL,
                _ => CompareOp::GREATER_OR_EQUAL,
            },
            depth_write: x & 8 != 0 && surface & (MASKED | BLENDED) == 0,
            blend: match surface & BLENDED {
                _ if overdraw => Blend::Add,
                0 => Blend::Replace,
                _ => Blend::Over,
            },
            ..spec(shader!("forward.vert"))
        };
        let atlas_view = GraphicsSpec {
            fragment: Some(shader!("atlas_view.frag")),
            blend: Blend::Replace,
            ..spec(shader!("atlas_view.vert"))
        };

        let attachment = |name, format, usage| {
            let spec = ImageSpec::new(format, target.max_size_px, usage | Flags::TRANSIENT_ATTACHMENT);
            Image::new(workshop.gpu, name, ImageSpec { layers: target.eyes, samples, ..spec })
        };
        let color =
            (samples > 1).then(|| attachment("the eyes' samples", target.color_format, Flags::COLOR_ATTACHMENT));
        let depth = (samples > 1 || target.depth_format.is_none())
            .then(|| attachment("the eyes' depth", depth_format, Flags::DEPTH_STENCIL_ATTACHMENT));
        Ok(Self {
            x,
            color: color.transpose()?,
            depth: depth.transpose()?,
            view_mask,
            background: if overdraw { Vec3::ZERO } else { scene.look.background },
            hidden_area: workshop
                .graphics(&GraphicsSpec { streams: HIDDEN_AREA_STREAMS, ..spec(shader!("hidden_area.vert")) })?,
            depth_pipelines: workshop.for_meshes(in_depth_pass, depth_spec)?,
            shading_pipelines: workshop.for_meshes(Some, shading_spec)?,
            atlas_view: (config.debug.view == DebugView::Atlas).then(|| workshop.graphics(&atlas_view)).transpose()?,
        })
    }

    pub fn record(&self, recorder: &mut Recorder, plan: &Plan, meshes: &Meshes, target: &Target) {
        let background = self.background.extend(1.0).to_array();
        let color = attach(recorder, self.color.as_ref(), Some(target.color), Usage::ColorAttachment, background);
        let depth = attach(recorder, self.depth.as_ref(), target.depth, Usage::DepthAttachment, [0.0; 4]);
        let rendering = Rendering { size_px: target.size_px, view_mask: self.view_mask, color: Some(color), depth };
        let draw = |recorder: &mut Recorder, range: &std::ops::Range<usize>, pipelines| {
            if self.x & 128 == 0 {
                meshes.draw(recorder, &plan.draws.list[range.clone()], pipelines, Faces::AsTheMaterialSays);
            }
        };

        // The passes within take their own time, which leaves this one with the resolve.
        recorder.pass("resolve", |recorder| {
            recorder.render(&rendering, |recorder| {
                recorder.pass("depth", |recorder| {
                    recorder.bind_pipeline(&self.hidden_area);
                    recorder.bind_vertices([&meshes.uploads.hidden_area]);
                    recorder.draw(0..meshes.uploads.hidden_corners.len() as u32, 0..1);
                    meshes.bind(recorder);
                    draw(recorder, &plan.solid, &self.depth_pipelines);
                });
                recorder.pass("forward", |recorder| {
                    if let Some(atlas_view) = &self.atlas_view {
                        recorder.set_faces(vk::CullModeFlags::NONE, vk::FrontFace::COUNTER_CLOCKWISE);
                        recorder.bind_pipeline(atlas_view);
                        recorder.draw(0..3, 0..1);
                    } else {
                        draw(recorder, &plan.solid, &self.shading_pipelines);
                        draw(recorder, &plan.blended, &self.shading_pipelines);
                    }
                });
            });
        });
    }
}

/// Draws into our own image and resolves into the display's, or uses whichever there is.
fn attach<'a>(
    recorder: &mut Recorder,
    own: Option<&'a Image>,
    displayed: Option<&'a Image>,
    usage: Usage,
    clear: [f32; 4],
) -> Attachment<'a> {
    own.inspect(|image| recorder.transition(image, Usage::Discarded, usage));
    displayed.inspect(|image| recorder.transition(image, usage, usage));
    let image = own.or(displayed).expect("a target has the depth image that its spec promised");
    Attachment { image, load: Load::Clear(clear), store: own.is_none(), resolve_to: own.and(displayed) }
}
