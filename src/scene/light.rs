//! Punctual lights, in glTF's units.

use glam::{Affine3A, Vec3, Vec3A};

/// The light bins hold one bit for each light.
pub const MAX_LIGHTS: usize = 4096;
/// Every pixel pays for every sun.
pub const MAX_SUNS: usize = 8;

/// Sits at its node's origin and shines along the node's −Z. The node's scale has no effect.
#[derive(Clone, Debug)]
pub struct Light {
    pub name: String,
    pub node: usize,
    pub kind: LightKind,
    /// Linear colour times intensity: candela for points and spots, lux for suns.
    pub intensity: Vec3,
    pub shadow: Option<Shadow>,
}

/// A light as it arrives at a point, were nothing in the way.
#[derive(Clone, Copy, Debug)]
pub struct Incident {
    pub to_light: Vec3A,
    /// Infinite for a sun.
    pub distance_m: f32,
    /// In lux, on a surface that faces the light.
    pub illuminance: Vec3A,
}

impl Light {
    pub fn incident(&self, world_from_light: &Affine3A, point: Vec3A) -> Incident {
        let backward = || world_from_light.z_axis.normalize_or(Vec3A::Z);
        let (to_light, distance_m) = match self.kind {
            LightKind::Sun => (backward(), f32::INFINITY),
            _ => (world_from_light.translation - point).normalize_and_length(),
        };
        let falloff =
            |range_m: f32| (1.0 - (distance_m / range_m).powi(4)).max(0.0).powi(2) / distance_m.powi(2).max(1e-6);
        let attenuation = match self.kind {
            LightKind::Sun => 1.0,
            LightKind::Point { range_m } => falloff(range_m),
            LightKind::Spot { range_m, inner_rad, outer_rad } => {
                let ramp =
                    (to_light.dot(backward()) - outer_rad.cos()) / (inner_rad.cos() - outer_rad.cos()).max(0.001);
                falloff(range_m) * ramp.clamp(0.0, 1.0).powi(2)
            }
        };
        Incident { to_light, distance_m, illuminance: Vec3A::from(self.intensity) * attenuation }
    }
}

/// Ranges are positive and finite. Angles are measured from the axis: 0 ≤ inner ≤ outer ≤ π/2, 0 < outer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    Point { range_m: f32 },
    Spot { range_m: f32, inner_rad: f32, outer_rad: f32 },
    Sun,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shadow {
    /// The largest tile, in place of the config's size for this kind of light. Rounded down to a power of two.
    pub size_px: Option<u32>,
    /// Nothing closer to a point or spot than this casts a shadow. Positive.
    pub near_m: f32,
    /// Multiplies the automatic bias.
    pub bias: f32,
    pub caster_layers: u32,
    /// For a sun: one map fixed to the light's node in place of cascades that follow the viewer.
    /// The square's full width, then its reach onward from the node.
    pub fixed_area_m: Option<[f32; 2]>,
}

impl Default for Shadow {
    fn default() -> Self {
        Self { size_px: None, near_m: 0.05, bias: 1.0, caster_layers: u32::MAX, fixed_area_m: None }
    }
}
