//! Puts texels into the atlas, so that bilinear filtering finds the right light wherever it reads.

use glam::{IVec2, UVec2, Vec3A};
use rayon::prelude::*;

use super::{gather::Gathered, texels::Texel};
use crate::bake::{sampling::strength, world::World};

/// Light that differs by less between the two sides of a thin wall is not noticed as a leak.
const LEAK_RATIO: f32 = 4.0;
/// Simpler detail levels read a little beyond their charts.
const DILATION_PX: usize = 3;

pub struct Atlas {
    pub size_px: UVec2,
    pub light: Vec<Vec3A>,
}

impl Atlas {
    pub fn new(world: &World, size_px: UVec2, texels: &[Texel], gathered: &[Gathered]) -> Self {
        let mut atlas = Self { size_px, light: vec![Vec3A::ZERO; size_px.element_product() as usize] };
        let mut owners = vec![None; atlas.light.len()];
        for (texel, gathered) in texels.iter().zip(gathered) {
            owners[atlas.index(texel.in_atlas)] = Some((texel, gathered));
        }
        let settled = |(index, owner): (usize, &Option<_>)| {
            Some(settle(world, (*owner)?, atlas.around(index).filter_map(|other| owners[other])))
        };
        let mut known: Vec<_> = owners.par_iter().enumerate().map(settled).collect();
        for _ in 0..DILATION_PX {
            let grown = |(index, light): (usize, &Option<Vec3A>)| {
                light.or_else(|| mean(atlas.around(index).filter_map(|other| known[other])))
            };
            known = known.par_iter().enumerate().map(grown).collect();
        }
        atlas.light = known.into_iter().map(Option::unwrap_or_default).collect();
        atlas
    }

    pub fn index(&self, at: UVec2) -> usize {
        (at.y * self.size_px.x + at.x) as usize
    }

    fn around(&self, index: usize) -> impl Iterator<Item = usize> {
        let at = UVec2::new(index as u32 % self.size_px.x, index as u32 / self.size_px.x);
        let steps = [0, 1, 2, 3, 5, 6, 7, 8].into_iter().map(|step| IVec2::new(step % 3, step / 3) - 1);
        let places = steps.map(move |step| at.wrapping_add_signed(step));
        places.filter(|place| place.cmplt(self.size_px).all()).map(|place| self.index(place))
    }
}

type Lit<'a> = (&'a Texel, &'a Gathered);

/// A texel's light, given those beside it in the atlas.
fn settle<'a>(world: &World, (texel, own): Lit, beside: impl Iterator<Item = Lit<'a>>) -> Vec3A {
    let beside = beside.filter(|(other, theirs)| {
        !theirs.is_buried
            && other.face.dot(texel.face) > 0.5
            && other.centre.distance(texel.centre) < 2.0 * texel.size_m
    });
    if own.is_buried {
        return beside
            .map(|(_, theirs)| theirs.light)
            .min_by(|&a, &b| strength(a).total_cmp(&strength(b)))
            .unwrap_or(own.light);
    }
    // A texel next to a thin wall is read from both sides, and one must give way: outdoors to indoors if it is the
    // darker, and otherwise the brighter. A dark line passes for a shadow, while a bright one is plainly a leak.
    let prevails = |winner: &Gathered, loser: &Gathered| match [winner, loser].map(|side| strength(side.light)) {
        [dark, bright] if LEAK_RATIO * dark < bright => !winner.is_outdoors || loser.is_outdoors,
        [bright, dark] if LEAK_RATIO * dark < bright => loser.is_outdoors && !winner.is_outdoors,
        _ => false,
    };
    let beyond_wall = beside.filter(|(other, theirs)| {
        let is_level = (other.centre - texel.centre).dot(texel.face).abs() < 0.01 * texel.size_m;
        prevails(theirs, own) && is_level && other.origin == other.centre && !world.is_clear(other.centre, texel.centre)
    });
    mean(beyond_wall.map(|(_, theirs)| theirs.light)).unwrap_or(own.light)
}

fn mean(lights: impl Iterator<Item = Vec3A>) -> Option<Vec3A> {
    let (sum, count) = lights.fold((Vec3A::ZERO, 0.0), |(sum, count), light| (sum + light, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
