//! How far a renderer's loading has come. Other threads may look, and may call it off.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

use crate::gpu::lock;

const BETWEEN_REPORTS: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Progress {
    textures: Mutex<Option<Count>>,
    cancelled: AtomicBool,
}

#[derive(Clone, Copy)]
struct Count {
    done: usize,
    total: usize,
    reported: Instant,
}

impl Progress {
    /// Loading fails once the textures that it is at are done.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Nothing unless textures are being loaded.
    pub fn describe(&self) -> Option<String> {
        let Count { done, total, .. } = lock(&self.textures).filter(|count| count.done < count.total)?;
        Some(format!("{done} of {total} textures are ready"))
    }

    pub(super) fn expect_textures(&self, total: usize) {
        *lock(&self.textures) = Some(Count { done: 0, total, reported: Instant::now() });
    }

    pub(super) fn count_texture(&self) -> Result<()> {
        let is_due = lock(&self.textures).as_mut().is_some_and(|count| {
            count.done += 1;
            let is_due = count.reported.elapsed() >= BETWEEN_REPORTS;
            if is_due {
                count.reported = Instant::now();
            }
            is_due
        });
        // Outside the lock, which the frame loop takes: a terminal can block.
        if is_due && let Some(text) = self.describe() {
            log::info!("{text}");
        }
        ensure!(!self.cancelled.load(Relaxed), "loading was called off");
        Ok(())
    }
}
