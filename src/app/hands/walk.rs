//! Smooth movement: along the floor, up and down stairs, and neither through a wall nor off a ledge.

use glam::Vec3A;

use crate::app::ground::{BODY_RADIUS_M, STEP_M, Surfaces};

/// Where the feet get to on a level `stride`. At a wall they slide along it.
pub fn walk(surfaces: &Surfaces, feet: Vec3A, height_m: f32, stride: Vec3A) -> Vec3A {
    let knee = Vec3A::Y * STEP_M;
    let wall_before = |stride: Vec3A| {
        let reach = stride + stride.normalize_or_zero() * BODY_RADIUS_M;
        let starts = [feet + knee, feet + Vec3A::Y * height_m.max(STEP_M)];
        starts.into_iter().find_map(|start| surfaces.hit(start, start + reach))
    };
    let stride = match wall_before(stride) {
        None => stride,
        Some(wall) => {
            let along = stride.reject_from_normalized(wall.normal.with_y(0.0).normalize_or_zero());
            if wall_before(along).is_some() {
                return feet;
            }
            along
        }
    };
    let floor_at = |feet: Vec3A| surfaces.floor_within(feet + knee, 2.0 * STEP_M);
    // Someone who stands on nothing, as before a lone model, has no ledge to fear.
    floor_at(feet + stride).unwrap_or_else(|| if floor_at(feet).is_some() { feet } else { feet + stride })
}
