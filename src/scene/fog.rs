//! The Lab's two kinds of fog. Their colours are written as they are, like the background's.

use glam::{Vec3, Vec4};

pub const MAX_FOG_COLORS: usize = 8;

/// Gradient fog is applied first.
#[derive(Clone, Debug, Default)]
pub struct Fog {
    pub gradient: Option<GradientFog>,
    pub height: Option<HeightFog>,
}

#[derive(Clone, Debug)]
pub struct GradientFog {
    /// From 2 to `MAX_FOG_COLORS`, evenly spaced from start to end. The fourth number is the amount of fog.
    pub colors: Vec<Vec4>,
    pub start_m: f32,
    /// Beyond the start.
    pub end_m: f32,
}

/// Thins out upwards: each metre of a ray adds `thickness · falloff · exp(−falloff · (height − base))`.
#[derive(Clone, Copy, Debug)]
pub struct HeightFog {
    pub color: Vec3,
    pub thickness: f32,
    pub falloff_per_m: f32,
    pub base_m: f32,
}
