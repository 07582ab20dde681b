//! Exposure for scenes that give none, and ranges for lights that have none.

use std::cmp::max_by;
use std::collections::VecDeque;
use std::f32::consts::PI;

use glam::{Affine3A, Vec3, Vec3A};
use rayon::prelude::*;

use super::draft::NO_RANGE_M;
use super::{AlphaMode, Light, LightKind, Scene, Sky, baked::Bake};

/// About how many points are metered.
const SAMPLES: usize = 4096;
/// The share of the lit view in which a white surface stays below full brightness.
const UNCLIPPED_SHARE: f32 = 0.9;
/// A light without a range ends where it adds this much of full brightness to a white surface that faces it.
/// The window of the falloff then takes at most 1.09 times this from any point.
const CUTOFF: f32 = 0.001;

const METERED_NOTE: &str = "the exposure is metered as";

/// Meters the surfaces around the start, without shadows. Exporters' units differ a thousandfold.
pub fn meter(scene: &mut Scene) {
    let exposure = metered(scene);
    set_metered(scene, exposure);
}

/// Bounced light can make a room several times as bright.
pub fn lower_for_bake(scene: &mut Scene) {
    let exposure = if scene.has_open_exposure { metered(scene) } else { return };
    if exposure < scene.look.exposure {
        set_metered(scene, exposure);
    }
}

fn set_metered(scene: &mut Scene, exposure: f32) {
    scene.look.exposure = exposure;
    scene.notes.retain(|note| !note.starts_with(METERED_NOTE));
    scene.notes.push(format!("{METERED_NOTE} {exposure:.3e} (`exposure`)"));
}

fn metered(scene: &Scene) -> f32 {
    let world_from_node = scene.world_from_nodes();
    let surroundings = scene.look.ambient + scene.sky.as_ref().map_or(Vec3::ZERO, Sky::mean_radiance);
    let lux = |patch: &Patch| {
        let direct = scene.lights.iter().map(|light| illuminance(light, &world_from_node[light.node], patch));
        let baked = |bake: &Bake| bake.grid.gathered(patch.position.into(), patch.normal.into(), patch.normal.into());
        direct.sum::<f32>() + PI * scene.bake.as_deref().map_or(surroundings, baked).max_element()
    };
    let mut readings: Vec<(f32, f32)> =
        patches(scene, &world_from_node).par_iter().map(|patch| (lux(patch), patch.solid_angle)).collect();
    readings.retain(|&(lux, _)| lux > 0.0);
    readings.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut rest = UNCLIPPED_SHARE * readings.iter().map(|reading| reading.1).sum::<f32>();
    let white = readings.iter().find(|(_, solid_angle)| {
        rest -= solid_angle;
        rest <= 0.0
    });
    // With nothing lit, any exposure shows the same; a light's own strength keeps its range sensible.
    let brightest = scene.lights.iter().map(|light| light.intensity.max_element()).fold(PI, f32::max);
    (PI / white.map_or(brightest, |reading| reading.0)).clamp(1e-9, 1e6)
}

pub fn limit_ranges(scene: &mut Scene) {
    for (index, light) in scene.lights.iter_mut().enumerate() {
        if let LightKind::Point { range_m } | LightKind::Spot { range_m, .. } = &mut light.kind
            && *range_m == NO_RANGE_M
        {
            *range_m = range_at_m(light.intensity, scene.look.exposure);
            scene.unranged_lights.push(index);
        }
    }
    if let count @ 1.. = scene.unranged_lights.len() {
        let percent = 100.0 * CUTOFF;
        scene.notes.push(format!("lights without a range ({count}) end where they fall to {percent:.1}% of white"));
    }
}

impl Scene {
    /// A bake outlives a change of exposure, so one that is far too low must not cut its lights short.
    pub fn widen_open_ranges(&mut self) {
        let exposure = metered(self).max(self.look.exposure);
        for &index in &self.unranged_lights {
            let Light { kind, intensity, .. } = &mut self.lights[index];
            if let LightKind::Point { range_m } | LightKind::Spot { range_m, .. } = kind {
                *range_m = range_at_m(*intensity, exposure);
            }
        }
    }
}

fn range_at_m(intensity: Vec3, exposure: f32) -> f32 {
    (intensity.max_element() * exposure / (PI * CUTOFF)).sqrt().clamp(0.1, 1e6)
}

struct Patch {
    position: Vec3A,
    /// On the viewer's side.
    normal: Vec3A,
    /// As seen from the start, were nothing in the way.
    solid_angle: f32,
}

/// Points spread over the scene's surfaces, more densely where they appear larger.
fn patches(scene: &Scene, world_from_node: &[Affine3A]) -> Vec<Patch> {
    /// A triangle is halved while a side appears longer than this.
    const MAX_SIDE_RAD: f32 = 0.2;
    let eye = scene.head.map_or(Vec3A::ZERO, |head| world_from_node[head].translation);
    let mut pending = some_triangles(scene, world_from_node);
    let (mut patches, mut splits_left) = (Vec::new(), 32 * SAMPLES);
    while let Some(([a, b, c], stands_for)) = pending.pop_front() {
        let position = (a + b + c) / 3.0;
        let (to_eye, distance_m) = (eye - position).normalize_and_length();
        let area_normal = (b - a).cross(c - a) * 0.5;
        let apparent_area = area_normal.dot(to_eye);
        let by_first_side = |p: &[Vec3A; 3], q: &[Vec3A; 3]| p[0].distance(p[1]).total_cmp(&q[0].distance(q[1]));
        let [a, b, c] = [[b, c, a], [c, a, b]].into_iter().fold([a, b, c], |p, q| max_by(p, q, by_first_side));
        if a.distance(b) > MAX_SIDE_RAD * distance_m && apparent_area != 0.0 && splits_left > 0 {
            splits_left -= 1;
            pending.extend([[a, a.midpoint(b), c], [a.midpoint(b), b, c]].map(|half| (half, stands_for)));
        } else if apparent_area != 0.0 {
            let solid_angle = stands_for * (apparent_area.abs() / (distance_m * distance_m)).min(1.0);
            patches.push(Patch { position, normal: (area_normal * apparent_area).normalize_or_zero(), solid_angle });
        }
    }

    // Every light is evaluated at every patch, so small patches hand their weight on to the next.
    let share = patches.iter().map(|patch| patch.solid_angle).sum::<f32>() / SAMPLES as f32;
    let mut carried = 0.0;
    patches.retain_mut(|patch| {
        carried += patch.solid_angle;
        patch.solid_angle = if carried >= share { std::mem::take(&mut carried) } else { 0.0 };
        patch.solid_angle > 0.0
    });
    patches
}

/// A bounded selection of the lit, solid triangles in world space, with how many each stands for.
fn some_triangles(scene: &Scene, world_from_node: &[Affine3A]) -> VecDeque<([Vec3A; 3], f32)> {
    let object_step = scene.objects.len().div_ceil(SAMPLES).max(1);
    let triangles_an_object = 32 * SAMPLES / scene.objects.len().clamp(1, SAMPLES);
    let mut triangles = VecDeque::new();
    for object in scene.objects.iter().step_by(object_step) {
        let mesh = &scene.meshes[object.mesh];
        let material = &scene.materials[mesh.material];
        if !material.unlit && material.alpha != AlphaMode::Blend {
            let step = mesh.triangle_indices().len().div_ceil(triangles_an_object).max(1);
            let to_world =
                |index: u32| world_from_node[object.node].transform_point3a(mesh.positions[index as usize].into());
            let chosen = mesh.triangle_indices().iter().step_by(step);
            triangles.extend(chosen.map(|corners| (corners.map(to_world), step as f32)));
        }
    }
    triangles
}

/// In lux, in the light's strongest channel.
fn illuminance(light: &Light, world_from_light: &Affine3A, patch: &Patch) -> f32 {
    let incident = light.incident(world_from_light, patch.position);
    incident.illuminance.max_element() * incident.to_light.dot(patch.normal).max(0.0)
}
