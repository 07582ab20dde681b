//! The Lab's pin, which holds one level under any policy.

use super::Ladder;

const NOT_PINNED: i32 = -1;

pub struct Levels {
    pub ladder: Ladder,
    /// The scale to allocate the eyes' images for.
    pub top_scale: f32,
    pinned: Option<usize>,
    /// The last frame's.
    pub(super) current: usize,
}

impl Levels {
    /// `governed_scale` is the largest that the policy may choose.
    pub(super) fn new(ladder: Ladder, pinned_level: i32, governed_scale: f32) -> Self {
        let top = ladder.top_level();
        let pinned = (pinned_level != NOT_PINNED).then(|| (pinned_level.max(0) as usize).min(top));
        if let Some(level) = pinned.filter(|&level| level as i32 != pinned_level) {
            log::warn!("governor.pinned_level is {pinned_level}, but the levels are 0 to {top}; using {level}");
        }
        let top_scale = governed_scale.max(ladder.scale(if pinned.is_some() { top } else { 1 }));
        let mut levels = Self { current: ladder.start_level(), ladder, top_scale, pinned: None };
        pinned.inspect(|&level| levels.pin(level));
        levels
    }

    pub(super) fn pinned(&self) -> Option<usize> {
        self.pinned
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

    fn pin(&mut self, level: usize) {
        let level = *self.pinned.insert(level.min(self.ladder.level_within(self.top_scale)));
        log::info!("level {level} is pinned: scale {:.2}", self.ladder.scale(level));
    }
}
