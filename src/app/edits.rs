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
use crate::{config::DebugView, display::Display};

/// No edit would clear the error of a dropped file, as that file is not watched.
const REFUSAL_SHOWS_FOR: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Edits {
    watcher: Option<Watcher>,
    reading_since: Option<Instant>,
    /// Read but not yet shown, and when that began. It outlasts a display.
    newest: Option<(Arc<Content>, Instant)>,
    /// The view that the inspector chose, and the config's at that time. An edit of that key ends the choice.
    choice: Option<(DebugView, DebugView)>,
    /// Whether `newest` is only what is shown already, in another view. That mends no file.
    is_only_a_view: bool,
    has_chosen_since_build: bool,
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

    pub fn view_of(&self, content: &Content) -> DebugView {
        self.choice.map_or(content.config.debug.view, |(chosen, _)| chosen)
    }

    /// A view is compiled into the pipelines, so it takes a new set, though no file is read.
    pub fn choose_view(&mut self, view: DebugView, shown: &Arc<Content>) {
        if view != self.view_of(shown) {
            self.is_only_a_view |= self.newest.is_none();
            let (content, _) = self.newest.get_or_insert_with(|| (shown.clone(), Instant::now()));
            self.choice = Some((view, content.config.debug.view));
            self.has_chosen_since_build = true;
        }
    }

    /// Yields new content once it is ready to draw. Never waits. `build` belongs to the display.
    pub fn poll(&mut self, display: &dyn Display, build: &mut Option<Build>) -> Option<(Arc<Content>, Set)> {
        while let Some(event) = self.watcher.as_ref().and_then(Watcher::next_event) {
            self.note(event);
        }
        let Some(running) = build else {
            let view = self.newest.as_ref().map(|(content, _)| self.view_of(content));
            *build = self.newest.as_mut().zip(view).map(|((content, _), view)| Build::start(display, content, view));
            self.has_chosen_since_build = false;
            return None;
        };
        let is_wanted = !self.has_chosen_since_build
            && self.newest.as_ref().is_some_and(|(content, _)| Arc::ptr_eq(content, &running.content));
        if !is_wanted {
            running.progress.cancel();
        }
        let outcome = running.wait(Duration::ZERO)?;
        *build = None;
        let (content, started) = self.newest.take_if(|_| is_wanted)?;
        let set = outcome.map_err(|error| self.fault = Some(report(&error))).ok()?;
        if !self.is_only_a_view {
            log::info!("loaded {} in {:.2} s", content.name(), started.elapsed().as_secs_f32());
            (self.fault, self.refusal) = (None, None);
        }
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
            Event::Read(content) => {
                self.choice.take_if(|(_, configured)| *configured != content.config.debug.view);
                (self.newest, self.is_only_a_view) = (Some((content.into(), started)), false);
            }
            Event::Broken(error) => {
                self.newest.take_if(|_| !self.is_only_a_view);
                (self.refusal, self.fault) = (None, Some(report(&error)));
            }
            Event::Refused(error) => self.refusal = Some((report(&error), Instant::now())),
        }
    }
}

/// Prints the error, and returns it for the panel.
fn report(error: &anyhow::Error) -> String {
    log::error!("{error:#}");
    format!("error: {error:#}")
}
