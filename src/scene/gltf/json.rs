//! The parts of glTF 2.0's JSON that are read. Nothing here is validated.

use std::collections::BTreeMap;

use glam::{Mat4, Vec2, Vec3, Vec4};
use serde::Deserialize;

use super::list::List;

pub type Attributes = BTreeMap<String, usize>;
pub type Extras = Option<Box<serde_json::Value>>;

/// Every property may be absent, unless its type says otherwise.
macro_rules! optional {
    ($($item:item)*) => { $(#[derive(Default, Deserialize)] #[serde(default, rename_all = "camelCase")] $item)* };
}

/// Properties must be present, unless they are an `Option` or marked as having a default.
macro_rules! required {
    ($($item:item)*) => { $(#[derive(Deserialize)] #[serde(rename_all = "camelCase")] $item)* };
}

optional! {
    pub struct Root {
        pub asset: Asset,
        pub extensions_used: List<String>,
        pub extensions_required: List<String>,
        pub extensions: RootExtensions,
        pub scene: Option<usize>,
        pub scenes: List<Scene>,
        pub nodes: List<Node>,
        pub skins: List<Skin>,
        pub animations: List<Animation>,
        pub meshes: List<Mesh>,
        pub materials: List<Material>,
        pub textures: List<Texture>,
        pub samplers: List<Sampler>,
        pub images: List<Image>,
        pub accessors: List<Accessor>,
        pub buffer_views: List<View>,
        pub buffers: List<Buffer>,
    }

    pub struct Asset {
        pub version: String,
        pub min_version: Option<String>,
        pub generator: String,
    }

    pub struct RootExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        pub punctual: Lights,
    }

    pub struct Lights {
        pub lights: List<Light>,
    }

    pub struct Light {
        pub name: String,
        #[serde(rename = "type")]
        pub kind: String,
        pub color: Option<Vec3>,
        pub intensity: Option<f32>,
        pub range: Option<f32>,
        pub spot: Spot,
        pub extras: Extras,
    }

    pub struct Spot {
        pub inner_cone_angle: f32,
        pub outer_cone_angle: Option<f32>,
    }

    pub struct Scene {
        pub nodes: Vec<usize>,
        pub extras: Extras,
    }

    pub struct Node {
        pub name: String,
        pub children: Vec<usize>,
        pub matrix: Option<Box<Mat4>>,
        pub translation: Vec3,
        pub rotation: Option<[f32; 4]>,
        pub scale: Option<Vec3>,
        pub mesh: Option<usize>,
        pub skin: Option<usize>,
        pub weights: Option<Vec<f32>>,
        pub camera: Option<usize>,
        pub extensions: NodeExtensions,
        pub extras: Extras,
    }

    pub struct NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        pub punctual: NodeLight,
        #[serde(rename = "KHR_node_visibility")]
        pub visibility: Visibility,
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        pub instancing: Instancing,
    }

    pub struct NodeLight {
        pub light: Option<usize>,
    }

    pub struct Visibility {
        pub visible: Option<bool>,
    }

    pub struct Instancing {
        pub attributes: Attributes,
    }

    pub struct Skin {
        pub joints: Vec<usize>,
        pub inverse_bind_matrices: Option<usize>,
    }

    pub struct Animation {
        pub name: String,
        pub channels: List<Channel>,
        pub samplers: List<AnimationSampler>,
    }

    pub struct Mesh {
        pub primitives: List<Primitive>,
        pub weights: Vec<f32>,
    }

    #[derive(PartialEq, Eq, Hash)]
    pub struct Primitive {
        pub attributes: Attributes,
        pub indices: Option<usize>,
        pub material: Option<usize>,
        pub mode: Option<u32>,
        pub targets: Vec<Attributes>,
        pub extensions: PrimitiveExtensions,
    }

    #[derive(PartialEq, Eq, Hash)]
    pub struct PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        pub draco: Option<Draco>,
    }

    pub struct Material {
        pub name: String,
        pub pbr_metallic_roughness: MetallicRoughness,
        pub normal_texture: Option<TextureUse>,
        pub occlusion_texture: Option<TextureUse>,
        pub emissive_texture: Option<TextureUse>,
        pub emissive_factor: Vec3,
        pub alpha_mode: String,
        pub alpha_cutoff: Option<f32>,
        pub double_sided: bool,
        pub extensions: MaterialExtensions,
    }

    pub struct MetallicRoughness {
        pub base_color_factor: Option<Vec4>,
        pub base_color_texture: Option<TextureUse>,
        pub metallic_factor: Option<f32>,
        pub roughness_factor: Option<f32>,
        pub metallic_roughness_texture: Option<TextureUse>,
    }

    pub struct MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")]
        pub unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")]
        pub emission: Emission,
        #[serde(rename = "KHR_materials_transmission")]
        pub transmission: Transmission,
        #[serde(rename = "KHR_materials_ior")]
        pub ior: Ior,
        #[serde(rename = "KHR_materials_specular")]
        pub specular: Option<Box<Specular>>,
        #[serde(rename = "KHR_materials_clearcoat")]
        pub clearcoat: Option<Box<Clearcoat>>,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        pub specular_glossiness: Option<Box<SpecularGlossiness>>,
    }

    pub struct Emission {
        pub emissive_strength: Option<f32>,
    }

    pub struct Transmission {
        pub transmission_factor: f32,
        pub transmission_texture: Option<TextureUse>,
    }

    pub struct Ior {
        pub ior: Option<f32>,
    }

    pub struct Specular {
        pub specular_factor: Option<f32>,
        pub specular_texture: Option<TextureUse>,
        pub specular_color_factor: Option<Vec3>,
        pub specular_color_texture: Option<TextureUse>,
    }

    pub struct Clearcoat {
        pub clearcoat_factor: f32,
        pub clearcoat_texture: Option<TextureUse>,
        pub clearcoat_roughness_factor: f32,
        pub clearcoat_roughness_texture: Option<TextureUse>,
        pub clearcoat_normal_texture: Option<TextureUse>,
    }

    pub struct SpecularGlossiness {
        pub diffuse_factor: Option<Vec4>,
        pub diffuse_texture: Option<TextureUse>,
        pub specular_factor: Option<Vec3>,
        pub glossiness_factor: Option<f32>,
        pub specular_glossiness_texture: Option<TextureUse>,
    }

    pub struct TextureUseExtensions {
        #[serde(rename = "KHR_texture_transform")]
        pub transform: TextureTransform,
    }

    pub struct TextureTransform {
        pub offset: Vec2,
        pub rotation: f32,
        pub scale: Option<Vec2>,
        pub tex_coord: Option<usize>,
    }

    pub struct Texture {
        pub source: Option<usize>,
        pub sampler: Option<usize>,
        pub extensions: TextureExtensions,
    }

    pub struct TextureExtensions {
        #[serde(rename = "EXT_texture_webp")]
        pub webp: TextureSource,
        #[serde(rename = "KHR_texture_basisu")]
        pub basisu: TextureSource,
    }

    pub struct TextureSource {
        pub source: Option<usize>,
    }

    pub struct Sampler {
        pub mag_filter: u32,
        pub wrap_s: u32,
        pub wrap_t: u32,
    }

    #[derive(PartialEq, Eq, Hash)]
    pub struct Image {
        pub uri: Option<String>,
        pub buffer_view: Option<usize>,
    }

    pub struct Buffer {
        pub uri: Option<String>,
        pub extensions: BufferExtensions,
    }

    pub struct BufferExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        pub meshopt: MeshoptBuffer,
    }

    pub struct MeshoptBuffer {
        pub fallback: bool,
    }

    pub struct ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        pub meshopt: Option<Box<Meshopt>>,
    }
}

required! {
    pub struct Channel {
        pub sampler: usize,
        pub target: Target,
    }

    pub struct Target {
        pub node: Option<usize>,
        pub path: String,
    }

    pub struct AnimationSampler {
        pub input: usize,
        pub output: usize,
        pub interpolation: Option<String>,
    }

    #[derive(PartialEq, Eq, Hash)]
    pub struct Draco {
        pub buffer_view: usize,
        pub attributes: BTreeMap<String, u32>,
    }

    pub struct TextureUse {
        pub index: usize,
        #[serde(default)]
        pub tex_coord: usize,
        pub scale: Option<f32>,
        pub strength: Option<f32>,
        #[serde(default)]
        pub extensions: TextureUseExtensions,
    }

    pub struct Accessor {
        pub buffer_view: Option<usize>,
        #[serde(default)]
        pub byte_offset: usize,
        pub component_type: u32,
        #[serde(default)]
        pub normalized: bool,
        pub count: usize,
        #[serde(rename = "type")]
        pub shape: String,
        pub sparse: Option<Box<Sparse>>,
    }

    pub struct Sparse {
        pub count: usize,
        pub indices: SparsePart,
        pub values: SparsePart,
    }

    pub struct SparsePart {
        pub buffer_view: usize,
        #[serde(default)]
        pub byte_offset: usize,
        #[serde(default)]
        pub component_type: u32,
    }

    pub struct View {
        pub buffer: usize,
        #[serde(default)]
        pub byte_offset: usize,
        pub byte_length: usize,
        #[serde(default)]
        pub byte_stride: usize,
        #[serde(default)]
        pub extensions: ViewExtensions,
    }

    pub struct Meshopt {
        pub buffer: usize,
        #[serde(default)]
        pub byte_offset: usize,
        pub byte_length: usize,
        pub byte_stride: usize,
        pub count: usize,
        pub mode: String,
        pub filter: Option<String>,
    }
}
