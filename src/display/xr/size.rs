//! How large an eye's image is, and how large it may get.

use std::fmt;

use anyhow::{Context, Result};
use glam::UVec2;

use super::{GUARD_PX, STEREO, Session};
use crate::config::Config;

/// What runtimes usually make, of each swapchain.
const SWAPCHAIN_IMAGES: u32 = 3;

/// Without the guard band.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EyeSize {
    pub recommended_px: UVec2,
    /// The size at scale 1: the recommended one, unless that is over the limit.
    pub nominal_px: UVec2,
    /// The largest that the runtime, the GPU, its memory and `governor.max_size` allow.
    pub limit_px: UVec2,
}

impl EyeSize {
    pub fn of(session: &Session, config: &Config) -> Result<Self> {
        let Session { system, gpu, .. } = session;
        let views = system.runtime.instance.enumerate_view_configuration_views(system.id, STEREO)?;
        let recommended =
            views.iter().map(|view| UVec2::new(view.recommended_image_rect_width, view.recommended_image_rect_height));
        let recommended_px = recommended.reduce(UVec2::max).filter(|size_px| size_px.min_element() > 0);
        let recommended_px = recommended_px.context("the OpenXR runtime recommends no image size; restart it")?;

        let graphics = system.runtime.instance.system_properties(system.id)?.graphics_properties;
        let largest_px = views
            .iter()
            .map(|view| UVec2::new(view.max_image_rect_width, view.max_image_rect_height))
            .chain([UVec2::new(graphics.max_swapchain_image_width, graphics.max_swapchain_image_height)])
            .fold(UVec2::splat(gpu.properties.limits.max_image_dimension2_d), UVec2::min)
            .saturating_sub(UVec2::splat(2 * GUARD_PX))
            .min(UVec2::splat(config.governor.max_size));
        let memory_bytes = match config.headset.max_memory_mib {
            // The rest is for the scene, its shadows and the compositor.
            0 => gpu.memory_bytes() / 3,
            mib => u64::from(mib) << 20,
        };
        let samples = gpu.supported_samples(config.image.msaa);
        Ok(Self::fit(recommended_px, largest_px, memory_bytes / bytes_per_px(samples, config)))
    }

    pub fn at(&self, scale: f32) -> UVec2 {
        (self.nominal_px.as_vec2() * scale).round().as_uvec2().clamp(UVec2::ONE, self.limit_px)
    }

    fn fit(recommended_px: UVec2, largest_px: UVec2, most_pixels: u64) -> Self {
        let recommended = recommended_px.as_dvec2();
        let by_memory = (most_pixels as f64 / recommended.element_product()).sqrt();
        let limit = (largest_px.as_dvec2() / recommended).min_element().min(by_memory);
        let limit_px = (recommended * limit).round().as_uvec2().max(UVec2::ONE);
        Self { recommended_px, nominal_px: recommended_px.min(limit_px), limit_px }
    }
}

impl fmt::Display for EyeSize {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { nominal_px, recommended_px, .. } = self;
        write!(f, "{}x{} an eye", nominal_px.x, nominal_px.y)?;
        if nominal_px != recommended_px {
            let UVec2 { x, y } = recommended_px;
            write!(f, " (the runtime recommends {x}x{y}; see governor.max_size and headset.max_memory_mib)")?;
        }
        Ok(())
    }
}

/// For a pixel of both eyes, at four bytes for each colour or depth value.
fn bytes_per_px(samples: u32, config: &Config) -> u64 {
    let drawn = if samples > 1 { 2 * samples } else { 1 };
    let copies = SWAPCHAIN_IMAGES + u32::from(config.headset.swapchain_per_eye);
    let submitted = copies * (1 + u32::from(config.headset.submit_depth));
    (2 * 4 * (drawn + submitted)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUPERSAMPLED_PX: UVec2 = UVec2::new(4164, 4244);

    #[test]
    fn a_size_that_fits_is_kept_and_can_grow_to_the_limit() {
        let size = EyeSize::fit(UVec2::new(1000, 2000), UVec2::splat(3000), u64::MAX);
        assert_eq!(
            [size.at(1.0), size.at(1.4), size.at(4.0)].map(|px| px.to_array()),
            [[1000, 2000], [1400, 2800], [1500, 3000]]
        );
    }

    #[test]
    fn a_small_gpu_gets_a_smaller_image_of_the_same_shape_and_can_still_scale_down() {
        let (memory_bytes, per_px) = (1 << 30, bytes_per_px(4, &Config::default()));
        let size = EyeSize::fit(SUPERSAMPLED_PX, UVec2::splat(8192), memory_bytes / per_px);
        let used = u64::from(size.at(1.4).element_product()) * per_px;
        assert!((used as f64 / memory_bytes as f64 - 1.0).abs() < 1e-3);
        assert!((size.nominal_px.as_vec2().normalize() - SUPERSAMPLED_PX.as_vec2().normalize()).length() < 1e-3);
        assert!(size.at(0.8).x < size.at(1.0).x);
    }
}
