//! The sky's cube map.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use glam::{UVec2, Vec3};
use rayon::prelude::*;

use crate::{
    gpu::{Binding, Gpu, Image, ImageSpec, Sampler},
    scene::{Cube, Scene},
    shader_data::BINDING_SKY,
};

const LARGEST_HALF_FLOAT: f32 = 65504.0;

pub struct SkyTexture {
    image: Image,
    sampler: Sampler,
}

impl SkyTexture {
    /// Holds exposed radiance. Without a sky it is black, and nothing reads it.
    pub fn new(gpu: &Arc<Gpu>, scene: &Scene) -> Result<Self> {
        let black = Cube { side_px: 1, texels: vec![Vec3::ZERO; 6] };
        let (top, lower, scale) = match &scene.sky {
            Some(sky) => (&*sky.cube, sky.cube.lower_levels(), sky.scale * scene.look.exposure),
            None => (&black, Vec::new(), Vec3::ZERO),
        };
        let halves = |texel: &Vec3| {
            (texel * scale).min(Vec3::splat(LARGEST_HALF_FLOAT)).extend(1.0).to_array().map(meshopt::quantize_half)
        };
        let levels: Vec<Vec<_>> =
            [top].into_iter().chain(&lower).map(|level| level.texels.par_iter().map(halves).collect()).collect();

        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        let spec = ImageSpec::new(vk::Format::R16G16B16A16_SFLOAT, UVec2::splat(top.side_px), usage);
        let image = Image::filled(gpu, "the sky", ImageSpec { layers: ImageSpec::CUBE_FACES, ..spec }, &levels)?;
        Ok(Self { image, sampler: Sampler::trilinear(gpu, "the sky")? })
    }

    pub fn binding(&self) -> (u32, Binding<'_>) {
        (BINDING_SKY, Binding::Textures(vec![(&self.image, &self.sampler)]))
    }
}
