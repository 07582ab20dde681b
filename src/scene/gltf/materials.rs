//! Materials, with the extensions that fit the metallic-roughness model folded in.

use std::collections::HashMap;

use anyhow::{Context, Result};
use glam::{Vec3, Vec4};

use super::document::Document;
use super::textures::Textures;
use super::{json, require, specular_glossiness};
use crate::scene::limits::{MAX_MAGNITUDE, is_sane};
use crate::scene::{AlphaMode, Blending, Clearcoat, Material, Scene};

/// What a mesh must supply for its material.
#[derive(Clone, Copy)]
pub struct MaterialUse {
    pub material: usize,
    /// The file's UV sets that become the mesh's two.
    pub uv_sets: [usize; 2],
    pub normal_map_uv_set: Option<usize>,
}

pub struct Materials<'a> {
    root: &'a json::Root,
    textures: Textures<'a>,
    converter: specular_glossiness::Converter,
    materials: Vec<Material>,
    uses: HashMap<Option<usize>, MaterialUse>,
    warnings: Vec<String>,
}

impl<'a> Materials<'a> {
    pub fn new(document: &'a Document) -> Self {
        let (converter, materials, uses, warnings) = Default::default();
        Self { root: &document.root, textures: Textures::new(document), converter, materials, uses, warnings }
    }

    pub fn request(&mut self, primitive: &json::Primitive) -> Result<MaterialUse> {
        if let Some(&known) = self.uses.get(&primitive.material) {
            return Ok(known);
        }
        let mut material = match primitive.material {
            None => Material::default(),
            Some(index) => {
                let source = self.root.materials.at("materials", index)?;
                self.import(source).with_context(|| format!("materials[{index}]"))?
            }
        };
        let uv_sets = self.choose_uv_sets(&mut material);
        let normal_map_uv_set = material.tangent_uv_set();
        let usage = MaterialUse { material: self.materials.len(), uv_sets, normal_map_uv_set };
        self.materials.push(material);
        self.uses.insert(primitive.material, usage);
        Ok(usage)
    }

    pub fn move_into(self, scene: &mut Scene) {
        (scene.materials, scene.images) = (self.materials, self.textures.images);
        scene.warnings.extend(self.warnings);
        if self.textures.skipped_any {
            let warning = "DDS and AVIF textures are left out, so their materials are plain; export PNG, JPEG or WebP";
            scene.warnings.push(warning.into());
        }
    }

    fn import(&mut self, source: &json::Material) -> Result<Material> {
        let fraction = |factor: Option<f32>| factor.unwrap_or(1.0).clamp(0.0, 1.0);
        let extensions = &source.extensions;
        let mut material = Material {
            name: source.name.clone(),
            emissive: source.emissive_factor * extensions.emission.emissive_strength.unwrap_or(1.0),
            normal_scale: source.normal_texture.as_ref().and_then(|usage| usage.scale).unwrap_or(1.0),
            occlusion_strength: fraction(source.occlusion_texture.as_ref().and_then(|usage| usage.strength)),
            normal_map: self.textures.map(&source.normal_texture)?,
            occlusion_map: self.textures.map(&source.occlusion_texture)?,
            emissive_map: self.textures.map(&source.emissive_texture)?,
            alpha: match source.alpha_mode.as_str() {
                "MASK" => AlphaMode::Mask { cutoff: source.alpha_cutoff.unwrap_or(0.5).clamp(0.0, 2.0) },
                "BLEND" => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            double_sided: source.double_sided,
            unlit: extensions.unlit.is_some(),
            ..Material::default()
        };
        require!(is_sane(&material.emissive.extend(material.normal_scale).to_array()), "a factor is absurdly large");
        // Without its map, emission would light up the whole surface.
        let lost_emissive_map = source.emissive_texture.is_some() && material.emissive_map.is_none();
        material.emissive =
            if lost_emissive_map || material.unlit { Vec3::ZERO } else { material.emissive.max(Vec3::ZERO) };

        if let Some(source) = &extensions.specular_glossiness {
            self.converter.convert(source, &mut self.textures, &mut material)?;
        } else {
            let pbr = &source.pbr_metallic_roughness;
            material.base_color = pbr.base_color_factor.unwrap_or(Vec4::ONE).clamp(Vec4::ZERO, Vec4::ONE);
            material.metallic = fraction(pbr.metallic_factor);
            material.roughness = fraction(pbr.roughness_factor);
            material.base_color_map = self.textures.map(&pbr.base_color_texture)?;
            material.metallic_roughness_map = self.textures.map(&pbr.metallic_roughness_texture)?;
        }
        self.import_layers(extensions, &mut material)?;
        Ok(material)
    }

    /// What lies on the base material, and what passes through it.
    fn import_layers(&mut self, extensions: &json::MaterialExtensions, material: &mut Material) -> Result<()> {
        material.specular.ior = extensions.ior.ior.unwrap_or(material.specular.ior).clamp(0.0, MAX_MAGNITUDE);
        if let Some(source) = &extensions.specular {
            let specular = &mut material.specular;
            specular.strength = source.specular_factor.unwrap_or(1.0).clamp(0.0, 1.0);
            specular.color =
                source.specular_color_factor.unwrap_or(Vec3::ONE).clamp(Vec3::ZERO, Vec3::splat(MAX_MAGNITUDE));
            specular.strength_map = self.textures.map(&source.specular_texture)?;
            specular.color_map = self.textures.map(&source.specular_color_texture)?;
        }
        if let Some(source) = extensions.clearcoat.as_ref().filter(|source| source.clearcoat_factor > 0.0) {
            let normal_scale = source.clearcoat_normal_texture.as_ref().and_then(|usage| usage.scale);
            material.clearcoat = Clearcoat {
                weight: source.clearcoat_factor.min(1.0),
                roughness: source.clearcoat_roughness_factor.clamp(0.0, 1.0),
                normal_scale: normal_scale.unwrap_or(1.0).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE),
                weight_map: self.textures.map(&source.clearcoat_texture)?,
                roughness_map: self.textures.map(&source.clearcoat_roughness_texture)?,
                normal_map: self.textures.map(&source.clearcoat_normal_texture)?,
            };
        }
        let is_all_metal = material.metallic == 1.0 && material.metallic_roughness_map.is_none();
        if extensions.transmission.transmission_factor > 0.0 && !is_all_metal {
            material.transmission = extensions.transmission.transmission_factor.min(1.0);
            material.transmission_map = self.textures.map(&extensions.transmission.transmission_texture)?;
            if material.alpha == AlphaMode::Opaque {
                material.blending = Blending::IgnoresAlpha;
            }
            material.alpha = AlphaMode::Blend;
        }
        Ok(())
    }

    /// A mesh has two UV sets. A material that reads any other has the two lowest that it uses renumbered.
    fn choose_uv_sets(&mut self, material: &mut Material) -> [usize; 2] {
        let name = material.name.clone();
        let maps = material.maps_mut();
        let mut used: Vec<usize> = maps.iter().filter_map(|map| map.map(|map| map.uv_set)).collect();
        used.sort_unstable();
        used.dedup();
        let sets = match used[..] {
            [] | [0] | [1] => [0, 1],
            [only] => [0, only],
            [first, second, ..] => [first, second],
        };
        if used.len() > 2 {
            self.warnings
                .push(format!("material {name:?} uses more than two UV sets; maps on the others are left out"));
        }
        for slot in maps {
            *slot = slot.and_then(|mut map| {
                map.uv_set = sets.iter().position(|&set| set == map.uv_set)?;
                Some(map)
            });
        }
        sets
    }
}
