//! Finds which sides of a double-sided object anyone can see, whichever way its normals point.

use glam::Vec3A;
use rayon::prelude::*;

use super::{
    sampling::{around, in_square, random},
    world::World,
};
use crate::scene::{Aabb, LightKind, rays::Ray};

const WALKS: usize = 32;
const STEPS: usize = 8;
/// The mean distance between the walls of a cube 1.5 m wide.
const LEAST_ROOMY_M: f32 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Open,
    /// Faces a closed space with neither the start nor a lamp in it, but with room for a visitor.
    Shut,
    /// Never seen: the inside of something, or the back of a single-sided surface.
    Solid,
}

/// Front and back, for each object. At least one is not solid.
pub fn survey(world: &World) -> Vec<[Side; 2]> {
    let world_from_node = world.scene.world_from_nodes();
    let lamps = world.scene.lights.iter().filter(|light| light.kind != LightKind::Sun);
    let lamps: Vec<_> = lamps.map(|light| world_from_node[light.node].translation).collect();
    let sides = |object: usize| {
        let placed = &world.objects[object];
        if !placed.material.double_sided || placed.place.is_none() {
            return placed.sides;
        }
        match [false, true].map(|is_back| explore(world, &lamps, object, is_back).unwrap_or(Side::Open)) {
            [Side::Solid, Side::Solid] => [Side::Open; 2],
            sides => sides,
        }
    };
    (0..world.objects.len()).into_par_iter().map(sides).collect()
}

/// Bounces about in front of a side. `None` if that leads to the open air, the start or a lamp.
fn explore(world: &World, lamps: &[Vec3A], object: usize, is_back: bool) -> Option<Side> {
    let (random, mut space, mut travelled_m) = (&mut random(0, object as u64), Aabb::EMPTY, 0.0);
    for _ in 0..WALKS {
        let point = world.random_point(object, random).map(|point| if is_back { point.flipped() } else { point })?;
        let (mut origin, mut face) = (point.departure(Vec3A::ZERO), point.face);
        for _ in 0..STEPS {
            let direction = around(face, in_square(random));
            let hit = world.hit(Ray { origin, direction, reach_m: f32::INFINITY })?;
            let point = world.point_hit(&hit);
            (origin, face) = (point.departure(direction), point.face);
            (space, travelled_m) = (space.union(Aabb::around([origin])), travelled_m + hit.distance_m);
        }
        if space.distance_squared(world.head) == 0.0 {
            return None;
        }
    }
    let is_roomy = travelled_m > LEAST_ROOMY_M * (WALKS * STEPS) as f32;
    let is_dark = lamps.iter().all(|&lamp| space.distance_squared(lamp) > 0.0);
    is_dark.then_some(if is_roomy { Side::Shut } else { Side::Solid })
}
