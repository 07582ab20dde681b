//! A window's surface and the images that it shows.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use ash::{khr, vk};
use glam::UVec2;
use winit::raw_window_handle::{RawDisplayHandle, RawWindowHandle};

use super::{FrameQueue, Gpu, Image, ImageSpec, Owned, Recorder, Semaphores, Standalone, Usage, frames::SLOTS};

/// A window that nobody can see may never hand out an image.
const ACQUIRE_TIMEOUT: Duration = Duration::from_millis(100);
/// Transfers are all that we do, but an `Image` has a view, and a view needs a further usage.
const USAGE: vk::ImageUsageFlags = vk::ImageUsageFlags::from_raw(
    vk::ImageUsageFlags::TRANSFER_DST.as_raw() | vk::ImageUsageFlags::COLOR_ATTACHMENT.as_raw(),
);

/// Presents in step with the monitor, on a device of its own.
pub struct Swapchain {
    gpu: Arc<Gpu>,
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    surface: vk::SurfaceKHR,
    handle: vk::SwapchainKHR,
    /// The window size that the images were made for. `None` asks for new ones.
    made_for_px: Option<UVec2>,
    /// Each with the semaphore that its presentation waits on.
    images: Vec<(Image, Owned<vk::Semaphore>)>,
    /// A ring, longer than the frames in flight. The first is the one to use next.
    acquired: Vec<Owned<vk::Semaphore>>,
    index: u32,
}

impl Swapchain {
    /// # Safety
    /// The handles must stay valid until the result is dropped.
    pub unsafe fn open(display: RawDisplayHandle, window: RawWindowHandle) -> Result<Self> {
        const CANNOT_PRESENT: &str = "the GPU cannot draw into windows here; update its driver";
        let names = ash_window::enumerate_required_extensions(display).context(CANNOT_PRESENT)?;
        // SAFETY: ash-window's names are static C strings.
        let names: Vec<_> = names.iter().map(|&name| unsafe { std::ffi::CStr::from_ptr(name) }).collect();
        let gpu = Gpu::new(&Standalone, &names, &[khr::swapchain::NAME])?;
        let swapchain = Self {
            acquired: (0..=SLOTS).map(|_| semaphore(&gpu)).collect::<Result<_>>()?,
            surfaces: khr::surface::Instance::new(&gpu.entry, &gpu.instance),
            swapchains: khr::swapchain::Device::new(&gpu.instance, &gpu.device),
            // SAFETY: the caller vouches for the handles, and `drop` destroys the surface.
            surface: unsafe { ash_window::create_surface(&gpu.entry, &gpu.instance, display, window, None) }
                .context(CANNOT_PRESENT)?,
            handle: vk::SwapchainKHR::null(),
            made_for_px: None,
            images: Vec::new(),
            index: 0,
            gpu,
        };
        let Self { gpu, surfaces, surface, .. } = &swapchain;
        // SAFETY: the device and the surface belong to one instance.
        let supported =
            unsafe { surfaces.get_physical_device_surface_support(gpu.physical_device, gpu.queue_family, *surface) }?;
        ensure!(supported, CANNOT_PRESENT);
        Ok(swapchain)
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    /// Returns the size of the image that must then be filled and presented, or `None` if the window takes none just now.
    pub fn acquire(&mut self, window_px: UVec2) -> Result<Option<UVec2>> {
        if self.made_for_px != Some(window_px) && !self.remake(window_px)? {
            return Ok(None);
        }
        let (timeout_ns, semaphore) = (ACQUIRE_TIMEOUT.as_nanos() as u64, self.acquired[0].handle());
        // SAFETY: the frame that last waited on this semaphore has finished.
        match unsafe { self.swapchains.acquire_next_image(self.handle, timeout_ns, semaphore, vk::Fence::null()) } {
            Ok((index, _)) => {
                self.index = index;
                return Ok(Some(self.images[index as usize].0.spec.size_px));
            }
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for_px = None,
            Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(None)
    }

    /// The one that was acquired.
    pub fn image(&self) -> &Image {
        &self.images[self.index as usize].0
    }

    /// Submits the frame, which leaves `image` in `Usage::CopyDestination`, and shows that. It may block.
    pub fn present(&mut self, mut recorder: Recorder, frames: &mut FrameQueue) -> Result<()> {
        let (image, drawn) = &self.images[self.index as usize];
        recorder.transition(image, Usage::CopyDestination, Usage::Present);
        frames.submit(recorder, Semaphores { wait: Some(self.acquired[0].handle()), signal: Some(drawn.handle()) })?;
        self.acquired.rotate_left(1);

        let (waits, handles, indices) = ([drawn.handle()], [self.handle], [self.index]);
        let info = vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&handles).image_indices(&indices);
        // SAFETY: the image was acquired, and the queue is locked.
        match unsafe { self.swapchains.queue_present(*self.gpu.lock_queue(), &info) } {
            // Some drivers call every frame suboptimal, so only a new window size or an error asks for new images.
            Ok(_) => {}
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for_px = None,
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    /// Returns false if the window has no area.
    fn remake(&mut self, window_px: UVec2) -> Result<bool> {
        self.gpu.wait_idle()?;
        let device = self.gpu.physical_device;
        // SAFETY: the device and the surface belong to one instance.
        let (formats, limits) = unsafe {
            (
                self.surfaces.get_physical_device_surface_formats(device, self.surface)?,
                self.surfaces.get_physical_device_surface_capabilities(device, self.surface)?,
            )
        };
        let size = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
        let size_px = window_px.max(size(limits.min_image_extent)).min(size(limits.max_image_extent));
        if size_px.min_element() == 0 {
            return Ok(false);
        }
        let format = formats.iter().find(|offer| ImageSpec::SRGB_FORMATS.contains(&offer.format));
        let format = format.context("the screen offers no 8-bit sRGB format; set it to 24-bit colour")?;
        let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count((limits.min_image_count + 1).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(vk::Extent2D { width: size_px.x, height: size_px.y })
            .image_array_layers(1)
            .image_usage(USAGE)
            .pre_transform(limits.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(self.handle);
        self.images.clear();
        // SAFETY: the queue is idle, so nothing uses the old images. The new ones go only after another such wait.
        unsafe {
            let old = std::mem::replace(&mut self.handle, self.swapchains.create_swapchain(&info, None)?);
            self.swapchains.destroy_swapchain(old, None);
            for image in self.swapchains.get_swapchain_images(self.handle)? {
                let spec = ImageSpec::new(format.format, size_px, USAGE);
                self.images.push((Image::borrowed(&self.gpu, "the window", image, spec)?, semaphore(&self.gpu)?));
            }
        }
        self.made_for_px = Some(window_px);
        Ok(true)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // A lost device fails the wait, but runs nothing either.
        let _ = self.gpu.wait_idle();
        // SAFETY: both are ours, and the queue is idle.
        unsafe {
            self.swapchains.destroy_swapchain(self.handle, None);
            self.surfaces.destroy_surface(self.surface, None);
        }
    }
}

fn semaphore(gpu: &Arc<Gpu>) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: the semaphore is new.
    Ok(unsafe {
        let handle = gpu.device.create_semaphore(&Default::default(), None)?;
        Owned::new(gpu, "the window", handle, ash::Device::destroy_semaphore)
    })
}
