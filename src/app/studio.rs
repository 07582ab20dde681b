//! Offscreen frames at chosen times.

use std::time::Duration;

use anyhow::Result;
use glam::Affine3A;

use super::stage::Stage;
use crate::{
    config::Config,
    display::Offscreen,
    gpu::{FrameQueue, FrameTiming},
    scene::Scene,
};

pub struct Studio<'a> {
    stage: Stage,
    scene: &'a Scene,
    display: Offscreen,
}

impl<'a> Studio<'a> {
    pub fn new(display: Offscreen, scene: &'a Scene, config: &Config) -> Result<Self> {
        Ok(Self { stage: Stage::new(&display, scene, config)?, scene, display })
    }

    /// Submits a frame, seen from the scene's head unless another is given. Returns the CPU's time, waits excluded.
    pub fn draw_at(&mut self, time_s: f64, world_from_head: Option<Affine3A>) -> Result<Duration> {
        // An offscreen display always has a frame.
        self.stage.begin(&mut self.display)?;
        let drawn = self.stage.draw(&mut self.display, self.scene, time_s, 1.0, |pose, _| {
            world_from_head.unwrap_or(pose.world_from_head())
        })?;
        Ok(drawn.recording + drawn.submitting)
    }

    /// Draws a frame at each of the times, and returns what each took on the GPU, in milliseconds.
    pub fn time(&mut self, times_s: impl IntoIterator<Item = f64>) -> Result<Vec<f32>> {
        times_s.into_iter().try_for_each(|time_s| self.draw_at(time_s, None).map(drop))?;
        self.frames().land_all_but(0)?;
        Ok(self.frames().take_timings()?.iter().map(FrameTiming::total_ms).collect())
    }

    pub fn frames(&mut self) -> &mut FrameQueue {
        &mut self.stage.frames
    }

    pub fn picture(&self) -> Result<image::RgbImage> {
        self.display.picture()
    }
}
