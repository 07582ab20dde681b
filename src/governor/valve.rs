//! The adaptive quality of Valve's Lab Renderer.

use super::{LOW_RESOURCE, Ladder, Observation};

/// Shares of the budget. Above this, the level drops.
const CRITICAL: f32 = 0.9;
/// Above this, it drops if the trend leads past `CRITICAL`.
const HIGH: f32 = 0.85;
/// Three frames below this raise it.
const LOW: f32 = 0.7;

pub struct Valve {
    level: usize,
    top_level: usize,
    /// Frames since the level changed. A frame's time arrives late, so the first few describe the old level.
    age: u32,
    /// The newest first. NaN is a frame without a usable time: it fails every comparison.
    gpu_ms: [f32; 3],
}

impl Valve {
    pub fn new(ladder: &Ladder) -> Self {
        Self { level: ladder.start_level(), top_level: ladder.top_level(), age: 0, gpu_ms: [f32::NAN; 3] }
    }

    /// Returns the level.
    pub fn update(&mut self, seen: &Observation) -> usize {
        let usable_ms = seen.timing.map(|timing| timing.gpu_ms).filter(|&ms| ms > 0.0 && !seen.missed);
        self.gpu_ms = [usable_ms.unwrap_or(f32::NAN), self.gpu_ms[0], self.gpu_ms[1]];
        self.age = self.age.saturating_add(1);
        let level = self.next_level(seen);
        if level != self.level {
            (self.level, self.age) = (level, 0);
        }
        self.level
    }

    fn next_level(&self, &Observation { budget_ms, missed, low_resource, .. }: &Observation) -> usize {
        let budget_ms = budget_ms * if low_resource { LOW_RESOURCE } else { 1.0 };
        let [t0, t1, t2] = self.gpu_ms;
        let trend = if self.age >= 5 { (t0 - t1).max((t0 - t2) / 2.0) } else { t0 - t1 };

        let is_over = self.age >= 3 && (missed || t0 > CRITICAL * budget_ms);
        let is_heading_over = self.age >= 4 && t0 > HIGH * budget_ms && t0 + trend > CRITICAL * budget_ms;
        let has_room = self.age >= 5 && !low_resource && self.gpu_ms.iter().all(|&ms| ms < LOW * budget_ms);
        if is_over || is_heading_over {
            if self.level == 2 { 1 } else { self.level.saturating_sub(2) }
        } else if has_room {
            (self.level + 1).min(self.top_level)
        } else {
            self.level
        }
    }
}
