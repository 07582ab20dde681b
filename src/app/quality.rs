//! The governor, wired to a headset's timing and to the GPU's.

use super::levels::Levels;
use crate::{
    config::Config,
    display::{Tracked, xr::EyeSize},
    governor::{Governor, Observation, Pacing},
};

pub struct Quality {
    pub levels: Levels,
    governor: Governor,
    pacing: Pacing,
    /// The newest GPU time that the governor has not seen.
    gpu_ms: Option<f32>,
}

#[derive(Clone, Copy)]
pub struct Decision {
    pub observed: Observation,
    pub scale: f32,
    pub level: usize,
}

impl Quality {
    pub fn new(config: &Config, size: &EyeSize) -> Self {
        let settings = crate::config::Governor { max_size: size.limit_px.max_element(), ..config.governor.clone() };
        let governor = Governor::new(&settings, size.nominal_px);
        let levels = Levels::new(&settings, size.nominal_px, governor.top_scale());
        Self { levels, governor, pacing: Pacing::default(), gpu_ms: None }
    }

    pub fn top_scale(&self) -> f32 {
        self.governor.top_scale().max(self.levels.top_scale())
    }

    pub fn frame_landed(&mut self, gpu_ms: f32) {
        self.gpu_ms = Some(gpu_ms);
    }

    /// A frame that nobody wanted is not a missed one.
    pub fn frame_skipped(&mut self) {
        self.pacing.reset();
    }

    pub fn decide(&mut self, frame: &Tracked) -> Decision {
        let (budget_ms, missed) = self.pacing.update(frame.display_time_ns, frame.period_ns, frame.refresh_hz);
        let observed = Observation { gpu_ms: self.gpu_ms.take(), budget_ms, missed, low_resource: !frame.focused };
        if let Some((level, scale)) = self.levels.pinned() {
            return Decision { observed, scale, level };
        }
        Decision { observed, scale: self.governor.update(observed), level: self.governor.level() }
    }
}
