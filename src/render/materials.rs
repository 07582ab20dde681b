//! Turns materials into what is pushed for a draw, and the bits that choose its pipeline.

use glam::Affine2;

use super::pipelines::bits;
use crate::{
    scene::{AlphaMode, Map, Mesh, Scene, Topology},
    shader_data::*,
};

#[derive(Clone, Copy)]
pub struct MeshMaterial {
    pub surface: u32,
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
}

impl Materials {
    /// Also lists the maps that `Material::first_map` counts through.
    pub fn new(scene: &Scene) -> (Self, Vec<UsedMap>) {
        let mut maps = Vec::new();
        let mut converted = vec![None; scene.materials.len()];
        let of_meshes = scene.meshes.iter().map(|mesh| {
            let convert = || convert(scene, mesh.material, &mut maps);
            converted[mesh.material].get_or_insert_with(convert).on(mesh)
        });
        (Self { of_meshes: of_meshes.collect() }, maps)
    }

    pub fn of_meshes(&self) -> &[MeshMaterial] {
        &self.of_meshes
    }
}

fn convert(scene: &Scene, index: usize, maps: &mut Vec<UsedMap>) -> MeshMaterial {
    let (material, exposure) = (&scene.materials[index], scene.look.exposure);
    let first_map = maps.len() as u32;
    let mut surface = bits([
        (UNLIT, material.unlit),
        (MASKED, matches!(material.alpha, AlphaMode::Mask { .. })),
        (BLENDED, material.alpha == AlphaMode::Blend),
        (DOUBLE_SIDED, material.double_sided),
    ]);
    for (bit, map, srgb) in [
        (BASE_COLOR_MAP, material.base_color_map, true),
        (METALLIC_ROUGHNESS_MAP, material.metallic_roughness_map, false),
        (NORMAL_MAP, material.normal_map, false),
        (OCCLUSION_MAP, material.occlusion_map, false),
        (EMISSIVE_MAP, material.emissive_map, true),
    ] {
        if let Some(map) = map.filter(|_| bit == BASE_COLOR_MAP || !material.unlit) {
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
        ..Default::default()
    };
    MeshMaterial { surface, constants }
}
