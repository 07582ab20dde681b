//! KHR_materials_pbrSpecularGlossiness, converted to metallic-roughness.

use std::collections::hash_map::{Entry, HashMap};
use std::io::Cursor;

use anyhow::{Result, ensure};
use glam::{Vec3, Vec4};
use image::{ImageFormat, Rgba, RgbaImage};
use rayon::prelude::*;

use super::json;
use super::textures::Textures;
use crate::scene::srgb::{LINEAR_FROM_CODE, srgb_from_linear};
use crate::scene::{Image, Map, Material};

/// The reflectance of every dielectric in the metallic-roughness model.
const DIELECTRIC: f32 = 0.04;
/// Four images of this size are in memory at once.
const MAX_SIDE_PX: u32 = 8192;

/// Remembers, by source images and the bits of the factors, the first of each pair of images that it has made.
#[derive(Default)]
pub struct Converter(HashMap<(Option<usize>, usize, [u32; 8]), usize>);

impl Converter {
    pub fn convert(
        &mut self,
        source: &json::SpecularGlossiness,
        textures: &mut Textures,
        material: &mut Material,
    ) -> Result<()> {
        let specular_gloss =
            source.specular_factor.unwrap_or(Vec3::ONE).extend(source.glossiness_factor.unwrap_or(1.0));
        let factors @ [diffuse, specular_gloss] =
            [source.diffuse_factor.unwrap_or(Vec4::ONE), specular_gloss].map(|v| v.clamp(Vec4::ZERO, Vec4::ONE));
        let diffuse_map = textures.map(&source.diffuse_texture)?;
        let Some(specular_map) = textures.map(&source.specular_glossiness_texture)? else {
            (material.base_color, material.metallic) = solve(diffuse, specular_gloss.truncate());
            (material.base_color_map, material.roughness) = (diffuse_map, 1.0 - specular_gloss.w);
            return Ok(());
        };

        let (images, diffuse_image) = (&mut textures.images, diffuse_map.map(|map| map.image));
        let first = match self.0.entry((diffuse_image, specular_map.image, bytemuck::cast(factors))) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(slot) => {
                images.extend(convert_maps(diffuse_image.map(|i| &images[i]), &images[specular_map.image], factors)?);
                *slot.insert(images.len() - 2)
            }
        };
        material.base_color_map = Some(Map { image: first, ..diffuse_map.unwrap_or(specular_map) });
        material.metallic_roughness_map = Some(Map { image: first + 1, ..specular_map });
        Ok(())
    }
}

/// Returns a base colour map and a metallic-roughness map.
/// Metalness depends on both sources at once, so they are taken to line up and converted texel by texel.
fn convert_maps(diffuse: Option<&Image>, specular: &Image, factors: [Vec4; 2]) -> Result<[Image; 2]> {
    let decode = |image: &Image| {
        let (name, (width, height)) = (&image.name, image.size_px()?);
        ensure!(width.max(height) <= MAX_SIDE_PX, "{name} is too large to convert; resize it to {MAX_SIDE_PX} pixels");
        image.decode()
    };
    let sources = [diffuse.map_or(Ok(RgbaImage::from_pixel(1, 1, Rgba([255; 4]))), decode)?, decode(specular)?];
    let (width, height) = sources[0].dimensions().max(sources[1].dimensions());
    let linear = &*LINEAR_FROM_CODE;
    let convert = |texel: u32| {
        let [diffuse, specular_gloss] = [0, 1].map(|source| {
            let (image, x, y) = (&sources[source], texel % width, texel / width);
            let [r, g, b, a] = image[(x * image.width() / width, y * image.height() / height)].0.map(usize::from);
            factors[source] * Vec4::new(linear[r], linear[g], linear[b], a as f32 / 255.0)
        });
        let (base, metallic) = solve(diffuse, specular_gloss.truncate());
        let bytes = |color: Vec4| (color * 255.0).round().as_u8vec4().to_array();
        let metallic_roughness = Vec4::new(1.0, 1.0 - specular_gloss.w, metallic, 1.0);
        (bytes(base.truncate().map(srgb_from_linear).extend(base.w)), bytes(metallic_roughness))
    };
    let (base_color, metallic_roughness) = (0..width * height).into_par_iter().map(convert).unzip();

    let encode = |texels: Vec<[u8; 4]>| -> Result<Image> {
        let mut png = Cursor::new(Vec::new());
        image::write_buffer_with_format(
            &mut png,
            texels.as_flattened(),
            width,
            height,
            image::ColorType::Rgba8,
            ImageFormat::Png,
        )?;
        Ok(Image { name: format!("the conversion of {}", specular.name), encoded: png.into_inner().into() })
    };
    Ok([encode(base_color)?, encode(metallic_roughness)?])
}

/// The base colour and metalness that reflect as much, diffusely and specularly, as the given colours.
fn solve(diffuse: Vec4, specular: Vec3) -> (Vec4, f32) {
    let brightness = |color: Vec3| (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
    // With base b and metalness m: albedo = b (1 − m), and specular = DIELECTRIC (1 − m) + b m. Eliminate b.
    let albedo = diffuse.truncate() * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
    let excess = (brightness(specular) - DIELECTRIC).max(0.0);
    let half_b = (brightness(albedo) + excess - DIELECTRIC) / 2.0;
    let root = (-half_b + (half_b * half_b + DIELECTRIC * excess).sqrt()) / DIELECTRIC;
    let metallic = if excess > 0.0 { root.clamp(0.0, 1.0) } else { 0.0 };
    let from_diffuse = albedo / (1.0 - metallic).max(1e-6);
    let from_specular = (specular - DIELECTRIC * (1.0 - metallic)) / metallic.max(1e-6);
    let base = from_diffuse.lerp(from_specular, metallic * metallic);
    (base.clamp(Vec3::ZERO, Vec3::ONE).extend(diffuse.w), metallic)
}
