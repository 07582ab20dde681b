//! glTF's metallic-roughness material, and how it reads images.

use glam::{Affine2, Vec3, Vec4};

#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    pub base_color: Vec4,
    pub metallic: f32,
    pub roughness: f32,
    /// Radiance in cd/m².
    pub emissive: Vec3,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub base_color_map: Option<Map>,
    pub metallic_roughness_map: Option<Map>,
    pub normal_map: Option<Map>,
    pub occlusion_map: Option<Map>,
    pub emissive_map: Option<Map>,
    pub alpha: AlphaMode,
    pub double_sided: bool,
    /// Shows the base colour as it is, and its exposed emission, with no light or tone mapping.
    pub unlit: bool,
    /// Makes an unlit surface take shadows, which multiply it by this. For scans, whose light is in their texture.
    pub shadow_color: Option<Vec3>,
    pub blending: Blending,
    pub specular: Specular,
    /// Unity's layout, in place of metalness and roughness: gloss in alpha, and metalness in red or the specular colour.
    pub gloss_map: Option<Map>,
    pub clearcoat: Clearcoat,
    /// The share of diffuse light that passes through instead. It shows only with `AlphaMode::Blend`.
    pub transmission: f32,
    pub transmission_map: Option<Map>,
    /// How much of the occlusion applies to direct diffuse, direct specular, indirect diffuse and indirect specular light.
    pub occlusion_shares: Vec4,
    /// Multiplies reflections of the sky and the ambient light.
    pub reflection_strength: f32,
    pub detail: Detail,
    /// Its colour times its alpha, times `lightmap_radiance`, takes the place of diffuse sky and ambient light.
    pub lightmap: Option<Map>,
    pub lightmap_radiance: Vec3,
    /// In place of the mesh's first UV set.
    pub world_aligned: Option<WorldAligned>,
}

/// glTF's defaults.
impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::ONE,
            metallic: 1.0,
            roughness: 1.0,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            base_color_map: None,
            metallic_roughness_map: None,
            normal_map: None,
            occlusion_map: None,
            emissive_map: None,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            shadow_color: None,
            blending: Blending::Alpha,
            specular: Specular {
                mode: SpecularMode::Metallic,
                ior: 1.5,
                strength: 1.0,
                color: Vec3::ONE,
                strength_map: None,
                color_map: None,
            },
            gloss_map: None,
            clearcoat: Clearcoat { normal_scale: 1.0, ..Clearcoat::default() },
            transmission: 0.0,
            transmission_map: None,
            occlusion_shares: Vec4::new(0.0, 0.0, 1.0, 1.0),
            reflection_strength: 1.0,
            detail: Detail { normal_scale: 1.0, ..Detail::default() },
            lightmap: None,
            lightmap_radiance: Vec3::ONE,
            world_aligned: None,
        }
    }
}

impl Material {
    pub(super) fn maps_mut(&mut self) -> [&mut Option<Map>; 16] {
        [
            &mut self.base_color_map,
            &mut self.metallic_roughness_map,
            &mut self.normal_map,
            &mut self.occlusion_map,
            &mut self.emissive_map,
            &mut self.specular.strength_map,
            &mut self.specular.color_map,
            &mut self.clearcoat.weight_map,
            &mut self.clearcoat.roughness_map,
            &mut self.clearcoat.normal_map,
            &mut self.transmission_map,
            &mut self.gloss_map,
            &mut self.detail.color_map,
            &mut self.detail.normal_map,
            &mut self.detail.mask,
            &mut self.lightmap,
        ]
    }

    /// The UV set that the mesh's tangents must follow, if it needs any.
    pub(super) fn tangent_uv_set(&self) -> Option<usize> {
        self.normal_map.or(self.detail.normal_map).or(self.clearcoat.normal_map).map(|map| map.uv_set)
    }
}

/// What alpha means under `AlphaMode::Blend`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blending {
    /// How much of the pixel the surface covers.
    Alpha,
    /// The same, but highlights and reflections keep their full strength.
    Glass,
    /// How much of it is added. It hides nothing.
    Additive,
    /// Nothing: only transmission shows what lies behind.
    IgnoresAlpha,
}

/// As KHR_materials_ior and KHR_materials_specular define it. All but the mode applies to `SpecularMode::Metallic`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Specular {
    pub mode: SpecularMode,
    pub ior: f32,
    pub strength: f32,
    pub color: Vec3,
    pub strength_map: Option<Map>,
    pub color_map: Option<Map>,
}

impl Specular {
    /// A dielectric's reflectance head on, before its strength and its maps.
    pub fn f0(&self) -> Vec3 {
        self.color * ((self.ior - 1.0) / (self.ior + 1.0)).powi(2)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SpecularMode {
    Metallic,
    /// The Lab's Blinn-Phong inputs: reflectance runs from `least` to `most` with the colour, and to `most` at grazing.
    Color {
        color: Vec3,
        least: f32,
        most: f32,
    },
}

/// As KHR_materials_clearcoat defines it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clearcoat {
    pub weight: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub weight_map: Option<Map>,
    pub roughness_map: Option<Map>,
    pub normal_map: Option<Map>,
}

/// Finer maps, laid over the main ones.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    /// Mid-grey changes nothing.
    pub color_map: Option<Map>,
    pub normal_map: Option<Map>,
    pub normal_scale: f32,
    /// Its green says how much of them shows.
    pub mask: Option<Map>,
}

/// UVs by projecting the world along `normal`, so that a texture runs on across objects.
#[derive(Clone, Copy, Debug)]
pub struct WorldAligned {
    /// Of one repeat, along the world's axes.
    pub size_m: Vec3,
    pub normal: Vec3,
    pub origin: Vec3,
}

impl WorldAligned {
    /// Seen against the normal, a picture stands upright; on a floor its top is towards −Z.
    pub fn uv_from_world(self) -> [Vec4; 2] {
        let right = Vec3::Y.cross(self.normal).normalize_or(Vec3::X);
        [right, right.cross(self.normal)].map(|axis| axis / self.size_m).map(|row| row.extend(-row.dot(self.origin)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    Opaque,
    Mask {
        cutoff: f32,
    },
    /// Casts no shadow.
    Blend,
}

/// A material's use of an image. Maps of colours are sRGB, the others linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Map {
    pub image: usize,
    pub sampler: Sampler,
    /// 0 or 1.
    pub uv_set: usize,
    pub texture_from_uv: Affine2,
}

impl Map {
    pub fn new(image: usize) -> Self {
        Self { image, sampler: Sampler::default(), uv_set: 0, texture_from_uv: Affine2::IDENTITY }
    }
}

/// Minification is always trilinear: anything less shimmers in a headset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub magnify: Filter,
    pub wrap: [Wrap; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    #[default]
    Linear,
    Nearest,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}
