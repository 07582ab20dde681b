//! The scales that the governor chooses among.

use glam::UVec2;

use crate::config::{self, Policy};

/// The scale of each level from 1 up, rising.
#[derive(Clone, Debug)]
pub struct Ladder(Vec<f32>);

impl Ladder {
    pub fn new(config: &config::Governor, recommended_size: UVec2) -> Self {
        let (min_scale, max_scale) = match config.policy {
            Policy::Valve => (config.min_scale, config.max_scale),
            Policy::Off => (1.0, 1.0),
        };
        let max_scale = max_scale.min(config.max_size as f32 / recommended_size.max_element() as f32);
        let step = (1.0 + config.step_percent / 100.0).sqrt();
        // The size limit outranks `min_scale`, so there is always one level.
        let above = |scale: &f32| Some(scale * step).filter(|&next| next <= max_scale && next > *scale);
        Self(std::iter::successors(Some(min_scale.min(max_scale)), above).collect())
    }

    pub fn scale(&self, level: usize) -> f32 {
        self.0[level.saturating_sub(1)]
    }

    pub fn top_level(&self) -> usize {
        self.0.len()
    }

    /// The first that gives the runtime all the pixels that it recommends.
    pub fn start_level(&self) -> usize {
        (1 + self.0.partition_point(|&scale| scale < 1.0)).min(self.top_level())
    }
}
