//! Smooths the noise out of texels. It works in the world and not in the atlas, so it runs on across seams and from one
//! object to the next, but never through a wall.

use std::{collections::HashMap, ops::Range};

use glam::{IVec3, Vec3A};
use rayon::prelude::*;

use super::{gather::Gathered, texels::Texel};
use crate::bake::{sampling::strength, world::World};

const REACH_TEXELS: f32 = 2.1;
const MOST_LINKS: usize = 16;
/// Where tiny charts crowd together, only so many of a cell's texels are looked at.
const MOST_IN_CELL: usize = 24;
const LEAST_COSINE: f32 = 0.75;
/// Two texels whose openness differs by this much are mostly kept apart.
const OPENNESS_STEP: f32 = 0.15;
/// For each pass, how many times the first variance a squared difference may be and still be taken for noise.
const TOLERANCES: [f32; 6] = [16.0, 6.0, 3.0, 2.0, 1.5, 1.0];

/// About how many more texels each pass averages over.
const TEXELS_A_PASS: f32 = 10.0;
/// As a share of the light.
const UNSEEN_NOISE: f32 = 0.01;

/// To other texels, with weights.
type Links = Vec<(u32, f32)>;

pub fn denoise(world: &World, texels: &[Texel], gathered: &mut [Gathered]) {
    let links = link(world, texels, gathered);
    let mut values: Vec<_> = gathered.iter().map(|texel| (texel.light, texel.variance)).collect();
    for (pass, tolerance) in TOLERANCES.into_iter().enumerate() {
        let smoothed = |(&(light, variance), links): (&(Vec3A, f32), &Links)| {
            let (mut sum, mut variances, mut total) = (light, variance, 1.0);
            for &(other, weight) in links {
                // The same weight both ways, so a rare bright path is spread out and not lost.
                let (other_light, other_variance) = values[other as usize];
                let step = strength((other_light - light).abs());
                let weight =
                    weight * falloff(step * step / (tolerance * (variance + other_variance) + f32::MIN_POSITIVE));
                (sum, variances, total) =
                    (sum + other_light * weight, variances + other_variance * weight, total + weight);
            }
            // Blurring flattens peaks, so it fades out as the noise that is left stops showing.
            let (smooth, variance) = (sum / total, variances / total);
            let noise = variance / (1.0 + TEXELS_A_PASS * pass as f32);
            let need = noise / (noise + (UNSEEN_NOISE * strength(smooth)).powi(2) + f32::MIN_POSITIVE);
            (light.lerp(smooth, need), variance)
        };
        values = values.par_iter().zip(&links).map(smoothed).collect();
    }
    gathered.iter_mut().zip(values).for_each(|(texel, (light, _))| texel.light = light);
}

/// Like `exp(−x)`, but it reaches zero.
fn falloff(x: f32) -> f32 {
    (1.0 - x / 4.0).max(0.0).powi(4)
}

fn link(world: &World, texels: &[Texel], gathered: &[Gathered]) -> Vec<Links> {
    // Texels of another size have cells of their own.
    let cell_of = |texel: &Texel| {
        (texel.size_m.to_bits(), (texel.origin / (REACH_TEXELS * texel.size_m)).floor().as_ivec3().to_array())
    };
    let mut sorted: Vec<_> = texels.iter().map(cell_of).zip(0u32..).collect();
    sorted.par_sort_unstable();
    let mut cells: HashMap<_, Range<usize>> = HashMap::new();
    for (index, (cell, _)) in sorted.iter().enumerate() {
        cells.entry(*cell).or_insert(index..index).end = index + 1;
    }

    let in_cell = |members: &[((u32, [i32; 3]), u32)]| -> Vec<(u32, Links)> {
        let (size, cell) = members[0].0;
        let around =
            (0..27).map(|step| IVec3::from(cell).wrapping_add(IVec3::new(step % 3, step / 3 % 3, step / 9) - 1));
        let ranges = around.filter_map(|cell| cells.get(&(size, cell.to_array())));
        let near = ranges.flat_map(|range| range.clone().step_by(range.len().div_ceil(MOST_IN_CELL)));
        let near: Vec<_> = near.map(|index| sorted[index].1).collect();
        members.iter().map(|&(_, index)| (index, links_of(world, texels, gathered, index, &near))).collect()
    };
    let mut links: Vec<_> = sorted.par_chunk_by(|a, b| a.0 == b.0).flat_map_iter(in_cell).collect();
    links.par_sort_unstable_by_key(|&(index, _)| index);
    links.into_iter().map(|(_, links)| links).collect()
}

fn links_of(world: &World, texels: &[Texel], gathered: &[Gathered], index: u32, near: &[u32]) -> Links {
    let (texel, own) = (&texels[index as usize], &gathered[index as usize]);
    let weighted = |&other: &u32| {
        let (to, theirs) = (&texels[other as usize], &gathered[other as usize]);
        let (offset, cosine) = ((to.origin - texel.origin) / texel.size_m, to.normal.dot(texel.normal));
        if other == index || offset.length_squared() > REACH_TEXELS * REACH_TEXELS || cosine < LEAST_COSINE {
            return None;
        }
        // On an evenly curved surface, the offset is square to the mean normal.
        let step = offset.dot(to.normal + texel.normal);
        let unlike = 4.0 * (1.0 - cosine) / (1.0 - LEAST_COSINE) + step * step;
        let weight = falloff(unlike + ((theirs.openness - own.openness) / OPENNESS_STEP).powi(2));
        (weight > 0.02 && theirs.is_buried == own.is_buried).then_some((other, weight))
    };
    let is_in_sight = |&(other, _): &(u32, f32)| {
        let to = &texels[other as usize];
        // High enough to clear the surface where it bulges between the two.
        let lift_m = (to.origin - texel.origin).dot(to.face).abs() + (to.origin - texel.origin).dot(texel.face).abs();
        world.is_clear(texel.origin + texel.face * lift_m, to.origin + to.face * lift_m)
    };
    let alike: Links = near.iter().filter_map(weighted).collect();
    alike.iter().copied().step_by(alike.len().div_ceil(MOST_LINKS).max(1)).filter(is_in_sight).collect()
}
