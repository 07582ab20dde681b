//! Punctual lights, in glTF's units.

use glam::Vec3;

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
