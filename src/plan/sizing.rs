//! Decides which lights get tiles, and how large. Only the head's position counts, so turning it changes nothing.

use super::atlas::{Demand, LOWEST_LEVEL};

/// How far a light's apparent size must drift, in octaves, before its tiles take notice.
const HYSTERESIS_OCTAVES: f32 = 0.25;
const FADE_FRAMES: u32 = 32;

/// One shadowed light's claim on the atlas.
#[derive(Clone, Debug)]
pub struct Claim {
    tiles: usize,
    top_level: u32,
    /// The base-2 logarithm of the lit volume's radius over its distance. `None` while the light is absent.
    apparent: Option<f32>,
    /// Whether it is among the most important lights that the atlas can hold.
    admitted: bool,
    fade_frames_left: u32,
    /// The level of its tiles, if it has any.
    pub level: Option<u32>,
}

impl Claim {
    pub fn new(tiles: usize, top_level: u32) -> Self {
        Self { tiles, top_level, apparent: None, admitted: true, fade_frames_left: FADE_FRAMES, level: None }
    }

    pub fn strength(&self) -> f32 {
        self.fade_frames_left as f32 / FADE_FRAMES as f32
    }

    pub fn is_refused(&self) -> bool {
        self.apparent.is_some() && !self.admitted
    }
}

pub struct Sizing {
    pub claims: Vec<Claim>,
    pub atlas_texels: u32,
    adaptive: bool,
    fading: bool,
}

impl Sizing {
    pub fn new(claims: Vec<Claim>, atlas_texels: u32, adaptive: bool) -> Self {
        Self { claims, atlas_texels, adaptive, fading: false }
    }

    /// Takes each light's apparent size for a new frame. Returns whether any level may have changed.
    pub fn update(&mut self, apparent: impl IntoIterator<Item = Option<f32>>) -> bool {
        let mut changed = self.fading;
        for (claim, now) in self.claims.iter_mut().zip(apparent) {
            let drifted = match (claim.apparent, now) {
                (Some(held), Some(now)) => (held - now).abs() > HYSTERESIS_OCTAVES,
                (held, now) => held.is_some() != now.is_some(),
            };
            if drifted {
                claim.apparent = now;
                changed = true;
            }
        }
        if changed {
            let mut by_importance: Vec<_> = self.claims.iter_mut().collect();
            let importance = |claim: &Claim| claim.apparent.unwrap_or(f32::NEG_INFINITY);
            by_importance.sort_by(|a, b| importance(b).total_cmp(&importance(a)));
            self.fading = admit(&mut by_importance, self.atlas_texels);
            shrink_to_fit(&mut by_importance, self.atlas_texels, self.adaptive);
        }
        changed
    }
}

/// Leaves a level on just those claims that hold tiles in this frame. Returns whether a fade is under way.
fn admit(by_importance: &mut [&mut Claim], atlas_texels: u32) -> bool {
    let smallest_tiles = ((atlas_texels >> LOWEST_LEVEL) as usize).pow(2);
    let (mut wanted, mut held) = (0, 0);
    for claim in by_importance.iter_mut() {
        if claim.apparent.is_none() {
            **claim = Claim::new(claim.tiles, claim.top_level);
            continue;
        }
        wanted += claim.tiles;
        claim.admitted = wanted <= smallest_tiles;
        if !claim.admitted {
            claim.fade_frames_left = claim.level.map_or(0, |_| claim.fade_frames_left.saturating_sub(1));
            claim.level = claim.level.filter(|_| claim.fade_frames_left > 0);
        }
        held += claim.level.map_or(0, |_| claim.tiles);
    }

    let mut fading = false;
    for claim in by_importance.iter_mut().filter(|claim| claim.apparent.is_some()) {
        // A newcomer waits until those that it displaces have faded out.
        if claim.admitted && claim.level.is_none() && held + claim.tiles <= smallest_tiles {
            held += claim.tiles;
            claim.level = Some(LOWEST_LEVEL);
        }
        if claim.admitted {
            claim.fade_frames_left = claim.level.map_or(0, |_| (claim.fade_frames_left + 1).min(FADE_FRAMES));
        }
        fading |= claim.fade_frames_left != if claim.admitted { FADE_FRAMES } else { 0 };
    }
    fading
}

/// Halves tiles in rounds, the least important first, until all fit.
fn shrink_to_fit(by_importance: &mut [&mut Claim], atlas_texels: u32, adaptive: bool) {
    let mut demand = Demand::default();
    for claim in by_importance.iter_mut() {
        let (Some(level), Some(apparent)) = (&mut claim.level, claim.apparent) else { continue };
        let halvings = if adaptive { (-apparent) as u32 } else { 0 };
        *level = claim.top_level.saturating_sub(halvings).max(LOWEST_LEVEL);
        demand.add(*level, claim.tiles);
    }
    for index in (0..by_importance.len()).rev().cycle() {
        let Some(overflow_level) = demand.overflow_level(atlas_texels) else { break };
        let claim = &mut by_importance[index];
        if let Some(level) = claim.level.as_mut().filter(|level| **level >= overflow_level.max(LOWEST_LEVEL + 1)) {
            demand.remove(*level, claim.tiles);
            *level -= 1;
            demand.add(*level, claim.tiles);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn levels(sizing: &Sizing) -> Vec<Option<u32>> {
        sizing.claims.iter().map(|claim| claim.level).collect()
    }

    #[test]
    fn a_tile_halves_with_each_doubling_of_distance() {
        let mut sizing = Sizing::new(vec![Claim::new(1, 10); 5], 4096, true);
        sizing.update([2.0, -0.9, -1.1, -2.5, -9.0].map(Some));
        assert_eq!(levels(&sizing), [10, 10, 9, 8, LOWEST_LEVEL].map(Some));
    }

    #[test]
    fn jitter_on_a_boundary_flips_nothing() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut sizing = Sizing::new(vec![Claim::new(6, 9); 40], 2048, true);
        let mut jittered = || (0..40).map(|_| Some(-1.0 + 0.2 * (random.f32() - 0.5))).collect::<Vec<_>>();
        sizing.update(jittered());
        assert!((0..100).all(|_| !sizing.update(jittered())));
    }

    #[test]
    fn tiles_always_fit_and_shadows_fade_gently_and_only_when_nothing_can_shrink() {
        let mut refusals = 0;
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            let claims = (0..random.usize(1..60)).map(|_| Claim::new([1, 4, 6][random.usize(..3)], random.u32(6..=11)));
            let mut sizing = Sizing::new(claims.collect(), 512 << (seed % 3), seed % 2 == 0);
            let mut apparent = vec![None; sizing.claims.len()];
            for frame in 0..200 {
                for size in apparent.iter_mut().filter(|_| frame < 100) {
                    if random.u8(..20) == 0 {
                        *size = (random.u8(..8) > 0).then(|| 3.0 - 8.0 * random.f32());
                    }
                }
                let before = sizing.claims.clone();
                sizing.update(apparent.iter().copied());
                let mut demand = Demand::default();
                for (claim, before) in sizing.claims.iter().zip(before) {
                    claim.level.inspect(|&level| demand.add(level, claim.tiles));
                    if before.apparent.is_some() && claim.apparent.is_some() {
                        assert!(claim.fade_frames_left.abs_diff(before.fade_frames_left) <= 1, "seed {seed}");
                    }
                }
                assert_eq!(demand.overflow_level(sizing.atlas_texels), None, "seed {seed}");
            }

            let (refused, kept): (Vec<_>, Vec<_>) =
                sizing.claims.iter().filter(|claim| claim.apparent.is_some()).partition(|claim| claim.is_refused());
            assert!(kept.iter().all(|claim| claim.level.is_some() && claim.strength() == 1.0), "seed {seed}");
            for claim in &refused {
                assert!(
                    claim.level.is_none() && kept.iter().all(|kept| kept.apparent >= claim.apparent),
                    "seed {seed}"
                );
                let tiles: usize = kept.iter().map(|kept| kept.tiles).sum();
                assert!(tiles + 6 > (sizing.atlas_texels as usize / 64).pow(2), "seed {seed}");
            }
            refusals += refused.len();
        }
        assert!(refusals > 0);
    }
}
