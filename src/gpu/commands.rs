//! A reusable command buffer, with the fence, timers and upload space of one submission.

use std::sync::Arc;

use anyhow::Result;
use ash::{Device, vk};

use super::{Buffer, Gpu, Owned, Recorder, owned::Ticket};

const MAX_TIMESTAMPS: u32 = 16;
/// Lavapipe writes two queries for a timestamp that follows a two-view pass.
const QUERY_STRIDE: u32 = 2;
const FIRST_STAGING_BYTES: usize = 2 << 20;

/// The binary semaphores that tie a submission to a window's swapchain.
#[derive(Clone, Copy, Default)]
pub struct Semaphores {
    pub wait: Option<vk::Semaphore>,
    pub signal: Option<vk::Semaphore>,
}

pub(super) struct Commands {
    pub gpu: Arc<Gpu>,
    pub buffer: vk::CommandBuffer,
    pool: Owned<vk::CommandPool>,
    fence: Owned<vk::Fence>,
    queries: Owned<vk::QueryPool>,
    /// What each timestamp ends. The first marks the start.
    timestamps: Vec<&'static str>,
    staging: Buffer,
    staged_bytes: usize,
    ticket: Option<Ticket>,
    running: bool,
}

impl Commands {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let device = &gpu.device;
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.queue_family);
        let queries = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(MAX_TIMESTAMPS * QUERY_STRIDE);
        // SAFETY: every object is new, and the command buffer goes with its pool.
        unsafe {
            let pool =
                Owned::new(gpu, "commands", device.create_command_pool(&pool, None)?, Device::destroy_command_pool);
            let one = vk::CommandBufferAllocateInfo::default().command_pool(pool.handle()).command_buffer_count(1);
            Ok(Self {
                gpu: gpu.clone(),
                buffer: device.allocate_command_buffers(&one)?[0],
                pool,
                fence: Owned::new(
                    gpu,
                    "commands",
                    device.create_fence(&Default::default(), None)?,
                    Device::destroy_fence,
                ),
                queries: Owned::new(
                    gpu,
                    "timers",
                    device.create_query_pool(&queries, None)?,
                    Device::destroy_query_pool,
                ),
                timestamps: Vec::new(),
                staging: Buffer::for_staging(gpu, FIRST_STAGING_BYTES)?,
                staged_bytes: 0,
                ticket: None,
                running: false,
            })
        }
    }

    pub fn begin(mut self) -> Result<Recorder> {
        self.wait()?;
        self.ticket = Some(Ticket::new(&self.gpu));
        self.timestamps.clear();
        self.staged_bytes = 0;
        let device = &self.gpu.device;
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the previous submission has finished.
        unsafe {
            device.reset_fences(&[self.fence.handle()])?;
            device.reset_command_pool(self.pool.handle(), vk::CommandPoolResetFlags::empty())?;
            device.begin_command_buffer(self.buffer, &once)?;
            device.cmd_reset_query_pool(self.buffer, self.queries.handle(), 0, MAX_TIMESTAMPS * QUERY_STRIDE);
        }
        self.timestamp("start");
        Ok(Recorder::new(self))
    }

    /// Marks the moment at which all earlier work on the queue is done.
    pub fn timestamp(&mut self, ends: &'static str) {
        let index = self.timestamps.len() as u32;
        assert!(index < MAX_TIMESTAMPS, "too many timed passes");
        self.timestamps.push(ends);
        let (stage, pool) = (vk::PipelineStageFlags2::ALL_COMMANDS, self.queries.handle());
        // SAFETY: the buffer is recording, and the query was reset in `begin`.
        unsafe { self.gpu.device.cmd_write_timestamp2(self.buffer, stage, pool, index * QUERY_STRIDE) };
    }

    /// Puts `bytes` where this submission can copy them from.
    pub fn stage(&mut self, bytes: &[u8]) -> Result<(vk::Buffer, u64)> {
        let mut offset = self.staged_bytes.next_multiple_of(16);
        if offset + bytes.len() > self.staging.size_bytes() {
            self.staging = Buffer::for_staging(&self.gpu, bytes.len().max(2 * self.staging.size_bytes()))?;
            offset = 0;
        }
        self.staged_bytes = offset + bytes.len();
        self.staging.bytes_mut()[offset..self.staged_bytes].copy_from_slice(bytes);
        Ok((self.staging.handle(), offset as u64))
    }

    pub fn submit(&mut self, semaphores: Semaphores) -> Result<()> {
        let info = |semaphore| {
            vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        };
        let (wait, signal) = (semaphores.wait.map(info), semaphores.signal.map(info));
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(self.buffer)];
        let submit = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait.as_slice())
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(signal.as_slice());
        // SAFETY: the buffer is recording, the fence was reset in `begin`, and the queue is locked.
        unsafe {
            self.gpu.device.end_command_buffer(self.buffer)?;
            self.gpu.device.queue_submit2(*self.gpu.lock_queue(), &[submit], self.fence.handle())?;
        }
        self.running = true;
        Ok(())
    }

    pub fn is_finished(&self) -> Result<bool> {
        // SAFETY: the fence is ours.
        Ok(unsafe { self.gpu.device.get_fence_status(self.fence.handle()) }?)
    }

    pub fn wait(&mut self) -> Result<()> {
        if std::mem::take(&mut self.running) {
            // SAFETY: the fence is ours, and was submitted.
            unsafe { self.gpu.device.wait_for_fences(&[self.fence.handle()], true, u64::MAX) }?;
        }
        self.ticket = None;
        Ok(())
    }

    /// The time of each pass of a finished submission.
    pub fn passes_ms(&self) -> Result<Vec<(&'static str, f32)>> {
        let ticks = |index: usize| {
            let (mut value, first) = ([0u64], index as u32 * QUERY_STRIDE);
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            // SAFETY: the query was written by the finished submission.
            unsafe { self.gpu.device.get_query_pool_results(self.queries.handle(), first, &mut value, flags) }
                .map(|()| value[0])
        };
        let ticks = (0..self.timestamps.len()).map(ticks).collect::<Result<Vec<_>, _>>()?;
        let ms_per_tick = self.gpu.properties.limits.timestamp_period * 1e-6;
        let spans_ms = ticks.windows(2).map(|span| span[1].saturating_sub(span[0]) as f32 * ms_per_tick);
        Ok(self.timestamps[1..].iter().copied().zip(spans_ms).collect())
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        // A lost device fails the wait, but runs nothing either.
        let _ = self.wait();
    }
}

impl Gpu {
    /// Records, submits and waits. For loading and screenshots, never for a steady frame.
    pub fn run<T>(self: &Arc<Self>, record: impl FnOnce(&mut Recorder) -> Result<T>) -> Result<T> {
        let mut recorder = Commands::new(self)?.begin()?;
        let result = record(&mut recorder)?;
        recorder.commands.submit(Semaphores::default())?;
        recorder.commands.wait()?;
        Ok(result)
    }
}
