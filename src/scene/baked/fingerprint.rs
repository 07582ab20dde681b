//! What a bake depends on, in brief.
//!
//! Systems round sines and powers differently, so numbers are compared with a tolerance and only the rest is hashed.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};
use twox_hash::XxHash3_128;

use crate::scene::{AlphaMode, LightKind, Map, Material, Scene, SpecularMode};

/// So many numbers share one weighted sum.
const NUMBERS_A_SUM: usize = 48;
/// Some tens of roundings. In a mesh ten metres wide, it notices one vertex that moves by a millimetre.
const ROUNDING: f32 = 4e-6;
/// A place near the origin may be the difference of far ones.
const PLACE_SLACK_M: f32 = 1e-4;
/// Resampling magnifies rounding at the edge of a sun.
const SKY_ROUNDING: f32 = 3e-4;

pub const PART_NAMES: [&str; 5] = ["geometry", "materials", "lights", "sky or ambient light", "reflection probes"];

#[derive(Default)]
pub struct Part {
    hasher: XxHash3_128,
    pub sums: Vec<f32>,
    tolerances: Vec<f32>,
}

impl Part {
    pub fn hash(&self) -> u128 {
        self.hasher.finish_128()
    }

    pub fn matches(&self, hash: u128, sums: &[f32]) -> bool {
        let is_near = |((own, other), tolerance): ((&f32, &f32), &f32)| (own - other).abs() <= *tolerance;
        hash == self.hash()
            && sums.len() == self.sums.len()
            && self.sums.iter().zip(sums).zip(&self.tolerances).all(is_near)
    }

    fn exactly(&mut self, values: &[u32]) {
        self.hasher.write(&(values.len() as u64).to_le_bytes());
        self.hasher.write(bytemuck::cast_slice(values));
    }

    fn within(&mut self, values: &[f32], share: f32, slack: f32) {
        self.exactly(&[values.len() as u32]);
        for chunk in values.chunks(NUMBERS_A_SUM) {
            // Weights in no simple ratio keep two changes from cancelling.
            let weighted =
                |(index, &value): (u32, &f32)| f64::from(value) * (f64::from(index * index + 2).sqrt().fract() + 1.0);
            self.sums.push((0..).zip(chunk).map(weighted).sum::<f64>() as f32);
            self.tolerances.push(share * chunk.iter().map(|value| value.abs()).sum::<f32>() + slack);
        }
    }

    fn nearly(&mut self, values: &[f32]) {
        self.within(values, ROUNDING, 0.0);
    }

    fn place(&mut self, position: impl Into<Vec3>) {
        self.within(&position.into().to_array(), ROUNDING, PLACE_SLACK_M);
    }
}

/// The default sun and sky follow the exposure, and so does all that they light. Light times this does not.
pub fn light_scale(scene: &Scene) -> f32 {
    if scene.has_default_sun { scene.look.exposure } else { 1.0 }
}

/// In the order of `PART_NAMES`.
pub fn parts(scene: &Scene) -> [Part; 5] {
    let world_from_node = scene.world_from_nodes();
    let (geometry, materials) = geometry(scene, &world_from_node);
    let mut paint = Part::default();
    materials.into_iter().for_each(|index| material(&mut paint, scene, &scene.materials[index]));
    [geometry, paint, lights(scene, &world_from_node), sky(scene), reflection_probes(scene)]
}

/// Numbers things in the order in which they are first used, so that those of moving objects shift nothing.
#[derive(Default)]
struct Numbering {
    used: Vec<usize>,
    number_of: HashMap<usize, u32>,
}

impl Numbering {
    fn of(&mut self, index: usize) -> u32 {
        *self.number_of.entry(index).or_insert_with(|| {
            self.used.push(index);
            self.used.len() as u32 - 1
        })
    }
}

/// Also lists the materials that it has.
fn geometry(scene: &Scene, world_from_node: &[Affine3A]) -> (Part, Vec<usize>) {
    let (mut part, mut meshes, mut materials) = (Part::default(), Numbering::default(), Numbering::default());
    for object in scene.static_objects().into_iter().map(|index| &scene.objects[index]) {
        part.exactly(&[
            meshes.of(object.mesh),
            object.casts_shadows.into(),
            object.receives_shadows.into(),
            object.layers,
        ]);
        part.nearly(&world_from_node[object.node].matrix3.to_cols_array());
        part.place(world_from_node[object.node].translation);
    }
    for mesh in meshes.used.iter().map(|&index| &scene.meshes[index]) {
        part.exactly(&[materials.of(mesh.material)]);
        part.exactly(&mesh.indices);
        part.nearly(bytemuck::cast_slice(&mesh.positions));
        part.nearly(bytemuck::cast_slice(&mesh.normals));
        mesh.uvs.iter().for_each(|uvs| part.nearly(bytemuck::cast_slice(uvs)));
        part.nearly(bytemuck::cast_slice(&mesh.colors));
    }
    (part, materials.used)
}

fn material(part: &mut Part, scene: &Scene, material: &Material) {
    let Material { base_color, metallic, roughness, transmission, specular, detail, .. } = *material;
    let (alpha, cutoff) = match material.alpha {
        AlphaMode::Opaque => (0, 0.0),
        AlphaMode::Mask { cutoff } => (1, cutoff),
        AlphaMode::Blend => (2 + material.blending as u32, 0.0),
    };
    part.exactly(&[alpha, material.double_sided.into(), material.unlit.into(), material.lightmap.is_some().into()]);
    part.nearly(&base_color.to_array());
    part.nearly(&(material.emissive * light_scale(scene)).to_array());
    part.nearly(&[metallic, roughness, transmission, cutoff]);
    match specular.mode {
        SpecularMode::Metallic => part.nearly(&(specular.color * specular.strength).extend(specular.ior).to_array()),
        SpecularMode::Color { color, least, most } => part.nearly(&[color.x, color.y, color.z, least, most]),
    }
    let aligned = material.world_aligned.map(|aligned| [aligned.size_m, aligned.normal, aligned.origin]);
    part.nearly(bytemuck::cast_slice(aligned.as_slice()));
    let maps = [
        material.base_color_map,
        material.metallic_roughness_map,
        material.emissive_map,
        material.gloss_map,
        material.transmission_map,
        specular.strength_map,
        specular.color_map,
        detail.color_map,
        detail.mask,
    ];
    for map in maps {
        part.exactly(&[map.is_some().into()]);
        if let Some(Map { image, sampler, uv_set, texture_from_uv }) = map {
            part.hasher.write(&scene.images[image].encoded);
            part.exactly(&[uv_set as u32, sampler.wrap[0] as u32, sampler.wrap[1] as u32]);
            part.nearly(&texture_from_uv.to_cols_array());
        }
    }
}

fn lights(scene: &Scene, world_from_node: &[Affine3A]) -> Part {
    let mut part = Part::default();
    for index in scene.static_lights() {
        let light = &scene.lights[index];
        let world_from_light = world_from_node[light.node];
        // A range that was left open follows the exposure, and ends where the light no longer shows.
        let given = |range_m| if scene.unranged_lights.binary_search(&index).is_ok() { 0.0 } else { range_m };
        let direction = world_from_light.z_axis.normalize_or_zero().to_array();
        match light.kind {
            LightKind::Sun => part.nearly(&direction),
            LightKind::Point { range_m } => {
                part.place(world_from_light.translation);
                part.nearly(&[given(range_m)]);
            }
            LightKind::Spot { range_m, inner_rad, outer_rad } => {
                part.place(world_from_light.translation);
                part.nearly(&[given(range_m)]);
                part.nearly(&[direction[0], direction[1], direction[2], inner_rad, outer_rad]);
            }
        }
        part.nearly(&(light.intensity * light_scale(scene)).to_array());
        part.exactly(light.shadow.map(|shadow| shadow.caster_layers).as_slice());
        part.nearly(light.shadow.map(|shadow| shadow.near_m).as_slice());
    }
    part
}

fn sky(scene: &Scene) -> Part {
    const SIDE_PX: u32 = 16;
    let mut part = Part::default();
    part.nearly(&(scene.look.ambient * light_scale(scene)).to_array());
    if let Some(sky) = &scene.sky {
        part.nearly(&(sky.scale * light_scale(scene)).to_array());
        part.within(bytemuck::cast_slice(&sky.cube.reduced_to(SIDE_PX).texels), SKY_ROUNDING, 0.0);
    }
    part
}

fn reflection_probes(scene: &Scene) -> Part {
    let mut part = Part::default();
    for probe in &scene.reflection_probes {
        [probe.position.into(), probe.bounds.min, probe.bounds.max].into_iter().for_each(|point| part.place(point));
        part.nearly(&[probe.blend_m]);
    }
    part
}
