//! One frame, on any display.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::{Affine3A, UVec2};

use crate::{
    config::Config,
    display::{Begun, Display},
    gpu::FrameQueue,
    render::Renderer,
    scene::{Pose, Scene},
};

/// A scene on one display's GPU.
pub struct Stage<'a> {
    pub frames: FrameQueue,
    renderer: Renderer,
    scene: &'a Scene,
    pose: Pose,
}

pub struct Drawn {
    pub size_px: UVec2,
    /// Animating, planning and recording.
    pub recording: Duration,
    pub submitting: Duration,
}

impl<'a> Stage<'a> {
    pub fn new(display: &dyn Display, scene: &'a Scene, config: &Config) -> Result<Self> {
        let renderer = Renderer::new(display.gpu(), scene, config, &display.spec())?;
        Ok(Self { frames: FrameQueue::new(display.gpu())?, renderer, scene, pose: Pose::at_rest(scene) })
    }

    /// Waits for the GPU first, so that nothing waits once the display has said where the eyes are.
    pub fn begin(&mut self, display: &mut dyn Display) -> Result<Begun> {
        self.frames.wait_for_slot()?;
        display.begin()
    }

    /// Draws and submits the frame that was begun.
    pub fn draw(
        &mut self,
        display: &mut dyn Display,
        time_s: f64,
        scale: f32,
        world_from_room: impl FnOnce(&Pose) -> Affine3A,
    ) -> Result<Drawn> {
        let started = Instant::now();
        let mut recorder = self.frames.begin()?;
        self.pose.animate(self.scene, time_s);
        let target = display.aim(world_from_room(&self.pose), scale);
        self.renderer.draw(&mut recorder, self.scene, &self.pose, &target)?;
        let (size_px, recording) = (target.size_px, started.elapsed());
        display.submit(recorder, &mut self.frames)?;
        Ok(Drawn { size_px, recording, submitting: started.elapsed() - recording })
    }
}
