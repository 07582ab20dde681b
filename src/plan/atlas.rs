//! Hands out square tiles of the atlas, by splitting free squares in four and merging them back.
//!
//! A tile's level is the base-2 logarithm of its side.

use std::collections::BTreeSet;

use glam::UVec2;

/// The smallest tile that still gives a shadow worth showing, once the filter has taken its border.
pub const LOWEST_LEVEL: u32 = 6;
pub const HIGHEST_LEVEL: u32 = 14;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Square {
    pub origin_texels: UVec2,
    pub side_texels: u32,
}

/// How many tiles of each level are wanted.
#[derive(Clone, Default)]
pub struct Demand([u64; HIGHEST_LEVEL as usize + 1]);

impl Demand {
    pub fn add(&mut self, level: u32, tiles: usize) {
        self.0[level as usize] += tiles as u64;
    }

    pub fn remove(&mut self, level: u32, tiles: usize) {
        self.0[level as usize] -= tiles as u64;
    }

    /// The highest level at which an empty atlas would run out, taking the largest tiles first.
    pub fn overflow_level(&self, atlas_texels: u32) -> Option<u32> {
        let mut tiles = 0;
        (LOWEST_LEVEL..=HIGHEST_LEVEL).rev().find(|&level| {
            tiles = 4 * tiles + self.0[level as usize];
            tiles > u64::from(atlas_texels >> level).pow(2)
        })
    }

    /// The side of the smallest atlas that holds it all, up to `most_texels`.
    pub fn atlas_texels(&self, most_texels: u32) -> u32 {
        let mut sides = (1..).map(|step| step << LOWEST_LEVEL).take_while(|&side| side < most_texels);
        sides.find(|&side| self.overflow_level(side).is_none()).unwrap_or(most_texels)
    }
}

pub struct Atlas {
    /// For each level, the origins of free squares, row first.
    free: [BTreeSet<[u32; 2]>; HIGHEST_LEVEL as usize + 1],
}

impl Atlas {
    /// The side need not be a power of two.
    pub fn new(side_texels: u32) -> Self {
        let mut atlas = Self { free: Default::default() };
        atlas.add_part_within(UVec2::ZERO, HIGHEST_LEVEL, side_texels);
        atlas
    }

    fn add_part_within(&mut self, origin: UVec2, level: u32, side_texels: u32) {
        if origin.max_element() + (1 << level) <= side_texels {
            self.free[level as usize].insert([origin.y, origin.x]);
        } else if origin.max_element() < side_texels && level > LOWEST_LEVEL {
            for quarter in quarters(origin, level - 1) {
                self.add_part_within(quarter, level - 1, side_texels);
            }
        }
    }

    pub fn allocate(&mut self, level: u32) -> Option<Square> {
        let (found, [y, x]) =
            (level..=HIGHEST_LEVEL).find_map(|found| Some((found, self.free[found as usize].pop_first()?)))?;
        let origin_texels = UVec2::new(x, y);
        for smaller in level..found {
            self.free[smaller as usize].extend(quarters(origin_texels, smaller)[1..].iter().map(|at| [at.y, at.x]));
        }
        Some(Square { origin_texels, side_texels: 1 << level })
    }

    pub fn release(&mut self, square: Square) {
        let level = square.side_texels.ilog2();
        let parent =
            Square { origin_texels: square.origin_texels & !(2 * square.side_texels - 1), side_texels: 2 << level };
        let siblings = quarters(parent.origin_texels, level).map(|at| [at.y, at.x]);
        let free = &mut self.free[level as usize];
        free.insert([square.origin_texels.y, square.origin_texels.x]);
        if siblings.iter().all(|sibling| free.contains(sibling)) {
            for sibling in &siblings {
                free.remove(sibling);
            }
            self.release(parent);
        }
    }
}

/// Four squares of `level` that make up the larger one at `origin`.
fn quarters(origin: UVec2, level: u32) -> [UVec2; 4] {
    [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| origin + (step << level))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overlap(a: &Square, b: &Square) -> bool {
        (a.origin_texels.cmplt(b.origin_texels + b.side_texels)
            & b.origin_texels.cmplt(a.origin_texels + a.side_texels))
        .all()
    }

    #[test]
    fn tiles_stay_inside_and_apart_and_all_space_comes_back() {
        for seed in 0..30 {
            let mut random = fastrand::Rng::with_seed(seed);
            let side_texels = 512 * random.u32(1..=8);
            let (mut atlas, mut held) = (Atlas::new(side_texels), Vec::new());
            for _ in 0..300 {
                if !held.is_empty() && random.u8(..3) == 0 {
                    atlas.release(held.swap_remove(random.usize(..held.len())));
                } else if let Some(square) = atlas.allocate(random.u32(LOWEST_LEVEL..=10)) {
                    assert!(square.origin_texels.max_element() + square.side_texels <= side_texels, "seed {seed}");
                    assert!(!held.iter().any(|other| overlap(&square, other)), "seed {seed}");
                    held.push(square);
                }
            }
            assert!(!held.is_empty());
            held.into_iter().for_each(|square| atlas.release(square));
            assert_eq!(atlas.free, Atlas::new(side_texels).free, "seed {seed}");
        }
    }

    #[test]
    fn demand_overflows_exactly_when_packing_largest_first_fails() {
        let mut outcomes = [0; 2];
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let side_texels = 512 * random.u32(1..=8);
            let mut levels: Vec<_> = (0..random.usize(1..20)).map(|_| random.u32(LOWEST_LEVEL..=11)).collect();
            levels.sort_by_key(|&level| std::cmp::Reverse(level));
            let (mut demand, mut atlas) = (Demand::default(), Atlas::new(side_texels));
            levels.iter().for_each(|&level| demand.add(level, 1));
            let failed_level = levels.into_iter().find(|&level| atlas.allocate(level).is_none());
            assert_eq!(demand.overflow_level(side_texels), failed_level, "seed {seed}");
            outcomes[usize::from(failed_level.is_some())] += 1;
        }
        assert!(outcomes.iter().all(|&count| count > 30), "{outcomes:?}");
    }
}
