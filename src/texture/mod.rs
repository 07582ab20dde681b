//! Turns images into what a GPU samples: mip chains, block-compressed and cached. Knows nothing of Vulkan.

mod bc7;
mod cache;
mod coverage;
mod mips;
mod roughness;
#[cfg(test)]
mod tests;

use anyhow::Result;
use glam::UVec2;
use twox_hash::XxHash3_128;

pub use self::{cache::Cache, roughness::Bumps};
use crate::scene::Image;

/// Part of every key in the cache. Raise it with any change to what a recipe yields.
const ENCODER_VERSION: u32 = 1;

/// All that decides a texture's contents.
#[derive(Clone, Copy)]
pub struct Recipe<'a> {
    pub image: &'a Image,
    pub srgb: bool,
    /// For a metallic-roughness map: the bumps that its smaller levels stand in for.
    pub bumps: Option<Bumps<'a>>,
    /// For a masked colour map: the least alpha that is not a hole.
    pub cutoff: Option<u8>,
}

impl Recipe<'_> {
    pub fn uncompressed(&self) -> Result<MipChain> {
        // Before the other image is decoded, so that only one is in memory at a time.
        let spread = self.bumps.map(|bumps| bumps.spread()).transpose()?;
        let mut chain = mips::chain(self.image.decode()?, self.srgb);
        spread.inspect(|spread| spread.roughen(&mut chain));
        self.cutoff.inspect(|&cutoff| coverage::keep(&mut chain, cutoff));
        Ok(chain)
    }

    /// Decodes nothing if the cache has the result.
    pub fn compressed(&self, cache: &Cache) -> Result<MipChain> {
        let layout = Layout { size_px: self.image.size_px()?.into(), encoding: Encoding::Bc7 };
        let make = || Ok(bc7::compress(&self.uncompressed()?));
        Ok(MipChain { layout, bytes: cache.get_or_make(self.key(), layout.total_bytes(), make)? })
    }

    fn key(&self) -> u128 {
        let content = |image: &Image| XxHash3_128::oneshot(&image.encoded);
        let bumps = self.bumps.map(|bumps| (content(bumps.normal_map), bumps.normal_scale, bumps.roughness));
        let described = format!("{:?}", (ENCODER_VERSION, content(self.image), self.srgb, bumps, self.cutoff));
        XxHash3_128::oneshot(described.as_bytes())
    }
}

/// Every level down to one texel, the largest first, with nothing between them.
pub struct MipChain {
    pub layout: Layout,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub size_px: UVec2,
    pub encoding: Encoding,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Rgba8,
    Bc7,
}

pub struct Level {
    pub size_px: UVec2,
    pub bytes: std::ops::Range<usize>,
}

impl Layout {
    pub fn levels(self) -> impl Iterator<Item = Level> {
        let (block_px, block_bytes) = match self.encoding {
            Encoding::Rgba8 => (1, 4),
            Encoding::Bc7 => (bc7::BLOCK_PX, bc7::BLOCK_BYTES),
        };
        (0..=self.size_px.max_element().ilog2()).scan(0, move |end, level| {
            let (start, size_px) = (*end, (self.size_px >> level).max(UVec2::ONE));
            *end += size_px.map(|side| side.div_ceil(block_px)).element_product() as usize * block_bytes;
            Some(Level { size_px, bytes: start..*end })
        })
    }

    fn total_bytes(self) -> usize {
        self.levels().map(|level| level.bytes.len()).sum()
    }
}
