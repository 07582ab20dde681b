//! The frames that have landed lately, and what they add up to.

use std::collections::VecDeque;

use crate::app::stats::Row;

/// Ten seconds at 90 Hz: time to take the headset off and pause.
const KEPT_FRAMES: usize = 900;
const AVERAGED_FRAMES: usize = 60;

pub struct Sample {
    pub row: Row,
    pub passes_ms: Vec<(&'static str, f32)>,
}

impl Sample {
    pub fn pass_ms(&self, name: &str) -> f32 {
        self.passes_ms.iter().filter(|(pass, _)| *pass == name).fold(0.0, |sum, (_, ms)| sum + ms)
    }

    pub fn is_missed(&self) -> bool {
        self.row.missed == Some(1)
    }
}

#[derive(Default)]
pub struct History {
    /// Oldest first.
    pub samples: VecDeque<Sample>,
    /// Every pass that has run on this display.
    pub passes: Vec<&'static str>,
}

impl History {
    pub fn push(&mut self, sample: Sample) {
        if self.samples.back().is_some_and(|last| last.row.eyes != sample.row.eyes) {
            *self = Self::default();
        }
        for (pass, _) in &sample.passes_ms {
            if !self.passes.contains(pass) {
                self.passes.push(pass);
            }
        }
        if self.samples.len() == KEPT_FRAMES {
            self.samples.pop_front();
        }
        self.samples.push_back(sample);
    }

    /// That of the picked frame, or else the mean of the newest.
    pub fn value(&self, picked: Option<&Sample>, of: impl Fn(&Sample) -> f32) -> f32 {
        let newest = self.samples.iter().rev().take(AVERAGED_FRAMES);
        picked.map_or_else(|| newest.clone().map(&of).sum::<f32>() / newest.len() as f32, &of)
    }

    pub fn worst(&self, of: impl Fn(&Sample) -> f32) -> f32 {
        self.samples.iter().map(of).fold(0.0, f32::max)
    }

    pub fn misses(&self) -> usize {
        self.samples.iter().filter(|sample| sample.is_missed()).count()
    }
}
