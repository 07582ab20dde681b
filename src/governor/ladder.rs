//! The range of the scale, and the Lab's levels within it.

use glam::UVec2;

use crate::config;

#[derive(Clone, Debug)]
pub struct Ladder {
    /// The scale of each level from 1 up, rising.
    scales: Vec<f32>,
    /// The top of the range, which may lie above the top level.
    pub max_scale: f32,
    /// What `max_size` allows.
    pub limit_scale: f32,
}

impl Ladder {
    pub fn new(config: &config::Governor, recommended_size: UVec2) -> Self {
        let limit_scale = config.max_size as f32 / recommended_size.max_element() as f32;
        let max_scale = config.max_scale.min(limit_scale);
        let step = (1.0 + config.step_percent / 100.0).sqrt();
        let above = |scale: &f32| Some(scale * step).filter(|&next| next <= max_scale && next > *scale);
        // The size limit outranks `min_scale`, so there is always one level.
        let scales = std::iter::successors(Some(config.min_scale.min(max_scale)), above).collect();
        Self { scales, max_scale, limit_scale }
    }

    pub fn scale(&self, level: usize) -> f32 {
        self.scales[level.saturating_sub(1)]
    }

    pub fn min_scale(&self) -> f32 {
        self.scale(1)
    }

    pub fn top_level(&self) -> usize {
        self.scales.len()
    }

    /// The first that gives the runtime all the pixels that it recommends.
    pub fn start_level(&self) -> usize {
        (1 + self.scales.partition_point(|&scale| scale < 1.0)).min(self.top_level())
    }

    /// The highest level whose scale is no larger, or else level 1.
    pub fn level_within(&self, scale: f32) -> usize {
        self.scales.partition_point(|&level_scale| level_scale <= scale).max(1)
    }

    /// A scale between two levels counts as the lower, unless that would make full resolution look reduced.
    pub fn level_of(&self, scale: f32) -> usize {
        self.level_within(scale).max(if scale >= 1.0 { self.start_level() } else { 0 })
    }
}
