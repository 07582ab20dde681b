//! The mirror: what the headset shows, in the window.
//!
//! Presenting may block for any time, with its queue locked, and many GPUs have one graphics queue. So the mirror has
//! a thread and a Vulkan device of its own, and a small copy of the eyes reaches it through host memory. There is one
//! buffer for that. While the thread has it, the headset's frames simply go unmirrored.

use std::{
    ops::Range,
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
};

use anyhow::Result;
use ash::vk::{Format, ImageUsageFlags as Flags};
use glam::UVec2;

use super::{Window, window::Request, worker::Worker};
use crate::{
    config::MirroredEyes,
    gpu::{Buffer, FrameQueue, Gpu, Image, ImageSpec, Recorder, Region, Usage},
};

/// An eye is then about 2 MB to send across the bus.
const MAX_HEIGHT_PX: u32 = 720;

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
            if let Err(error) = show(&window, spec, &filled, &send_emptied) {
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

fn show(window: &Window, spec: ImageSpec, filled: &Receiver<Buffer>, emptied: &Sender<Buffer>) -> Result<()> {
    // SAFETY: the window is borrowed for longer than this function runs.
    let mut swapchain = unsafe { window.swapchain() }?;
    let mut frames = FrameQueue::new(swapchain.gpu())?;
    let picture = Image::new(swapchain.gpu(), "the mirror", spec)?;
    for buffer in filled {
        if window.size_px().map_or(Ok(None), |size_px| swapchain.acquire(size_px))?.is_some() {
            let mut recorder = frames.begin()?;
            recorder.upload_levels(&picture, buffer.bytes(), &[0])?;
            swapchain.present(recorder, &mut frames, Region::corner(&picture, spec.size_px), Usage::ShaderRead)?;
            // Nobody needs these times, but they must not pile up.
            frames.take_timings()?;
        }
        // Nobody takes it if the mirror is closing.
        let _ = emptied.send(buffer);
    }
    Ok(())
}
