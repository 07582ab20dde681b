//! Where the viewer starts in a scene that does not say: on a floor inside it, or else in front of it.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use super::{Aabb, EYE_HEIGHT_M, Scene, aim};

/// More than Blender's default cube has, which is no room.
const HEADROOM_M: f32 = 2.05;
/// The least width and depth of a place to stand in.
const ROOM_SIDE_M: f32 = 2.2;
/// Places are tried on a grid with this many along each side.
const GRID: usize = 11;
/// The directions in which each place is looked around from.
const RAYS: usize = 16;

/// Adds the head node.
pub fn choose(scene: &mut Scene) {
    let bounds = scene.bounds();
    if bounds.is_empty() {
        scene.warnings.push("the scene has nothing to draw; check that the export included the objects".into());
        scene.head = Some(scene.add_node(None, Affine3A::from_translation(Vec3::Y * EYE_HEIGHT_M)));
        return;
    }
    scene.warnings.extend(unit_warning(2.0 * Vec3::from(bounds.half_size())));
    let (eye, forward) = inside(scene, bounds).unwrap_or_else(|| in_front(bounds));
    scene.notes.push(format!("the start is at {eye:.2} (`start`, or a node named `head`)"));
    scene.head = Some(scene.add_node(None, Affine3A::from_rotation_translation(aim(forward), eye)));
}

fn unit_warning(size_m: Vec3) -> Option<String> {
    (size_m.y > 150.0 || size_m.max_element() > 5000.0).then(|| {
        format!(
            "the scene measures {:.0} × {:.0} × {:.0} m; if it is in millimetres, place it from a scene file \
             with `scale = 0.001` (0.01 for centimetres)",
            size_m.x, size_m.y, size_m.z
        )
    })
}

/// A little above a model and as near as shows all of it, but no nearer than to a thing on a table.
fn in_front(bounds: Aabb) -> (Vec3, Vec3) {
    const TABLE_HEIGHT_M: f32 = 1.0;
    const REACH_M: f32 = 0.5;
    let (centre, half_size) = (Vec3::from(bounds.centre()), Vec3::from(bounds.half_size()));
    let back_m = half_size.z + (1.4 * half_size.xy().max_element()).max(0.6 * half_size.z).max(REACH_M);
    let up_m = (0.3 * back_m).max(EYE_HEIGHT_M - TABLE_HEIGHT_M - half_size.y);
    let offset = Vec3::new(0.0, up_m, back_m);
    (centre + offset, -offset)
}

/// The open, enclosed and central place on the main floor, facing its longest view.
fn inside(scene: &Scene, bounds: Aabb) -> Option<(Vec3, Vec3)> {
    let size_m = 2.0 * Vec3::from(bounds.half_size());
    if size_m.xz().min_element() < ROOM_SIDE_M || size_m.y < HEADROOM_M {
        return None;
    }
    let grid = Grid { corner: bounds.min.xz(), cell_m: size_m.xz() / GRID as f32 };
    let floors: Vec<(Vec2, f32)> = (columns(scene, &grid).into_iter().enumerate())
        .filter_map(|(cell, column)| Some((grid.centre(cell % GRID, cell / GRID), lowest_floor(column)?)))
        .filter(|&(_, floor_m)| floor_m + HEADROOM_M <= bounds.max.y)
        .collect();
    let level_with = |height_m: f32| floors.iter().filter(move |(_, floor_m)| (floor_m - height_m).abs() < 0.25);
    let &(_, main_floor_m) = floors.iter().max_by_key(|(_, floor_m)| level_with(*floor_m).count())?;
    // A stray ledge of a large model is no floor.
    if level_with(main_floor_m).count() < GRID * GRID / 10 {
        return None;
    }

    let walls = slice(scene, main_floor_m + EYE_HEIGHT_M);
    let rate = |&(place, floor_m): &(Vec2, f32)| {
        let hits = look_around(place, &walls);
        let &(forward, _) = hits.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let openness = hits.iter().map(|hit| hit.1 / 1.5).fold(1.0, f32::min);
        let off_centre = ((place - bounds.centre().xz()) / size_m.xz()).length();
        let score = openness + hits.len() as f32 / RAYS as f32 - off_centre;
        Some((
            score,
            Vec3::new(place.x, floor_m + EYE_HEIGHT_M, place.y),
            Vec3::new(forward.x, 0.0, forward.y),
            hits.len(),
        ))
    };
    let (_, eye, forward, hits) = level_with(main_floor_m).filter_map(rate).max_by(|a, b| a.0.total_cmp(&b.0))?;
    // A few things on a ground plane are better seen from outside, unless the ground is too wide for that.
    (hits >= RAYS / 2 || size_m.xz().min_element() > 4.0 * size_m.y).then_some((eye, forward))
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

/// Calls `visit` with each world-space triangle of the objects whose box is wanted, and whether it is double-sided.
fn for_each_triangle(scene: &Scene, wanted: impl Fn(Aabb) -> bool, mut visit: impl FnMut([Vec3; 3], bool)) {
    let world_from_node = scene.world_from_nodes();
    for (object, _) in scene.objects.iter().zip(scene.object_bounds(&world_from_node)).filter(|(_, b)| wanted(*b)) {
        let (mesh, world_from_mesh) = (&scene.meshes[object.mesh], world_from_node[object.node]);
        let is_mirrored = world_from_mesh.matrix3.determinant() < 0.0;
        for corners in mesh.triangles() {
            let [a, b, c] = corners.map(|corner| world_from_mesh.transform_point3(corner));
            visit(if is_mirrored { [a, c, b] } else { [a, b, c] }, scene.materials[mesh.material].double_sided);
        }
    }
}

/// The surfaces above and below the centre of each cell.
fn columns(scene: &Scene, grid: &Grid) -> Vec<Vec<Crossing>> {
    let cells_within = |min: Vec2, max: Vec2| {
        let [first, end] =
            [min, max].map(|at| ((at - grid.corner) / grid.cell_m + 0.5).as_usizevec2().map(|i| i.min(GRID)));
        (first.y..end.y).flat_map(move |z| (first.x..end.x).map(move |x| (x, z)))
    };
    let mut columns = vec![Vec::new(); GRID * GRID];
    let covers_a_centre = |bounds: Aabb| cells_within(bounds.min.xz(), bounds.max.xz()).next().is_some();
    for_each_triangle(scene, covers_a_centre, |[a, b, c], double_sided| {
        for (x, z) in cells_within(a.min(b).min(c).xz(), a.max(b).max(c).xz()) {
            let (ab, ac, offset) = (b - a, c - a, grid.centre(x, z) - a.xz());
            let [u, v] = [offset.perp_dot(ac.xz()), ab.xz().perp_dot(offset)].map(|n| n / ab.xz().perp_dot(ac.xz()));
            // The margin keeps a line through a shared edge from slipping between two triangles.
            if u.min(v) >= -1e-4 && u + v <= 1.0 + 1e-4 {
                let up = ab.cross(ac).normalize_or_zero().y;
                let is_floor = if double_sided { up.abs() } else { up } > 0.95;
                let is_lid = !double_sided && up > 0.0;
                columns[z * GRID + x].push(Crossing { height_m: a.y + u * ab.y + v * ac.y, is_floor, is_lid });
            }
        }
    });
    columns
}

fn lowest_floor(mut column: Vec<Crossing>) -> Option<f32> {
    column.sort_by(|a, b| a.height_m.total_cmp(&b.height_m));
    let has_headroom = |i: usize| {
        column.get(i + 1).is_none_or(|next| next.height_m - column[i].height_m >= HEADROOM_M && !next.is_lid)
    };
    (0..column.len()).find(|&i| column[i].is_floor && has_headroom(i)).map(|i| column[i].height_m)
}

/// The scene's plan at one height, as line segments.
fn slice(scene: &Scene, height_m: f32) -> Vec<[Vec2; 2]> {
    let mut segments = Vec::new();
    let spans_height = |bounds: Aabb| (bounds.min.y..=bounds.max.y).contains(&height_m);
    for_each_triangle(scene, spans_height, |[a, b, c], _| {
        let crossing = [(a, b), (b, c), (c, a)].into_iter().filter(|(p, q)| (p.y < height_m) != (q.y < height_m));
        let mut ends = crossing.map(|(p, q)| p.lerp(q, (height_m - p.y) / (q.y - p.y)).xz());
        segments.extend(ends.next().zip(ends.next()).map(<[Vec2; 2]>::from));
    });
    segments
}

/// The direction and length of each ray from `place` that meets a wall.
fn look_around(place: Vec2, walls: &[[Vec2; 2]]) -> Vec<(Vec2, f32)> {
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
