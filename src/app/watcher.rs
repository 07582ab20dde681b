//! A thread that reads the content again when one of its files changes.
//!
//! It polls by name, which sees saves by rename, files that come back, links and network shares all alike.

use std::{
    path::PathBuf,
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    time::Duration,
};

use anyhow::Result;

use super::content::{Content, Source};
use crate::config::files::{self, Stamps};

/// A change must also stand this long, so that a file being written is seldom read half way.
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

pub(super) enum Event {
    Reading,
    Read(Box<Content>),
    Broken(anyhow::Error),
    /// A file given to `open` cannot be read. The one before it is still being watched.
    Refused(anyhow::Error),
}

/// Dropping it lets the thread end, but does not wait for a long read.
pub struct Watcher {
    files_to_open: Sender<PathBuf>,
    events: Receiver<Event>,
}

impl Watcher {
    /// Reads `source` for the first time, and watches every file that this touched.
    pub fn start(source: Source) -> Result<(Content, Self)> {
        let (content, stamps) = files::stamp_reads(|| source.read());
        let content = content?;
        let ((files_to_open, to_open), (report, events)) = (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || watch(source, stamps, &to_open, &report));
        Ok((content, Self { files_to_open, events }))
    }

    /// Changes to another scene.
    pub(super) fn open(&self, scene_file: PathBuf) {
        // The thread ends first only by a panic, which has been printed.
        let _ = self.files_to_open.send(scene_file);
    }

    /// Never waits.
    pub(super) fn next_event(&self) -> Option<Event> {
        self.events.try_recv().ok()
    }
}

/// Ends when nobody is listening.
fn watch(mut source: Source, mut as_read: Stamps, to_open: &Receiver<PathBuf>, report: &Sender<Event>) -> Option<()> {
    let mut last_seen = as_read.clone();
    loop {
        let opened = match to_open.recv_timeout(BETWEEN_LOOKS) {
            Ok(file) => Some(Source { scene_file: Some(file), ..source.clone() }),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => return None,
        };
        let seen_before = std::mem::replace(&mut last_seen, as_read.now());
        if opened.is_none() && (last_seen == as_read || last_seen != seen_before) {
            continue;
        }
        report.send(Event::Reading).ok()?;
        let event = match files::stamp_reads(|| opened.as_ref().unwrap_or(&source).read()) {
            (Err(error), _) if opened.is_some() => Event::Refused(error),
            (content, stamps) => {
                (source, as_read) = (opened.unwrap_or(source), stamps);
                content.map(Box::new).map_or_else(Event::Broken, Event::Read)
            }
        };
        report.send(event).ok()?;
    }
}
