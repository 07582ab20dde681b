//! Where the viewer starts in a scene that does not say: on a floor inside it, or else in front of it.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};

use super::survey::{self, Floor, GRID, RAYS, Survey};
use super::{Aabb, EYE_HEIGHT_M, Scene, aim};

/// The least width and depth of a room.
const ROOM_SIDE_M: f32 = 2.2;
/// Floors that differ by less are one level.
const STEP_M: f32 = 0.25;
/// The work of finding floors, and again of finding all their walls. Enough for a scan of 16 million triangles.
const SURVEY_STEPS: usize = 1 << 24;

/// Adds the head node.
pub fn choose(scene: &mut Scene, bounds: Aabb) {
    let (eye, forward) = if bounds.is_empty() {
        (Vec3::Y * EYE_HEIGHT_M, Vec3::NEG_Z)
    } else {
        inside(scene, bounds).unwrap_or_else(|| in_front(bounds))
    };
    scene.notes.push(format!("the start is at {eye:.2} (`start`, or a node named `head`)"));
    scene.head = Some(scene.add_node(None, Affine3A::from_rotation_translation(aim(forward), eye)));
}

/// Above and to the right of a model, as near as shows all of it, but no nearer than to a thing on a table.
fn in_front(bounds: Aabb) -> (Vec3, Vec3) {
    const TABLE_HEIGHT_M: f32 = 1.0;
    const REACH_M: f32 = 0.5;
    let (centre, half_size) = (Vec3::from(bounds.centre()), Vec3::from(bounds.half_size()));
    let back_m = half_size.z + (1.4 * half_size.xy().max_element()).max(0.6 * half_size.z).max(REACH_M);
    let up_m = (0.4 * back_m).max(EYE_HEIGHT_M - TABLE_HEIGHT_M - half_size.y);
    let offset = Quat::from_rotation_y(0.4) * Vec3::new(0.0, up_m, back_m);
    (centre + offset, -offset)
}

/// The best place on any broad floor, facing its longest view.
fn inside(scene: &Scene, bounds: Aabb) -> Option<(Vec3, Vec3)> {
    let size_m = Vec3::from(bounds.max - bounds.min);
    let width_m = size_m.xz().min_element();
    // What is much taller than wide is a figure or a tower, and better seen from outside.
    if width_m < ROOM_SIDE_M || size_m.y > 2.0 * width_m {
        return None;
    }
    let survey = Survey::new(scene);
    let mut floors = survey::floors(&survey, bounds, SURVEY_STEPS);
    floors.sort_by(|a, b| a.point.y.total_cmp(&b.point.y));
    let levels = floors.chunk_by(|lower, upper| upper.point.y - lower.point.y < STEP_M);
    let levels: Vec<_> = levels.filter(|level| level.len() >= GRID * GRID / 20).collect();

    let mut places = Vec::new();
    for level in &levels {
        let walls = survey::slice(&survey, level[level.len() / 2].point.y + EYE_HEIGHT_M, SURVEY_STEPS / levels.len());
        places.extend(level.iter().filter_map(|floor| Place::rate(floor, &walls, bounds)));
    }
    let best = places.into_iter().max_by(|a, b| a.score.total_cmp(&b.score))?;
    // So are a few things on a ground plane, unless the ground is too wide for that.
    (best.enclosure >= 0.5 || width_m > 4.0 * size_m.y).then_some((best.eye, best.forward))
}

struct Place {
    eye: Vec3,
    forward: Vec3,
    /// The share of directions in which there is a wall.
    enclosure: f32,
    score: f32,
}

impl Place {
    /// Good places are enclosed, central and clear of things. None is a place with nothing to look at.
    fn rate(floor: &Floor, walls: &[[Vec2; 2]], bounds: Aabb) -> Option<Self> {
        const ELBOW_ROOM_M: f32 = 1.5;
        let hits = survey::look_around(floor.point.xz(), walls);
        // Scenes tend to be built to be seen along −Z.
        let appeal = |&(direction, distance_m): &(Vec2, f32)| distance_m * (4.0 - direction.y);
        let &(forward, _) = hits.iter().max_by(|a, b| appeal(a).total_cmp(&appeal(b)))?;
        let enclosure = hits.len() as f32 / RAYS as f32;
        let clearance = hits.iter().map(|(_, distance_m)| distance_m / ELBOW_ROOM_M).fold(1.0, f32::min);
        let off_centre = ((floor.point.xz() - bounds.centre().xz()) / (bounds.max - bounds.min).xz()).length();
        Some(Self {
            eye: floor.point + Vec3::Y * EYE_HEIGHT_M,
            forward: Vec3::new(forward.x, 0.0, forward.y),
            enclosure,
            score: enclosure + clearance - off_centre + if floor.is_roofed { 0.2 } else { 0.0 },
        })
    }
}
