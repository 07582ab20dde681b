//! The images that go to the compositor: colour or depth, for both eyes.

use anyhow::{Context, Result};
use ash::vk::{self, Handle};
use glam::UVec2;
use openxr as xr;

use super::{GUARD_PX, Session};
use crate::gpu::{Gpu, Image, ImageSpec, Recorder, Region, Usage};

/// One two-layer swapchain that is drawn into directly, or one swapchain for each eye that is filled by a copy.
pub(super) struct EyeImages {
    chains: Vec<Chain>,
    /// Where the eyes are drawn if they have a swapchain each.
    layered: Option<Image>,
    usage: Usage,
}

struct Chain {
    images: Vec<Image>,
    handle: xr::Swapchain<xr::Vulkan>,
    acquired: usize,
}

impl EyeImages {
    /// `usage` is the attachment usage, in which the images arrive and must be left.
    pub fn new(session: &Session, format: vk::Format, usage: Usage, size_px: UVec2, per_eye: bool) -> Result<Self> {
        use {vk::ImageUsageFlags as Vk, xr::SwapchainUsageFlags as Xr};
        let (vk_usage, xr_usage) = match usage {
            Usage::DepthAttachment => (Vk::DEPTH_STENCIL_ATTACHMENT, Xr::DEPTH_STENCIL_ATTACHMENT),
            _ => (Vk::COLOR_ATTACHMENT, Xr::COLOR_ATTACHMENT),
        };
        // The mirror reads the images, and so does SteamVR, by copying.
        let spec = ImageSpec { layers: 2, ..ImageSpec::new(format, size_px, vk_usage | Vk::TRANSFER_SRC) };
        let xr_usage = xr_usage | Xr::TRANSFER_SRC | Xr::SAMPLED;
        if !per_eye {
            return Ok(Self { chains: vec![Chain::new(session, spec, xr_usage)?], layered: None, usage });
        }
        let layered = Image::new(&session.gpu, "the eyes", spec)?;
        session.gpu.run(|recorder| {
            recorder.transition(&layered, Usage::Discarded, usage);
            Ok(())
        })?;
        let chain = |_| Chain::new(session, ImageSpec { layers: 1, ..spec }, xr_usage | Xr::TRANSFER_DST);
        Ok(Self { chains: (0..2).map(chain).collect::<Result<_>>()?, layered: Some(layered), usage })
    }

    pub fn acquire(&mut self, gpu: &Gpu) -> Result<()> {
        for chain in &mut self.chains {
            let queue = gpu.lock_queue();
            chain.acquired = chain.handle.acquire_image()? as usize;
            drop(queue);
            chain.handle.wait_image(xr::Duration::INFINITE)?;
        }
        Ok(())
    }

    /// The two-layer image to draw into.
    pub fn image(&self) -> &Image {
        self.layered.as_ref().unwrap_or(self.chains[0].image())
    }

    /// Gets what was drawn into the swapchains, if it is not there already.
    pub fn record_copies(&self, recorder: &mut Recorder, drawn_px: UVec2) {
        let Some(layered) = &self.layered else { return };
        recorder.pass("copy to eyes", |recorder| {
            recorder.transition(layered, self.usage, Usage::CopySource);
            for (layer, image) in (0..).zip(self.chains.iter().map(Chain::image)) {
                recorder.transition(image, self.usage, Usage::CopyDestination);
                recorder.copy(Region { layer, ..Region::corner(layered, drawn_px) }, Region::corner(image, drawn_px));
                recorder.transition(image, Usage::CopyDestination, self.usage);
            }
            recorder.transition(layered, Usage::CopySource, self.usage);
        });
    }

    pub fn release(&mut self, gpu: &Gpu) -> Result<()> {
        let _queue = gpu.lock_queue();
        Ok(self.chains.iter_mut().try_for_each(|chain| chain.handle.release_image())?)
    }

    /// The rectangle inside the guard band.
    pub fn sub_image(&self, eye: usize, seen_px: UVec2) -> xr::SwapchainSubImage<'_, xr::Vulkan> {
        let (chain, layer) = if self.layered.is_some() { (eye, 0) } else { (0, eye as u32) };
        let rect = xr::Rect2Di {
            offset: xr::Offset2Di { x: GUARD_PX as i32, y: GUARD_PX as i32 },
            extent: xr::Extent2Di { width: seen_px.x as i32, height: seen_px.y as i32 },
        };
        xr::SwapchainSubImage::new().swapchain(&self.chains[chain].handle).image_array_index(layer).image_rect(rect)
    }
}

impl Chain {
    fn new(session: &Session, spec: ImageSpec, usage_flags: xr::SwapchainUsageFlags) -> Result<Self> {
        let UVec2 { x: width, y: height } = spec.size_px;
        let info = xr::SwapchainCreateInfo {
            create_flags: xr::SwapchainCreateFlags::EMPTY,
            usage_flags,
            format: spec.format.as_raw() as u32,
            sample_count: 1,
            width,
            height,
            face_count: 1,
            array_size: spec.layers,
            mip_count: 1,
        };
        let handle = session.handle.create_swapchain(&info).with_context(|| {
            format!(
                "the OpenXR runtime made no {width}x{height} swapchain; lower governor.max_size, or set \
                 headset.swapchain_per_eye"
            )
        })?;
        // SAFETY: the runtime made the images as asked, and a headset waits for the GPU before it drops them.
        let borrow = |raw| unsafe { Image::borrowed(&session.gpu, "the headset", vk::Image::from_raw(raw), spec) };
        Ok(Self {
            images: handle.enumerate_images()?.into_iter().map(borrow).collect::<Result<_>>()?,
            handle,
            acquired: 0,
        })
    }

    fn image(&self) -> &Image {
        &self.images[self.acquired]
    }
}
