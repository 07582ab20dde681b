//! Measuring a scene as a building: its floors, and the walls around a place.

use std::cmp::Reverse;
use std::f32::consts::TAU;

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use super::{Aabb, Mesh, Scene};

/// More than Blender's default cube has, which is no room.
const HEADROOM_M: f32 = 2.05;
/// Floors are sought on a grid with this many places along each side.
pub const GRID: usize = 11;
/// The directions in which `look_around` looks.
pub const RAYS: usize = 16;

/// Foliage and scans have no end of surfaces. These bound the memory and time that they take.
const MAX_CROSSINGS: usize = 4096;
const MAX_SEGMENTS: usize = 20_000;

/// The scene's objects, coarsest first: where the work runs out, it has gone to floors and walls and not to foliage.
///
/// Work is counted in steps. A step is the visit to a triangle, or its test against one place of the grid.
pub struct Survey<'a> {
    parts: Vec<Part<'a>>,
}

struct Part<'a> {
    mesh: &'a Mesh,
    world_from_mesh: Affine3A,
    bounds: Aabb,
    double_sided: bool,
}

impl<'a> Survey<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let world_from_node = scene.world_from_nodes();
        let parts = scene.objects.iter().zip(scene.object_bounds(&world_from_node)).map(|(object, bounds)| {
            let mesh = &scene.meshes[object.mesh];
            let double_sided = scene.materials[mesh.material].double_sided;
            Part { mesh, world_from_mesh: world_from_node[object.node], bounds, double_sided }
        });
        let mut parts: Vec<_> = parts.filter(|part| !part.mesh.triangle_indices().is_empty()).collect();
        // The bits of floats that are not negative sort as the floats do.
        let coarseness = |part: &Part| part.bounds.half_size().length_squared() / part.mesh.indices.len() as f32;
        parts.sort_by_cached_key(|part| Reverse(coarseness(part).to_bits()));
        Self { parts }
    }

    /// Calls `visit` with the world-space triangles of the objects whose box is wanted, and whether each is
    /// double-sided. It returns the further steps that it took.
    fn for_each_triangle(
        &self,
        mut steps: usize,
        wanted: impl Fn(Aabb) -> bool,
        mut visit: impl FnMut([Vec3; 3], bool) -> usize,
    ) {
        for part in self.parts.iter().filter(|part| wanted(part.bounds)) {
            let is_mirrored = part.world_from_mesh.matrix3.determinant() < 0.0;
            for corners in part.mesh.triangles() {
                if steps == 0 {
                    return;
                }
                let [a, b, c] = corners.map(|corner| part.world_from_mesh.transform_point3(corner));
                let further = visit(if is_mirrored { [a, c, b] } else { [a, b, c] }, part.double_sided);
                steps = steps.saturating_sub(1 + further);
            }
        }
    }
}

/// A place to stand.
#[derive(Clone, Copy)]
pub struct Floor {
    pub point: Vec3,
    pub is_roofed: bool,
}

/// The lowest floor at each place of the grid that has one.
pub fn floors(survey: &Survey, bounds: Aabb, steps: usize) -> Vec<Floor> {
    let grid = Grid { corner: bounds.min.xz(), cell_m: (bounds.max - bounds.min).xz() / GRID as f32 };
    let lowest = |(cell, mut column): (usize, Vec<Crossing>)| {
        column.sort_by(|a, b| a.height_m.total_cmp(&b.height_m));
        let has_headroom = |i: usize| {
            let above = column.get(i + 1);
            let top_m = above.map_or(bounds.max.y, |above| above.height_m);
            top_m - column[i].height_m >= HEADROOM_M && above.is_none_or(|above| !above.is_lid)
        };
        let i = (0..column.len()).find(|&i| column[i].is_floor && has_headroom(i))?;
        let place = grid.centre(cell % GRID, cell / GRID);
        Some(Floor { point: Vec3::new(place.x, column[i].height_m, place.y), is_roofed: i + 1 < column.len() })
    };
    columns(survey, &grid, steps).into_iter().enumerate().filter_map(lowest).collect()
}

struct Grid {
    corner: Vec2,
    cell_m: Vec2,
}

impl Grid {
    fn centre(&self, x: usize, z: usize) -> Vec2 {
        self.corner + (Vec2::new(x as f32, z as f32) + 0.5) * self.cell_m
    }
}

/// Where a vertical line meets a surface.
#[derive(Clone, Copy)]
struct Crossing {
    height_m: f32,
    is_floor: bool,
    /// Its back is seen from below, so the space beneath is inside something.
    is_lid: bool,
}

/// The surfaces above and below the centre of each cell.
fn columns(survey: &Survey, grid: &Grid, steps: usize) -> Vec<Vec<Crossing>> {
    let cells_within = |min: Vec2, max: Vec2| {
        let [first, end] =
            [min, max].map(|at| ((at - grid.corner) / grid.cell_m + 0.5).as_usizevec2().map(|i| i.min(GRID)));
        (first.y..end.y).flat_map(move |z| (first.x..end.x).map(move |x| (x, z)))
    };
    let mut columns = vec![Vec::new(); GRID * GRID];
    let covers_a_centre = |bounds: Aabb| cells_within(bounds.min.xz(), bounds.max.xz()).next().is_some();
    survey.for_each_triangle(steps, covers_a_centre, |[a, b, c], double_sided| {
        let mut tests = 0;
        for (x, z) in cells_within(a.min(b).min(c).xz(), a.max(b).max(c).xz()) {
            tests += 1;
            let (ab, ac, offset) = (b - a, c - a, grid.centre(x, z) - a.xz());
            let [u, v] = [offset.perp_dot(ac.xz()), ab.xz().perp_dot(offset)].map(|n| n / ab.xz().perp_dot(ac.xz()));
            // The margin keeps a line through a shared edge from slipping between two triangles.
            if u.min(v) >= -1e-4 && u + v <= 1.0 + 1e-4 && columns[z * GRID + x].len() < MAX_CROSSINGS {
                let up = ab.cross(ac).normalize_or_zero().y;
                let is_floor = if double_sided { up.abs() } else { up } > 0.95;
                let is_lid = !double_sided && up > 0.0;
                columns[z * GRID + x].push(Crossing { height_m: a.y + u * ab.y + v * ac.y, is_floor, is_lid });
            }
        }
        tests
    });
    columns
}

/// The scene's plan at one height, as line segments. Of too many, the longest are kept.
pub fn slice(survey: &Survey, height_m: f32, steps: usize) -> Vec<[Vec2; 2]> {
    let mut segments = Vec::new();
    let spans_height = |bounds: Aabb| (bounds.min.y..=bounds.max.y).contains(&height_m);
    survey.for_each_triangle(steps, spans_height, |[a, b, c], _| {
        let crossing = [(a, b), (b, c), (c, a)].into_iter().filter(|(p, q)| (p.y < height_m) != (q.y < height_m));
        let mut ends = crossing.map(|(p, q)| p.lerp(q, (height_m - p.y) / (q.y - p.y)).xz());
        segments.extend(ends.next().zip(ends.next()).map(<[Vec2; 2]>::from));
        if segments.len() == 2 * MAX_SEGMENTS {
            let length_squared = |[from, to]: &[Vec2; 2]| from.distance_squared(*to);
            segments.select_nth_unstable_by(MAX_SEGMENTS, |p, q| length_squared(q).total_cmp(&length_squared(p)));
            segments.truncate(MAX_SEGMENTS);
        }
        0
    });
    segments
}

/// The direction and length of each ray from `place` that meets a wall.
pub fn look_around(place: Vec2, walls: &[[Vec2; 2]]) -> Vec<(Vec2, f32)> {
    let hit = |direction: Vec2| {
        let distances = walls.iter().filter_map(|&[from, to]| {
            let (along, offset) = (to - from, from - place);
            let [distance_m, t] = [along, direction].map(|v| offset.perp_dot(v) / direction.perp_dot(along));
            (distance_m >= 0.0 && (0.0..=1.0).contains(&t)).then_some(distance_m)
        });
        Some((direction, distances.min_by(f32::total_cmp)?))
    };
    (0..RAYS).filter_map(|ray| hit(Vec2::from_angle(TAU * ray as f32 / RAYS as f32))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Material, Object};

    #[test]
    fn the_steps_go_to_the_coarsest_object_and_then_run_out() {
        let mut scene = Scene { materials: vec![Material::default()], ..Scene::default() };
        for (height_m, triangles) in [(0.0, 100), (1.0, 1)] {
            let corners = [(-30.0, -10.0), (0.0, 50.0), (30.0, -10.0)];
            let positions = corners.map(|(x, z)| Vec3::new(x, height_m, z)).into();
            let object = Object::new(scene.add_node(None, Affine3A::IDENTITY), scene.meshes.len());
            scene.objects.push(object);
            scene.meshes.push(Mesh { positions, indices: [0, 1, 2].repeat(triangles), ..Mesh::default() });
        }
        let grid = Grid { corner: Vec2::ZERO, cell_m: Vec2::splat(0.1) };
        let column = &columns(&Survey::new(&scene), &grid, 3 * GRID * GRID)[0];
        assert_eq!(Vec::from_iter(column.iter().map(|crossing| crossing.height_m)), [1.0, 0.0, 0.0]);
    }
}
