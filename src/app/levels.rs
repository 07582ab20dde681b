//! The Lab's levels as the user meets them under any policy: the pin, and what the quality bar reads.

use glam::UVec2;

use super::quality::Decision;
use crate::{
    config::{self, Policy},
    governor::Ladder,
    render::BarReading,
};

const NOT_PINNED: i32 = -1;

pub struct Levels {
    ladder: Ladder,
    /// The highest level that the eyes' images have room for.
    reach: usize,
    pinned: Option<usize>,
    /// The last frame's.
    current: usize,
}

impl Levels {
    /// `governed_scale` is the largest that the policy may choose.
    pub fn new(settings: &config::Governor, nominal_px: UVec2, governed_scale: f32) -> Self {
        let ladder = Ladder::new(&config::Governor { policy: Policy::Valve, ..settings.clone() }, nominal_px);
        let (wanted, top) = (settings.pinned_level, ladder.top_level());
        let pinned = (wanted != NOT_PINNED).then(|| (wanted.max(0) as usize).min(top));
        if let Some(level) = pinned.filter(|&level| level as i32 != wanted) {
            log::warn!("governor.pinned_level is {wanted}, but the levels are 0 to {top}; using {level}");
        }
        let reach = if pinned.is_some() { top } else { level_within(&ladder, governed_scale) };
        let mut levels = Self { current: ladder.start_level(), ladder, reach, pinned: None };
        pinned.inspect(|&level| levels.pin(level));
        levels
    }

    /// The largest that a pin may have.
    pub fn top_scale(&self) -> f32 {
        self.ladder.scale(self.reach)
    }

    pub fn is_lowest(&self, scale: f32) -> bool {
        scale <= self.ladder.scale(1)
    }

    /// The level and its scale.
    pub fn pinned(&self) -> Option<(usize, f32)> {
        self.pinned.map(|level| (level, self.ladder.scale(level)))
    }

    pub fn toggle_pin(&mut self) {
        match self.pinned.take() {
            Some(_) => log::info!("the level is no longer pinned"),
            None => self.pin(self.current),
        }
    }

    /// Pins the level that is so many above the present one.
    pub fn step(&mut self, levels: isize) {
        self.pin(self.pinned.unwrap_or(self.current).saturating_add_signed(levels));
    }

    /// To be called once a frame.
    pub fn read(&mut self, &Decision { observed, scale, level, .. }: &Decision) -> BarReading {
        let default_level = self.ladder.start_level();
        // A scale between two levels shows as the lower, unless that would make full resolution look reduced.
        let shown = level_within(&self.ladder, scale).max(if scale >= 1.0 { default_level } else { 0 });
        self.current = self.pinned.unwrap_or(if level == 0 { 0 } else { shown });
        let is_over_budget = observed.missed || observed.gpu_ms.is_some_and(|ms| ms > observed.budget_ms);
        BarReading { level: self.current, default_level, top_level: self.ladder.top_level(), is_over_budget }
    }

    fn pin(&mut self, level: usize) {
        let level = *self.pinned.insert(level.min(self.reach));
        log::info!("level {level} is pinned: scale {:.2}", self.ladder.scale(level));
    }
}

/// The highest level whose scale is no larger, or else level 1.
fn level_within(ladder: &Ladder, scale: f32) -> usize {
    (1..=ladder.top_level()).rfind(|&level| ladder.scale(level) <= scale).unwrap_or(1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    #[test]
    fn steps_stop_at_level_0_and_at_what_the_images_have_room_for() {
        let mut levels = Levels::new(&Config::default().governor, UVec2::splat(1000), 1.0);
        for (step, last) in [(-1, 0), (1, 4)] {
            (0..20).for_each(|_| levels.step(step));
            assert_eq!(levels.pinned().unwrap().0, last);
        }
        assert!(levels.top_scale() <= 1.0);
    }
}
