//! One frame, on any display.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use glam::{Affine3A, UVec2};

use super::ground::Ground;
use crate::{
    config::{Config, Foveation},
    display::{Begun, Display},
    gpu::{FrameQueue, Gpu},
    plan::Report,
    render::{BarReading, Panel, Progress, QualityBar, Renderer, TargetSpec},
    scene::{Pose, Scene},
};

/// What draws on one display.
pub struct Stage {
    pub frames: FrameQueue,
    /// It may be replaced between any two frames.
    pub set: Set,
    /// Shown over the scene.
    pub message: Option<String>,
    /// Shown over both.
    pub bar_reading: Option<BarReading>,
    panel: Panel,
    quality_bar: QualityBar,
}

/// A scene on the GPU.
pub struct Set {
    renderer: Renderer,
    pose: Pose,
    /// Empty, unless it is filled for a headset.
    pub ground: Ground,
}

impl Set {
    pub fn new(gpu: &Arc<Gpu>, spec: &TargetSpec, scene: &Scene, config: &Config, progress: &Progress) -> Result<Self> {
        Ok(Self {
            renderer: Renderer::with_progress(gpu, scene, config, spec, progress)?,
            pose: Pose::at_rest(scene),
            ground: Ground::default(),
        })
    }

    /// Of the last frame.
    pub fn report(&self, scene: &Scene) -> Report {
        self.renderer.report(scene, &self.pose)
    }

    /// The foveation of the frames to come, unless the settings or the GPU rule it out.
    pub fn foveation(&mut self) -> Option<&mut Foveation> {
        self.renderer.foveation()
    }

    /// Where the scene's start is at that time.
    pub fn world_from_head(&mut self, scene: &Scene, time_s: f64) -> Affine3A {
        self.pose.animate(scene, time_s);
        self.pose.world_from_head()
    }
}

pub struct Drawn {
    pub size_px: UVec2,
    /// Animating, planning and recording.
    pub recording: Duration,
    pub submitting: Duration,
}

impl Stage {
    pub fn new(display: &dyn Display, scene: &Scene, config: &Config) -> Result<Self> {
        Self::with(display, Set::new(display.gpu(), &display.spec(), scene, config, &Progress::default())?)
    }

    pub fn with(display: &dyn Display, set: Set) -> Result<Self> {
        let (gpu, spec) = (display.gpu(), display.spec());
        let (panel, quality_bar) = (Panel::new(gpu, &spec)?, QualityBar::new(gpu, &spec)?);
        Ok(Self { frames: FrameQueue::new(gpu)?, set, message: None, bar_reading: None, panel, quality_bar })
    }

    /// Waits for the GPU first, so that nothing waits once the display has said where the eyes are.
    pub fn begin(&mut self, display: &mut dyn Display) -> Result<Begun> {
        self.frames.wait_for_slot()?;
        display.begin()
    }

    /// Draws and submits the frame that was begun. `scene` is the one that the set was made from.
    pub fn draw(
        &mut self,
        display: &mut dyn Display,
        scene: &Scene,
        time_s: f64,
        scale: f32,
        world_from_room: impl FnOnce(&mut Pose, &mut Ground) -> Affine3A,
    ) -> Result<Drawn> {
        let started = Instant::now();
        let mut recorder = self.frames.begin()?;
        let Set { renderer, pose, ground } = &mut self.set;
        pose.animate(scene, time_s);
        let target = display.aim(world_from_room(pose, ground), scale);
        renderer.draw(&mut recorder, scene, pose, &target)?;
        if let Some(message) = &self.message {
            recorder.pass("panel", |recorder| self.panel.record(recorder, message, &target))?;
        }
        if let Some(reading) = self.bar_reading {
            recorder.pass("quality bar", |recorder| self.quality_bar.record(recorder, reading, &target));
        }
        let (size_px, recording) = (target.size_px, started.elapsed());
        display.submit(recorder, &mut self.frames)?;
        Ok(Drawn { size_px, recording, submitting: started.elapsed() - recording })
    }
}
