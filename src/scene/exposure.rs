//! Exposure for scenes that give none, and ranges for lights that have none.

use std::f32::consts::PI;

use glam::{Affine3A, Vec3, Vec3A};
use rayon::prelude::*;

use super::draft::NO_RANGE_M;
use super::{AlphaMode, Light, LightKind, Scene};

/// About how many points are metered.
const SAMPLES: usize = 4096;
/// The share of the lit view in which a white surface stays below full brightness.
const UNCLIPPED_SHARE: f32 = 0.9;
/// A light without a range ends where it adds this much of full brightness to a white surface that faces it.
/// The window of the falloff then takes at most 1.09 times this from any point.
const CUTOFF: f32 = 0.001;

/// Meters direct light, without shadows, on the surfaces around the start. Exporters' units differ a thousandfold.
pub fn meter(scene: &mut Scene, ambient: Vec3) -> f32 {
    let world_from_node = scene.world_from_nodes();
    let lux = |patch: &Patch| {
        let direct = scene.lights.iter().map(|light| illuminance(light, &world_from_node[light.node], patch));
        direct.sum::<f32>() + PI * ambient.max_element()
    };
    let mut readings: Vec<(f32, f32)> =
        patches(scene, &world_from_node).par_iter().map(|patch| (lux(patch), patch.solid_angle)).collect();
    readings.retain(|&(lux, solid_angle)| lux > 0.0 && solid_angle > 0.0);
    readings.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut rest = UNCLIPPED_SHARE * readings.iter().map(|reading| reading.1).sum::<f32>();
    let white = readings.iter().find(|(_, solid_angle)| {
        rest -= solid_angle;
        rest <= 0.0
    });
    // With nothing lit, any exposure shows the same; a light's own strength keeps its range sensible.
    let brightest = scene.lights.iter().map(|light| light.intensity.max_element()).fold(PI, f32::max);
    let exposure = (PI / white.map_or(brightest, |reading| reading.0)).clamp(1e-9, 1e6);
    scene.notes.push(format!("the exposure is metered as {exposure:.3e} (`exposure`)"));
    exposure
}

pub fn limit_ranges(scene: &mut Scene) {
    let mut count = 0;
    for light in &mut scene.lights {
        if let LightKind::Point { range_m } | LightKind::Spot { range_m, .. } = &mut light.kind
            && *range_m == NO_RANGE_M
        {
            *range_m = (light.intensity.max_element() * scene.look.exposure / (PI * CUTOFF)).sqrt().clamp(0.1, 1e6);
            count += 1;
        }
    }
    if count > 0 {
        let percent = 100.0 * CUTOFF;
        scene.notes.push(format!("lights without a range ({count}) end where they fall to {percent:.1}% of white"));
    }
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
    /// Triangles looked at in each object, and points in each of those.
    const TRIANGLES: usize = 64;
    const MAX_POINTS: f32 = 1024.0;
    let eye = scene.head.map_or(Vec3A::ZERO, |head| world_from_node[head].translation);
    let object_step = scene.objects.len().div_ceil(SAMPLES).max(1);
    let mut triangles = Vec::new();
    for object in scene.objects.iter().step_by(object_step) {
        let mesh = &scene.meshes[object.mesh];
        let material = &scene.materials[mesh.material];
        if !material.unlit && material.alpha != AlphaMode::Blend {
            let step = (mesh.indices.len() / 3).div_ceil(TRIANGLES);
            let to_world = |corner: Vec3| world_from_node[object.node].transform_point3a(corner.into());
            triangles.extend(mesh.triangles().step_by(step).map(|corners| (corners.map(to_world), step as f32)));
        }
    }

    let mut patches = Vec::new();
    for ([a, b, c], stands_for) in triangles {
        let area_normal = (b - a).cross(c - a) * 0.5;
        let area_normal = area_normal * area_normal.dot(eye - a).signum();
        let apparent_area = area_normal.length() / eye.distance_squared((a + b + c) / 3.0);
        let points =
            if patches.len() < 64 * SAMPLES { (64.0 * apparent_area).clamp(1.0, MAX_POINTS) as usize } else { 1 };
        patches.extend((0..points).map(|index| {
            let (u, v) = point_in_triangle(index);
            let position = a + u * (b - a) + v * (c - a);
            let (area_normal, to_eye) = (area_normal / points as f32, eye - position);
            // The area in the divisor bounds what a point right beside the eye can claim.
            let solid_angle =
                area_normal.dot(to_eye.normalize_or_zero()) / (to_eye.length_squared() + area_normal.length() / PI);
            Patch { position, normal: area_normal.normalize_or_zero(), solid_angle: solid_angle * stands_for }
        }));
    }
    // Every light is evaluated at every patch, so only a few are kept, in proportion to their solid angle.
    patches.retain(|patch| patch.solid_angle > 0.0 && patch.solid_angle.is_finite());
    let share = patches.iter().map(|patch| patch.solid_angle).sum::<f32>() / SAMPLES as f32;
    let mut carried = 0.0;
    patches.retain_mut(|patch| {
        carried += patch.solid_angle;
        patch.solid_angle = if carried >= share { std::mem::take(&mut carried) } else { 0.0 };
        patch.solid_angle > 0.0
    });
    patches
}

/// Roberts' R2 sequence folded into a triangle, starting at its centre.
fn point_in_triangle(index: usize) -> (f32, f32) {
    let [u, v] = [0.754_877_7, 0.569_840_3].map(|step: f32| (1.0 / 3.0 + step * index as f32).fract());
    if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) }
}

/// In lux, in the light's strongest channel.
fn illuminance(light: &Light, world_from_light: &Affine3A, patch: &Patch) -> f32 {
    let backward = world_from_light.z_axis.normalize_or_zero();
    let offset = world_from_light.translation - patch.position;
    let falloff = |range_m: f32| {
        let distance_squared = offset.length_squared().max(1e-6);
        (1.0 - (distance_squared / (range_m * range_m)).powi(2)).max(0.0).powi(2) / distance_squared
    };
    let (to_light, attenuation) = match light.kind {
        LightKind::Sun => (backward, 1.0),
        LightKind::Point { range_m } => (offset.normalize_or_zero(), falloff(range_m)),
        LightKind::Spot { range_m, inner_rad, outer_rad } => {
            let to_light = offset.normalize_or_zero();
            let ramp = (to_light.dot(backward) - outer_rad.cos()) / (inner_rad.cos() - outer_rad.cos()).max(1e-4);
            (to_light, falloff(range_m) * ramp.clamp(0.0, 1.0).powi(2))
        }
    };
    light.intensity.max_element() * attenuation * to_light.dot(patch.normal).max(0.0)
}
