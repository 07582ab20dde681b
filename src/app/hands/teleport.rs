//! The teleport's arc, and the place to stand where it ends.

use glam::{Affine3A, Vec3A};

use crate::{
    app::ground::{BODY_RADIUS_M, Hit, STEP_M, Surfaces},
    scene::ARC_SEGMENTS,
};

/// How far a point is kept off the surface that it was found on.
const CLEARANCE_M: f32 = 0.05;
/// A corner takes two, and a third shows that they have worked.
const NUDGES: usize = 3;
const LEVEL_DIRECTIONS: u16 = 8;

pub struct Aim {
    points: [Vec3A; ARC_SEGMENTS + 1],
    count: usize,
    /// On the floor.
    pub landing: Option<Vec3A>,
}

impl Aim {
    /// Throws a ball that would carry `range_m` on level ground, for someone whose `head` is `height_m` off the floor.
    pub fn new(surfaces: &Surfaces, world_from_hand: Affine3A, head: Vec3A, height_m: f32, range_m: f32) -> Self {
        let (hand, direction) = (world_from_hand.translation, -world_from_hand.z_axis);
        // With gravity 1 / range, the speed is 1. The flight ends one range below the hand.
        let flight = range_m * (direction.y + (direction.y * direction.y + 2.0).sqrt());
        let points = std::array::from_fn(|index| {
            let time = flight * index as f32 / ARC_SEGMENTS as f32;
            hand + direction * time - Vec3A::Y * (0.5 * time * time / range_m)
        });
        let mut aim = Self { points, count: points.len(), landing: None };
        let first_hit = (1..points.len()).find_map(|end| Some((end, surfaces.hit(points[end - 1], points[end])?)));
        if let Some((end, hit)) = first_hit {
            (aim.points[end], aim.count) = (hit.point, end + 1);
            // A real hand passes through a wall easily.
            if surfaces.hit(head, hand).is_none() {
                aim.landing = place_to_stand(surfaces, hit, height_m);
            }
        }
        aim
    }

    pub fn arc(&self) -> &[Vec3A] {
        &self.points[..self.count]
    }
}

/// The floor at a hit, or just beneath it as at a stair's riser, moved until the head is clear of walls.
fn place_to_stand(surfaces: &Surfaces, hit: Hit, height_m: f32) -> Option<Vec3A> {
    let off_surface = hit.point + hit.normal * CLEARANCE_M;
    let mut feet = match hit.is_floor() {
        true => hit.point,
        false if surfaces.hit(hit.point.lerp(off_surface, 0.1), off_surface).is_some() => return None,
        false => surfaces.floor_within(off_surface, STEP_M)?,
    };
    let up = Vec3A::Y * height_m.max(STEP_M);
    for _ in 0..NUDGES {
        let head = feet + up;
        if surfaces.hit(feet + Vec3A::Y * CLEARANCE_M / 10.0, head + Vec3A::Y * 2.0 * CLEARANCE_M).is_some() {
            return None;
        }
        let Some(nudge) = away_from_walls(surfaces, head) else { return Some(feet) };
        if surfaces.hit(head, head + nudge).is_some() {
            return None;
        }
        feet = surfaces.floor_within(head + nudge, up.y + STEP_M).filter(|floor| floor.y < feet.y + STEP_M)?;
    }
    None
}

/// `None` if no wall is too near.
fn away_from_walls(surfaces: &Surfaces, head: Vec3A) -> Option<Vec3A> {
    let hits = (0..LEVEL_DIRECTIONS).filter_map(|index| {
        let (z, x) = (std::f32::consts::TAU * f32::from(index) / f32::from(LEVEL_DIRECTIONS)).sin_cos();
        surfaces.hit(head, head + Vec3A::new(x, 0.0, z) * BODY_RADIUS_M)
    });
    let nearest = hits.min_by(|a, b| a.point.distance(head).total_cmp(&b.point.distance(head)))?;
    let away = nearest.normal.with_y(0.0).normalize_or_zero();
    Some(away * (BODY_RADIUS_M + CLEARANCE_M / 5.0 - away.dot(head - nearest.point)))
}
