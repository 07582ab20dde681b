//! The irradiance grid, which lights all that has no lightmap.

use std::f32::consts::{PI, TAU};

use glam::{UVec3, Vec2, Vec3, Vec3A};
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::{
    Effort, Gaze, Random, Tracer, paths_each, random,
    rooms::{Cell, Source, Space, suits_a_probe},
    sampling::spread,
    world::World,
};
use crate::scene::{
    Aabb,
    baked::{AmbientCube, Branch, IrradianceGrid, MAX_ROOMS, MAX_SPLIT_DEPTH, Split, corner_in_cell},
};

/// Apart from the lightmaps' streams of random numbers.
const FIRST_STREAM: u64 = 1 << 40;

/// All that is decided before a path is traced.
pub struct Plan {
    /// Without its cells.
    grid: IrradianceGrid,
    spaces: Vec<Space>,
    /// One for each corner of the grid, if it suits, and then those of rooms that see no corner.
    probes: Vec<Option<Vec3A>>,
    paths_a_probe: u32,
}

impl Plan {
    pub fn new(tracer: &Tracer, effort: &Effort) -> Self {
        let grid = lay_out(extent(&tracer.world), effort.grid_cells);
        let in_world = |index: UVec3| Vec3A::from(grid.origin + index.as_vec3() * grid.cell_m);
        let corners = (0..(grid.size + 1).element_product())
            .into_par_iter()
            .map(|number| in_world(index_of(number, grid.size + 1)));
        let mut probes: Vec<_> = corners.map(|at| suits_a_probe(tracer, at, grid.cell_m).then_some(at)).collect();
        let cell = |number: u32| Cell {
            tracer,
            origin: in_world(index_of(number, grid.size)),
            side_m: grid.cell_m,
            probes: (0..)
                .zip(corners_of(number, grid.size))
                .map(|(bit, corner)| u8::from(probes[corner].is_some()) << bit)
                .sum(),
            sliver: 0.5 * grid.lift_m() / grid.cell_m,
        };
        let divide = |most_splits| {
            let spaces: Vec<_> = (0..grid.size.element_product())
                .into_par_iter()
                .map(|number| cell(number).divide(most_splits))
                .collect();
            let mut sources = Vec::new();
            spaces.iter().for_each(|space| space.for_each_room(&mut |source| sources.push(source)));
            (sources.len() <= MAX_ROOMS).then_some((spaces, sources))
        };
        let (spaces, sources) =
            (0..=MAX_SPLIT_DEPTH).rev().find_map(divide).expect("no effort asks for more cells than rooms");
        probes.extend(
            sources.into_iter().filter_map(|source| if let Source::Own(at) = source { Some(Some(at)) } else { None }),
        );
        let paths_a_probe = paths_each(effort.paths_a_probe, probes.len(), effort.grid_cells as f32);
        Self { grid, spaces, probes, paths_a_probe }
    }

    pub fn paths(&self) -> u64 {
        self.probes.iter().flatten().count() as u64 * u64::from(self.paths_a_probe)
    }

    pub fn bake(self, tracer: &Tracer, seed: u64, bar: &ProgressBar) -> IrradianceGrid {
        let Self { mut grid, spaces, probes, paths_a_probe } = self;
        let light = |(number, probe): (usize, &Option<Vec3A>)| {
            let cube = gather(tracer, (*probe)?, paths_a_probe, &mut random(seed, FIRST_STREAM + number as u64));
            bar.inc(paths_a_probe.into());
            Some(cube)
        };
        let cubes: Vec<_> = probes.par_iter().enumerate().map(light).collect();
        let mut own = cubes[(grid.size + 1).element_product() as usize..].iter().flatten();
        for (number, space) in (0..).zip(&spaces) {
            let corners = corners_of(number, grid.size).map(|corner| cubes[corner]);
            let cell = store(space, &mut grid, &mut |source| match source {
                Source::Corners(seen) => std::array::from_fn(|corner| nearest_seen(&corners, seen, corner)),
                Source::Own(_) => [*own.next().expect("each has its probe"); 8],
                Source::Buried => [darkest(&corners); 8],
            });
            grid.cells.push(cell);
        }
        grid
    }
}

/// The box of the things that stand together around the start, with some of the ground. Scenery beyond them would
/// stretch the cells.
fn extent(world: &World) -> Aabb {
    const FLATNESS: f32 = 0.02;
    /// Things this close stand together, and so do those within half the size of all that was found before them.
    const GAP_M: f32 = 4.0;
    /// A chain of things may lead away from the start and then back again.
    const PASSES: usize = 4;
    let is_ground = |bounds: &Aabb| bounds.half_size().y < FLATNESS * bounds.half_size().x.min(bounds.half_size().z);
    let boxes = world.objects.iter().map(|placed| placed.bounds);
    let mut boxes = Vec::from_iter(boxes.filter(|bounds| !bounds.is_empty() && !is_ground(bounds)));
    boxes.sort_by(|a, b| a.distance_squared(world.head).total_cmp(&b.distance_squared(world.head)));
    let gap_m = |things: Aabb| things.half_size().max_element().max(GAP_M);
    let gather = |things: Aabb, &next: &Aabb| {
        let apart_m = (next.min - things.max).max(things.min - next.max).max_element();
        if things.is_empty() || apart_m <= gap_m(things) { things.union(next) } else { things }
    };
    let (all, things) = (world.bounds, boxes.iter().cycle().take(PASSES * boxes.len()).fold(Aabb::EMPTY, gather));
    if things.is_empty() {
        return if all.is_empty() { Aabb::around([Vec3A::ZERO]) } else { all };
    }
    let around_m = (0.5 * things.half_size().max_element()).max(GAP_M);
    let is_near =
        |bounds: &Aabb| bounds.min.cmple(things.max + around_m).all() && bounds.max.cmpge(things.min - around_m).all();
    let near = world.objects.iter().map(|placed| placed.bounds).filter(is_near).fold(things, Aabb::union);
    Aabb { min: near.min.max(things.min - around_m), max: near.max.min(things.max + around_m) }
}

/// The finest grid of at most `most_cells` that reaches past all sides of the box.
fn lay_out(bounds: Aabb, most_cells: u32) -> IrradianceGrid {
    const FINEST_IN_A_BUILDING_M: f32 = 0.5;
    /// In cells. No round number, so that probes seldom fall on the walls of a building with round measures.
    const MARGIN: f32 = 0.371;
    let size_m = Vec3::from(bounds.max - bounds.min);
    let size = |cell_m: f32| (size_m / cell_m + 1.5 * MARGIN).ceil();
    let mut cell_m = (size_m.max_element() / 9.7).clamp(0.01, FINEST_IN_A_BUILDING_M);
    while size(cell_m).element_product() > most_cells.max(1) as f32 {
        cell_m *= 1.03;
    }
    let origin = Vec3::from(bounds.min) - MARGIN * cell_m;
    IrradianceGrid { origin, cell_m, size: size(cell_m).as_uvec3(), ..IrradianceGrid::default() }
}

fn index_of(number: u32, size: UVec3) -> UVec3 {
    UVec3::new(number % size.x, number / size.x % size.y, number / size.x / size.y)
}

/// The numbers of a cell's probes.
fn corners_of(cell: u32, size: UVec3) -> [usize; 8] {
    let strides = UVec3::new(1, size.x + 1, (size.x + 1) * (size.y + 1));
    std::array::from_fn(|corner| (index_of(cell, size) + corner_in_cell(corner).as_uvec3()).dot(strides) as usize)
}

fn gather(tracer: &Tracer, origin: Vec3A, paths: u32, random: &mut Random) -> AmbientCube {
    const DENSITY: f32 = 0.25 / PI;
    let cosines = |Vec3 { x, y, z }| [x, -x, y, -y, z, -z].map(|cosine| cosine.max(0.0));
    let (mut sums, mut weights) = ([Vec3A::ZERO; 6], [0.0; 6]);
    let mut add = |direction: Vec3A, radiance: Vec3A| {
        sums.iter_mut().zip(cosines(direction.into())).for_each(|(sum, cosine)| *sum += radiance * cosine);
    };
    for square in spread(random).take(paths as usize) {
        let height = 2.0 * square.x - 1.0;
        let direction = (Vec2::from_angle(TAU * square.y) * (1.0 - height * height).sqrt()).extend(height);
        add(
            direction.into(),
            tracer.arriving(origin, direction.into(), Gaze::Gather { density: DENSITY }, random).radiance,
        );
        tracer.aim_at_sources(origin, |_| DENSITY, random, &mut add);
        weights.iter_mut().zip(cosines(direction)).for_each(|(weight, cosine)| *weight += cosine);
    }
    std::array::from_fn(|face| (sums[face] / weights[face].max(f32::MIN_POSITIVE)).into())
}

/// The corner's own probe, or for one behind a wall the mean of the nearest on this side.
fn nearest_seen(probes: &[Option<AmbientCube>; 8], seen: u8, corner: usize) -> AmbientCube {
    let seen = (0..8).filter(|other| seen >> other & 1 != 0);
    let edges_to = |other: usize| (other ^ corner).count_ones();
    let fewest = seen.clone().map(edges_to).min();
    let nearest =
        Vec::from_iter(seen.filter(|&other| Some(edges_to(other)) == fewest).filter_map(|other| probes[other]));
    std::array::from_fn(|face| nearest.iter().map(|cube| cube[face]).sum::<Vec3>() / nearest.len() as f32)
}

/// Little of a buried room is ever seen, and none of that may glow.
fn darkest(probes: &[Option<AmbientCube>; 8]) -> AmbientCube {
    std::array::from_fn(|face| probes.iter().flatten().map(|cube| cube[face]).reduce(Vec3::min).unwrap_or_default())
}

/// Visits rooms in the order of `Space::for_each_room`.
fn store(space: &Space, grid: &mut IrradianceGrid, light: &mut impl FnMut(Source) -> [AmbientCube; 8]) -> Branch {
    match space {
        Space::Room(source) => {
            grid.rooms.push(light(*source));
            Branch::Room(grid.rooms.len() as u32 - 1)
        }
        Space::Split(plane, sides) => {
            let sides = sides.each_ref().map(|side| store(side, grid, light));
            grid.splits.push(Split { plane: *plane, sides });
            Branch::Split(grid.splits.len() as u32 - 1)
        }
    }
}
