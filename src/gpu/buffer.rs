//! Buffers.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use super::{Gpu, Owned, Usage, owned::Memory};

pub struct Buffer {
    buffer: Owned<vk::Buffer>,
    memory: Memory,
    size_bytes: usize,
}

impl Buffer {
    /// In the GPU's own memory. Fill it with `Recorder::upload`.
    pub fn on_device(gpu: &Arc<Gpu>, name: &str, size_bytes: usize, usage: vk::BufferUsageFlags) -> Result<Self> {
        Self::new(gpu, name, size_bytes, usage | vk::BufferUsageFlags::TRANSFER_DST, MemoryLocation::GpuOnly)
    }

    /// In the GPU's own memory, and ready for shaders. Waits for the upload.
    pub fn filled<T: Pod>(gpu: &Arc<Gpu>, name: &str, values: &[T], usage: vk::BufferUsageFlags) -> Result<Self> {
        let buffer = Self::on_device(gpu, name, size_of_val(values), usage)?;
        gpu.run(|recorder| {
            recorder.upload(&buffer, values)?;
            recorder.barrier(Usage::CopyDestination, Usage::ShaderRead);
            Ok(())
        })?;
        Ok(buffer)
    }

    /// The destination of a copy that the CPU will read.
    pub fn for_readback(gpu: &Arc<Gpu>, name: &str, size_bytes: usize) -> Result<Self> {
        Self::new(gpu, name, size_bytes, vk::BufferUsageFlags::TRANSFER_DST, MemoryLocation::GpuToCpu)
    }

    pub(super) fn for_staging(gpu: &Arc<Gpu>, size_bytes: usize) -> Result<Self> {
        Self::new(gpu, "uploads", size_bytes, vk::BufferUsageFlags::TRANSFER_SRC, MemoryLocation::CpuToGpu)
    }

    fn new(
        gpu: &Arc<Gpu>,
        name: &str,
        size_bytes: usize,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self> {
        // Vulkan has no empty buffers, but a scene may have no lights or no meshes.
        let size_bytes = size_bytes.max(256);
        let info = vk::BufferCreateInfo::default().size(size_bytes as u64).usage(usage);
        let device = &gpu.device;
        // SAFETY: the buffer is new, and is bound once, to memory that meets its requirements.
        unsafe {
            let buffer = Owned::new(gpu, name, device.create_buffer(&info, None)?, ash::Device::destroy_buffer);
            let memory =
                Memory::new(gpu, name, device.get_buffer_memory_requirements(buffer.handle()), location, true)?;
            device.bind_buffer_memory(buffer.handle(), memory.allocation.memory(), memory.allocation.offset())?;
            Ok(Self { buffer, memory, size_bytes })
        }
    }

    pub fn handle(&self) -> vk::Buffer {
        self.buffer.handle()
    }

    pub fn size_bytes(&self) -> usize {
        self.size_bytes
    }

    /// The contents of a readback buffer, once the copy into it has finished.
    pub fn bytes(&self) -> &[u8] {
        self.memory.allocation.mapped_slice().expect("readback buffers are mapped")
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        self.memory.allocation.mapped_slice_mut().expect("staging buffers are mapped")
    }
}
