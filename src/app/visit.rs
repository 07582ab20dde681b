//! The frame loop, and what lasts from one display to the next.

use std::{
    collections::VecDeque,
    sync::{Arc, atomic::Ordering},
    time::{Duration, Instant},
};

use anyhow::Result;
use glam::Affine3A;

use super::{
    Content, Options, Watcher,
    build::Build,
    clock::Clock,
    edits::Edits,
    hands::{Hands, Report, World},
    inspector::{Inspector, Wish},
    overload::{Landed, Overload},
    quality::Quality,
    stage::Stage,
    stats::{Row, Stats},
    viewer::Viewer,
};
use crate::{
    config::{Config, Foveation},
    display::{Begun, Display, Frame, QualityKey, Window},
    governor::Timing,
    scene::Scene,
};

/// The stats have the runtime's counters once in so many frames.
const COUNTER_FRAMES: u64 = 30;

pub struct Visit<'a> {
    /// The last that was good.
    pub content: Arc<Content>,
    edits: Edits,
    options: &'a Options,
    window: Option<&'a Window>,
    viewer: Viewer,
    hands: Hands,
    report: Report,
    clock: Clock,
    stats: Option<Stats>,
    shows_quality_bar: bool,
    overload: Overload,
    /// Absent while it is hidden.
    inspector: Option<Inspector>,
    pub frames_drawn: u64,
}

/// What lasts as long as one display.
struct Showing<'a> {
    display: &'a mut dyn Display,
    stage: Stage,
    /// Of the content that is to follow.
    build: Option<Build>,
    quality: Option<Quality>,
    /// The frames on the GPU, oldest first. Each row still lacks its GPU time.
    in_flight: VecDeque<Row>,
}

impl<'a> Visit<'a> {
    pub fn new(
        content: Content,
        watcher: Option<Watcher>,
        options: &'a Options,
        window: Option<&'a Window>,
    ) -> Result<Self> {
        Ok(Self {
            viewer: Viewer::new(content.config.headset.eye_height_m),
            shows_quality_bar: content.config.debug.quality_bar,
            overload: Overload::default(),
            hands: Hands::default(),
            report: Report::default(),
            inspector: None,
            content: Arc::new(content),
            edits: Edits::new(watcher),
            options,
            window,
            clock: Clock::default(),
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
        mut interruption: impl FnMut(&Config) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(stage) = self.set_stage(display)? else { return Ok(None) };
        let mut showing = Showing { display, stage, build: None, quality, in_flight: VecDeque::new() };
        let mut interrupted = None;
        while interrupted.is_none() && !self.is_over() {
            let started = Instant::now();
            let begun = showing.stage.begin(showing.display)?;
            let waited = started.elapsed();
            self.land(&mut showing)?;
            self.follow_keys(showing.quality.as_mut());
            match begun {
                Begun::Frame(frame) => self.draw(&mut showing, &frame, waited)?,
                Begun::Idle => showing.quality.iter_mut().for_each(Quality::frame_skipped),
                Begun::Exit => break,
            }
            self.follow_inspector();
            self.follow_edits(&mut showing);
            interrupted = interruption(&self.content.config);
        }
        showing.stage.frames.land_all_but(0)?;
        self.land(&mut showing)?;
        Ok(interrupted)
    }

    /// Puts the content on a new display. If that takes long, an empty scene with the progress shows meanwhile.
    /// Yields nothing if the visit ends first.
    fn set_stage(&mut self, display: &mut dyn Display) -> Result<Option<Stage>> {
        let view = self.edits.view_of(&self.content);
        let build = Build::start(display, &mut self.content, view);
        if let Some(set) = build.wait(self.options.progress_after) {
            return Stage::with(display, set?).map(Some);
        }
        let nothing = Scene::default();
        let mut stage = Stage::new(display, &nothing, &self.content.config)?;
        while !self.is_over() {
            stage.message = Some(build.describe());
            match stage.begin(display)? {
                Begun::Frame(_) => _ = stage.draw(display, &nothing, 0.0, 1.0, |_, _| Affine3A::IDENTITY)?,
                Begun::Idle => {}
                Begun::Exit => break,
            }
            // These frames are not counted, so their times must reach neither the governor nor the stats.
            stage.frames.land_all_but(0)?;
            stage.frames.take_timings()?;
            if let Some(set) = build.wait(Duration::ZERO) {
                (stage.set, stage.message) = (set?, None);
                return Ok(Some(stage));
            }
        }
        Ok(None)
    }

    /// The desktop view has no levels, so there the keys do nothing.
    fn follow_keys(&mut self, quality: Option<&mut Quality>) {
        let keys = self.window.map(Window::take_quality_keys).unwrap_or_default();
        let Some(levels) = quality.map(Quality::levels) else { return };
        for key in keys {
            match key {
                QualityKey::ToggleBar => self.shows_quality_bar ^= true,
                QualityKey::TogglePin => levels.toggle_pin(),
                QualityKey::StepDown => levels.step(-1),
                QualityKey::StepUp => levels.step(1),
            }
        }
    }

    fn follow_inspector(&mut self) {
        let Some(window) = self.window else { return };
        Inspector::follow(&mut self.inspector, window);
        while let Some(wish) = self.inspector.as_ref().and_then(Inspector::next_wish) {
            match wish {
                Wish::View(view) => self.edits.choose_view(view, &self.content),
                Wish::Screenshot => window.wish_for_screenshot(),
            }
        }
    }

    fn follow_edits(&mut self, Showing { display, stage, build, .. }: &mut Showing) {
        if let Some(file) = self.window.and_then(Window::take_dropped_file) {
            self.edits.open(file);
        }
        if let Some((content, mut set)) = self.edits.poll(*display, build) {
            let world_from_start = set.world_from_head(&content.scene, self.clock.time_s());
            let is_same_file = content.scene_file == self.content.scene_file;
            self.hands.change_scene(&self.content.scene, &content.scene, is_same_file);
            self.report.print(&std::mem::take(&mut self.hands.report), &self.content);
            if self.frames_drawn > 0 && is_same_file {
                self.viewer.stay(world_from_start);
            } else {
                self.viewer.go_to_start(world_from_start);
            }
            self.viewer.eye_height_m = content.config.headset.eye_height_m;
            if content.config.debug.quality_bar != self.content.config.debug.quality_bar {
                self.shows_quality_bar = content.config.debug.quality_bar;
            }
            (self.content, stage.set) = (content, set);
        }
        stage.message = self.edits.message(build.as_ref(), self.options.progress_after);
    }

    fn draw(&mut self, showing: &mut Showing, frame: &Frame, waited: Duration) -> Result<()> {
        let Showing { display, stage, quality, in_flight, .. } = showing;
        let scene = &self.content.scene;
        let time_s = self.clock.advance(frame.tracked.map(|tracked| tracked.display_time_ns));
        let offered = stage.set.foveation().map_or(Foveation::Off, |_| self.content.config.image.foveation);
        let decision = quality.as_mut().zip(frame.tracked).map(|(quality, tracked)| quality.decide(&tracked, offered));
        let (scale, foveation) = decision.map_or((1.0, Foveation::Off), |it| (it.chosen.scale, it.chosen.foveation));
        stage.set.foveation().into_iter().for_each(|in_force| *in_force = foveation);
        stage.bar_reading = decision.map(|decision| decision.bar_reading).filter(|_| self.shows_quality_bar);
        let drawn = stage.draw(*display, scene, time_s, scale, |pose, ground| {
            self.viewer.update(frame, scene, pose, ground);
            let world = &mut World { scene, ground, controls: &self.content.config.controls, time_s };
            self.hands.update(frame.tracked.unwrap_or_default().controllers, world, &mut self.viewer, pose);
            self.viewer.world_from_room()
        })?;
        (0..2).filter(|&hand| std::mem::take(&mut self.hands.ticks[hand])).for_each(|hand| display.tick(hand));
        self.report.print(&std::mem::take(&mut self.hands.report), &self.content);
        if let Some(inspector) = &mut self.inspector {
            inspector.frame_planned(&self.content, self.edits.view_of(&self.content), || stage.set.report(scene));
        }

        let ms = |duration: Duration| duration.as_micros() as f32 / 1e3;
        let [x, y, z] = self.viewer.world_from_head.translation.to_array();
        let wants_counters = self.stats.is_some() && self.frames_drawn.is_multiple_of(COUNTER_FRAMES);
        in_flight.push_back(Row {
            frame: self.frames_drawn,
            time_s: time_s as f32,
            eyes: display.spec().eyes,
            width: drawn.size_px.x,
            height: drawn.size_px.y,
            scale,
            foveation,
            level: decision.map(|decision| decision.chosen.level),
            budget_ms: decision.map(|decision| decision.observed.budget_ms),
            missed: decision.map(|decision| decision.observed.missed.into()),
            low_resource: decision.map(|decision| decision.observed.low_resource.into()),
            gpu_ms: f32::NAN,
            wait_ms: ms(waited),
            cpu_ms: ms(drawn.recording),
            submit_ms: ms(drawn.submitting),
            objects_created: display.gpu().objects_created(),
            gpu_memory_kib: display.gpu().allocated_bytes() >> 10,
            x,
            y,
            z,
            heading_deg: self.viewer.heading_rad().to_degrees(),
            runtime_counters: wants_counters.then(|| display.runtime_counters()).flatten(),
        });
        self.frames_drawn += 1;
        Ok(())
    }

    /// Under a dashboard, misses are not the scene's doing.
    fn watch_for_overload(&mut self, row: &Row, passes_ms: &[(&'static str, f32)], is_lowest_quality: bool) {
        let Some(budget_ms) = row.budget_ms.filter(|_| row.low_resource == Some(0)) else { return };
        let frame =
            Landed { gpu_ms: row.gpu_ms, passes_ms, budget_ms, missed: row.missed == Some(1), is_lowest_quality };
        if let Some(cause) = self.overload.note(&frame) {
            log::info!("{cause}");
        }
    }

    /// Gives the GPU times of the frames that have finished to the governor and to the stats.
    fn land(&mut self, showing: &mut Showing) -> Result<()> {
        let timings = showing.stage.frames.take_timings()?;
        for (timing, mut row) in timings.iter().zip(showing.in_flight.drain(..timings.len())) {
            row.gpu_ms =
                self.content.load.as_ref().map_or(timing.total_ms(), |load| load.cost_ms(row.frame, row.scale));
            if let Some(quality) = &mut showing.quality {
                quality.frame_landed(Timing { gpu_ms: row.gpu_ms, scale: row.scale, foveation: row.foveation });
                self.watch_for_overload(&row, &timing.passes_ms, quality.is_lowest(row.scale));
            }
            if let Some(stats) = &mut self.stats {
                stats.write(&row)?;
            }
            if let Some(inspector) = &self.inspector {
                inspector.frame_landed(row, timing.passes_ms.clone());
            }
        }
        Ok(())
    }
}
