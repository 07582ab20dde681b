//! Lightmaps: lay out, gather, denoise, fill the margins, mend the seams.

mod atlas;
mod denoise;
mod gather;
mod layout;
mod seams;
mod texels;

use glam::UVec2;
use indicatif::ProgressBar;
use rayon::prelude::*;

use self::{atlas::Atlas, layout::Sheet, texels::Texel};
use super::{Effort, Tracer, paths_each, random};
use crate::scene::baked::{Lightmaps, Place, Region};

/// Texels between two reports of progress.
const BATCH: usize = 256;

/// All that is decided before a path is traced.
pub struct Plan {
    sheets: Vec<Sheet>,
    size_px: UVec2,
    texels: Vec<Texel>,
    paths_a_texel: u32,
}

impl Plan {
    pub fn new(tracer: &Tracer, effort: &Effort) -> Self {
        let (sheets, size_px) = layout::lay_out(&tracer.world, effort);
        let texels = texels::of(&tracer.world, &sheets);
        let paths_a_texel = paths_each(effort.paths_a_texel, texels.len(), effort.texels).next_multiple_of(4);
        Self { sheets, size_px, texels, paths_a_texel }
    }

    pub fn paths(&self) -> u64 {
        self.texels.len() as u64 * u64::from(self.paths_a_texel)
    }

    pub fn bake(self, tracer: &Tracer, seed: u64, bar: &ProgressBar) -> Lightmaps {
        let Self { sheets, size_px, texels, paths_a_texel } = self;
        let batch = |(number, batch): (usize, &[Texel])| {
            let random = &mut random(seed, number as u64);
            let gathered: Vec<_> =
                batch.iter().map(|texel| gather::gather(tracer, texel, paths_a_texel, random)).collect();
            bar.inc(batch.len() as u64 * u64::from(paths_a_texel));
            gathered
        };
        let mut gathered: Vec<_> = texels.par_chunks(BATCH).enumerate().flat_map_iter(batch).collect();
        denoise::denoise(&tracer.world, &texels, &mut gathered);
        let mut atlas = Atlas::new(&tracer.world, size_px, &texels, &gathered);

        let mut places = vec![None; tracer.scene().objects.len()];
        for (unwrap, sheet) in sheets.iter().enumerate() {
            seams::mend(&mut atlas, &tracer.scene().meshes[sheet.mesh], sheet);
            for tile in &sheet.tiles {
                let [scale, offset] = [sheet.size_px, tile.corner_px].map(|px| px.as_vec2() / size_px.as_vec2());
                let region = Region { scale, offset };
                // A front comes before its back, and stands for both sides until then.
                places[tile.object].get_or_insert(Place { unwrap, front: region, back: region }).back = region;
            }
        }
        let unwraps = sheets.into_iter().map(|sheet| sheet.unwrap).collect();
        Lightmaps { unwraps, places, size_px, texels: atlas.light.into_iter().map(Into::into).collect() }
    }
}
