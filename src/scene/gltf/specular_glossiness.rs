//! KHR_materials_pbrSpecularGlossiness, converted to metallic-roughness.

use std::io::Cursor;

use anyhow::Result;
use glam::{Vec3, Vec4};
use image::{ImageFormat, Rgba, RgbaImage};

use super::json;
use super::textures::Textures;
use crate::scene::{Image, Map, Material};

/// The reflectance of every dielectric in the metallic-roughness model.
const DIELECTRIC: f32 = 0.04;

pub fn convert(source: &json::SpecularGlossiness, textures: &mut Textures, material: &mut Material) -> Result<()> {
    let fractions = |factor: Vec4| factor.clamp(Vec4::ZERO, Vec4::ONE);
    let diffuse = fractions(source.diffuse_factor.unwrap_or(Vec4::ONE));
    let specular_gloss =
        fractions(source.specular_factor.unwrap_or(Vec3::ONE).extend(source.glossiness_factor.unwrap_or(1.0)));
    let diffuse_map = textures.map(&source.diffuse_texture)?;
    let Some(specular_map) = textures.map(&source.specular_glossiness_texture)? else {
        (material.base_color, material.metallic) = solve(diffuse, specular_gloss.truncate());
        (material.base_color_map, material.roughness) = (diffuse_map, 1.0 - specular_gloss.w);
        return Ok(());
    };

    // Metalness depends on both maps at once, so they are taken to line up and converted texel by texel.
    let specular_image = textures.images[specular_map.image].decode()?;
    let diffuse_image = match diffuse_map {
        Some(map) => textures.images[map.image].decode()?,
        None => RgbaImage::from_pixel(1, 1, Rgba([255; 4])),
    };
    let (width, height) = specular_image.dimensions().max(diffuse_image.dimensions());
    let linear: [f32; 256] = std::array::from_fn(|byte| linear_from_srgb(byte as f32 / 255.0));
    let texel = |image: &RgbaImage, x: u32, y: u32| {
        let [r, g, b, a] = image[(x * image.width() / width, y * image.height() / height)].0.map(usize::from);
        Vec4::new(linear[r], linear[g], linear[b], a as f32 / 255.0)
    };
    let bytes = |color: Vec4| Rgba(color.to_array().map(|channel| (channel * 255.0).round() as u8));
    let mut metallic_roughness = RgbaImage::new(width, height);
    let base_color = RgbaImage::from_fn(width, height, |x, y| {
        let specular_gloss = specular_gloss * texel(&specular_image, x, y);
        let (base, metallic) = solve(diffuse * texel(&diffuse_image, x, y), specular_gloss.truncate());
        metallic_roughness[(x, y)] = bytes(Vec4::new(1.0, 1.0 - specular_gloss.w, metallic, 1.0));
        bytes(base.truncate().map(srgb_from_linear).extend(base.w))
    });

    let mut store = |pixels: RgbaImage, like: Map| -> Result<Option<Map>> {
        let mut png = Cursor::new(Vec::new());
        pixels.write_to(&mut png, ImageFormat::Png)?;
        let name = format!("the conversion of {}", textures.images[like.image].name);
        textures.images.push(Image { name, encoded: png.into_inner().into() });
        Ok(Some(Map { image: textures.images.len() - 1, ..like }))
    };
    material.base_color_map = store(base_color, diffuse_map.unwrap_or(specular_map))?;
    material.metallic_roughness_map = store(metallic_roughness, specular_map)?;
    Ok(())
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

fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn srgb_from_linear(value: f32) -> f32 {
    if value <= 0.0031308 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}
