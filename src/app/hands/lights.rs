//! Picking lights up, carrying them, and remembering where they were put.

use glam::{Affine3A, Vec3A};

use crate::{
    app::ground::Surfaces,
    plan::rigid,
    scene::{LightKind, Pose, Scene},
};

/// A light this near the hand is taken wherever the hand points.
const REACH_M: f32 = 0.25;
const POINTING_RAD: f32 = 8f32.to_radians();
/// A surface this near a light is taken for its shade or bulb, and does not hide it.
const FITTING_M: f32 = 0.4;
/// Of the lights that are pointed at, so many are tested for being in sight.
const CANDIDATES: usize = 8;
/// The stick multiplies a carried light's distance by e to this power in a second.
const REEL_PER_S: f32 = 1.5;
const REEL_M: std::ops::RangeInclusive<f32> = 0.1..=100.0;

/// The scene's own points and spots, and where they are. A sun has no place.
pub fn movable(scene: &Scene, pose: &Pose) -> impl Iterator<Item = (usize, Vec3A)> {
    let torch = scene.props.as_ref().and_then(|props| props.torch);
    let placed = pose.lights().iter().enumerate().filter_map(|(light, at)| Some((light, at.as_ref()?.translation)));
    placed.filter(move |&(light, _)| scene.lights[light].kind != LightKind::Sun && Some(light) != torch)
}

/// The light within reach, else the one in sight that is pointed at best.
pub fn pick(lights: impl Iterator<Item = (usize, Vec3A)>, hand: Affine3A, surfaces: &Surfaces) -> Option<usize> {
    // Kept in order, the best first.
    let mut best = [None::<(f32, usize, Vec3A)>; CANDIDATES];
    let least_cos = POINTING_RAD.cos();
    for (light, position) in lights {
        let (direction, distance_m) = (position - hand.translation).normalize_and_length();
        let merit = if distance_m < REACH_M { 2.0 - distance_m } else { -direction.dot(hand.z_axis) };
        if merit > least_cos
            && let Some(rank) = best.iter().position(|rival| rival.is_none_or(|(rival, ..)| rival < merit))
        {
            best[rank..].rotate_right(1);
            best[rank] = Some((merit, light, position));
        }
    }
    let is_clear = |to: Vec3A| surfaces.hit(hand.translation, to).is_none_or(|hit| hit.point.distance(to) < FITTING_M);
    // Several rays, so that a railing hides nothing.
    let offsets = [Vec3A::ZERO, hand.x_axis, -hand.x_axis, hand.y_axis, -hand.y_axis];
    let is_in_sight = |at: Vec3A| offsets.iter().any(|offset| is_clear(at + offset * FITTING_M / 2.0));
    best.into_iter().flatten().find(|&(.., position)| is_in_sight(position)).map(|(_, light, _)| light)
}

/// A light that moves with a hand, as if on a stick.
#[derive(Clone, Copy)]
pub struct Carried {
    pub light: usize,
    hand_from_light: Affine3A,
    pub world_from_light: Affine3A,
}

impl Carried {
    pub fn new(light: usize, world_from_light: Affine3A, world_from_hand: Affine3A) -> Self {
        let world_from_light = rigid(world_from_light);
        Self { light, hand_from_light: world_from_hand.inverse() * world_from_light, world_from_light }
    }

    /// `reel_s` is seconds of pushing it away, or below zero of pulling it in.
    pub fn follow(&mut self, world_from_hand: Affine3A, reel_s: f32) {
        if reel_s != 0.0 {
            let offset = &mut self.hand_from_light.translation;
            let distance_m = offset.length() * (REEL_PER_S * reel_s).exp();
            let farthest_m = REEL_M.end().max(offset.length());
            *offset = offset.normalize_or(Vec3A::NEG_Z) * distance_m.clamp(*REEL_M.start(), farthest_m);
        }
        self.world_from_light = world_from_hand * self.hand_from_light;
    }
}

/// The lights that are no longer where their file puts them.
#[derive(Default)]
pub struct Moved(Vec<(usize, Affine3A)>);

impl Moved {
    pub fn put(&mut self, light: usize, world_from_light: Affine3A) {
        self.0.retain(|&(other, _)| other != light);
        self.0.push((light, world_from_light));
    }

    /// In every frame, as a light's animation would take it back.
    pub fn place(&self, pose: &mut Pose) {
        self.0.iter().for_each(|&(light, world_from_light)| pose.place_light(light, Some(world_from_light)));
    }

    /// Finds the lights in the next version of their scene. Where the edit has moved one, the file wins.
    pub fn follow_edit(&mut self, old: &Scene, new: &Scene) {
        if self.0.is_empty() {
            return;
        }
        let (old_nodes, new_nodes) = (old.world_from_nodes(), new.world_from_nodes());
        self.0.retain_mut(|(light, _)| {
            let was_at = old_nodes[old.lights[*light].node];
            let found = new.find_light(&old.name_of_light(*light));
            *light = found.unwrap_or(*light);
            found.is_some_and(|found| new_nodes[new.lights[found].node] == was_at)
        });
    }
}
