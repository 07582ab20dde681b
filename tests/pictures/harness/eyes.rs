//! Places, directions and pairs of eyes.

use fastrand::Rng;
use glam::{Affine3A, EulerRot, Quat, Vec2, Vec3, vec3};
use vrlab::plan::{Eye, Fov};

pub fn at(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(vec3(x, y, z))
}

/// At `from`, with −Z towards `to`. Looking straight down, the top of the picture is towards −Z.
pub fn aim(from: Vec3, to: Vec3) -> Affine3A {
    let z = (from - to).normalize();
    let x = Vec3::Y.cross(z).normalize_or(Vec3::X);
    Affine3A::from_cols(x.into(), z.cross(x).into(), z.into(), from.into())
}

pub fn down_from(position: Vec3) -> Affine3A {
    aim(position, position - Vec3::Y)
}

/// Eyes that are canted outwards, lopsided and unlike each other, so that no shortcut for a simple pair holds.
pub fn headset(world_from_head: Affine3A) -> [Eye; 2] {
    let eye = |side: f32, fov| Eye {
        world_from_eye: world_from_head * at(side * 0.032, 0.0, 0.0) * Affine3A::from_rotation_y(side * -0.12),
        fov,
    };
    [
        eye(-1.0, Fov { left: -0.9, right: 0.75, up: 0.65, down: -0.8 }),
        eye(1.0, Fov { left: -0.7, right: 0.95, up: 0.7, down: -0.75 }),
    ]
}

/// Up to 23° of cant, a little roll and pitch, and anything from 53° to 130° of view.
pub fn random_headset(rng: &mut Rng, world_from_head: Affine3A) -> [Eye; 2] {
    [-1.0, 1.0].map(|side: f32| {
        let [yaw, pitch, roll] = [between(rng, -0.05, 0.4) * -side, between(rng, -0.1, 0.1), between(rng, -0.1, 0.1)];
        let head_from_eye = Affine3A::from_rotation_translation(
            Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll),
            Vec3::X * side * between(rng, 0.025, 0.04),
        );
        let [left, right, up, down] = [-1.0, 1.0, 1.0, -1.0].map(|sign| sign * between(rng, 0.5, 2.2));
        Eye { world_from_eye: world_from_head * head_from_eye, fov: Fov { left, right, up, down } }
    })
}

/// An eye above the floor that sees exactly the rectangle between two corners in x and z, wherever it is.
/// Such eyes all put a given point of the floor in the same pixel.
pub fn eye_over(position: Vec3, min_m: Vec2, max_m: Vec2) -> Eye {
    let [min, max] = [min_m, max_m].map(|corner| (corner - Vec2::new(position.x, position.z)) / position.y);
    Eye { world_from_eye: down_from(position), fov: Fov { left: min.x, right: max.x, up: -min.y, down: -max.y } }
}

pub fn eyes_over(head: Vec3, min_m: Vec2, max_m: Vec2) -> [Eye; 2] {
    [-0.032, 0.032].map(|x| eye_over(head + Vec3::X * x, min_m, max_m))
}

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

pub fn random_point(rng: &mut Rng, min: Vec3, max: Vec3) -> Vec3 {
    min + (max - min) * vec3(rng.f32(), rng.f32(), rng.f32())
}

pub fn random_turn(rng: &mut Rng) -> Affine3A {
    let [a, b, c] = [(); 3].map(|()| between(rng, 0.0, std::f32::consts::TAU));
    Affine3A::from_quat(Quat::from_euler(EulerRot::YXZ, a, b, c))
}
