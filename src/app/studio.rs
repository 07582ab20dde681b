//! Offscreen frames at chosen times.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::Affine3A;

use crate::{
    config::Config,
    display::Offscreen,
    gpu::{FrameQueue, Semaphores},
    plan::{Eye, Fov},
    render::Renderer,
    scene::{Pose, Scene},
};

const VERTICAL_FOV_RAD: f32 = 100f32.to_radians();

pub struct Studio<'a> {
    frames: FrameQueue,
    renderer: Renderer,
    display: Offscreen,
    scene: &'a Scene,
    pose: Pose,
}

impl<'a> Studio<'a> {
    pub fn new(display: Offscreen, scene: &'a Scene, config: &Config) -> Result<Self> {
        let renderer = Renderer::new(display.gpu(), scene, config, &display.spec())?;
        Ok(Self { frames: FrameQueue::new(display.gpu())?, renderer, display, scene, pose: Pose::at_rest(scene) })
    }

    /// Submits a frame, seen from the scene's head unless another is given. Returns the CPU's time, waits excluded.
    pub fn draw_at(&mut self, time_s: f64, world_from_head: Option<Affine3A>) -> Result<Duration> {
        let mut recorder = self.frames.begin()?;
        let started = Instant::now();
        self.pose.animate(self.scene, time_s);
        let spec = self.display.spec();
        let fov = Fov::symmetric(VERTICAL_FOV_RAD, spec.max_size_px);
        let eyes = Eye::set(world_from_head.unwrap_or(self.pose.world_from_head()), fov, spec.eyes);
        self.renderer.draw(&mut recorder, self.scene, &self.pose, &self.display.target(&eyes))?;
        self.frames.submit(recorder, Semaphores::default())?;
        Ok(started.elapsed())
    }

    pub fn frames(&mut self) -> &mut FrameQueue {
        &mut self.frames
    }

    pub fn picture(&self) -> Result<image::RgbImage> {
        self.display.picture()
    }
}
