//! The map by which the forward pass shades the edges of the lenses more coarsely.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, ImageUsageFlags as Flags};
use glam::UVec2;

use super::{Target, TargetSpec};
use crate::{
    config::Foveation,
    gpu::{Gpu, Image, ImageSpec, RateMaps, Recorder, Usage},
    plan::{Fov, Rings},
};

pub struct RateMap {
    pub foveation: Foveation,
    image: Image,
    offered: RateMaps,
    texels: Vec<u8>,
    /// What the image holds.
    filled_for: Option<(Foveation, View)>,
}

#[derive(Clone, Copy, PartialEq)]
struct View {
    size_px: UVec2,
    fovs: [Fov; 2],
}

impl RateMap {
    /// One eye is a screen, which has no lens and is looked at all over.
    pub fn new(gpu: &Arc<Gpu>, foveation: Foveation, target: &TargetSpec) -> Result<Option<Self>> {
        if foveation == Foveation::Off || target.eyes == 1 {
            return Ok(None);
        }
        let Some(offered) = gpu.rate_maps else {
            if foveation != Foveation::Auto {
                log::warn!("image.foveation is ignored, as {} lacks VK_KHR_fragment_shading_rate", gpu.name());
            }
            return Ok(None);
        };
        let size = (target.max_size_px + offered.texel_px - 1) / offered.texel_px;
        let spec = ImageSpec::new(
            vk::Format::R8_UINT,
            size,
            Flags::FRAGMENT_SHADING_RATE_ATTACHMENT_KHR | Flags::TRANSFER_DST,
        );
        let layers = if offered.are_layered { target.eyes } else { 1 };
        let image = Image::new(gpu, "the shading rates", ImageSpec { layers, ..spec })?;
        let texels = vec![0; (size.element_product() * layers) as usize];
        Ok(Some(Self { foveation, image, offered, texels, filled_for: None }))
    }

    pub fn update(&mut self, recorder: &mut Recorder, target: &Target) -> Result<()> {
        let view = View { size_px: target.size_px, fovs: [target.eyes[0].fov, target.eyes[1].fov] };
        let Some(rings) = Rings::of(self.foveation) else { return Ok(()) };
        if self.filled_for.replace((self.foveation, view)) != Some((self.foveation, view)) {
            fill(&mut self.texels, self.image.spec.size_px, self.offered, rings, &view);
            recorder.upload_for(Usage::ShadingRate, &self.image, &self.texels, &[0])?;
        }
        Ok(())
    }

    /// Nothing while every pixel is shaded.
    pub fn image(&self) -> Option<&Image> {
        Rings::of(self.foveation).map(|_| &self.image)
    }
}

/// A map that both eyes share asks for the finer of their rates.
fn fill(texels: &mut [u8], size: UVec2, offered: RateMaps, rings: Rings, view: &View) {
    let share_per_texel = offered.texel_px.as_vec2() / view.size_px.as_vec2();
    let layers = texels.chunks_exact_mut(size.element_product() as usize);
    for (layer, fovs) in layers.zip(view.fovs.chunks(if offered.are_layered { 1 } else { 2 })) {
        for (y, row) in (0..).zip(layer.chunks_exact_mut(size.x as usize)) {
            for (x, texel) in (0..).zip(row) {
                let centre = (UVec2::new(x, y).as_vec2() + 0.5) * share_per_texel;
                let fragments_px = fovs.iter().map(|fov| rings.fragment_px(fov, centre));
                *texel = RateMaps::encode(fragments_px.fold(UVec2::MAX, UVec2::min));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: UVec2 = UVec2::new(40, 30);

    /// The lenses' axes meet the image at pixels (400, 160) and (80, 160), and a tangent of 1 is 200 pixels.
    fn map(foveation: Foveation, are_layered: bool) -> impl Fn(u32, u32, u32) -> u8 {
        let fovs = [(-2.0, 0.4), (-0.4, 2.0)].map(|(left, right)| Fov { left, right, up: 0.8, down: -1.2 });
        let mut texels = vec![0xff; SIZE.element_product() as usize * (1 + usize::from(are_layered))];
        let offered = RateMaps { texel_px: UVec2::splat(16), are_layered };
        let view = View { size_px: UVec2::new(480, 400), fovs };
        fill(&mut texels, SIZE, offered, Rings::of(foveation).unwrap(), &view);
        move |eye, x_px, y_px| texels[((eye * SIZE.y + y_px / 16) * SIZE.x + x_px / 16) as usize]
    }

    /// Vulkan's codes for 1×1, 2×1, 1×2 and 2×2.
    const FULL: u8 = 0;
    const WIDE: u8 = 4;
    const TALL: u8 = 1;
    const BOTH: u8 = 5;

    #[test]
    fn each_eye_is_sharp_around_its_own_lens_and_coarser_along_the_radius() {
        let low = map(Foveation::Low, true);
        // On the axis, then 31°, 40° and 50° outwards of it.
        assert_eq!([400, 280, 232, 168].map(|x_px| low(0, x_px, 160)), [FULL, FULL, WIDE, BOTH]);
        assert_eq!([80, 200, 248, 312].map(|x_px| low(1, x_px, 160)), [FULL, FULL, WIDE, BOTH]);
        assert_eq!([280, 328, 392].map(|y_px| low(0, 400, y_px)), [FULL, TALL, BOTH]);
        let high = map(Foveation::High, true);
        assert_eq!([400, 344, 296, 264].map(|x_px| high(0, x_px, 160)), [FULL, FULL, WIDE, BOTH]);
    }

    #[test]
    fn a_shared_map_is_sharp_wherever_either_eye_needs_it() {
        let shared = map(Foveation::High, false);
        assert_eq!([80, 240, 400].map(|x_px| shared(0, x_px, 160)), [FULL, BOTH, FULL]);
    }
}
