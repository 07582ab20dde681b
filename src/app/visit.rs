//! The frame loop, and what lasts from one display to the next.

use std::{
    collections::VecDeque,
    sync::atomic::Ordering,
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{
    Options,
    clock::Clock,
    quality::Quality,
    stage::Stage,
    stats::{Row, Stats},
    viewer::Viewer,
};
use crate::{
    config::Config,
    display::{Begun, Display, Frame, Window},
    governor::Load,
    scene::Scene,
};

pub struct Visit<'a> {
    scene: &'a Scene,
    config: &'a Config,
    options: &'a Options,
    window: Option<&'a Window>,
    viewer: Viewer,
    clock: Clock,
    load: Option<Load>,
    stats: Option<Stats>,
    pub frames_drawn: u64,
}

/// What lasts as long as one display.
struct Showing<'a> {
    display: &'a mut dyn Display,
    stage: Stage<'a>,
    quality: Option<Quality>,
    /// The frames on the GPU, oldest first. Each row still lacks its GPU time.
    in_flight: VecDeque<Row>,
}

impl<'a> Visit<'a> {
    pub fn new(scene: &'a Scene, config: &'a Config, options: &'a Options, window: Option<&'a Window>) -> Result<Self> {
        let load = Some(config.debug.load.as_path()).filter(|path| !path.as_os_str().is_empty());
        Ok(Self {
            scene,
            config,
            options,
            window,
            viewer: Viewer::new(config.headset.eye_height_m),
            clock: Clock::default(),
            load: load.map(Load::read).transpose()?,
            stats: options.stats.as_deref().map(Stats::create).transpose()?,
            frames_drawn: 0,
        })
    }

    pub fn is_over(&self) -> bool {
        self.options.quit.load(Ordering::Relaxed)
            || self.window.is_some_and(Window::is_closed)
            || self.options.frames.is_some_and(|frames| self.frames_drawn >= frames)
    }

    /// Runs frames until the visit is over, or until `interruption` yields something, which it then returns.
    pub fn show<T>(
        &mut self,
        display: &mut dyn Display,
        quality: Option<Quality>,
        mut interruption: impl FnMut() -> Option<T>,
    ) -> Result<Option<T>> {
        let stage = Stage::new(display, self.scene, self.config)?;
        let mut showing = Showing { display, stage, quality, in_flight: VecDeque::new() };
        let mut interrupted = None;
        while interrupted.is_none() && !self.is_over() {
            let started = Instant::now();
            let begun = showing.stage.begin(showing.display)?;
            let waited = started.elapsed();
            self.land(&mut showing)?;
            match begun {
                Begun::Frame(frame) => self.draw(&mut showing, &frame, waited)?,
                Begun::Idle => showing.quality.iter_mut().for_each(Quality::frame_skipped),
                Begun::Exit => break,
            }
            interrupted = interruption();
        }
        showing.stage.frames.land_all_but(0)?;
        self.land(&mut showing)?;
        Ok(interrupted)
    }

    fn draw(&mut self, showing: &mut Showing, frame: &Frame, waited: Duration) -> Result<()> {
        let Showing { display, stage, quality, in_flight } = showing;
        let time_s = self.clock.advance(frame.tracked.map(|tracked| tracked.display_time_ns));
        let decision = quality.as_mut().zip(frame.tracked).map(|(quality, tracked)| quality.decide(&tracked));
        let scale = decision.map_or(1.0, |decision| decision.scale);
        let drawn = stage.draw(*display, time_s, scale, |pose| self.viewer.update(frame, self.scene, pose))?;

        let ms = |duration: Duration| duration.as_micros() as f32 / 1e3;
        let [x, y, z] = self.viewer.world_from_head.translation.to_array();
        in_flight.push_back(Row {
            frame: self.frames_drawn,
            time_s: time_s as f32,
            eyes: display.spec().eyes,
            width: drawn.size_px.x,
            height: drawn.size_px.y,
            scale,
            level: decision.map(|decision| decision.level),
            budget_ms: decision.map(|decision| decision.observed.budget_ms),
            missed: decision.map(|decision| decision.observed.missed.into()),
            low_resource: decision.map(|decision| decision.observed.low_resource.into()),
            gpu_ms: f32::NAN,
            wait_ms: ms(waited),
            cpu_ms: ms(drawn.recording),
            submit_ms: ms(drawn.submitting),
            objects_created: display.gpu().objects_created(),
            x,
            y,
            z,
            heading_deg: self.viewer.heading_rad().to_degrees(),
        });
        self.frames_drawn += 1;
        Ok(())
    }

    /// Gives the GPU times of the frames that have finished to the governor and to the stats.
    fn land(&mut self, showing: &mut Showing) -> Result<()> {
        let timings = showing.stage.frames.take_timings()?;
        for (timing, mut row) in timings.iter().zip(showing.in_flight.drain(..timings.len())) {
            row.gpu_ms = self.load.as_ref().map_or(timing.total_ms(), |load| load.cost_ms(row.frame, row.scale));
            if let Some(quality) = &mut showing.quality {
                quality.frame_landed(row.gpu_ms);
            }
            if let Some(stats) = &mut self.stats {
                stats.write(&row)?;
            }
        }
        Ok(())
    }
}
