//! The governor, wired to a headset's timing and to the GPU's.

use crate::{
    config::{Config, Foveation},
    display::{Tracked, xr::EyeSize},
    governor::{Choice, Governor, Levels, Observation, Pacing, Timing},
    render::BarReading,
};

pub struct Quality {
    governor: Governor,
    pacing: Pacing,
    /// The newest that the governor has not seen.
    timing: Option<Timing>,
}

#[derive(Clone, Copy)]
pub struct Decision {
    pub observed: Observation,
    pub chosen: Choice,
    pub bar_reading: BarReading,
}

impl Quality {
    pub fn new(config: &Config, size: &EyeSize) -> Self {
        let settings = crate::config::Governor { max_size: size.limit_px.max_element(), ..config.governor.clone() };
        Self { governor: Governor::new(&settings, size.nominal_px), pacing: Pacing::default(), timing: None }
    }

    pub fn levels(&mut self) -> &mut Levels {
        &mut self.governor.levels
    }

    pub fn top_scale(&self) -> f32 {
        self.governor.levels.top_scale
    }

    pub fn is_lowest(&self, scale: f32) -> bool {
        scale <= self.governor.levels.ladder.min_scale()
    }

    pub fn frame_landed(&mut self, timing: Timing) {
        self.timing = Some(timing);
    }

    /// A frame that nobody wanted is not a missed one.
    pub fn frame_skipped(&mut self) {
        self.pacing.reset();
    }

    /// `foveation` is the user's setting, or `off` if it cannot be had.
    pub fn decide(&mut self, frame: &Tracked, foveation: Foveation) -> Decision {
        let (budget_ms, missed) = self.pacing.update(frame.display_time_ns, frame.period_ns, frame.refresh_hz);
        let timing = self.timing.take();
        let observed = Observation { timing, budget_ms, missed, low_resource: !frame.focused, foveation };
        let chosen = self.governor.update(&observed);
        let ladder = &self.governor.levels.ladder;
        let bar_reading = BarReading {
            level: chosen.level,
            default_level: ladder.start_level(),
            top_level: ladder.top_level(),
            is_over_budget: missed || timing.is_some_and(|timing| timing.gpu_ms > budget_ms),
        };
        Decision { observed, chosen, bar_reading }
    }
}
