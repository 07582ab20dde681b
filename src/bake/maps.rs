//! Materials' images, for reading on the CPU.

use std::collections::BTreeMap;

use anyhow::Result;
use glam::{IVec2, Vec2, Vec4};
use rayon::prelude::*;

use crate::{
    scene::{AlphaMode, Filter, Map, Material, Scene, Wrap, srgb::LINEAR_FROM_CODE},
    texture::Recipe,
};

/// Bounced light shows only a texture's broad colours, and small images stay in the CPU's cache.
const BOUNCE_SIDE_PX: u32 = 128;
const MASK_SIDE_PX: u32 = 512;
const PICTURE_SIDE_PX: u32 = 2048;

struct Texture {
    size_px: IVec2,
    texels: Vec<[u8; 4]>,
    /// Then one texel is the mean of several already, and needs no filter.
    is_reduced: bool,
}

pub struct Maps {
    /// For each image, read as data and as colour.
    textures: Vec<[Option<Texture>; 2]>,
    /// For each code, likewise.
    values: [[f32; 256]; 2],
}

impl Maps {
    /// Only a picture gets normal maps, and the full detail of the others.
    pub fn new(scene: &Scene, for_picture: bool) -> Result<Self> {
        let mut sides_px = BTreeMap::new();
        for material in &scene.materials {
            for (map, srgb) in used(material, for_picture).into_iter().filter_map(|(map, srgb)| Some((map?, srgb))) {
                let has_holes = material.alpha != AlphaMode::Opaque && material.base_color_map == Some(map);
                let for_bounces = if has_holes { MASK_SIDE_PX } else { BOUNCE_SIDE_PX };
                let side_px = sides_px.entry((map.image, srgb)).or_insert(0);
                *side_px = if for_picture { PICTURE_SIDE_PX } else { for_bounces.max(*side_px) };
            }
        }
        let read = |((image, srgb), side_px): ((usize, bool), u32)| {
            let chain = Recipe { image: &scene.images[image], srgb, bumps: None, cutoff: None }.uncompressed()?;
            let level = chain.layout.levels().find(|level| level.size_px.max_element() <= side_px);
            let level = level.expect("the last level is one texel");
            let (size_px, is_reduced) = (level.size_px.as_ivec2(), level.bytes.start > 0 && !for_picture);
            Ok((image, srgb, Texture { size_px, texels: chain.bytes[level.bytes].as_chunks().0.to_vec(), is_reduced }))
        };
        let mut textures: Vec<_> = scene.images.iter().map(|_| [None, None]).collect();
        for (image, srgb, texture) in sides_px.into_par_iter().map(read).collect::<Result<Vec<_>>>()? {
            textures[image][usize::from(srgb)] = Some(texture);
        }
        let plain = std::array::from_fn(|code| code as f32 / 255.0);
        Ok(Self { textures, values: [plain, *LINEAR_FROM_CODE] })
    }

    /// `None` for a map that was left out.
    pub fn read(&self, map: &Map, srgb: bool, uv: Vec2) -> Option<Vec4> {
        let Texture { size_px, texels, is_reduced } = self.textures[map.image][usize::from(srgb)].as_ref()?;
        let texel = |at: IVec2| {
            let [x, y] = [0, 1].map(|axis| wrapped(at[axis], size_px[axis], map.sampler.wrap[axis]));
            let ([r, g, b, a], values) = (texels[(y * size_px.x + x) as usize].map(usize::from), &self.values);
            let color = &values[usize::from(srgb)];
            Vec4::new(color[r], color[g], color[b], values[0][a])
        };
        let at = map.texture_from_uv.transform_point2(uv) * size_px.as_vec2();
        if *is_reduced || map.sampler.magnify == Filter::Nearest {
            return Some(texel(at.floor().as_ivec2()));
        }
        let corner = (at - 0.5).floor();
        let (share, corner) = (at - 0.5 - corner, corner.as_ivec2());
        let row = |first: IVec2| texel(first).lerp(texel(first.wrapping_add(IVec2::X)), share.x);
        Some(row(corner).lerp(row(corner.wrapping_add(IVec2::Y)), share.y))
    }
}

/// The maps that `Finish` reads, and whether each holds colours.
fn used(material: &Material, for_picture: bool) -> [(Option<Map>, bool); 10] {
    [
        (material.base_color_map, true),
        (material.emissive_map, true),
        (material.detail.color_map, true),
        (material.specular.color_map, true),
        (material.gloss_map, material.specular.mode != crate::scene::SpecularMode::Metallic),
        (material.metallic_roughness_map, false),
        (material.specular.strength_map, false),
        (material.transmission_map, false),
        (material.detail.mask, false),
        (material.normal_map.filter(|_| for_picture), false),
    ]
}

fn wrapped(at: i32, side: i32, wrap: Wrap) -> i32 {
    match wrap {
        Wrap::Repeat => at.rem_euclid(side),
        Wrap::Clamp => at.clamp(0, side - 1),
        Wrap::Mirror => {
            let folded = at.rem_euclid(2 * side);
            folded.min(2 * side - 1 - folded)
        }
    }
}
