//! Turns materials into what is pushed for a draw, and the bits that choose its pipeline.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use glam::{Affine2, Vec2};

use super::pipelines::bits;
use crate::{
    gpu::{Binding, Buffer, Gpu},
    scene::{self, AlphaMode, Blending, Map, Mesh, Scene, SpecularMode, Topology, WorldAligned},
    shader_data::*,
};

#[derive(Clone, Copy)]
pub struct MeshMaterial {
    pub surface: u32,
    pub is_lightmapped: bool,
    pub constants: Material,
}

impl MeshMaterial {
    /// Lines and points may lack the normals that light needs, or the tangents that a normal map does.
    fn on(mut self, mesh: &Mesh) -> Self {
        self.surface |= bits([
            (VERTEX_COLORS, !mesh.colors.is_empty()),
            (LINES, mesh.topology == Topology::Lines),
            (POINTS, mesh.topology == Topology::Points),
            (UNLIT, mesh.normals.is_empty()),
        ]);
        self.is_lightmapped = !mesh.lightmap_uvs.is_empty();
        if mesh.tangents.is_empty() {
            self.constants.normal_scale = 0.0;
        }
        self
    }
}

pub struct UsedMap {
    pub map: Map,
    pub srgb: bool,
    /// Which of the scene's materials uses it.
    pub material: usize,
}

pub struct Materials {
    of_meshes: Vec<MeshMaterial>,
    rare: Buffer,
}

impl Materials {
    /// Also lists the maps that `Material::first_map` counts through.
    pub fn new(gpu: &Arc<Gpu>, scene: &Scene) -> Result<(Self, Vec<UsedMap>)> {
        let mut maps = Vec::new();
        let mut converted = vec![None; scene.materials.len()];
        let of_meshes = scene.meshes.iter().map(|mesh| {
            let convert = || convert(scene, mesh.material, &mut maps);
            converted[mesh.material].get_or_insert_with(convert).on(mesh)
        });
        let of_meshes = of_meshes.collect();
        let rare: Vec<_> = scene.materials.iter().map(|material| rare(material, scene.look.exposure)).collect();
        let rare = Buffer::filled(gpu, "materials", &rare, vk::BufferUsageFlags::STORAGE_BUFFER)?;
        Ok((Self { of_meshes, rare }, maps))
    }

    pub fn binding(&self) -> (u32, Binding<'_>) {
        (BINDING_RARE_MATERIALS, Binding::Storage(&self.rare))
    }

    pub fn of_meshes(&self) -> &[MeshMaterial] {
        &self.of_meshes
    }
}

/// The maps that an unlit surface still reads.
const UNLIT_MAPS: u32 = BASE_COLOR_MAP | EMISSIVE_MAP | DETAIL_COLOR_MAP | DETAIL_MASK;

fn features(material: &scene::Material) -> u32 {
    let plain = scene::Material::default();
    let blended = material.alpha == AlphaMode::Blend;
    let factors =
        |material: &scene::Material| (material.specular, material.occlusion_shares, material.reflection_strength);
    bits([
        (UNLIT, material.unlit),
        (CATCHES_SHADOWS, material.unlit && material.shadow_color.is_some()),
        (MASKED, matches!(material.alpha, AlphaMode::Mask { .. })),
        (BLENDED, blended),
        (GLASS, blended && material.blending == Blending::Glass),
        (ADDITIVE, blended && material.blending == Blending::Additive),
        (TRANSMISSIVE, blended && material.transmission > 0.0),
        (DOUBLE_SIDED, material.double_sided),
        (SPECULAR_COLOR_MODE, material.specular.mode != SpecularMode::Metallic),
        (TUNED, factors(material) != factors(&plain)),
        (CLEARCOAT, material.clearcoat.weight > 0.0),
        (WORLD_ALIGNED, material.world_aligned.is_some()),
    ])
}

fn convert(scene: &Scene, index: usize, maps: &mut Vec<UsedMap>) -> MeshMaterial {
    let (material, exposure, first_map) = (&scene.materials[index], scene.look.exposure, maps.len() as u32);
    let mut surface = features(material);
    for (bit, map, srgb) in [
        (BASE_COLOR_MAP, material.base_color_map, true),
        (METALLIC_ROUGHNESS_MAP, material.metallic_roughness_map, false),
        (NORMAL_MAP, material.normal_map, false),
        (OCCLUSION_MAP, material.occlusion_map, false),
        (EMISSIVE_MAP, material.emissive_map, true),
        (SPECULAR_MAP, material.specular.strength_map, false),
        (SPECULAR_COLOR_MAP, material.specular.color_map, true),
        (CLEARCOAT_MAP, material.clearcoat.weight_map, false),
        (CLEARCOAT_ROUGHNESS_MAP, material.clearcoat.roughness_map, false),
        (CLEARCOAT_NORMAL_MAP, material.clearcoat.normal_map, false),
        (TRANSMISSION_MAP, material.transmission_map, false),
        (GLOSS_MAP, material.gloss_map, surface & SPECULAR_COLOR_MODE != 0),
        (DETAIL_COLOR_MAP, material.detail.color_map, true),
        (DETAIL_NORMAL_MAP, material.detail.normal_map, false),
        (DETAIL_MASK, material.detail.mask, false),
        (LIGHTMAP, material.lightmap, true),
    ] {
        if let Some(map) = map.filter(|_| bit & UNLIT_MAPS != 0 || !material.unlit) {
            surface |= bit | bits([(MAPPED_UVS, map.uv_set != 0 || map.texture_from_uv != Affine2::IDENTITY)]);
            maps.push(UsedMap { map, srgb, material: index });
        }
    }
    let constants = Material {
        base_color: material.base_color,
        emissive: material.emissive * exposure,
        alpha_cutoff: if let AlphaMode::Mask { cutoff } = material.alpha { cutoff } else { 0.0 },
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        first_map,
        rare: index as u32,
        ..Default::default()
    };
    MeshMaterial { surface, is_lightmapped: false, constants }
}

fn rare(material: &scene::Material, exposure: f32) -> RareMaterial {
    let scene::Material { specular, clearcoat, .. } = material;
    let (specular_color, least_reflectance, f90) = match specular.mode {
        SpecularMode::Metallic => (specular.f0(), 0.0, specular.strength),
        SpecularMode::Color { color, least, most } => (color, least, most),
    };
    let [u_from_world, v_from_world] = material.world_aligned.map(WorldAligned::uv_from_world).unwrap_or_default();
    RareMaterial {
        u_from_world,
        v_from_world,
        occlusion_shares: material.occlusion_shares,
        specular_color,
        f90,
        lightmap_radiance: material.lightmap_radiance * exposure,
        least_reflectance,
        shadow_color: material.shadow_color.unwrap_or_default(),
        reflection_strength: material.reflection_strength,
        coat_weight: clearcoat.weight,
        coat_roughness: clearcoat.roughness,
        coat_normal_scale: clearcoat.normal_scale,
        transmission: material.transmission,
        unused: Vec2::ZERO,
        least_alpha: f32::from(material.blending == Blending::IgnoresAlpha),
        detail_normal_scale: material.detail.normal_scale,
    }
}
