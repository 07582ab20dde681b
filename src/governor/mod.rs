//! Timings in, viewport scale out: the adaptive quality of Valve's Lab Renderer.

mod ladder;
mod load;
mod pacing;
#[cfg(test)]
mod tests;

pub use ladder::Ladder;
pub use load::Load;
pub use pacing::Pacing;

use glam::UVec2;

use crate::config;

/// Shares of the budget. Above this, the level drops.
const CRITICAL: f32 = 0.9;
/// Above this, it drops if the trend leads past `CRITICAL`.
const HIGH: f32 = 0.85;
/// Three frames below this raise it.
const LOW: f32 = 0.7;
/// Scales all three while the runtime needs the GPU for itself.
const LOW_RESOURCE: f32 = 0.75;

/// What is known at the start of a frame.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    /// The newest finished frame's time on the GPU, if one has finished since the last observation.
    pub gpu_ms: Option<f32>,
    /// The display's refresh period.
    pub budget_ms: f32,
    /// The compositor skipped a display time or multiplied the period.
    pub missed: bool,
    /// The runtime's dashboard is open.
    pub low_resource: bool,
}

#[derive(Clone, Debug)]
pub struct Governor {
    ladder: Ladder,
    level: usize,
    /// Frames since the level changed. A frame's time arrives late, so the first few describe the old level.
    age: u32,
    /// The newest first. NaN is a frame without a usable time: it fails every comparison.
    gpu_ms: [f32; 3],
}

impl Governor {
    pub fn new(config: &config::Governor, recommended_size: UVec2) -> Self {
        let ladder = Ladder::new(config, recommended_size);
        Self { level: ladder.start_level(), ladder, age: 0, gpu_ms: [f32::NAN; 3] }
    }

    /// The scale to allocate the target for.
    pub fn top_scale(&self) -> f32 {
        self.ladder.scale(self.ladder.top_level())
    }

    pub fn scale(&self) -> f32 {
        self.ladder.scale(self.level)
    }

    /// Level 1 is the smallest scale. Level 0 repeats it and means "not keeping up".
    pub fn level(&self) -> usize {
        self.level
    }

    /// To be called once a frame. Returns the scale to draw that frame at.
    pub fn update(&mut self, observation: Observation) -> f32 {
        let usable_ms = observation.gpu_ms.filter(|&ms| ms > 0.0 && !observation.missed);
        self.gpu_ms = [usable_ms.unwrap_or(f32::NAN), self.gpu_ms[0], self.gpu_ms[1]];
        self.age = self.age.saturating_add(1);
        let level = self.next_level(observation);
        if level != self.level {
            (self.level, self.age) = (level, 0);
        }
        self.scale()
    }

    fn next_level(&self, Observation { budget_ms, missed, low_resource, .. }: Observation) -> usize {
        let budget_ms = budget_ms * if low_resource { LOW_RESOURCE } else { 1.0 };
        let [t0, t1, t2] = self.gpu_ms;
        let trend = if self.age >= 5 { (t0 - t1).max((t0 - t2) / 2.0) } else { t0 - t1 };

        let is_over = self.age >= 3 && (missed || t0 > CRITICAL * budget_ms);
        let is_heading_over = self.age >= 4 && t0 > HIGH * budget_ms && t0 + trend > CRITICAL * budget_ms;
        let has_room = self.age >= 5 && !low_resource && self.gpu_ms.iter().all(|&ms| ms < LOW * budget_ms);
        if is_over || is_heading_over {
            if self.level == 2 { 1 } else { self.level.saturating_sub(2) }
        } else if has_room {
            (self.level + 1).min(self.ladder.top_level())
        } else {
            self.level
        }
    }
}
