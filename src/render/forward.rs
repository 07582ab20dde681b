//! The one render pass that draws both eyes: masked depth, then all lights, then the resolve.

use std::ops::Range;

use anyhow::Result;
use ash::vk::{self, CompareOp, ImageUsageFlags as Flags};
use glam::{Vec3, Vec4};

use super::{
    Target, TargetSpec,
    geometry::{ALL_STREAMS, CUTOUT_STREAMS, Meshes, per_vertex},
    pipelines::{DEPTH_FORMAT, MeshPipelines, Workshop, depth_only, plain_spec, shader},
    rate_map::RateMap,
};
use crate::{
    config::{Config, DebugView},
    gpu::{
        Attachment, Blend, GraphicsSpec, Image, ImageSpec, Load, Pipeline, Rate, Recorder, Rendering, Usage,
        VertexStream,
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
    pub rate_map: Option<RateMap>,
    view_mask: u32,
    background: Vec3,
    hidden_area: Pipeline,
    depth_pipelines: MeshPipelines,
    shading_pipelines: MeshPipelines,
    fill_background: Pipeline,
    view: DebugView,
    /// Starts the debug views that replace the picture.
    debug_fill: Option<Pipeline>,
}

impl Forward {
    pub fn new(workshop: &Workshop, scene: &Scene, config: &Config, target: &TargetSpec) -> Result<Self> {
        let samples = workshop.gpu.supported_samples(config.image.msaa);
        log::info!("drawing on {} with {samples}x MSAA", workshop.gpu.name());
        let (view_mask, depth_format) = ((1 << target.eyes) - 1, target.depth_format.unwrap_or(DEPTH_FORMAT));
        let color_format = Some(target.color_format);
        let rate_map = RateMap::new(workshop.gpu, config.image.foveation, target)?;
        let rate = if rate_map.is_some() { Rate::EveryPixel } else { Rate::Unmapped };
        let spec = |vertex| GraphicsSpec { color_format, depth_format, samples, view_mask, rate, ..plain_spec(vertex) };
        let overdraw = config.debug.view == DebugView::Overdraw;

        // Masked surfaces cut their holes here, so that shading can reject hidden pixels early.
        let in_depth_pass = |surface: u32| (surface & MASKED != 0).then(|| depth_only(surface));
        let depth_spec = |_| GraphicsSpec {
            fragment: Some(if samples > 1 { shader!("coverage.frag") } else { shader!("cutout.frag") }),
            streams: CUTOUT_STREAMS,
            alpha_to_coverage: samples > 1,
            ..spec(shader!("depth_cutout.vert"))
        };
        let shading_spec = |surface: u32| GraphicsSpec {
            fragment: Some(if surface & BLENDED == 0 || overdraw {
                shader!("forward.frag")
            } else {
                shader!("blended.frag")
            }),
            streams: ALL_STREAMS,
            depth_test: match surface & (MASKED | BLENDED) {
                _ if overdraw => CompareOp::ALWAYS,
                MASKED => CompareOp::EQUAL,
                _ => CompareOp::GREATER_OR_EQUAL,
            },
            blend: match surface & BLENDED {
                _ if overdraw => Blend::Add,
                0 => Blend::Replace,
                _ => Blend::Tint,
            },
            // A masked surface must find its holes just where the depth pass cut them.
            rate: if rate_map.is_some() && surface & MASKED == 0 { Rate::FromMap } else { rate },
            ..spec(shader!("forward.vert"))
        };
        let fill = |vertex, fragment, depth_test| GraphicsSpec {
            fragment: Some(fragment),
            depth_test,
            blend: Blend::Replace,
            ..spec(vertex)
        };
        let (whole_image, flat) = (shader!("whole_image.vert"), shader!("background.frag"));
        let background = if scene.sky.as_ref().is_some_and(|sky| sky.visible) { shader!("sky.frag") } else { flat };
        let debug_fill = match config.debug.view {
            DebugView::Atlas => Some(fill(whole_image, shader!("atlas_view.frag"), CompareOp::ALWAYS)),
            DebugView::Overdraw => Some(fill(whole_image, flat, CompareOp::ALWAYS)),
            _ => None,
        };
        let hidden_area = GraphicsSpec {
            streams: HIDDEN_AREA_STREAMS,
            ..fill(shader!("hidden_area.vert"), flat, CompareOp::GREATER_OR_EQUAL)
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
            view: config.debug.view,
            color: color.transpose()?,
            depth: depth.transpose()?,
            view_mask,
            background: scene.look.background,
            hidden_area: workshop.graphics(&hidden_area)?,
            fill_background: workshop.graphics(&fill(whole_image, background, CompareOp::GREATER_OR_EQUAL))?,
            depth_pipelines: workshop.for_meshes(in_depth_pass, depth_spec)?,
            shading_pipelines: workshop.for_shading(shading_spec)?,
            debug_fill: debug_fill.map(|spec| workshop.graphics(&spec)).transpose()?,
            rate_map,
        })
    }

    pub fn record(&self, recorder: &mut Recorder, plan: &Plan, meshes: &Meshes, target: &Target) {
        let color = attach(recorder, self.color.as_ref(), Some(target.color), Usage::ColorAttachment, Load::Nothing);
        let depth = attach(recorder, self.depth.as_ref(), target.depth, Usage::DepthAttachment, Load::Clear([0.0; 4]));
        let rendering =
            Rendering { size_px: target.size_px, view_mask: self.view_mask, color: Some(color), depth: Some(depth) };
        // The passes within take their own time, which leaves this one with the resolve.
        recorder.pass("resolve", |recorder| {
            recorder.render_at_rates(&rendering, self.rate_map.as_ref().and_then(RateMap::image), |recorder| {
                recorder.pass("depth", |recorder| self.draw_depth(recorder, plan, meshes));
                recorder.pass("forward", |recorder| self.shade(recorder, plan, meshes));
            });
        });
    }

    fn draw_depth(&self, recorder: &mut Recorder, plan: &Plan, meshes: &Meshes) {
        recorder.bind_pipeline(&self.hidden_area);
        recorder.bind_vertices([&meshes.uploads.hidden_area]);
        recorder.push_constants(0, &Vec4::W);
        recorder.draw(0..meshes.uploads.hidden_corners.len() as u32, 0..1);
        meshes.bind(recorder);
        meshes.draw(recorder, &plan.draws.list[plan.masked.clone()], &self.depth_pipelines);
    }

    fn shade(&self, recorder: &mut Recorder, plan: &Plan, meshes: &Meshes) {
        let draw = |recorder: &mut Recorder, draws: &Range<usize>| {
            meshes.draw(recorder, &plan.draws.list[draws.clone()], &self.shading_pipelines);
        };
        let fill = |recorder: &mut Recorder, pipeline: &Pipeline, color: Vec4| {
            recorder.set_faces(vk::CullModeFlags::NONE, vk::FrontFace::COUNTER_CLOCKWISE);
            recorder.bind_pipeline(pipeline);
            recorder.push_constants(0, &color);
            recorder.draw(0..3, 0..1);
        };
        match &self.debug_fill {
            Some(pipeline) => {
                recorder.set_depth_write(false);
                fill(recorder, pipeline, Vec4::W);
                if self.view == DebugView::Overdraw {
                    draw(recorder, &(plan.masked.start..plan.blended.end));
                }
            }
            None => {
                draw(recorder, &plan.opaque);
                recorder.set_depth_write(false);
                draw(recorder, &plan.masked);
                // In place of a clear, which would write every sample and not just those left over.
                fill(recorder, &self.fill_background, self.background.extend(1.0));
                draw(recorder, &plan.blended);
            }
        }
    }
}

/// Draws into our own image and resolves into the display's, or uses whichever there is.
fn attach<'a>(
    recorder: &mut Recorder,
    own: Option<&'a Image>,
    displayed: Option<&'a Image>,
    usage: Usage,
    load: Load,
) -> Attachment<'a> {
    own.inspect(|image| recorder.transition(image, Usage::Discarded, usage));
    displayed.inspect(|image| recorder.transition(image, usage, usage));
    let image = own.or(displayed).expect("a target has the depth image that its spec promised");
    Attachment { image, load, store: own.is_none(), resolve_to: own.and(displayed) }
}
