//! The frames in flight, and their GPU times once they land.

use std::{collections::VecDeque, sync::Arc};

use anyhow::Result;

use super::{Gpu, Recorder, Semaphores, commands::Commands};

/// One frame being recorded, and two unfinished ones behind it.
pub(super) const SLOTS: usize = 3;

#[derive(Clone, Debug)]
pub struct FrameTiming {
    /// How many frames were submitted before this one.
    pub frame: u64,
    pub passes_ms: Vec<(&'static str, f32)>,
}

impl FrameTiming {
    pub fn total_ms(&self) -> f32 {
        self.passes_ms.iter().map(|(_, ms)| ms).sum()
    }
}

pub struct FrameQueue {
    gpu: Arc<Gpu>,
    idle: Vec<Commands>,
    running: VecDeque<(u64, Commands)>,
    submitted: u64,
    landed: Vec<FrameTiming>,
}

impl FrameQueue {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let idle = (0..SLOTS).map(|_| Commands::new(gpu)).collect::<Result<_>>()?;
        Ok(Self { gpu: gpu.clone(), idle, running: VecDeque::new(), submitted: 0, landed: Vec::new() })
    }

    /// Waits until a slot is free.
    pub fn begin(&mut self) -> Result<Recorder> {
        self.wait_for_slot()?;
        // A recorder that was dropped unsubmitted took its slot with it.
        self.idle.pop().map_or_else(|| Commands::new(&self.gpu), Ok)?.begin()
    }

    pub fn wait_for_slot(&mut self) -> Result<()> {
        self.land_all_but(SLOTS - 1)
    }

    /// Whether the frame of that number is known to have finished.
    pub fn has_landed(&self, frame: u64) -> bool {
        frame < self.submitted - self.running.len() as u64
    }

    /// Returns the frame's number.
    pub fn submit(&mut self, recorder: Recorder, semaphores: Semaphores) -> Result<u64> {
        let mut commands = recorder.commands;
        commands.submit(semaphores)?;
        self.running.push_back((self.submitted, commands));
        self.submitted += 1;
        Ok(self.submitted - 1)
    }

    /// The frames that have finished since the last call, oldest first. Never waits.
    pub fn take_timings(&mut self) -> Result<Vec<FrameTiming>> {
        while self.running.front().map_or(Ok(false), |(_, commands)| commands.is_finished())? {
            self.land_all_but(self.running.len() - 1)?;
        }
        Ok(std::mem::take(&mut self.landed))
    }

    /// Waits until at most `unfinished` frames are left running.
    pub fn land_all_but(&mut self, unfinished: usize) -> Result<()> {
        for (frame, mut commands) in self.running.drain(..self.running.len().saturating_sub(unfinished)) {
            commands.wait()?;
            self.landed.push(FrameTiming { frame, passes_ms: commands.passes_ms()? });
            self.idle.push(commands);
        }
        Ok(())
    }
}
