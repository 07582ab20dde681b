//! Waiting for a headset, on another thread: starting a runtime can take seconds.

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::Duration,
};

use anyhow::{Error, Result};

use super::{Loaders, Missing, Runtime, System};
use crate::display::worker::Worker;

const HEADSET_PAUSE: Duration = Duration::from_millis(500);
/// The loader prints each failed connection, so those are tried less and less often.
const LONGEST_CONNECT_PAUSE: Duration = Duration::from_secs(10);

/// The outcome of looking once.
pub enum Found {
    System(System),
    Nothing { why: Error, search: Option<Search> },
}

/// Dropping it waits for the thread, as a program that vanishes while connected can upset the runtime.
pub struct Search(Worker<(), Result<Option<System>>>);

/// Looks for a headset. If there is none but one may yet appear, keeps looking.
pub fn find(loaders: &Loaders) -> Found {
    let (why, runtime) = match Runtime::connect(loaders).and_then(Runtime::find_headset) {
        Ok(Ok(system)) => return Found::System(system),
        Ok(Err(runtime)) => (Missing::Headset.into(), Some(runtime)),
        Err(error) => (error, None),
    };
    let may_appear = matches!(why.downcast_ref(), Some(Missing::Service | Missing::Headset));
    let loaders = loaders.clone();
    let search = may_appear.then(|| Search(Worker::spawn(move |called_off| search(&loaders, runtime, &called_off))));
    Found::Nothing { why, search }
}

impl Search {
    /// Yields the headset, or the runtime's failure, once. Never waits.
    pub fn poll(&mut self) -> Result<Option<System>> {
        self.0.take_outcome().unwrap_or(Ok(None))
    }
}

fn search(loaders: &Loaders, mut runtime: Option<Runtime>, called_off: &Receiver<()>) -> Result<Option<System>> {
    let mut pause = HEADSET_PAUSE;
    while called_off.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
        let Some(connected) = runtime.take().or_else(|| Runtime::connect(loaders).ok()) else {
            pause = (2 * pause).min(LONGEST_CONNECT_PAUSE);
            continue;
        };
        // A runtime that goes away ends the search. Connecting again would restart a SteamVR that the user has quit.
        match connected.find_headset()? {
            Ok(system) => return Ok(Some(system)),
            Err(connected) => (runtime, pause) = (Some(connected), HEADSET_PAUSE),
        }
    }
    Ok(None)
}
