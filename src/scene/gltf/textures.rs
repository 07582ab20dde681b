//! Textures become maps. Only images that a material uses are read, and each once.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use glam::{Affine2, Vec2};

use super::document::Document;
use super::{DAMAGED, json, require};
use crate::scene::limits::is_sane;
use crate::scene::{Filter, Image, Map, Sampler, Wrap};

pub struct Textures<'a> {
    document: &'a Document,
    pub images: Vec<Image>,
    image_of: HashMap<&'a json::Image, usize>,
    /// Whether a texture was left out because its only image is DDS or the like.
    pub skipped_any: bool,
}

impl<'a> Textures<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, images: Vec::new(), image_of: HashMap::new(), skipped_any: false }
    }

    /// The map's `uv_set` is the file's, and may be above 1.
    pub fn map(&mut self, usage: &Option<json::TextureUse>) -> Result<Option<Map>> {
        let Some(usage) = usage else { return Ok(None) };
        let root = &self.document.root;
        let texture = root.textures.at("textures", usage.index)?;
        let source = texture.source.or(texture.extensions.webp.source).or(texture.extensions.basisu.source);
        let Some(image) = source.map(|source| self.image(source)).transpose()? else {
            self.skipped_any = true;
            return Ok(None);
        };
        let json::TextureTransform { offset, rotation, scale, tex_coord } = usage.extensions.transform;
        // The extension's angle is counter-clockwise in an image whose v runs down.
        let texture_from_uv = Affine2::from_scale_angle_translation(scale.unwrap_or(Vec2::ONE), -rotation, offset);
        require!(is_sane(&texture_from_uv.to_cols_array()), "a texture transform is absurdly large");
        Ok(Some(Map {
            image,
            sampler: texture
                .sampler
                .map_or(Ok(Sampler::default()), |i| root.samplers.at("samplers", i).map(sampler))?,
            uv_set: tex_coord.unwrap_or(usage.tex_coord),
            texture_from_uv,
        }))
    }

    fn image(&mut self, index: usize) -> Result<usize> {
        let image = self.document.root.images.at("images", index)?;
        if let Some(&known) = self.image_of.get(image) {
            return Ok(known);
        }
        let encoded = self.read(image).with_context(|| format!("images[{index}]"))?;
        let uri = image.uri.iter().find(|uri| !uri.starts_with("data:")).map(|uri| format!(" ({uri})"));
        let name = format!("images[{index}]{} of {}", uri.unwrap_or_default(), self.document.path.display());
        self.images.push(Image::new(name, encoded)?);
        self.image_of.insert(image, self.images.len() - 1);
        Ok(self.images.len() - 1)
    }

    fn read(&self, image: &json::Image) -> Result<std::sync::Arc<[u8]>> {
        match (&image.uri, image.buffer_view) {
            (_, Some(view)) => {
                let bytes = self.document.view(view)?;
                self.document.allowance.spend(bytes.len(), 1)?;
                Ok(bytes.into())
            }
            (Some(uri), None) => Ok(self.document.fetch(uri)?.into()),
            (None, None) => bail!("it has neither a URI nor a buffer view; {DAMAGED}"),
        }
    }
}

/// The codes are OpenGL's.
fn sampler(sampler: &json::Sampler) -> Sampler {
    let wrap = |code| match code {
        33071 => Wrap::Clamp,
        33648 => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let magnify = if sampler.mag_filter == 9728 { Filter::Nearest } else { Filter::Linear };
    Sampler { magnify, wrap: [sampler.wrap_s, sampler.wrap_t].map(wrap) }
}
