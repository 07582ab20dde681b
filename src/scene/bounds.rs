//! Axis-aligned boxes.

use glam::{Affine3A, BVec3A, Vec3A};

use super::limits::is_sane;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    pub fn around(points: impl IntoIterator<Item = impl Into<Vec3A>>) -> Self {
        points.into_iter().map(Into::into).map(|p| Self { min: p, max: p }).fold(Self::EMPTY, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// Within the limit on coordinates, and so neither empty nor NaN.
    pub fn is_sane(&self) -> bool {
        is_sane(&self.min.to_array()) && is_sane(&self.max.to_array())
    }

    pub fn centre(&self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    pub fn half_size(&self) -> Vec3A {
        (self.max - self.min) * 0.5
    }

    /// Bits 0, 1 and 2 of a corner's index choose `max` in x, y and z.
    pub fn corners(&self) -> [Vec3A; 8] {
        std::array::from_fn(|i| Vec3A::select(BVec3A::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }

    /// Zero inside the box.
    pub fn distance_squared(&self, point: Vec3A) -> f32 {
        point.distance_squared(point.max(self.min).min(self.max))
    }

    /// The box around the transformed box, which must not be empty.
    pub fn transformed(&self, transform: &Affine3A) -> Self {
        let centre = transform.transform_point3a(self.centre());
        let half_size = transform.matrix3.abs() * self.half_size();
        Self { min: centre - half_size, max: centre + half_size }
    }
}
