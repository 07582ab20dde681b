//! The volumes that culling tests. A test may pass what misses, but never fails what touches.

use glam::{Mat4, Vec3A, Vec4};

use super::Eye;
use crate::scene::Aabb;

/// The four sides of a view volume. Each vector holds one component of all four inward planes.
#[derive(Clone, Copy, Debug)]
pub struct Sides {
    x: Vec4,
    y: Vec4,
    z: Vec4,
    w: Vec4,
}

impl Sides {
    pub fn new(clip_from_world: &Mat4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_world.row(row));
        let [a, b, c, d] = [w + x, w - x, w + y, w - y].map(|plane| plane / plane.truncate().length());
        let planes = Mat4::from_cols(a, b, c, d).transpose();
        Self { x: planes.x_axis, y: planes.y_axis, z: planes.z_axis, w: planes.w_axis }
    }

    fn along(&self, vector: Vec3A) -> Vec4 {
        self.x * vector.x + self.y * vector.y + self.z * vector.z
    }

    pub fn touch_box(&self, bounds: &Aabb) -> bool {
        self.deepest_m(bounds).cmpge(Vec4::ZERO).all()
    }

    /// How far inside each plane the box extends.
    fn deepest_m(&self, bounds: &Aabb) -> Vec4 {
        let half = bounds.half_size();
        let radius = self.x.abs() * half.x + self.y.abs() * half.y + self.z.abs() * half.z;
        self.along(bounds.centre()) + self.w + radius
    }

    fn touch_sector(&self, sector: &Sector) -> bool {
        let cos = self.along(sector.axis);
        let sin = (1.0 - cos * cos).max(Vec4::ZERO).map(f32::sqrt);
        let cos_beyond = cos * sector.cos_outer + sin * sector.sin_outer();
        let reach = Vec4::select(cos.cmpge(Vec4::splat(sector.cos_outer)), Vec4::ONE, cos_beyond.max(Vec4::ZERO));
        (self.along(sector.apex) + self.w + reach * sector.range_m).cmpge(Vec4::ZERO).all()
    }
}

/// The part of a ball that lies within a cone. With `cos_outer` at −1, all of it.
#[derive(Clone, Copy, Debug)]
pub struct Sector {
    pub apex: Vec3A,
    pub axis: Vec3A,
    pub cos_outer: f32,
    pub range_m: f32,
}

impl Sector {
    fn sin_outer(&self) -> f32 {
        (1.0 - self.cos_outer * self.cos_outer).sqrt()
    }

    pub fn in_range(&self, bounds: &Aabb) -> bool {
        bounds.distance_squared(self.apex) <= self.range_m * self.range_m
    }

    /// The centre and radius of the smallest ball around it.
    pub fn ball(&self) -> (Vec3A, f32) {
        let (along, radius) = match self.cos_outer {
            ..=0.0 => (0.0, 1.0),
            cos @ ..std::f32::consts::FRAC_1_SQRT_2 => (cos, self.sin_outer()),
            cos => (0.5 / cos, 0.5 / cos),
        };
        (self.apex + self.axis * along * self.range_m, radius * self.range_m)
    }
}

/// What either eye sees. Each eye is tested on its own, so no cant or asymmetry can hide anything.
pub struct Sight {
    /// Midway between the eyes.
    pub head: Vec3A,
    eyes: Option<[Sides; 2]>,
}

impl Sight {
    pub fn new(eyes: &[Eye], sees_everything: bool) -> Self {
        let ends = [eyes[0], eyes[eyes.len() - 1]];
        Self {
            head: ends[0].world_from_eye.translation.midpoint(ends[1].world_from_eye.translation),
            eyes: (!sees_everything).then(|| ends.map(|eye| Sides::new(&eye.clip_from_world()))),
        }
    }

    pub fn sees_box(&self, bounds: &Aabb) -> bool {
        self.eyes.as_ref().is_none_or(|eyes| eyes.iter().any(|eye| eye.touch_box(bounds)))
    }

    /// Whether a box comes within `margin_m` of some line from `light` to a point that is seen.
    pub fn sees_shadow_of(&self, bounds: &Aabb, light: Vec3A, margin_m: f32) -> bool {
        let sees =
            |eye: &Sides| (eye.deepest_m(bounds) + margin_m).cmpge((eye.along(light) + eye.w).min(Vec4::ZERO)).all();
        self.eyes.as_ref().is_none_or(|eyes| eyes.iter().any(sees))
    }

    pub fn sees_sector(&self, sector: &Sector) -> bool {
        self.eyes.as_ref().is_none_or(|eyes| eyes.iter().any(|eye| eye.touch_sector(sector)))
    }
}
