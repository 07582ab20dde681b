//! Timings in, quality out. `docs/governor.md` explains the policies.

mod cost;
mod ladder;
mod levels;
mod load;
mod pacing;
mod predictive;
mod surprises;
mod table;
#[cfg(test)]
mod tests;
mod trace;
mod unseen;
mod valve;

use glam::UVec2;
pub use ladder::Ladder;
pub use levels::Levels;
pub use load::Load;
pub use pacing::Pacing;
pub use trace::{Score, Trace, TracedFrame};

use self::{predictive::Predictive, valve::Valve};
use crate::config::{self, Foveation, Policy};

/// The share of the budget that is ours while the runtime needs the GPU for itself.
const LOW_RESOURCE: f32 = 0.75;

/// What a frame is drawn with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    pub scale: f32,
    /// Never `auto`.
    pub foveation: Foveation,
    /// On the Lab's ladder. Level 1 has the smallest scale. Level 0 repeats it and means "not keeping up".
    pub level: usize,
}

/// A frame that has finished on the GPU.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub gpu_ms: f32,
    pub scale: f32,
    pub foveation: Foveation,
}

/// What is known at the start of a frame.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    /// The newest, if a frame has finished since the last observation.
    pub timing: Option<Timing>,
    /// The display's refresh period.
    pub budget_ms: f32,
    /// The compositor skipped a display time or multiplied the period.
    pub missed: bool,
    /// The runtime's dashboard is open.
    pub low_resource: bool,
    /// The user's setting, or `off` if the GPU cannot foveate.
    pub foveation: Foveation,
}

pub struct Governor {
    pub levels: Levels,
    rules: Rules,
}

enum Rules {
    Predictive(Box<Predictive>),
    Valve(Valve),
    Off { scale: f32 },
}

impl Governor {
    pub fn new(config: &config::Governor, recommended_size: UVec2) -> Self {
        let ladder = Ladder::new(config, recommended_size);
        let (rules, top_scale) = match config.policy {
            Policy::Predictive => {
                (Rules::Predictive(Box::new(Predictive::new(&ladder, config.reserve_ms))), ladder.max_scale)
            }
            Policy::Valve => (Rules::Valve(Valve::new(&ladder)), ladder.scale(ladder.top_level())),
            Policy::Off => {
                let scale = ladder.limit_scale.min(1.0);
                (Rules::Off { scale }, scale)
            }
        };
        Self { levels: Levels::new(ladder, config.pinned_level, top_scale), rules }
    }

    /// To be called once a frame.
    pub fn update(&mut self, seen: &Observation) -> Choice {
        let ladder = &self.levels.ladder;
        let foveation = if seen.foveation == Foveation::Auto { Foveation::Off } else { seen.foveation };
        let at_level = |level| Choice { scale: ladder.scale(level), foveation, level };
        let choice = match (self.levels.pinned(), &mut self.rules) {
            (Some(level), _) => at_level(level),
            (None, Rules::Predictive(rules)) => rules.update(seen, ladder),
            (None, Rules::Valve(rules)) => at_level(rules.update(seen)),
            (None, &mut Rules::Off { scale }) => Choice { scale, foveation, level: ladder.level_of(scale) },
        };
        self.levels.current = choice.level;
        choice
    }
}
