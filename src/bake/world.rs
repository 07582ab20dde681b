//! The surfaces that paths meet: where they are, and which of them stop which rays.

use std::ops::{Add, Mul};

use anyhow::Result;
use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::{
    maps::Maps,
    sampling::{Choice, Random, in_square, in_triangle},
    sides::{self, Side},
};
use crate::scene::{
    Aabb, AlphaMode, Hull, Map, Material, Mesh, SMALLEST_ROOM_M, Scene,
    rays::{Hit, Ray, Rays},
};

pub struct World<'a> {
    pub scene: &'a Scene,
    pub objects: Vec<Placed<'a>>,
    pub bounds: Aabb,
    /// Where the viewer starts.
    pub head: Vec3A,
    /// For each mesh, its triangles by their area.
    pub areas: Vec<Choice>,
    rays: Rays,
    maps: Maps,
}

pub struct Placed<'a> {
    /// `None` leaves it out.
    pub place: Option<Affine3A>,
    /// In the world. Empty if it is left out.
    pub bounds: Aabb,
    pub mesh: &'a Mesh,
    pub material: &'a Material,
    /// Front and back.
    pub sides: [Side; 2],
    /// A small shell that faces inwards. It is seen, but light passes it.
    pub is_outline: bool,
    /// Zero if it casts no shadow.
    caster_layers: u32,
    is_masked: bool,
    normal_from_mesh: Mat3A,
}

impl<'a> World<'a> {
    pub fn new(scene: &'a Scene, places: &[Option<Affine3A>], head: Vec3A, for_picture: bool) -> Result<Self> {
        let (maps, rays) = rayon::join(|| Maps::new(scene, for_picture), || Rays::fixed(scene, places));
        let measure = |mesh: &Mesh| (Aabb::around(mesh.positions.iter().copied()), mesh.hull());
        let shapes: Vec<_> = scene.meshes.par_iter().map(measure).collect();
        let mut bounds = Aabb::EMPTY;
        let placed = scene.objects.iter().zip(places).map(|(object, &place)| {
            let (mesh, (in_mesh, hull)) = (&scene.meshes[object.mesh], shapes[object.mesh]);
            let (material, place) =
                (&scene.materials[mesh.material], place.filter(|_| mesh.triangles().next().is_some()));
            let own = place.map_or(Aabb::EMPTY, |place| in_mesh.transformed(&place));
            bounds = bounds.union(own);
            let is_room = (own.max - own.min).cmpge(SMALLEST_ROOM_M).all() || own.distance_squared(head) == 0.0;
            let is_shell = hull == Hull::InsideOut && material.alpha == AlphaMode::Opaque && !material.double_sided;
            let Mat3A { x_axis: x, y_axis: y, z_axis: z } = place.unwrap_or_default().matrix3;
            Placed {
                place,
                bounds: own,
                mesh,
                material,
                sides: [Side::Open, if material.double_sided { Side::Open } else { Side::Solid }],
                is_outline: is_shell && !is_room,
                caster_layers: if object.casts_shadows && material.alpha != AlphaMode::Blend {
                    object.layers
                } else {
                    0
                },
                is_masked: matches!(material.alpha, AlphaMode::Mask { .. }),
                // Cofactors, which unlike the inverse exist for an object that is scaled flat.
                normal_from_mesh: Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * handedness(x, y, z),
            }
        });
        let objects = placed.collect();
        let area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).length() / 2.0;
        let areas = scene.meshes.par_iter().map(|mesh| Choice::new(mesh.triangles().map(area))).collect();
        let mut world = Self { scene, objects, bounds, head, areas, rays, maps: maps? };
        for (object, sides) in sides::survey(&world).into_iter().enumerate() {
            world.objects[object].sides = sides;
        }
        Ok(world)
    }

    /// What light meets, from either side.
    pub fn hit(&self, ray: Ray) -> Option<Hit> {
        self.rays.closest(ray, |hit| self.stops_light(hit))
    }

    pub fn unblended(&self, ray: Ray) -> Option<Hit> {
        self.rays
            .closest(ray, |hit| self.objects[hit.object].material.alpha != AlphaMode::Blend && self.stops_light(hit))
    }

    /// What the renderer draws.
    pub fn seen(&self, ray: Ray) -> Option<Hit> {
        self.rays
            .closest(ray, |hit| (!hit.is_back || self.objects[hit.object].material.double_sided) && !self.is_hole(hit))
    }

    pub fn is_blocked(&self, ray: Ray) -> bool {
        self.rays.any(ray, |hit| self.stops_light(hit))
    }

    pub fn is_clear(&self, from: Vec3A, to: Vec3A) -> bool {
        let (direction, reach_m) = (to - from).normalize_and_length();
        reach_m == 0.0 || !self.is_blocked(Ray { origin: from, direction, reach_m })
    }

    pub fn is_shadowed(&self, ray: Ray, caster_layers: u32) -> bool {
        self.rays.any(ray, |hit| self.objects[hit.object].caster_layers & caster_layers != 0 && self.stops_light(hit))
    }

    pub fn side(&self, hit: &Hit) -> Side {
        self.objects[hit.object].sides[usize::from(hit.is_back)]
    }

    fn stops_light(&self, hit: &Hit) -> bool {
        !self.objects[hit.object].is_outline && !self.is_hole(hit)
    }

    fn is_hole(&self, hit: &Hit) -> bool {
        let Placed { is_masked, material, .. } = &self.objects[hit.object];
        *is_masked
            && matches!(material.alpha, AlphaMode::Mask { cutoff } if self.point_hit(hit).base_color().w < cutoff)
    }

    pub fn point_hit(&self, hit: &Hit) -> Point<'_> {
        self.point(hit.object, hit.triangle, hit.barycentrics, hit.is_back)
    }

    /// On its front, evenly by the mesh's own area.
    pub fn random_point(&self, object: usize, random: &mut Random) -> Option<Point<'_>> {
        let triangle = self.areas[self.scene.objects[object].mesh].pick(random)?;
        Some(self.point(object, triangle, in_triangle(in_square(random)), false)).filter(|point| point.area_m2 > 0.0)
    }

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

fn handedness(x: Vec3A, y: Vec3A, z: Vec3A) -> f32 {
    if x.cross(y).dot(z) < 0.0 { -1.0 } else { 1.0 }
}

/// On one side of a surface.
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
