//! The surfaces that paths meet: where they are, and which of them stop which rays.

mod point;

use anyhow::Result;
use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use rayon::prelude::*;

pub use self::point::Point;
use super::{
    maps::Maps,
    sampling::{Choice, Random, in_square, in_triangle},
    sides::{self, Side},
};
use crate::scene::{
    Aabb, AlphaMode, Hull, Material, Mesh, SMALLEST_ROOM_M, Scene,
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

/// The most solid thing on a ray's way.
#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    None,
    Blended,
    Opaque,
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
                caster_layers: scene.caster_layers(object),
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

    pub fn obstacle(&self, ray: Ray) -> Obstacle {
        let mut found = Obstacle::None;
        self.rays.any(ray, |hit| {
            if found != Obstacle::Opaque && self.stops_light(hit) {
                let is_blended = self.objects[hit.object].material.alpha == AlphaMode::Blend;
                found = if is_blended { Obstacle::Blended } else { Obstacle::Opaque };
            }
            found == Obstacle::Opaque
        });
        found
    }

    pub fn meets(&self, ray: Ray, object: usize) -> bool {
        self.rays.any(ray, |hit| hit.object == object)
    }

    pub fn is_clear(&self, from: Vec3A, to: Vec3A) -> bool {
        let (direction, reach_m) = (to - from).normalize_and_length();
        reach_m == 0.0 || !self.rays.any(Ray { origin: from, direction, reach_m }, |hit| self.stops_light(hit))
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
}

fn handedness(x: Vec3A, y: Vec3A, z: Vec3A) -> f32 {
    if x.cross(y).dot(z) < 0.0 { -1.0 } else { 1.0 }
}
