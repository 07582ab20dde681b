//! A point on one side of a surface, and what its mesh and maps say there.

use std::ops::{Add, Mul};

use glam::{Affine3A, Vec2, Vec3A, Vec4};

use super::{Placed, World, handedness};
use crate::{bake::maps::Maps, scene::Map};

#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub placed: &'a Placed<'a>,
    pub object: usize,
    pub triangle: usize,
    pub position: Vec3A,
    /// The triangle's own normal.
    pub face: Vec3A,
    /// The triangle's.
    pub area_m2: f32,
    /// More than rounding can move the surface by.
    pub gap_m: f32,
    pub is_back: bool,
    corners: [u32; 3],
    barycentrics: Vec2,
    maps: &'a Maps,
}

impl World<'_> {
    pub fn point(&self, object: usize, triangle: usize, barycentrics: Vec2, is_back: bool) -> Point<'_> {
        let placed = &self.objects[object];
        let (place, corners) = (placed.place.unwrap_or_default(), placed.mesh.triangle_indices()[triangle]);
        let [a, b, c] = corners.map(|corner| Vec3A::from(placed.mesh.positions[corner as usize]));
        let (face, twice_area_m2) = (placed.normal_from_mesh * (b - a).cross(c - a)).normalize_and_length();
        let [a, b, c] = [a, b, c].map(|corner| place.transform_point3a(corner));
        Point {
            placed,
            object,
            triangle,
            position: a + (b - a) * barycentrics.x + (c - a) * barycentrics.y,
            face: if is_back { -face } else { face },
            area_m2: twice_area_m2 / 2.0,
            gap_m: 2e-5 + 2e-6 * a.abs().max(b.abs()).max(c.abs()).max_element(),
            is_back,
            corners,
            barycentrics,
            maps: &self.maps,
        }
    }
}

impl Point<'_> {
    pub fn flipped(self) -> Self {
        Self { face: -self.face, is_back: !self.is_back, ..self }
    }

    /// Where the next ray starts after one has arrived along `direction`. Backing up keeps it on this side of a corner.
    pub fn departure(&self, direction: Vec3A) -> Vec3A {
        self.position + (self.face - direction) * self.gap_m
    }

    /// From the vertices' normals. One that points behind the face is taken as turned round.
    pub fn normal(&self) -> Vec3A {
        let normal = self.blend(&self.placed.mesh.normals).unwrap_or_default();
        let normal = (self.placed.normal_from_mesh * Vec3A::from(normal)).normalize_or(self.face);
        if normal.dot(self.face) < 0.0 { -normal } else { normal }
    }

    /// With the normal map, if the tracer has it.
    pub fn mapped_normal(&self) -> Vec3A {
        let (Placed { mesh, material, place, .. }, normal) = (self.placed, self.normal());
        let tilt = material.normal_map.and_then(|map| self.maps.read(&map, false, self.uv(map.uv_set)));
        let tangent = self.blend(&mesh.tangents).filter(|_| material.world_aligned.is_none());
        let (Some(tilt), Some(tangent), Some(Affine3A { matrix3, .. })) = (tilt, tangent, place) else { return normal };
        let (tilt, side) = (2.0 * tilt - 1.0, if self.is_back { -1.0 } else { 1.0 });
        let across = (*matrix3 * Vec3A::from_vec4(tangent)).normalize_or_zero();
        let up = normal.cross(across) * tangent.w * handedness(matrix3.x_axis, matrix3.y_axis, matrix3.z_axis);
        ((across * side * tilt.x + up * tilt.y) * material.normal_scale + normal * tilt.z).normalize_or(normal)
    }

    pub fn base_color(&self) -> Vec4 {
        let Placed { mesh, material, .. } = self.placed;
        material.base_color * self.read(&material.base_color_map, true) * self.blend(&mesh.colors).unwrap_or(Vec4::ONE)
    }

    /// White where the material has no such map.
    pub fn read(&self, map: &Option<Map>, srgb: bool) -> Vec4 {
        map.as_ref().and_then(|map| self.maps.read(map, srgb, self.uv(map.uv_set))).unwrap_or(Vec4::ONE)
    }

    fn uv(&self, set: usize) -> Vec2 {
        match self.placed.material.world_aligned {
            Some(aligned) if set == 0 => aligned.uv_from_world().map(|row| row.dot(self.position.extend(1.0))).into(),
            _ => self.blend(&self.placed.mesh.uvs[set]).unwrap_or_default(),
        }
    }

    fn blend<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(&self, values: &[T]) -> Option<T> {
        let (Vec2 { x, y }, [a, b, c]) = (self.barycentrics, self.corners.map(|corner| values.get(corner as usize)));
        Some(*a? * (1.0 - x - y) + *b? * x + *c? * y)
    }
}
