//! Bumps that are too small to see become roughness. Without this, a distant bumpy surface turns glossy and sparkles.
//!
//! The mean of unit normals is shorter the more they spread (Toksvig, "Mipmapping Normal Maps", 2005).

use anyhow::Result;
use glam::{UVec2, Vec3, Vec4, Vec4Swizzles};

use super::{MipChain, mips::halve};
use crate::scene::Image;

/// A normal map that lies on the same texture coordinates as a roughness map, and their material's factors.
#[derive(Clone, Copy)]
pub struct Bumps<'a> {
    pub normal_map: &'a Image,
    pub normal_scale: f32,
    /// Above zero.
    pub roughness: f32,
}

pub(super) struct Spread {
    normal_map_px: UVec2,
    /// For each of the normal map's levels below the top, its size and what to add to a texel's roughness⁴.
    levels: Vec<(UVec2, Vec<f32>)>,
}

impl Bumps<'_> {
    pub(super) fn spread(&self) -> Result<Spread> {
        let top = self.normal_map.decode()?;
        let normal_map_px = UVec2::from(top.dimensions());
        let scale = Vec4::new(self.normal_scale, self.normal_scale, 1.0, 0.0);
        let normal = |texel: [u8; 4]| ((Vec4::from(texel.map(f32::from)) - 127.5) * scale).normalize_or(Vec4::Z);
        let mut means = halve(top.into_raw().as_chunks().0, normal_map_px, normal, Vec4::xyz);

        // Twice the slopes' variance adds to alpha², which is (factor × texel)⁴.
        let per_variance = 2.0 / self.roughness.powi(4).max(f32::MIN_POSITIVE);
        let widening = |mean: &Vec3| per_variance * (mean.length_recip() - 1.0).max(0.0);
        let mut levels = Vec::new();
        for level in 1..=normal_map_px.max_element().ilog2() {
            let size_px = (normal_map_px >> level).max(UVec2::ONE);
            levels.push((size_px, means.iter().map(widening).collect()));
            means = halve(&means, size_px, |mean| mean.extend(0.0), Vec4::xyz);
        }
        Ok(Spread { normal_map_px, levels })
    }
}

impl Spread {
    /// Raises the green channel. The top level stays as it is: it is also what is seen from close by.
    pub fn roughen(&self, chain: &mut MipChain) {
        for level in chain.layout.levels().skip(1) {
            let fits = |size_px: UVec2| size_px.max_element() <= level.size_px.max_element();
            let alike = self.levels.iter().find(|(size_px, _)| fits(*size_px));
            let Some((size_px, widenings)) = alike.filter(|_| !fits(self.normal_map_px)) else { continue };
            let rows = chain.bytes[level.bytes].as_chunks_mut::<4>().0.chunks_mut(level.size_px.x as usize);
            for (y, row) in (0..).zip(rows) {
                for (x, [_, green, ..]) in (0..).zip(row) {
                    let at = UVec2::new(x, y) * size_px / level.size_px;
                    let widened = (f32::from(*green) / 255.0).powi(4) + widenings[(at.y * size_px.x + at.x) as usize];
                    *green = (widened.sqrt().sqrt() * 255.0 + 0.5) as u8;
                }
            }
        }
    }
}
