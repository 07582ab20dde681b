//! Decodes the scene's images and puts them on the GPU, with full mip chains.

use std::{
    collections::{BTreeSet, HashMap, hash_map::Entry},
    sync::{Arc, Mutex},
};

use anyhow::{Result, anyhow, ensure};
use ash::vk;
use glam::{UVec2, Vec2, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

use super::materials::UsedMap;
use crate::{
    config::Config,
    gpu::{Binding, Buffer, Gpu, Image, ImageSpec, Sampler},
    scene::{self, Filter, Map, Scene, Wrap},
    shader_data::{BINDING_TEXTURES, BINDING_UV_MAPPINGS, UvMapping},
};

/// The descriptors that other passes add to the textures.
const OTHER_SAMPLERS: usize = 8;

pub struct Textures {
    images: Vec<Image>,
    samplers: HashMap<scene::Sampler, Sampler>,
    /// For each map, its image and sampler.
    slots: Vec<(usize, scene::Sampler)>,
    uv_mappings: Buffer,
}

impl Textures {
    pub fn new(gpu: &Arc<Gpu>, scene: &Scene, maps: &[UsedMap], config: &Config) -> Result<Self> {
        let limits = &gpu.properties.limits;
        let most =
            limits.max_per_stage_descriptor_samplers.min(limits.max_per_stage_descriptor_sampled_images) as usize;
        ensure!(
            maps.len() + OTHER_SAMPLERS <= most,
            "the scene's materials use {} maps, and {} takes {most}; merge some materials",
            maps.len(),
            gpu.name()
        );

        let wanted = Vec::from_iter(BTreeSet::from_iter(maps.iter().map(|used| (used.map.image, used.srgb))));
        // One upload at a time keeps the staging memory to one image's worth.
        let uploading = Mutex::new(());
        let load = |&(image, srgb): &(usize, bool)| {
            let texels = scene.images[image].decode()?;
            let _turn = uploading.lock().map_err(|_| anyhow!("another upload has failed"))?;
            upload(gpu, &scene.images[image].name, &texels, srgb)
        };
        let mut images = wanted.par_iter().map(load).collect::<Result<Vec<_>>>()?;
        let slot =
            |used: &UsedMap| (wanted.partition_point(|&key| key < (used.map.image, used.srgb)), used.map.sampler);
        let mut slots: Vec<_> = maps.iter().map(slot).collect();
        if slots.is_empty() {
            // A descriptor array cannot be empty.
            images.push(upload(gpu, "no texture", &RgbaImage::new(1, 1), false)?);
            slots.push((0, scene::Sampler::default()));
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
        let textures = self.slots.iter().map(|(image, sampler)| (&self.images[*image], &self.samplers[sampler]));
        [
            (BINDING_TEXTURES, Binding::Textures(textures.collect())),
            (BINDING_UV_MAPPINGS, Binding::Storage(&self.uv_mappings)),
        ]
    }
}

fn upload(gpu: &Arc<Gpu>, name: &str, texels: &RgbaImage, srgb: bool) -> Result<Image> {
    use vk::ImageUsageFlags as Flags;
    let format = if srgb { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
    let size_px = UVec2::from(texels.dimensions());
    let spec = ImageSpec::new(format, size_px, Flags::SAMPLED | Flags::TRANSFER_SRC | Flags::TRANSFER_DST);
    let image = Image::new(gpu, name, ImageSpec { mip_levels: size_px.max_element().ilog2() + 1, ..spec })?;
    gpu.run(|recorder| recorder.upload_texture(&image, texels))?;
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
