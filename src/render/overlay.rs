//! A rectangle that hangs before the eyes, drawn over the finished frame.

use anyhow::Result;
use ash::vk;
use glam::{Affine3A, Mat4, Quat, Vec2, Vec3};

use super::{
    Target, TargetSpec,
    pipelines::{plain_spec, shader},
};
use crate::gpu::{Attachment, Bindings, Blend, GraphicsSpec, Load, Pipeline, Recorder, Rendering, Shader, Usage};

/// Near where lenses focus.
const DISTANCE_M: f32 = 1.5;

pub struct Overlay {
    bindings: Bindings,
    pipeline: Pipeline,
}

/// On the plane one metre ahead of the head, whose +Y is up.
pub struct Placement {
    pub centre_tan: Vec2,
    pub size_tan: Vec2,
    /// What the fragment shader's `texel` reaches at the bottom right corner.
    pub size_texels: Vec2,
}

impl Overlay {
    pub fn new(bindings: Bindings, fragment: Shader, target: &TargetSpec) -> Result<Self> {
        let spec = GraphicsSpec {
            fragment: Some(fragment),
            color_format: Some(target.color_format),
            depth_format: vk::Format::UNDEFINED,
            view_mask: (1 << target.eyes) - 1,
            blend: Blend::Replace,
            ..plain_spec(shader!("overlay.vert"))
        };
        Ok(Self { pipeline: Pipeline::graphics(&bindings, &spec, &[])?, bindings })
    }

    /// `parameters` are the fragment shader's to interpret.
    pub fn record(&self, recorder: &mut Recorder, placement: &Placement, parameters: [u32; 3], target: &Target) {
        let world_from_texel = Mat4::from(world_from_head(target) * placement.head_from_texel());
        // With one eye, both slots hold it.
        let clip_from_texel = [0, target.eyes.len() - 1].map(|eye| {
            let matrix = target.eyes[eye].clip_from_world() * world_from_texel;
            [matrix.x_axis, matrix.y_axis, matrix.w_axis]
        });
        let color = Attachment { image: target.color, load: Load::Keep, store: true, resolve_to: None };
        let view_mask = (1 << target.eyes.len()) - 1;
        recorder.transition(target.color, Usage::ColorAttachment, Usage::ColorAttachment);
        recorder.bind_resources(&self.bindings);
        recorder.render(
            &Rendering { size_px: target.size_px, view_mask, color: Some(color), depth: None },
            |recorder| {
                recorder.bind_pipeline(&self.pipeline);
                recorder.push_constants(0, &clip_from_texel);
                recorder.push_constants(size_of_val(&clip_from_texel), &placement.size_texels);
                recorder.push_constants(size_of_val(&clip_from_texel) + size_of::<Vec2>(), &parameters);
                recorder.draw(0..6, 0..1);
            },
        );
    }
}

impl Placement {
    fn head_from_texel(&self) -> Affine3A {
        let span_tan = self.size_tan * Vec2::new(1.0, -1.0);
        let (step_tan, corner_tan) = (span_tan / self.size_texels, self.centre_tan - span_tan / 2.0);
        Affine3A::from_scale(Vec3::splat(DISTANCE_M))
            * Affine3A::from_scale_rotation_translation(step_tan.extend(1.0), Quat::IDENTITY, corner_tan.extend(-1.0))
    }
}

/// Half way between the eyes, which may be canted.
fn world_from_head(target: &Target) -> Affine3A {
    let [left, right] = [0, target.eyes.len() - 1].map(|eye| target.eyes[eye].world_from_eye);
    let rotation = Quat::from_mat3a(&left.matrix3).slerp(Quat::from_mat3a(&right.matrix3), 0.5);
    Affine3A::from_rotation_translation(rotation, left.translation.midpoint(right.translation).into())
}
