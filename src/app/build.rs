//! Putting content on a display's GPU, on another thread.

use std::{
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use anyhow::{Result, anyhow};

use super::{content::Content, stage::Set};
use crate::{display::Display, render::Progress};

/// Dropping it calls the work off and waits, so that the thread never outlives the display.
pub struct Build {
    pub content: Arc<Content>,
    pub progress: Arc<Progress>,
    outcome: Receiver<Result<Set>>,
    thread: Option<JoinHandle<()>>,
}

impl Build {
    pub fn start(display: &dyn Display, content: &Arc<Content>) -> Self {
        let (progress, (finish, outcome)) = (Arc::<Progress>::default(), mpsc::channel());
        let (gpu, spec, shown, counted) = (display.gpu().clone(), display.spec(), content.clone(), progress.clone());
        let build = move || {
            // In the global pool, compression would hold up the reading of a newer edit, and the progress's own stage.
            let pool = rayon::ThreadPoolBuilder::new().build()?;
            pool.install(|| Set::new(&gpu, &spec, &shown.scene, &shown.config, &counted))
        };
        let thread = Some(thread::spawn(move || drop(finish.send(build()))));
        Self { content: content.clone(), progress, outcome, thread }
    }

    /// Yields the outcome, unless that takes longer than `patience`.
    pub fn wait(&self, patience: Duration) -> Option<Result<Set>> {
        match self.outcome.recv_timeout(patience) {
            Ok(outcome) => Some(outcome),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Err(anyhow!("loading has crashed; please report it"))),
        }
    }

    pub fn describe(&self) -> String {
        let detail = self.progress.describe().map(|detail| format!(": {detail}"));
        format!("loading {}{}", self.content.name(), detail.unwrap_or_default())
    }
}

impl Drop for Build {
    fn drop(&mut self) {
        self.progress.cancel();
        // A panic has been printed already.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
