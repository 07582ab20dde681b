//! From exposed radiance to 8-bit levels.

use glam::DVec3;
use vrlab::config::Tonemap;

pub fn map(tonemap: Tonemap, color: DVec3) -> DVec3 {
    match tonemap {
        Tonemap::Agx => panic!("AgX has no closed form to hold a picture to"),
        Tonemap::Neutral => pbr_neutral(color),
        Tonemap::Reinhard => color / (1.0 + color),
        Tonemap::None => color.min(DVec3::ONE),
    }
}

/// Khronos PBR Neutral.
fn pbr_neutral(color: DVec3) -> DVec3 {
    const F90: f64 = 0.04;
    const COMPRESSION_START: f64 = 0.8 - F90;
    const DESATURATION: f64 = 0.15;
    let least = color.min_element();
    let color = color - if least <= 2.0 * F90 { least - least * least / (4.0 * F90) } else { F90 };
    let peak = color.max_element();
    if peak <= COMPRESSION_START {
        return color;
    }
    let new_peak = 1.0 - (1.0 - COMPRESSION_START).powi(2) / (peak + 1.0 - 2.0 * COMPRESSION_START);
    let kept = 1.0 / (DESATURATION * (peak - new_peak) + 1.0);
    DVec3::splat(new_peak).lerp(color * new_peak / peak, kept)
}

/// sRGB from 0 to 255, not rounded.
pub fn levels_from_linear(color: DVec3) -> DVec3 {
    color.map(|c| if c <= 0.003_130_8 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 }) * 255.0
}

pub fn linear_from_levels(levels: DVec3) -> DVec3 {
    (levels / 255.0).map(|c| if c <= 0.040_45 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) })
}
