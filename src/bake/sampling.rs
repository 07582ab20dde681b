//! Random numbers, and the distributions that paths are drawn from.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3A};
use twox_hash::XxHash3_128;

pub type Random = fastrand::Rng;

/// Each texel, probe or pixel draws from a stream of its own, so no result depends on which thread took it.
pub fn random(seed: u64, stream: u64) -> Random {
    Random::with_seed(XxHash3_128::oneshot_with_seed(seed, &stream.to_le_bytes()) as u64)
}

pub fn in_square(random: &mut Random) -> Vec2 {
    Vec2::new(random.f32(), random.f32())
}

/// Roberts's R2 sequence from a random start: any run of it covers the unit square evenly.
pub fn spread(random: &mut Random) -> impl Iterator<Item = Vec2> + use<> {
    const STEP: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);
    std::iter::successors(Some(in_square(random)), |&point| Some((point + STEP).fract()))
}

/// A direction whose density is its cosine to `normal`, over pi.
pub fn around(normal: Vec3A, square: Vec2) -> Vec3A {
    let ((across, along), disc) = (normal.any_orthonormal_pair(), Vec2::from_angle(TAU * square.y) * square.x.sqrt());
    across * disc.x + along * disc.y + normal * (1.0 - square.x).sqrt()
}

/// Evenly over a cap of the unit sphere. A `height` of 2 is all of it.
pub fn in_cone(axis: Vec3A, height: f32, square: Vec2) -> Vec3A {
    let ((across, along), drop) = (axis.any_orthonormal_pair(), height * square.x);
    let ring = Vec2::from_angle(TAU * square.y) * (drop * (2.0 - drop)).sqrt();
    across * ring.x + along * ring.y + axis * (1.0 - drop)
}

/// The weights of a triangle's second and third corners, evenly over its area.
pub fn in_triangle(square: Vec2) -> Vec2 {
    if square.element_sum() > 1.0 { 1.0 - square } else { square }
}

/// Veach's power heuristic: how much of the light a sample keeps that another way of sampling could also have found.
pub fn share(density: f32, other_density: f32) -> f32 {
    if density > 0.0 { 1.0 / (1.0 + (other_density / density).powi(2)) } else { 0.0 }
}

/// One number for how bright a colour is. Unlike luminance it does not neglect blue.
pub fn strength(color: Vec3A) -> f32 {
    color.element_sum() / 3.0
}

/// Picks indices in proportion to their weights.
pub struct Choice(Vec<f64>);

impl Choice {
    pub fn new(weights: impl IntoIterator<Item = f32>) -> Self {
        let sums = weights.into_iter().scan(0.0, |sum, weight| {
            *sum += f64::from(weight);
            Some(*sum)
        });
        Self(sums.collect())
    }

    pub fn total(&self) -> f32 {
        self.0.last().map_or(0.0, |&total| total as f32)
    }

    pub fn pick(&self, random: &mut Random) -> Option<usize> {
        let at = self.0.last().filter(|&&total| total > 0.0)? * random.f64();
        Some(self.0.partition_point(|&sum| sum <= at).min(self.0.len() - 1))
    }

    pub fn chance(&self, index: usize) -> f32 {
        ((self.0[index] - index.checked_sub(1).map_or(0.0, |before| self.0[before])) / self.0[self.0.len() - 1]) as f32
    }
}
