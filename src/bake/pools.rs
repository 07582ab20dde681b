//! Small pools of strong light, such as the wall beside a lamp. They light a room as sources do, and paths would find
//! them as rarely.

use std::{
    collections::BTreeMap,
    f32::consts::{PI, TAU},
};

use glam::{IVec3, Vec3A};

use super::{
    lamps::Lamps,
    sampling::{Choice, Random, around, in_cone, in_square, random, strength},
    sources::Emitters,
    world::{Point, World},
};
use crate::scene::{AlphaMode, rays::Ray};

const CELL_M: f32 = 0.2;
/// Walls stand at round coordinates, and should not lie between two cells.
const GRID_SHIFT: f32 = 0.37;
/// From the lamps, and as many from what glows.
const PHOTONS: usize = 1 << 14;
/// A cell is a pool if it gets this share of all their light, and so many times what a lit cell gets on average.
const LEAST_SHARE: f32 = 0.002;
const LEAST_CONTRAST: f32 = 16.0;
/// Pools that hold less than this share between them are not aimed at every time.
const FULL_SHARE: f32 = 0.3;

type Cell = [i32; 3];

pub struct Pools {
    /// In rising order.
    cells: Vec<Cell>,
    /// One for each cell, and a last for none.
    choice: Choice,
}

impl Pools {
    pub fn new(world: &World, lamps: &Lamps, emitters: &Emitters) -> Self {
        let mut flux_in_cell = BTreeMap::<Cell, f32>::new();
        let random = &mut random(0, 0);
        for (light, place) in lamps.local().iter().cycle().take(PHOTONS) {
            let direction = in_cone(Vec3A::Z, 2.0, in_square(random));
            let origin = place.translation + direction * light.shadow.map_or(0.0, |shadow| shadow.near_m);
            if let Some(position) = landing(world, origin, direction) {
                let incident = light.incident(place, position);
                let flux = 4.0 * PI * strength(incident.illuminance) * incident.distance_m.powi(2);
                *flux_in_cell.entry(cell_of(position)).or_default() += flux * lamps.local().len() as f32;
            }
        }
        for _ in 0..PHOTONS {
            let Some(point) = emitters.pick(world, random) else { continue };
            if let Some(position) = landing(world, point.departure(Vec3A::ZERO), around(point.face, in_square(random)))
            {
                *flux_in_cell.entry(cell_of(position)).or_default() += emitters.flux();
            }
        }

        let all: f32 = flux_in_cell.values().sum();
        let least = all * LEAST_SHARE.max(LEAST_CONTRAST / flux_in_cell.len() as f32);
        flux_in_cell.retain(|_, flux| *flux > least);
        let rest = (FULL_SHARE * all - flux_in_cell.values().sum::<f32>()).max(0.0);
        let choice = Choice::new(flux_in_cell.values().copied().chain([rest]));
        Self { cells: flux_in_cell.into_keys().collect(), choice }
    }

    /// A direction, and the point of a pool that is seen that way. `is_wanted` spares the ray.
    pub fn aim<'a>(
        &self,
        world: &'a World,
        origin: Vec3A,
        is_wanted: impl Fn(Vec3A) -> bool,
        random: &mut Random,
    ) -> Option<(Vec3A, Point<'a>)> {
        let cell = *self.cells.get(self.choice.pick(random)?)?;
        let (axis, height) = cone(origin, cell);
        let direction = Some(in_cone(axis, height, in_square(random))).filter(|&direction| is_wanted(direction))?;
        let point = world.point_hit(&world.hit(Ray { origin, direction, reach_m: f32::INFINITY })?);
        (cell_of(point.position) == cell && !is_glass(&point)).then_some((direction, point))
    }

    /// With which `aim` would have found this point, for each steradian.
    pub fn density(&self, origin: Vec3A, point: &Point) -> f32 {
        let cell = cell_of(point.position);
        let index = self.cells.binary_search(&cell).ok().filter(|_| !is_glass(point));
        index.map_or(0.0, |index| self.choice.chance(index) / (TAU * cone(origin, cell).1))
    }
}

fn landing(world: &World, origin: Vec3A, direction: Vec3A) -> Option<Vec3A> {
    Some(origin + direction * world.unblended(Ray { origin, direction, reach_m: f32::INFINITY })?.distance_m)
}

fn is_glass(point: &Point) -> bool {
    point.placed.material.alpha == AlphaMode::Blend
}

fn cell_of(position: Vec3A) -> Cell {
    (position / CELL_M + GRID_SHIFT).floor().as_ivec3().to_array()
}

/// That of the cell's bounding sphere, as `in_cone` takes it.
fn cone(origin: Vec3A, cell: Cell) -> (Vec3A, f32) {
    let centre = (IVec3::from(cell).as_vec3a() + 0.5 - GRID_SHIFT) * CELL_M;
    let sine2 = 0.75 * CELL_M * CELL_M / centre.distance_squared(origin);
    let height = if sine2 < 1.0 { sine2 / (1.0 + (1.0 - sine2).sqrt()) } else { 2.0 };
    ((centre - origin).normalize_or(Vec3A::Z), height)
}
