//! A limit on how long shutting down may take. Some runtimes hang there for ever.

use std::{
    sync::mpsc::{self, RecvTimeoutError, Sender},
    time::Duration,
};

use anyhow::Result;

const LIMIT: Duration = Duration::from_secs(4);

unsafe extern "C" {
    /// Skips the exit handlers, in which a runtime that hung would hang again.
    #[link_name = "_exit"]
    pub safe fn exit_now(status: i32) -> !;
}

/// Ends the process as `outcome` would have, unless it is dropped in time.
pub struct Deadline {
    _alive: Sender<()>,
}

impl Deadline {
    pub fn start<T>(outcome: &Result<T>) -> Self {
        let failure = outcome.as_ref().err().map(|error| format!("{error:#}"));
        let (alive, dropped) = mpsc::channel();
        std::thread::spawn(move || {
            if dropped.recv_timeout(LIMIT) == Err(RecvTimeoutError::Timeout) {
                log::warn!("the display did not shut down within {LIMIT:?}, so vrlab ends without waiting for it");
                if let Some(failure) = &failure {
                    log::error!("{failure}");
                }
                exit_now(failure.is_some().into());
            }
        });
        Self { _alive: alive }
    }
}
