//! Live editing: takes what the watcher has read to the GPU, and words what the panel says meanwhile.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    build::Build,
    content::Content,
    stage::Set,
    watcher::{Event, Watcher},
};
use crate::display::Display;

/// No edit would clear the error of a dropped file, as that file is not watched.
const REFUSAL_SHOWS_FOR: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Edits {
    watcher: Option<Watcher>,
    reading_since: Option<Instant>,
    /// Read but not yet shown, and when that began. It outlasts a display.
    newest: Option<(Arc<Content>, Instant)>,
    fault: Option<String>,
    refusal: Option<(String, Instant)>,
}

impl Edits {
    pub fn new(watcher: Option<Watcher>) -> Self {
        Self { watcher, ..Self::default() }
    }

    pub fn open(&self, scene_file: PathBuf) {
        self.watcher.as_ref().inspect(|watcher| watcher.open(scene_file));
    }

    /// Yields new content once it is ready to draw. Never waits. `build` belongs to the display.
    pub fn poll(&mut self, display: &dyn Display, build: &mut Option<Build>) -> Option<(Arc<Content>, Set)> {
        while let Some(event) = self.watcher.as_ref().and_then(Watcher::next_event) {
            self.note(event);
        }
        let Some(running) = build else {
            *build = self.newest.as_mut().map(|(content, _)| Build::start(display, content));
            return None;
        };
        let is_wanted = self.newest.as_ref().is_some_and(|(content, _)| Arc::ptr_eq(content, &running.content));
        if !is_wanted {
            running.progress.cancel();
        }
        let outcome = running.wait(Duration::ZERO)?;
        *build = None;
        let (content, started) = self.newest.take_if(|_| is_wanted)?;
        let set = outcome.map_err(|error| self.fault = Some(report(&error))).ok()?;
        log::info!("loaded {} in {:.2} s", content.name(), started.elapsed().as_secs_f32());
        (self.fault, self.refusal) = (None, None);
        Some((content, set))
    }

    /// A load that is quicker than `progress_after` passes without a word.
    pub fn message(&self, build: Option<&Build>, progress_after: Duration) -> Option<String> {
        let busy_since = self.reading_since.or(self.newest.as_ref().map(|(_, started)| *started));
        if busy_since.is_some_and(|started| started.elapsed() >= progress_after) {
            return Some(build.map_or("loading".into(), Build::describe));
        }
        let refusal = self.refusal.as_ref().filter(|(_, since)| since.elapsed() < REFUSAL_SHOWS_FOR);
        refusal.map(|(text, _)| text).or(self.fault.as_ref()).cloned()
    }

    fn note(&mut self, event: Event) {
        let started = self.reading_since.take().unwrap_or_else(Instant::now);
        match event {
            Event::Reading => {
                log::info!("loading");
                self.reading_since = Some(started);
            }
            Event::Read(content) => self.newest = Some((content.into(), started)),
            Event::Broken(error) => (self.newest, self.refusal, self.fault) = (None, None, Some(report(&error))),
            Event::Refused(error) => self.refusal = Some((report(&error), Instant::now())),
        }
    }
}

/// Prints the error, and returns it for the panel.
fn report(error: &anyhow::Error) -> String {
    log::error!("{error:#}");
    format!("error: {error:#}")
}
