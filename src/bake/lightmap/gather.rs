//! The light that arrives at one texel.

use std::f32::consts::FRAC_1_PI;

use glam::{Vec3A, Vec4};

use super::texels::Texel;
use crate::bake::{
    Gaze, Random, Tracer,
    sampling::{around, spread, strength},
};

/// After this many paths that all began inside something small, more are of no use.
const PATHS_IF_BURIED: u32 = 16;
const BURIED_WITHIN_M: f32 = 1.0;
/// Anything nearer shades a texel in ways that the denoiser must not blur.
const NEAR_TEXELS: f32 = 5.0;

#[derive(Clone, Copy)]
pub struct Gathered {
    /// Irradiance over pi.
    pub light: Vec3A,
    /// Of the light's strength.
    pub variance: f32,
    /// From 0, with a surface right in front, to 1. It has far less noise than the light.
    pub openness: f32,
    /// It sees more than a glimpse of the sky.
    pub is_outdoors: bool,
    pub is_buried: bool,
}

pub fn gather(tracer: &Tracer, texel: &Texel, paths: u32, random: &mut Random) -> Gathered {
    let density = |direction: Vec3A| texel.normal.dot(direction).max(0.0) * FRAC_1_PI;
    let (mut sum, mut runs, mut openness) = (Vec3A::ZERO, Vec4::ZERO, 0.0);
    let (mut count, mut escaped, mut inside, mut travelled_m) = (0, 0, 0, 0.0);
    for square in spread(random).take(paths as usize) {
        let direction = around(texel.normal, square);
        let arrival = tracer.arriving(texel.origin, direction, Gaze::Gather { density: density(direction) }, random);
        let mut radiance = arrival.radiance;
        tracer.aim_at_sources(texel.origin, density, random, |_, more| radiance += more);
        runs[(4 * count / paths) as usize] += strength(radiance);
        (sum, count) = (sum + radiance, count + 1);
        openness += (arrival.distance_m / (NEAR_TEXELS * texel.size_m)).min(1.0);
        escaped += u32::from(arrival.distance_m.is_infinite());
        (inside, travelled_m) = (inside + u32::from(arrival.is_inside), travelled_m + arrival.distance_m);
        if (count, inside) == (PATHS_IF_BURIED, count) && travelled_m < BURIED_WITHIN_M * count as f32 {
            break;
        }
    }
    let light = sum / count as f32;
    Gathered {
        light,
        // Evenly spread paths have less noise than their own variance suggests, so whole runs of them are compared.
        variance: (4.0 * runs / count as f32 - strength(light)).length_squared() / 12.0,
        openness: openness / count as f32,
        is_outdoors: 16 * escaped > count,
        is_buried: 4 * inside > 3 * count,
    }
}
