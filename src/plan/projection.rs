//! The camera of one shadow tile.

use glam::{Affine3A, IVec2, Mat4, Vec2, Vec3A, Vec4, Vec4Swizzles};

use super::{Square, volume::Sector};
use crate::{
    scene::{Aabb, Light, LightKind},
    shader_data::ShadowMap,
};

/// Beyond this, one flat map spends most of its texels on the rim.
const WIDEST_SPOT_RAD: f32 = 65f32.to_radians();
/// The lift that every receiver gets, over what its slope needs. It also covers a caster's `CASTER_ERROR_TEXELS`.
const FLAT_LIFT_TEXELS: f32 = 1.0;
const CASTER_ERROR_TEXELS: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ShadowKind {
    Spot,
    /// A point, or a very wide spot.
    Cube,
    Sun,
}

impl ShadowKind {
    pub fn of(light: &Light) -> Option<Self> {
        light.shadow.map(|_| match light.kind {
            LightKind::Spot { outer_rad, .. } if outer_rad <= WIDEST_SPOT_RAD => Self::Spot,
            LightKind::Spot { .. } | LightKind::Point { .. } => Self::Cube,
            LightKind::Sun => Self::Sun,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    Perspective {
        tan_half_angle: f32,
        near_m: f32,
    },
    /// Covers `depth_m` onward from the camera.
    Orthographic {
        half_width_m: f32,
        depth_m: f32,
    },
}

/// Two equal projections give a static caster the same texels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    /// Rigid, looking along −Z.
    pub world_from_camera: Affine3A,
    pub lens: Lens,
    pub square: Square,
    /// The lens's extent stops this far inside the square, so that the filter never leaves it.
    pub border_texels: u32,
}

/// From the centre of a tile to its border.
pub fn reach_texels(side_texels: u32, border_texels: u32) -> f32 {
    (side_texels / 2 - border_texels) as f32
}

impl Projection {
    fn reach_texels(&self) -> f32 {
        reach_texels(self.square.side_texels, self.border_texels)
    }

    /// With perspective, at a depth of one metre.
    fn texels_per_m(&self) -> f32 {
        match self.lens {
            Lens::Perspective { tan_half_angle: half_m, .. } | Lens::Orthographic { half_width_m: half_m, .. } => {
                self.reach_texels() / half_m
            }
        }
    }

    pub fn tile_from_world(&self) -> Mat4 {
        let scale = 2.0 * self.texels_per_m() / self.square.side_texels as f32;
        let (z_axis, w_axis) = match self.lens {
            Lens::Perspective { near_m, .. } => (Vec4::NEG_W, Vec4::Z * near_m),
            Lens::Orthographic { depth_m, .. } => (Vec4::Z / depth_m, Vec4::Z + Vec4::W),
        };
        Mat4::from_cols(Vec4::X * scale, Vec4::NEG_Y * scale, z_axis, w_axis)
            * Mat4::from(self.world_from_camera.inverse())
    }

    /// From the camera to the nearest point of a caster. An orthographic tile sees all as if from one metre.
    fn depth_m(&self, bounds: &Aabb) -> f32 {
        match self.lens {
            Lens::Perspective { .. } => bounds.distance_squared(self.world_from_camera.translation).sqrt(),
            Lens::Orthographic { .. } => 1.0,
        }
    }

    /// How far a caster within `bounds` may stray from its full mesh. It follows the tile, never the eye.
    pub fn caster_error_m(&self, bounds: &Aabb) -> f32 {
        CASTER_ERROR_TEXELS * self.depth_m(bounds) / self.texels_per_m()
    }

    /// Whether the camera and its near plane are clear of a caster, so that it sees only the outside of a solid.
    pub fn is_outside(&self, bounds: &Aabb) -> bool {
        match self.lens {
            Lens::Perspective { near_m, tan_half_angle } => {
                self.depth_m(bounds) > near_m * (2.0 + 2.0 * tan_half_angle)
            }
            Lens::Orthographic { .. } => true,
        }
    }

    /// How far from a receiver, for each metre of depth, its lift and the filter can reach.
    pub fn spread_per_m(&self, bias: f32) -> f32 {
        let (border_texels, widest_slope) = (self.border_texels as f32, 1.5);
        let lift_texels = bias * (widest_slope * border_texels + FLAT_LIFT_TEXELS);
        (2.0 * lift_texels + widest_slope * border_texels) / self.texels_per_m()
    }

    /// This projection, widened to hold every receiver that may read the tile.
    pub fn widened(&self, bias: f32) -> Self {
        let mut widened = *self;
        if let Lens::Perspective { tan_half_angle, .. } = &mut widened.lens {
            *tan_half_angle += self.spread_per_m(bias);
        }
        widened
    }

    /// A cone around the part of `light` that the tile covers.
    pub fn cone_within(&self, light: &Sector) -> Sector {
        let Lens::Perspective { tan_half_angle, .. } = self.lens else { return *light };
        let cos_corner = (1.0 + 2.0 * tan_half_angle * tan_half_angle).sqrt().recip();
        Sector { axis: -self.world_from_camera.z_axis, cos_outer: cos_corner, ..*light }
    }

    /// The texels of the tile that a box can touch: the first corner, and the one past the last.
    pub fn footprint(&self, tile_from_box: &Mat4, bounds: &Aabb) -> [IVec2; 2] {
        let side_texels = self.square.side_texels as f32;
        let (mut low, mut high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        for corner in bounds.corners() {
            let clip = *tile_from_box * corner.extend(1.0);
            if clip.w < 1e-4 {
                return [IVec2::ZERO, IVec2::splat(side_texels as i32)];
            }
            (low, high) = (low.min(clip.xy() / clip.w), high.max(clip.xy() / clip.w));
        }
        let texels = |clip: Vec2| (clip.clamp(Vec2::NEG_ONE, Vec2::ONE) + 1.0) * 0.5 * side_texels;
        [texels(low).floor().as_ivec2(), texels(high).ceil().as_ivec2()]
    }

    pub fn for_shaders(&self, kind: ShadowKind, bias: f32, strength: f32, atlas_texels: u32) -> ShadowMap {
        let uv_per_texel = 1.0 / atlas_texels as f32;
        let uv_per_m = self.texels_per_m() * uv_per_texel;
        let centre_uv = ((self.square.origin_texels + self.square.side_texels / 2).as_vec2() + 0.5) * uv_per_texel;
        let lift_per_texel = bias / self.texels_per_m();
        // The shader measures a cube's slope along unit axes, and the others' along the tile's own.
        let slope_scale = if kind == ShadowKind::Cube { 1.0 } else { uv_per_m };
        // In an inside corner the lift runs along the other face, whose nearer texels would draw a dark line.
        // So the comparison also moves towards the light, by no more than the filter blurs an edge anyway.
        let push_m = lift_per_texel * self.border_texels as f32;
        let (depth_term, z_axis) = match self.lens {
            Lens::Perspective { near_m, .. } => (near_m * (1.0 + push_m), Vec3A::ZERO),
            Lens::Orthographic { depth_m, .. } => (1.0 + push_m / depth_m, self.world_from_camera.z_axis / depth_m),
        };
        ShadowMap {
            u_axis: (self.world_from_camera.x_axis * uv_per_m).into(),
            centre_u: centre_uv.x,
            v_axis: (self.world_from_camera.y_axis * -uv_per_m).into(),
            centre_v: centre_uv.y,
            depth_term,
            lift_for_slope: lift_per_texel * self.border_texels as f32 / slope_scale,
            lift_flat: lift_per_texel * FLAT_LIFT_TEXELS,
            reach_uv: self.reach_texels() * uv_per_texel,
            z_axis: z_axis.into(),
            strength,
            origin: self.world_from_camera.translation.into(),
            unused: 0.0,
        }
    }
}

/// The camera of a cube's face, in the order +X, −X, +Y, −Y, +Z, −Z. It ignores the light's rotation.
pub fn cube_face(position: Vec3A, face: usize) -> Affine3A {
    let back = Vec3A::AXES[face / 2] * if face.is_multiple_of(2) { -1.0 } else { 1.0 };
    let right = Vec3A::AXES[(face / 2 + 1) % 3];
    Affine3A::from_cols(right, back.cross(right), back, position)
}
