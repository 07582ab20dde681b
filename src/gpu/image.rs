//! Images and samplers.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;
use bytemuck::Pod;
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::{Gpu, Owned, owned::Memory};

#[derive(Clone, Copy, Debug)]
pub struct ImageSpec {
    pub format: vk::Format,
    pub size_px: UVec2,
    /// More than one makes it a volume.
    pub depth_px: u32,
    pub usage: vk::ImageUsageFlags,
    pub layers: u32,
    pub mip_levels: u32,
    pub samples: u32,
}

impl ImageSpec {
    /// An image with this many layers is a cube map.
    pub const CUBE_FACES: u32 = 6;

    /// The colour formats that a display may have.
    pub const SRGB_FORMATS: [vk::Format; 2] = [vk::Format::R8G8B8A8_SRGB, vk::Format::B8G8R8A8_SRGB];

    /// One layer, one level, one sample.
    pub fn new(format: vk::Format, size_px: UVec2, usage: vk::ImageUsageFlags) -> Self {
        Self { format, size_px, depth_px: 1, usage, layers: 1, mip_levels: 1, samples: 1 }
    }

    pub fn aspect(&self) -> vk::ImageAspectFlags {
        match self.format {
            vk::Format::D32_SFLOAT | vk::Format::D16_UNORM => vk::ImageAspectFlags::DEPTH,
            _ => vk::ImageAspectFlags::COLOR,
        }
    }

    pub(super) fn whole(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(self.aspect())
            .level_count(self.mip_levels)
            .layer_count(self.layers)
    }

    pub(super) fn level(&self, mip_level: u32) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers::default().aspect_mask(self.aspect()).mip_level(mip_level).layer_count(self.layers)
    }
}

/// An image and a view of all of it.
pub struct Image {
    pub spec: ImageSpec,
    handle: vk::Image,
    view: Owned<vk::ImageView>,
    /// Absent for a swapchain's image.
    _storage: Option<(Owned<vk::Image>, Memory)>,
}

impl Image {
    pub fn new(gpu: &Arc<Gpu>, name: &str, spec: ImageSpec) -> Result<Self> {
        let (UVec2 { x: width, y: height }, limits) = (spec.size_px, &gpu.properties.limits);
        let (image_type, limit_px) = match spec.depth_px {
            1 => (vk::ImageType::TYPE_2D, limits.max_image_dimension2_d),
            _ => (vk::ImageType::TYPE_3D, limits.max_image_dimension3_d),
        };
        ensure!(
            width.max(height) <= limit_px,
            "{name} would be {width}x{height} pixels; make it smaller, as this GPU stops at {limit_px} a side"
        );
        let is_cube = spec.layers == ImageSpec::CUBE_FACES;
        let info = vk::ImageCreateInfo::default()
            .flags(if is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { vk::ImageCreateFlags::empty() })
            .image_type(image_type)
            .format(spec.format)
            .extent(vk::Extent3D { width, height, depth: spec.depth_px })
            .mip_levels(spec.mip_levels)
            .array_layers(spec.layers)
            .samples(vk::SampleCountFlags::from_raw(spec.samples))
            .usage(spec.usage);
        let device = &gpu.device;
        // SAFETY: the image is new, is bound once to memory that meets its requirements, and is stored with its view.
        unsafe {
            let image = Owned::new(gpu, name, device.create_image(&info, None)?, ash::Device::destroy_image);
            let requirements = device.get_image_memory_requirements(image.handle());
            let memory = Memory::new(gpu, name, requirements, MemoryLocation::GpuOnly, false)?;
            device.bind_image_memory(image.handle(), memory.allocation.memory(), memory.allocation.offset())?;
            let borrowed = Self::borrowed(gpu, name, image.handle(), spec)?;
            Ok(Self { _storage: Some((image, memory)), ..borrowed })
        }
    }

    /// With as many mip levels as are given, and ready for shaders. Waits for the upload.
    pub fn filled<T: Pod>(gpu: &Arc<Gpu>, name: &str, spec: ImageSpec, levels: &[Vec<T>]) -> Result<Self> {
        let image = Self::new(gpu, name, ImageSpec { mip_levels: levels.len() as u32, ..spec })?;
        let starts = levels.iter().scan(0, |end, level| Some(std::mem::replace(end, *end + size_of_val(&level[..]))));
        gpu.run(|recorder| {
            recorder.upload_levels(&image, bytemuck::cast_slice(&levels.concat()), &Vec::from_iter(starts))
        })?;
        Ok(image)
    }

    /// # Safety
    /// `handle` must be an image of `gpu` that matches `spec`, and must outlive all commands that use the result.
    pub unsafe fn borrowed(gpu: &Arc<Gpu>, name: &str, handle: vk::Image, spec: ImageSpec) -> Result<Self> {
        let view_type = match spec.layers {
            1 if spec.depth_px > 1 => vk::ImageViewType::TYPE_3D,
            1 => vk::ImageViewType::TYPE_2D,
            ImageSpec::CUBE_FACES => vk::ImageViewType::CUBE,
            _ => vk::ImageViewType::TYPE_2D_ARRAY,
        };
        let info = vk::ImageViewCreateInfo::default()
            .image(handle)
            .view_type(view_type)
            .format(spec.format)
            .subresource_range(spec.whole());
        // SAFETY: the caller vouches for the image, and the view is new.
        let view = unsafe {
            Owned::new(gpu, name, gpu.device.create_image_view(&info, None)?, ash::Device::destroy_image_view)
        };
        Ok(Self { spec, handle, view, _storage: None })
    }

    pub fn handle(&self) -> vk::Image {
        self.handle
    }

    pub(super) fn view(&self) -> vk::ImageView {
        self.view.handle()
    }
}

pub struct Sampler(pub(super) Owned<vk::Sampler>);

impl Sampler {
    /// Clamps at the edges.
    pub fn trilinear(gpu: &Arc<Gpu>, name: &str) -> Result<Self> {
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR)
            .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
            .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .address_mode_w(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .max_lod(vk::LOD_CLAMP_NONE);
        Self::new(gpu, name, &info)
    }

    pub fn new(gpu: &Arc<Gpu>, name: &str, info: &vk::SamplerCreateInfo) -> Result<Self> {
        // SAFETY: the sampler is new, and its description refers to no other object.
        Ok(Self(unsafe { Owned::new(gpu, name, gpu.device.create_sampler(info, None)?, ash::Device::destroy_sampler) }))
    }
}
