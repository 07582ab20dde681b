//! A message that hangs before the eyes, drawn over the finished frame.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use glam::{Affine3A, Mat4, Quat, Vec2, Vec3, Vec4};

use super::{
    Target, TargetSpec, lettering,
    pipelines::{plain_spec, shader},
};
use crate::gpu::{
    Attachment, Binding, Bindings, Blend, Gpu, GraphicsSpec, Image, ImageSpec, Load, Pipeline, Recorder, Rendering,
    Sampler, Usage,
};

/// Near where lenses focus.
const DISTANCE_M: f32 = 1.5;
/// On the plane one metre ahead, so a full line spans 48°.
const SHEET_WIDTH_TAN: f32 = 0.9;
/// Keeps a short message off what is being looked at.
const CENTRE_DROP_TAN: f32 = 0.2;

pub struct Panel {
    ink: Image,
    _sampler: Sampler,
    bindings: Bindings,
    pipeline: Pipeline,
    /// What `ink` holds, and how much of it that takes.
    lettered: Option<(String, Vec2)>,
}

impl Panel {
    pub fn new(gpu: &Arc<Gpu>, target: &TargetSpec) -> Result<Self> {
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        let ink = Image::new(gpu, "the panel", ImageSpec::new(vk::Format::R8_UNORM, lettering::sheet_texels(), usage))?;
        let smooth = vk::SamplerCreateInfo::default().mag_filter(vk::Filter::LINEAR).min_filter(vk::Filter::LINEAR);
        let sampler = Sampler::new(gpu, "the panel", &smooth)?;
        let bindings = Bindings::new(gpu, &[(0, Binding::Textures(vec![(&ink, &sampler)]))])?;
        let spec = GraphicsSpec {
            fragment: Some(shader!("panel.frag")),
            color_format: Some(target.color_format),
            depth_format: vk::Format::UNDEFINED,
            view_mask: (1 << target.eyes) - 1,
            blend: Blend::Replace,
            ..plain_spec(shader!("panel.vert"))
        };
        let pipeline = Pipeline::graphics(&bindings, &spec, &[])?;
        Ok(Self { ink, _sampler: sampler, bindings, pipeline, lettered: None })
    }

    pub fn record(&mut self, recorder: &mut Recorder, text: &str, target: &Target) -> Result<()> {
        let size_texels = match &self.lettered {
            Some((lettered, size_texels)) if lettered == text => *size_texels,
            _ => {
                let (sheet, size_texels) = lettering::set(text);
                recorder.upload_levels(&self.ink, &sheet, &[0])?;
                self.lettered.insert((text.into(), size_texels.as_vec2())).1
            }
        };
        let world_from_texel = Mat4::from(world_from_head(target) * head_from_texel(target, size_texels));
        let color = Attachment { image: target.color, load: Load::Keep, store: true, resolve_to: None };
        let view_mask = (1 << target.eyes.len()) - 1;
        recorder.transition(target.color, Usage::ColorAttachment, Usage::ColorAttachment);
        recorder.bind_resources(&self.bindings);
        recorder.render(
            &Rendering { size_px: target.size_px, view_mask, color: Some(color), depth: None },
            |recorder| {
                recorder.bind_pipeline(&self.pipeline);
                // With one eye, both slots hold it.
                let clip_from_texel = [0, target.eyes.len() - 1].map(|eye| {
                    let matrix = target.eyes[eye].clip_from_world() * world_from_texel;
                    [matrix.x_axis, matrix.y_axis, matrix.w_axis]
                });
                recorder.push_constants(0, &clip_from_texel);
                recorder.push_constants(size_of::<[[Vec4; 3]; 2]>(), &size_texels);
                recorder.draw(0..6, 0..1);
            },
        );
        Ok(())
    }
}

/// Half way between the eyes, which may be canted.
fn world_from_head(target: &Target) -> Affine3A {
    let [left, right] = [0, target.eyes.len() - 1].map(|eye| target.eyes[eye].world_from_eye);
    let rotation = Quat::from_mat3a(&left.matrix3).slerp(Quat::from_mat3a(&right.matrix3), 0.5);
    Affine3A::from_rotation_translation(rotation, left.translation.midpoint(right.translation).into())
}

fn head_from_texel(target: &Target, size_texels: Vec2) -> Affine3A {
    let (view_tan, sheet_texels) = (target.eyes[0].fov.span().abs(), lettering::sheet_texels().as_vec2());
    // A window has fewer pixels to a degree than a headset, and letters need one for each texel.
    let pixel_tan = if target.eyes.len() == 1 { view_tan.x / target.size_px.x as f32 } else { 0.0 };
    let fitting_tan = ((view_tan - Vec2::new(0.0, 2.0 * CENTRE_DROP_TAN)) / sheet_texels).min_element();
    let texel_tan = (SHEET_WIDTH_TAN / sheet_texels.x).max(pixel_tan).min(fitting_tan);
    let step_tan = Vec2::new(texel_tan, -texel_tan);
    let corner_tan = Vec2::new(0.0, -CENTRE_DROP_TAN) - step_tan * size_texels / 2.0;
    Affine3A::from_scale(Vec3::splat(DISTANCE_M))
        * Affine3A::from_scale_rotation_translation(step_tan.extend(1.0), Quat::IDENTITY, corner_tan.extend(-1.0))
}
