//! Writing and reading a swapchain's image behind the application's back.

use ash::vk::{self, Handle};
use glam::UVec2;
use image::{Rgb, RgbImage};
use openxr::sys;

use super::{Rect, Swapchain};

/// The same in RGBA and BGRA. No depth has these bytes.
pub const MAGENTA: [u8; 4] = [255, 0, 255, 63];

/// One layer of an image.
#[derive(Clone)]
pub struct Pixels {
    pub size_px: UVec2,
    format: vk::Format,
    texels: Vec<[u8; 4]>,
}

impl Pixels {
    pub fn at(&self, px: UVec2) -> [u8; 4] {
        self.texels[(px.y * self.size_px.x + px.x) as usize]
    }

    pub fn picture(&self, rect: Rect) -> RgbImage {
        RgbImage::from_fn(rect.size_px.x, rect.size_px.y, |x, y| {
            let [first, green, third, _] = self.at(rect.origin_px + UVec2::new(x, y));
            Rgb(if self.format == vk::Format::B8G8R8A8_SRGB { [third, green, first] } else { [first, green, third] })
        })
    }
}

/// The application's device and queue. It is used only inside the application's calls, on their thread.
#[derive(Clone)]
pub(super) struct Backdoor {
    device: ash::Device,
    queue_family: u32,
    host_memory_type: u32,
}

impl Backdoor {
    /// # Safety
    /// The binding's handles must be valid for as long as the result is used.
    pub unsafe fn new(binding: &sys::GraphicsBindingVulkanKHR) -> Self {
        // SAFETY: the caller vouches for the handles, and the application keeps the loader loaded.
        unsafe {
            let entry = ash::Entry::load().unwrap();
            let instance = ash::Instance::load(entry.static_fn(), vk::Instance::from_raw(binding.instance as u64));
            let memory =
                instance.get_physical_device_memory_properties(Handle::from_raw(binding.physical_device as u64));
            let on_host = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let host_memory_type = memory.memory_types.iter().position(|kind| kind.property_flags.contains(on_host));
            Self {
                device: ash::Device::load(instance.fp_v1_0(), vk::Device::from_raw(binding.device as u64)),
                queue_family: binding.queue_family_index,
                host_memory_type: host_memory_type.unwrap() as u32,
            }
        }
    }

    /// Returns the image's layers, and leaves them magenta if `paint` is set.
    pub fn visit(&self, image: vk::Image, swapchain: &Swapchain, paint: bool) -> Vec<Pixels> {
        use vk::{ImageAspectFlags as Aspect, ImageLayout as Layout};
        let &Swapchain { format, size_px, layers } = swapchain;
        let (aspect, resting) = match format {
            vk::Format::D32_SFLOAT => (Aspect::DEPTH, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL),
            _ => (Aspect::COLOR, Layout::COLOR_ATTACHMENT_OPTIMAL),
        };
        let count = (size_px.element_product() * layers) as usize;
        let device = &self.device;
        // SAFETY: the image is acquired, all else is made and destroyed here, and the queue is idle in between.
        unsafe {
            let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
            let buffer =
                device.create_buffer(&vk::BufferCreateInfo::default().size(4 * count as u64).usage(usage), None);
            let buffer = buffer.unwrap();
            let size = device.get_buffer_memory_requirements(buffer).size;
            let memory =
                vk::MemoryAllocateInfo::default().allocation_size(size).memory_type_index(self.host_memory_type);
            let memory = device.allocate_memory(&memory, None).unwrap();
            device.bind_buffer_memory(buffer, memory, 0).unwrap();
            let texels = device.map_memory(memory, 0, size, Default::default()).unwrap().cast::<[u8; 4]>();
            std::slice::from_raw_parts_mut(texels, count).fill(MAGENTA);

            let pool = vk::CommandPoolCreateInfo::default().queue_family_index(self.queue_family);
            let pool = device.create_command_pool(&pool, None).unwrap();
            let one = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&one).unwrap()[0];
            let transition = |from, to| {
                let (stage, access) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::AccessFlags::MEMORY_WRITE);
                let range = vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(layers);
                let barrier = vk::ImageMemoryBarrier::default().image(image).subresource_range(range);
                let barrier = barrier.src_access_mask(access).dst_access_mask(access | vk::AccessFlags::MEMORY_READ);
                let barriers = [barrier.old_layout(from).new_layout(to)];
                device.cmd_pipeline_barrier(commands, stage, stage, Default::default(), &[], &[], &barriers);
            };
            let all = [vk::BufferImageCopy::default()
                .image_subresource(vk::ImageSubresourceLayers::default().aspect_mask(aspect).layer_count(layers))
                .image_extent(vk::Extent3D { width: size_px.x, height: size_px.y, depth: 1 })];
            device.begin_command_buffer(commands, &Default::default()).unwrap();
            transition(resting, Layout::GENERAL);
            if paint {
                device.cmd_copy_buffer_to_image(commands, buffer, image, Layout::GENERAL, &all);
            } else {
                device.cmd_copy_image_to_buffer(commands, image, Layout::GENERAL, buffer, &all);
            }
            transition(Layout::GENERAL, resting);
            device.end_command_buffer(commands).unwrap();
            let queue = device.get_device_queue(self.queue_family, 0);
            device
                .queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&[commands])], vk::Fence::null())
                .unwrap();
            device.queue_wait_idle(queue).unwrap();

            let layers = std::slice::from_raw_parts(texels, count).chunks(size_px.element_product() as usize);
            let layers = layers.map(|texels| Pixels { size_px, format, texels: texels.to_vec() }).collect();
            device.destroy_command_pool(pool, None);
            device.destroy_buffer(buffer, None);
            device.free_memory(memory, None);
            layers
        }
    }
}
