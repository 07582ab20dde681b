//! A scene file's materials. Each is a set of changes, to a plain grey material or to one of a model's.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::{read_image, schema};
use crate::config::toml_file::{Fault, did_you_mean};
use crate::scene::{AlphaMode, Blending, Image, Map, Material, Scene, SpecularMode, Topology, WorldAligned, shading};
use schema::{Mode, SceneFile, Specular};

/// Reads each image file once.
pub struct Painter<'a> {
    scene_file: &'a Path,
    image_of_file: HashMap<String, usize>,
}

pub fn plain(name: &str) -> Material {
    let base_color = Vec4::new(0.8, 0.8, 0.8, 1.0);
    Material { name: name.to_owned(), base_color, metallic: 0.0, roughness: 0.5, ..Material::default() }
}

/// Overwrites each field whose key is given.
macro_rules! set {
    ($keys:ident: $($key:ident => $field:expr,)*) => { $(if let Some(value) = $keys.$key { $field = value.0; })* };
}

impl<'a> Painter<'a> {
    pub fn new(scene_file: &'a Path) -> Self {
        Self { scene_file, image_of_file: HashMap::new() }
    }

    pub fn apply(
        &mut self,
        keys: &schema::Material,
        material: &mut Material,
        images: &mut Vec<Image>,
    ) -> Result<(), Fault> {
        // A map should show as it is, not darkened by a factor that nobody asked for.
        if keys.color_map.is_some() {
            material.base_color = Vec3::ONE.extend(material.base_color.w);
        }
        if keys.metallic_roughness_map.is_some() {
            (material.metallic, material.roughness) = (1.0, 1.0);
        }
        if keys.emissive_map.is_some() {
            material.emissive = Vec3::ONE;
        }
        apply_factors(keys, material);
        apply_modes(keys, material)?;
        self.apply_maps(keys, material, images)
    }

    fn apply_maps(
        &mut self,
        keys: &schema::Material,
        material: &mut Material,
        images: &mut Vec<Image>,
    ) -> Result<(), Fault> {
        let placed = |tiling: Option<Vec2>, offset: Option<Vec2>| {
            Affine2::from_scale_angle_translation(tiling.unwrap_or(Vec2::ONE), 0.0, offset.unwrap_or_default())
        };
        let main = (0, placed(keys.tiling.map(|pair| pair.0), keys.offset.map(|pair| pair.0)));
        let detail = (keys.detail_uv_set.map_or(0, |set| set.0), placed(keys.detail_tiling.map(|pair| pair.0), None));
        // The model's own maps follow `tiling` and `offset` too.
        for map in material.maps_mut().into_iter().flatten() {
            map.texture_from_uv = main.1 * map.texture_from_uv;
        }
        for (key, file, slot, (uv_set, texture_from_uv)) in [
            ("color_map", &keys.color_map, &mut material.base_color_map, main),
            ("metallic_roughness_map", &keys.metallic_roughness_map, &mut material.metallic_roughness_map, main),
            ("gloss_map", &keys.gloss_map, &mut material.gloss_map, main),
            ("normal_map", &keys.normal_map, &mut material.normal_map, main),
            ("occlusion_map", &keys.occlusion_map, &mut material.occlusion_map, main),
            ("emissive_map", &keys.emissive_map, &mut material.emissive_map, main),
            ("detail_mask", &keys.detail_mask, &mut material.detail.mask, main),
            ("detail_color_map", &keys.detail_color_map, &mut material.detail.color_map, detail),
            ("detail_normal_map", &keys.detail_normal_map, &mut material.detail.normal_map, detail),
            ("lightmap", &keys.lightmap, &mut material.lightmap, (1, Affine2::IDENTITY)),
        ] {
            let Some(file) = file else { continue };
            if !self.image_of_file.contains_key(file) {
                images.push(read_image(key, file, self.scene_file)?);
                self.image_of_file.insert(file.clone(), images.len() - 1);
            }
            *slot = Some(Map { uv_set, texture_from_uv, ..Map::new(self.image_of_file[file]) });
        }
        Ok(())
    }
}

fn apply_factors(keys: &schema::Material, material: &mut Material) {
    set! { keys:
        metallic => material.metallic,
        roughness => material.roughness,
        emissive => material.emissive,
        double_sided => material.double_sided,
        unlit => material.unlit,
        normal_scale => material.normal_scale,
        ior => material.specular.ior,
        clearcoat => material.clearcoat.weight,
        clearcoat_roughness => material.clearcoat.roughness,
        transmission => material.transmission,
        occlusion_strength => material.occlusion_strength,
        occlusion_direct_diffuse => material.occlusion_shares.x,
        occlusion_direct_specular => material.occlusion_shares.y,
        occlusion_indirect_diffuse => material.occlusion_shares.z,
        occlusion_indirect_specular => material.occlusion_shares.w,
        reflection_strength => material.reflection_strength,
        detail_normal_scale => material.detail.normal_scale,
        lightmap_intensity => material.lightmap_radiance,
    }
    if let Some(color) = keys.color.map(|color| color.0) {
        // A colour without alpha leaves a model's own.
        material.base_color = if color.w < 1.0 { color } else { color.with_w(material.base_color.w) };
    }
    material.shadow_color = keys.shadow_color.map(|color| color.0.truncate()).or(material.shadow_color);
    material.unlit |= material.shadow_color.is_some();
    if let Some(keys) = &keys.world_aligned {
        material.world_aligned = Some(WorldAligned {
            size_m: keys.size.map_or(Vec3::ONE, |size| size.0),
            normal: keys.normal.map_or(Vec3::Y, |normal| normal.0),
            origin: keys.position.map(|position| position.0).unwrap_or_default(),
        });
    }
}

fn apply_modes(keys: &schema::Material, material: &mut Material) -> Result<(), Fault> {
    let sees_through =
        keys.color.is_some_and(|color| color.0.w < 1.0) || keys.transmission.is_some_and(|share| share.0 > 0.0);
    let implied = keys.cutoff.map(|_| Mode::Mask).or(sees_through.then_some(Mode::Blend));
    let own_cutoff = if let AlphaMode::Mask { cutoff } = material.alpha { cutoff } else { 0.5 };
    if let Some(mode) = keys.mode.or(implied) {
        (material.alpha, material.blending) = match mode {
            Mode::Opaque => (AlphaMode::Opaque, Blending::Alpha),
            Mode::Mask => {
                (AlphaMode::Mask { cutoff: keys.cutoff.map_or(own_cutoff, |cutoff| cutoff.0) }, Blending::Alpha)
            }
            Mode::Blend => (AlphaMode::Blend, Blending::Alpha),
            Mode::Glass => (AlphaMode::Blend, Blending::Glass),
            Mode::Additive => (AlphaMode::Blend, Blending::Additive),
        };
    }

    let coloured = keys.specular_color.is_some() || keys.reflectance.is_some();
    match keys.specular.or(coloured.then_some(Specular::Color)) {
        Some(Specular::Color) => {
            let [least, most] = keys.reflectance.map_or([0.0, 1.0], |range| range.0);
            let unmapped = if keys.gloss_map.is_some() { 1.0 } else { 0.2 };
            let color = keys.specular_color.map_or(Vec3::splat(unmapped), |color| color.0.truncate());
            material.specular.mode = SpecularMode::Color { color, least, most };
        }
        Some(_) if coloured => {
            return Err(Fault::new("specular", "must be \"color\" where `specular_color` or `reflectance` is given"));
        }
        Some(Specular::Metallic) => material.specular.mode = SpecularMode::Metallic,
        Some(Specular::None) => {
            material.specular.mode = SpecularMode::Color { color: Vec3::ZERO, least: 0.0, most: 0.0 }
        }
        None => {}
    }
    Ok(())
}

/// A material's place among the file's, and its keys.
pub fn find<'a>(file: &'a SceneFile, name: &str, key: &str) -> Result<(usize, &'a schema::Material), Fault> {
    let found = file.materials.iter().enumerate().find(|(_, (known, _))| *known == name);
    found.map(|(index, (_, keys))| (index, keys)).ok_or_else(|| {
        let nearest = did_you_mean(name, file.materials.keys().map(String::as_str));
        Fault::new(key, format!("there is no table [materials.{name}]{nearest}"))
    })
}

/// Applies a model's `materials` to its own, before the scene adopts it.
pub fn repaint(
    model: &mut Scene,
    changes: &BTreeMap<String, String>,
    file: &SceneFile,
    path: &Path,
) -> Result<(), Fault> {
    let mut painter = Painter::new(path);
    for (own, ours) in changes {
        let key = format!("materials.{own}");
        let (_, keys) = find(file, ours, &key)?;
        if !model.materials.iter().any(|material| material.name == *own) {
            let nearest = did_you_mean(own, model.materials.iter().map(|material| material.name.as_str()));
            return Err(Fault::new(key, format!("the model has no material of this name{nearest}")));
        }
        for material in model.materials.iter_mut().filter(|material| material.name == *own) {
            painter.apply(keys, material, &mut model.images).map_err(|fault| fault.within(&key))?;
        }
    }
    for mesh in model.meshes.iter_mut().filter(|mesh| !changes.is_empty() && mesh.tangents.is_empty()) {
        let material = &model.materials[mesh.material];
        let Some(uv_set) = material.tangent_uv_set().filter(|_| mesh.topology == Topology::Triangles) else { continue };
        if mesh.deformation.is_some() {
            let problem = "a skinned or morphing mesh cannot gain a normal map here; give it one before exporting";
            return Err(Fault::new(format!("materials.{}", material.name), problem));
        }
        shading::complete(mesh, Some(uv_set));
    }
    Ok(())
}
