//! The mirror: what the headset shows, in the window.
//!
//! Presenting may block for any time, with its queue locked, and many GPUs have one graphics queue. So the mirror has
//! a thread and a Vulkan device of its own, and a small copy of the eyes reaches it through host memory. There is one
//! buffer for that. While the thread has it, the headset's frames simply go unmirrored.

use std::{
    ops::Range,
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    time::Duration,
};

use anyhow::Result;
use ash::vk::{Format, ImageUsageFlags as Flags};
use glam::UVec2;

use super::{Window, presenter::Presenter, window::Request, worker::Worker};
use crate::{
    config::MirroredEyes,
    gpu::{Buffer, FrameQueue, Gpu, Image, ImageSpec, Recorder, Region, Usage},
};

/// An eye is then about 2 MB to send across the bus.
const MAX_HEIGHT_PX: u32 = 720;
/// The inspector must answer also while the headset lies on the desk and asks for no frames.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

pub(super) struct Mirror {
    eyes: Range<u32>,
    picture: Image,
    /// The buffer while a copy into it is under way, and that frame's number once it is submitted.
    filling: Option<(Buffer, Option<u64>)>,
    emptied: Receiver<Buffer>,
    /// Dropping waits for it, as a window takes one swapchain at a time.
    thread: Worker<Buffer, ()>,
}

impl Mirror {
    /// Hides the window if the mirror is off.
    pub fn open(gpu: &Arc<Gpu>, window: &Window, shown: MirroredEyes, eye_px: UVec2) -> Result<Option<Self>> {
        let eyes = match shown {
            MirroredEyes::Left => 0..1,
            MirroredEyes::Right => 1..2,
            MirroredEyes::Both => 0..2,
            MirroredEyes::Off => {
                window.request(Request::Hide);
                return Ok(None);
            }
        };
        let height_px = eye_px.y.min(MAX_HEIGHT_PX);
        let size_px = UVec2::new((eye_px.x * height_px).div_ceil(eye_px.y) * eyes.len() as u32, height_px);
        let usage = Flags::TRANSFER_SRC | Flags::TRANSFER_DST | Flags::SAMPLED;
        let spec = ImageSpec::new(Format::R8G8B8A8_SRGB, size_px, usage);
        let picture = Image::new(gpu, "the mirror", spec)?;
        let (send_emptied, emptied) = mpsc::channel();
        let buffer = Buffer::for_readback(gpu, "the mirror", 4 * size_px.element_product() as usize)?;
        send_emptied.send(buffer).expect("the receiver is at hand");

        window.request(Request::Show { title: "vrlab mirror" });
        let window = window.clone();
        let thread = Worker::spawn(move |filled| {
            if let Err(error) = show(window, spec, &filled, &send_emptied) {
                log::warn!("the mirror has stopped, but the headset goes on: {error:#}");
            }
        });
        Ok(Some(Self { eyes, picture, filling: None, emptied, thread }))
    }

    /// Copies the eyes if the thread is ready for them. `seen` is the left one, in `Usage::ColorAttachment`.
    pub fn record(&mut self, recorder: &mut Recorder, seen: Region) {
        let Ok(buffer) = self.emptied.try_recv() else { return };
        let size_px = self.picture.spec.size_px / UVec2::new(self.eyes.len() as u32, 1);
        recorder.pass("mirror", |recorder| {
            recorder.transition(seen.image, Usage::ColorAttachment, Usage::CopySource);
            recorder.transition(&self.picture, Usage::Discarded, Usage::CopyDestination);
            for (column, layer) in (0..).zip(self.eyes.clone()) {
                let origin_px = UVec2::new(column * size_px.x, 0);
                recorder.blit(Region { layer, ..seen }, Region { origin_px, ..Region::corner(&self.picture, size_px) });
            }
            recorder.transition(seen.image, Usage::CopySource, Usage::ColorAttachment);
            recorder.transition(&self.picture, Usage::CopyDestination, Usage::CopySource);
            recorder.download(&self.picture, &buffer);
        });
        self.filling = Some((buffer, None));
    }

    /// Call it after each submission. It hands a finished copy to the thread.
    pub fn submitted(&mut self, frame: u64, frames: &FrameQueue) {
        let filled = self.filling.take_if(|(_, copied_in)| frames.has_landed(*copied_in.get_or_insert(frame)));
        if let Some((buffer, _)) = filled {
            self.thread.send(buffer);
        }
    }
}

fn show(window: Window, spec: ImageSpec, filled: &Receiver<Buffer>, emptied: &Sender<Buffer>) -> Result<()> {
    let mut presenter = Presenter::open(window)?;
    let mut frames = FrameQueue::new(presenter.gpu())?;
    let picture = Image::new(presenter.gpu(), "the mirror", spec)?;
    presenter.gpu().run(|recorder| {
        recorder.transition(&picture, Usage::Discarded, Usage::CopyDestination);
        recorder.clear(&picture, [0.0, 0.0, 0.0, 1.0]);
        recorder.transition(&picture, Usage::CopyDestination, Usage::ShaderRead);
        Ok(())
    })?;
    loop {
        let buffer = match filled.recv_timeout(LONGEST_WAIT) {
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            received => received.ok(),
        };
        if (buffer.is_some() || presenter.has_news()) && presenter.acquire()?.is_some() {
            let mut recorder = frames.begin()?;
            if let Some(buffer) = &buffer {
                recorder.upload_levels(&picture, buffer.bytes(), &[0])?;
            }
            presenter.present(recorder, &mut frames, Region::corner(&picture, spec.size_px), Usage::ShaderRead)?;
            // Nobody needs these times, but they must not pile up.
            frames.take_timings()?;
        }
        // Nobody takes it if the mirror is closing.
        let _ = buffer.map(|buffer| emptied.send(buffer));
    }
}
