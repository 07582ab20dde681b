//! The outer loop: which display is open, and what follows when it ends.

use std::time::Duration;

use anyhow::{Result, anyhow};

use super::{Content, Mode, Options, Watcher, quality::Quality, visit::Visit};
use crate::{
    config::{Config, MirroredEyes},
    display::{
        Deadline, Desktop, Display, Loss, Window,
        xr::{self, EyeSize, Found, Headset, Missing, Search, Session, System},
    },
};

/// This many sessions in a row that are each lost within so few frames show that trying again is no use.
const MAX_BRIEF_SESSIONS: u32 = 3;
const BRIEF_FRAMES: u64 = 300;
const WAITING_PAUSE: Duration = Duration::from_millis(50);

enum Next {
    Headset(System),
    Desktop(Option<Search>),
    /// With nothing to show meanwhile.
    WaitForHeadset(Search),
    End,
}

struct Displays<'a> {
    visit: Visit<'a>,
    options: &'a Options,
    window: &'a Result<Window>,
    brief_sessions: u32,
}

/// Shows the content, and what the watcher makes of it, until the user, the runtime or `options` ends it.
pub fn run(content: Content, watcher: Option<Watcher>, options: &Options, window: &Result<Window>) -> Result<()> {
    let visit = Visit::new(content, watcher, options, window.as_ref().ok())?;
    let mut displays = Displays { visit, options, window, brief_sessions: 0 };
    let mut next = displays.first()?;
    loop {
        next = match next {
            Next::Headset(system) => displays.show_headset(system)?,
            Next::Desktop(search) => displays.show_desktop(search)?,
            Next::WaitForHeadset(search) => displays.wait_for_headset(search)?,
            Next::End => return Ok(()),
        };
    }
}

impl Displays<'_> {
    fn first(&self) -> Result<Next> {
        if self.options.mode == Mode::Desktop {
            return Ok(Next::Desktop(None));
        }
        match xr::find(&self.options.loaders) {
            Found::System(system) => Ok(Next::Headset(system)),
            Found::Nothing { why, .. } if self.options.mode == Mode::Headset => Err(why),
            Found::Nothing { why, search } => Ok(fall_back(&why, search)),
        }
    }

    fn show_headset(&mut self, system: System) -> Result<Next> {
        let first_frame = self.visit.frames_drawn;
        let opened_with = self.visit.content.config.clone();
        let is_outdated = |config: &Config| needs_new_session(&opened_with, config).then_some(());
        let shown =
            self.open_headset(system, &opened_with).map_err(Loss::explain).and_then(|(mut headset, quality)| {
                let outcome = self.visit.show(&mut headset, Some(quality), is_outdated).map_err(Loss::explain);
                shut_down(headset, outcome)
            });
        let is_brief = self.visit.frames_drawn - first_frame < BRIEF_FRAMES;
        self.brief_sessions = if is_brief { self.brief_sessions + 1 } else { 0 };
        match shown {
            Ok(None) => Ok(Next::End),
            Ok(Some(())) => {
                log::info!("these settings need a new OpenXR session");
                self.brief_sessions = 0;
                self.next_session()
            }
            Err(error) if Loss::behind(&error) == Some(Loss::Session) && self.brief_sessions < MAX_BRIEF_SESSIONS => {
                log::warn!("the OpenXR session was lost; making a new one");
                self.next_session()
            }
            Err(error) => Err(error),
        }
    }

    fn open_headset(&self, system: System, config: &Config) -> Result<(Headset, Quality)> {
        let session = Session::open(system)?;
        let size = EyeSize::of(&session, config)?;
        let quality = Quality::new(config, &size);
        let Session { system, gpu, .. } = &session;
        log::info!("headset: {} through {} on {}, {size}", system.name, system.runtime.name, gpu.name());
        if let (Err(why), false) = (self.window, config.window.mirror == MirroredEyes::Off) {
            log::info!("no mirror, as no window can be opened: {}", why.root_cause());
        }
        Ok((Headset::new(session, size, quality.top_scale(), config, self.window.as_ref().ok())?, quality))
    }

    fn next_session(&self) -> Result<Next> {
        match xr::find(&self.options.loaders) {
            Found::System(system) => Ok(Next::Headset(system)),
            Found::Nothing { why, search: Some(search) } if why.downcast_ref() == Some(&Missing::Headset) => {
                if self.options.mode == Mode::Either && self.window.is_ok() {
                    return Ok(fall_back(&why, Some(search)));
                }
                log::warn!("{why}; vrlab is waiting for it");
                Ok(Next::WaitForHeadset(search))
            }
            Found::Nothing { .. } => Err(Loss::Runtime.into()),
        }
    }

    fn show_desktop(&mut self, mut search: Option<Search>) -> Result<Next> {
        let window = self.window.as_ref().map_err(|why| anyhow!("{why:#}"))?;
        let mut desktop = Desktop::open(window.clone())?;
        log::info!("desktop view on {}: W, A, S, D, Q and E move, dragging looks, Esc ends", desktop.gpu().name());
        let headset_appears = |_: &Config| {
            let found = search.as_mut()?.poll();
            found.inspect_err(|error| log::warn!("no longer looking for a headset: {error:#}")).ok()?
        };
        match self.visit.show(&mut desktop, None, headset_appears).map_err(Loss::explain) {
            Ok(Some(system)) => Ok(Next::Headset(system)),
            outcome => {
                let _deadline = Deadline::start(&outcome);
                drop((desktop, search));
                outcome.map(|_| Next::End)
            }
        }
    }

    fn wait_for_headset(&self, mut search: Search) -> Result<Next> {
        while !self.visit.is_over() {
            if let Some(system) = search.poll().map_err(Loss::explain)? {
                return Ok(Next::Headset(system));
            }
            std::thread::sleep(WAITING_PAUSE);
        }
        Ok(Next::End)
    }
}

/// These settings fix a headset's images and spaces.
fn needs_new_session(old: &Config, new: &Config) -> bool {
    old.governor != new.governor || old.headset != new.headset || old.window.mirror != new.window.mirror
}

fn fall_back(why: &anyhow::Error, search: Option<Search>) -> Next {
    log::warn!("{why:#}");
    log::info!("opening the desktop view{}", if search.is_some() { " until a headset appears" } else { "" });
    Next::Desktop(search)
}

fn shut_down<T>(mut headset: Headset, outcome: Result<T>) -> Result<T> {
    let _deadline = Deadline::start(&outcome);
    if outcome.is_ok()
        && let Err(error) = headset.exit()
    {
        log::warn!("the OpenXR session did not end in good order: {error:#}");
    }
    drop(headset);
    outcome
}
