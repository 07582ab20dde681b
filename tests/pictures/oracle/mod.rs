//! What a scene should look like, by ray casting in `f64`.
//!
//! It is written from the glTF specification and shares no code with the renderer, so that the two cannot share a
//! mistake. It takes one ray through each pixel's centre and knows no mip levels: keep textures magnified.

mod light;
mod rays;
mod surface;
mod tone;

pub use tone::{levels_from_linear, linear_from_levels};

use glam::{DAffine3, DVec3, IVec2, UVec2, ivec2};
use rayon::prelude::*;
use vrlab::{
    config::Tonemap,
    plan::Eye,
    scene::{AlphaMode, Light, Pose, Scene},
};

use crate::harness::{Allowed, Expected};
use light::Incidence;
use rays::{Geometry, Ray};
use surface::{Materials, Surface};

/// Linear light whose absence no test could overlook.
const PLAINLY_VISIBLE: f64 = 0.03;

pub struct Oracle<'a> {
    scene: &'a Scene,
    geometry: Geometry,
    materials: Materials<'a>,
    lights: Vec<(usize, DAffine3)>,
    tonemap: Tonemap,
}

#[derive(Default)]
struct Sample {
    levels: DVec3,
    /// Where two neighbours differ in this, an edge runs between them.
    seen: Seen,
    in_shadow_of: Vec<usize>,
}

#[derive(Default, PartialEq)]
struct Seen {
    patches: Vec<surface::Patch>,
    blocked_lights: Vec<usize>,
}

impl<'a> Oracle<'a> {
    pub fn new(scene: &'a Scene, pose: &Pose, tonemap: Tonemap) -> Self {
        let placed = pose.lights().iter().enumerate();
        let lights = placed.filter_map(|(light, place)| Some((light, place.as_ref()?.as_daffine3()))).collect();
        Self { scene, geometry: Geometry::new(scene, pose), materials: Materials::new(scene), lights, tonemap }
    }

    /// A silhouette or a shadow's edge, penumbra included, may reach `edge_px` from its true place.
    pub fn expect(&self, eyes: &[Eye], eye_px: UVec2, edge_px: i32) -> Expected {
        let per_eye: Vec<_> = eyes.iter().map(|eye| self.expect_of_eye(eye, eye_px.as_ivec2(), edge_px)).collect();
        let width = eye_px.x as usize;
        let rows = (0..eye_px.y as usize).flat_map(|y| per_eye.iter().map(move |eye| &eye[y * width..][..width]));
        Expected { eye_px, eyes: eyes.len() as u32, pixels: rows.flatten().cloned().collect() }
    }

    fn expect_of_eye(&self, eye: &Eye, size_px: IVec2, edge_px: i32) -> Vec<Allowed> {
        // An edge just outside the picture reaches into it.
        let padded_px = size_px + 2 * edge_px;
        let through = |pixel: IVec2| Ray::from_eye(eye, ((pixel - edge_px).as_dvec2() + 0.5) / size_px.as_dvec2());
        let samples: Vec<_> = pixels(padded_px).map(|pixel| self.sample(&through(pixel))).collect();
        let sample_at = |pixel: IVec2| &samples[((pixel.y + edge_px) * padded_px.x + pixel.x + edge_px) as usize];

        let allowed = |pixel: IVec2| {
            let Sample { levels, seen, in_shadow_of } = sample_at(pixel);
            let offsets = (-edge_px..=edge_px).flat_map(|y| (-edge_px..=edge_px).map(move |x| ivec2(x, y)));
            let around = offsets.map(|offset| sample_at(pixel + offset));
            let widen = |[low, high]: [DVec3; 2], other: &Sample| [low.min(other.levels), high.max(other.levels)];
            let range = around.clone().any(|other| other.seen != *seen).then(|| around.fold([*levels; 2], widen));
            Allowed { ideal: *levels, range, in_shadow_of: in_shadow_of.clone() }
        };
        pixels(size_px).map(allowed).collect()
    }

    /// Blends the surfaces along the ray from front to back, each after its own tone mapping.
    fn sample(&self, ray: &Ray) -> Sample {
        let mut hits: Vec<_> = self.geometry.hits(ray, 0.0..f64::INFINITY).collect();
        hits.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
        // A ray along a shared edge hits both triangles.
        hits.dedup_by(|a, b| a.object == b.object && a.distance_m - b.distance_m < 1e-9 && a.is_front == b.is_front);

        let (mut sample, mut color, mut clear) = (Sample::default(), DVec3::ZERO, 1.0);
        for hit in hits {
            let surface = self.materials.surface(&hit);
            if clear > 0.0 && surface.alpha > 0.0 && (hit.is_front || surface.material.double_sided) {
                color += clear * surface.alpha * self.shade(&surface, -ray.direction, &mut sample);
                clear *= 1.0 - surface.alpha;
                sample.seen.patches.push(surface.patch);
            }
        }
        Sample { levels: levels_from_linear(color + clear * self.scene.look.background.as_dvec3()), ..sample }
    }

    fn shade(&self, surface: &Surface, to_eye: DVec3, sample: &mut Sample) -> DVec3 {
        if surface.material.unlit {
            return surface.base_color;
        }
        let (ambient, exposure) = (self.scene.look.ambient.as_dvec3(), f64::from(self.scene.look.exposure));
        let mut radiance = surface.emissive;
        if ambient != DVec3::ZERO {
            radiance += ambient * surface.occlusion * light::albedo(surface, to_eye);
        }
        for (index, world_from_light) in &self.lights {
            let light = &self.scene.lights[*index];
            let Some(incidence) = light::incidence(light, world_from_light, surface) else { continue };
            let reflected = light::brdf(surface, to_eye, incidence.to_light) * incidence.irradiance;
            if !self.is_blocked(light, surface, &incidence) {
                radiance += reflected;
                continue;
            }
            sample.seen.blocked_lights.push(*index);
            if reflected.max_element() * exposure > PLAINLY_VISIBLE {
                sample.in_shadow_of.push(*index);
            }
        }
        tone::map(self.tonemap, radiance * exposure)
    }

    fn is_blocked(&self, light: &Light, surface: &Surface, incidence: &Incidence) -> bool {
        let Some(shadow) = light.shadow.filter(|_| surface.object.receives_shadows) else { return false };
        let ray = Ray { origin: surface.position, direction: incidence.to_light };
        self.geometry.hits(&ray, 1e-6..incidence.casters_within_m).any(|hit| {
            let Surface { object, material, alpha, .. } = self.materials.surface(&hit);
            let casts = object.casts_shadows && object.layers & shadow.caster_layers != 0;
            casts && material.alpha != AlphaMode::Blend && alpha > 0.0
        })
    }
}

fn pixels(size_px: IVec2) -> impl IndexedParallelIterator<Item = IVec2> {
    (0..size_px.element_product()).into_par_iter().map(move |index| ivec2(index % size_px.x, index / size_px.x))
}
