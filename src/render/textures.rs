//! Puts the maps that materials use on the GPU.

use std::{
    collections::{BTreeMap, HashMap, hash_map::Entry},
    sync::{Arc, Mutex},
};

use anyhow::{Result, ensure};
use ash::vk;
use glam::{UVec2, Vec2, Vec4};
use rayon::prelude::*;

use super::{Progress, materials::UsedMap};
use crate::{
    config::Config,
    gpu::{Binding, Buffer, Gpu, Image, ImageSpec, Sampler, lock},
    scene::{self, AlphaMode, Filter, Map, Scene, Wrap},
    shader_data::{BINDING_TEXTURES, BINDING_UV_MAPPINGS, REFLECTION_SLOTS, UvMapping},
    texture::{Bumps, Cache, Encoding, Layout, MipChain, Recipe},
};

/// The descriptors that other passes add to the textures.
const OTHER_SAMPLERS: usize = 8 + REFLECTION_SLOTS as usize;

/// Maps with the same key share an image on the GPU.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    image: usize,
    srgb: bool,
    normal_map: Option<usize>,
    cutoff: Option<u8>,
}

pub struct Textures {
    images: BTreeMap<Key, Image>,
    samplers: HashMap<scene::Sampler, Sampler>,
    /// For each map, its image and sampler.
    slots: Vec<(Key, scene::Sampler)>,
    uv_mappings: Buffer,
}

impl Textures {
    pub fn new(gpu: &Arc<Gpu>, scene: &Scene, maps: &[UsedMap], config: &Config, progress: &Progress) -> Result<Self> {
        let limits = &gpu.properties.limits;
        let most =
            limits.max_per_stage_descriptor_samplers.min(limits.max_per_stage_descriptor_sampled_images) as usize;
        ensure!(
            maps.len() + OTHER_SAMPLERS <= most,
            "the scene's materials use {} maps, and {} takes {most}; merge some materials",
            maps.len(),
            gpu.name()
        );

        let (keys, recipes) = recipes(scene, maps, config);
        let mut images = load(gpu, recipes, config, progress)?;
        let mut slots: Vec<_> = keys.into_iter().zip(maps.iter().map(|used| used.map.sampler)).collect();
        if slots.is_empty() {
            // A descriptor array cannot be empty.
            let layout = Layout { size_px: UVec2::ONE, encoding: Encoding::Rgba8 };
            images.insert(Key::default(), upload(gpu, "no texture", &MipChain { layout, bytes: vec![0; 4] }, false)?);
            slots.push(Default::default());
        }

        let mut samplers = HashMap::new();
        let anisotropy = (config.textures.anisotropy as f32).min(limits.max_sampler_anisotropy);
        for &(_, description) in &slots {
            if let Entry::Vacant(entry) = samplers.entry(description) {
                entry.insert(sampler(gpu, description, anisotropy)?);
            }
        }
        let mappings: Vec<_> = maps.iter().map(|used| uv_mapping(&used.map)).collect();
        let uv_mappings = Buffer::filled(gpu, "UV mappings", &mappings, vk::BufferUsageFlags::STORAGE_BUFFER)?;
        Ok(Self { images, samplers, slots, uv_mappings })
    }

    pub fn bindings(&self) -> [(u32, Binding<'_>); 2] {
        let textures = self.slots.iter().map(|(image, sampler)| (&self.images[image], &self.samplers[sampler]));
        [
            (BINDING_TEXTURES, Binding::Textures(textures.collect())),
            (BINDING_UV_MAPPINGS, Binding::Storage(&self.uv_mappings)),
        ]
    }
}

/// Each map's key, and how to make each key's image.
fn recipes<'a>(scene: &'a Scene, maps: &[UsedMap], config: &Config) -> (Vec<Key>, BTreeMap<Key, Recipe<'a>>) {
    let mut recipes = BTreeMap::new();
    let keys = maps.iter().map(|&UsedMap { map, srgb, material }| {
        let material = &scene.materials[material];
        let normal_map = normal_map_to_fold(material, &map).filter(|_| config.image.specular_aa && !srgb);
        let cutoff = cutoff_of(material, &map).filter(|_| srgb);
        let key = Key { image: map.image, srgb, normal_map, cutoff };
        let recipe =
            recipes.entry(key).or_insert(Recipe { image: &scene.images[map.image], srgb, bumps: None, cutoff });
        // Materials that differ only in their factors share the mildest roughening, and so one image.
        recipe.bumps = normal_map.map(|image| Bumps {
            normal_map: &scene.images[image],
            normal_scale: material.normal_scale.abs().min(recipe.bumps.map_or(f32::MAX, |bumps| bumps.normal_scale)),
            roughness: material.roughness.max(recipe.bumps.map_or(0.0, |bumps| bumps.roughness)),
        });
        key
    });
    (keys.collect(), recipes)
}

/// Where a mask cuts `map`'s own alpha, unless it keeps all of the map or none.
fn cutoff_of(material: &scene::Material, map: &Map) -> Option<u8> {
    let AlphaMode::Mask { cutoff } = material.alpha else { return None };
    let code = (255.0 * cutoff / material.base_color.w).ceil();
    (material.base_color_map?.image == map.image && (1.0..=255.0).contains(&code)).then_some(code as u8)
}

/// The normal map's image, if it lines up with the roughness in `map`'s image. Occlusion is often packed in there too.
fn normal_map_to_fold(material: &scene::Material, map: &Map) -> Option<usize> {
    let (normal, packed) = (material.normal_map?, material.metallic_roughness_map?);
    let lines_up = (normal.uv_set, normal.texture_from_uv) == (packed.uv_set, packed.texture_from_uv);
    (packed.image == map.image && lines_up && material.roughness > 0.0).then_some(normal.image)
}

fn load(
    gpu: &Arc<Gpu>,
    recipes: BTreeMap<Key, Recipe>,
    config: &Config,
    progress: &Progress,
) -> Result<BTreeMap<Key, Image>> {
    progress.expect_textures(recipes.len());
    let cache = (config.textures.compress && gpu.has_block_compression).then(Cache::of_user);
    // One upload at a time keeps the staging memory to one image's worth.
    let uploading = Mutex::new(());
    let load_one = |(key, recipe): (Key, Recipe)| {
        let chain = cache.as_ref().map_or_else(|| recipe.uncompressed(), |cache| recipe.compressed(cache))?;
        progress.count_texture()?;
        let _turn = lock(&uploading);
        Ok((key, upload(gpu, &recipe.image.name, &chain, recipe.srgb)?))
    };
    // Unlike `par_iter`, this starts no second image on a thread that waits for the blocks of its first.
    let images = recipes.into_iter().par_bridge().map(load_one).collect();
    cache.inspect(Cache::trim);
    images
}

fn upload(gpu: &Arc<Gpu>, name: &str, chain: &MipChain, srgb: bool) -> Result<Image> {
    let format = match (chain.layout.encoding, srgb) {
        (Encoding::Rgba8, true) => vk::Format::R8G8B8A8_SRGB,
        (Encoding::Rgba8, false) => vk::Format::R8G8B8A8_UNORM,
        (Encoding::Bc7, true) => vk::Format::BC7_SRGB_BLOCK,
        (Encoding::Bc7, false) => vk::Format::BC7_UNORM_BLOCK,
    };
    let offsets: Vec<_> = chain.layout.levels().map(|level| level.bytes.start).collect();
    let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
    let spec = ImageSpec { mip_levels: offsets.len() as u32, ..ImageSpec::new(format, chain.layout.size_px, usage) };
    let image = Image::new(gpu, name, spec)?;
    gpu.run(|recorder| recorder.upload_levels(&image, &chain.bytes, &offsets))?;
    Ok(image)
}

fn sampler(gpu: &Arc<Gpu>, description: scene::Sampler, anisotropy: f32) -> Result<Sampler> {
    let [u, v] = description.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    let smooth = description.magnify == Filter::Linear;
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(if smooth { vk::Filter::LINEAR } else { vk::Filter::NEAREST })
        .min_filter(vk::Filter::LINEAR)
        .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
        .max_lod(vk::LOD_CLAMP_NONE)
        .address_mode_u(u)
        .address_mode_v(v)
        // Some drivers smooth everything once anisotropy is on.
        .anisotropy_enable(smooth && anisotropy > 1.0)
        .max_anisotropy(anisotropy);
    Sampler::new(gpu, "texture sampler", &info)
}

fn uv_mapping(map: &Map) -> UvMapping {
    let from_set =
        |row: Vec2| if map.uv_set == 0 { Vec4::from((row, Vec2::ZERO)) } else { Vec4::from((Vec2::ZERO, row)) };
    let transform = &map.texture_from_uv;
    UvMapping {
        u_from_uvs: from_set(transform.matrix2.row(0)),
        v_from_uvs: from_set(transform.matrix2.row(1)),
        offset: Vec4::from((transform.translation, Vec2::ZERO)),
    }
}
