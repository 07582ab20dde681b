//! A message that hangs before the eyes.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use glam::Vec2;

use super::{
    Target, TargetSpec, lettering,
    overlay::{Overlay, Placement},
    pipelines::shader,
};
use crate::gpu::{Binding, Bindings, Gpu, Image, ImageSpec, Recorder, Sampler};

/// On the plane one metre ahead, so a full line spans 48°.
const SHEET_WIDTH_TAN: f32 = 0.9;
/// Keeps a short message off what is being looked at.
const CENTRE_DROP_TAN: f32 = 0.2;

pub struct Panel {
    ink: Image,
    _sampler: Sampler,
    overlay: Overlay,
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
        let overlay = Overlay::new(bindings, shader!("panel.frag"), target)?;
        Ok(Self { ink, _sampler: sampler, overlay, lettered: None })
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
        self.overlay.record(recorder, &placement(target, size_texels), [0; 3], target);
        Ok(())
    }
}

fn placement(target: &Target, size_texels: Vec2) -> Placement {
    let (view_tan, sheet_texels) = (target.eyes[0].fov.span().abs(), lettering::sheet_texels().as_vec2());
    // A window has fewer pixels to a degree than a headset, and letters need one for each texel.
    let pixel_tan = if target.eyes.len() == 1 { view_tan.x / target.size_px.x as f32 } else { 0.0 };
    let fitting_tan = ((view_tan - Vec2::new(0.0, 2.0 * CENTRE_DROP_TAN)) / sheet_texels).min_element();
    let texel_tan = (SHEET_WIDTH_TAN / sheet_texels.x).max(pixel_tan).min(fitting_tan);
    Placement { centre_tan: Vec2::new(0.0, -CENTRE_DROP_TAN), size_tan: texel_tan * size_texels, size_texels }
}
