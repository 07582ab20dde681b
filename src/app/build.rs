//! Putting content on a display's GPU, on other threads.

use std::{
    sync::{
        Arc, LazyLock,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    time::Duration,
};

use anyhow::{Result, anyhow};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{content::Content, ground::Ground, stage::Set};
use crate::{config::DebugView, display::Display, render::Progress};

/// In the global pool, compression would hold up the reading of a newer edit, and the stage that shows the progress.
/// The threads are kept, because with new ones each load would leave its freed memory in other heaps of glibc's.
static BUILDERS: LazyLock<ThreadPool> = LazyLock::new(|| {
    // A panic has been printed, and shows as a closed channel.
    ThreadPoolBuilder::new().panic_handler(drop).build().expect("the system can start threads")
});

/// Dropping it calls the work off and waits, so that the work never outlives the display.
pub struct Build {
    pub content: Arc<Content>,
    pub progress: Arc<Progress>,
    outcome: Receiver<Result<Set>>,
}

impl Build {
    /// Gives the scene the props that this display needs, and no others. `view` takes the place of the config's.
    pub fn start(display: &dyn Display, content: &mut Arc<Content>, view: DebugView) -> Self {
        let is_headset = display.is_headset();
        // Between builds nothing else holds the content, so it is not copied.
        match (is_headset && content.config.controls.enabled, &content.scene.props) {
            (true, None) => Arc::make_mut(content).scene.add_props(),
            (false, Some(_)) => Arc::make_mut(content).scene.remove_props(),
            _ => {}
        }
        let (progress, (finish, outcome)) = (Arc::<Progress>::default(), mpsc::channel());
        let (gpu, spec, shown, counted) = (display.gpu().clone(), display.spec(), content.clone(), progress.clone());
        BUILDERS.spawn(move || {
            let mut config = shown.config.clone();
            config.debug.view = view;
            let (set, ground) = rayon::join(
                || Set::new(&gpu, &spec, &shown.scene, &config, &counted),
                || if is_headset { Ground::new(&shown.scene) } else { Ground::default() },
            );
            let set = set.map(|mut set| {
                set.ground = ground;
                set
            });
            drop((gpu, shown));
            // `Build` listens until the channel closes.
            let _ = finish.send(set);
        });
        Self { content: content.clone(), progress, outcome }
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
        self.outcome.iter().for_each(drop);
    }
}
