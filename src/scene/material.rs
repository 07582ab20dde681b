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
    /// Shows the base colour as it is: no light, exposure or tone mapping.
    pub unlit: bool,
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
        }
    }
}

impl Material {
    pub(super) fn maps_mut(&mut self) -> [&mut Option<Map>; 5] {
        let Self { base_color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map, .. } = self;
        [base_color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map]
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

/// A material's use of an image. Base colour and emissive maps are sRGB, the others linear.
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
