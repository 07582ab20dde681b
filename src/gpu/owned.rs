//! Ownership of Vulkan objects. Dropping one queues it until no recorded commands can be using it.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::{Arc, atomic::Ordering},
};

use anyhow::{Context, Result};
use ash::vk;
use gpu_allocator::{
    MemoryLocation,
    vulkan::{Allocation, AllocationCreateDesc, AllocationScheme},
};

use super::{Gpu, device::lock};

type Destroy = Box<dyn FnOnce(&Gpu) + Send>;

#[derive(Default)]
pub(super) struct Retired {
    tickets_issued: u64,
    open_tickets: BTreeSet<u64>,
    /// Each with the number of tickets issued before it was dropped.
    waiting: VecDeque<(u64, Destroy)>,
}

impl Gpu {
    fn retire(&self, destroy: impl FnOnce(&Gpu) + Send + 'static) {
        let mut retired = lock(&self.retired);
        let issued = retired.tickets_issued;
        retired.waiting.push_back((issued, Box::new(destroy)));
    }

    pub(super) fn destroy_retired(&self) {
        let mut retired = lock(&self.retired);
        let oldest_open = retired.open_tickets.first().copied().unwrap_or(u64::MAX);
        while let Some((_, destroy)) = retired.waiting.pop_front_if(|(issued, _)| *issued <= oldest_open) {
            destroy(self);
        }
    }
}

/// Held from the start of a recording until the GPU has run it. Nothing dropped meanwhile is destroyed.
pub(super) struct Ticket {
    gpu: Arc<Gpu>,
    number: u64,
}

impl Ticket {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        let mut retired = lock(&gpu.retired);
        let number = retired.tickets_issued;
        retired.tickets_issued += 1;
        retired.open_tickets.insert(number);
        Self { gpu: gpu.clone(), number }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        lock(&self.gpu.retired).open_tickets.remove(&self.number);
        self.gpu.destroy_retired();
    }
}

/// One of ash's `destroy_*` methods.
type Destructor<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks>);

pub struct Owned<H: vk::Handle + Copy + Send + 'static> {
    pub(super) gpu: Arc<Gpu>,
    handle: H,
    destructor: Destructor<H>,
}

impl<H: vk::Handle + Copy + Send + 'static> Owned<H> {
    /// # Safety
    /// `handle` must be a new object of `gpu` that nothing else destroys, and `destructor` the one for its type.
    pub unsafe fn new(gpu: &Arc<Gpu>, name: &str, handle: H, destructor: Destructor<H>) -> Self {
        gpu.register(handle, name);
        Self { gpu: gpu.clone(), handle, destructor }
    }

    pub fn handle(&self) -> H {
        self.handle
    }
}

impl<H: vk::Handle + Copy + Send + 'static> Drop for Owned<H> {
    fn drop(&mut self) {
        let (handle, destructor) = (self.handle, self.destructor);
        // SAFETY: this was the only owner, and retiring waits for the GPU.
        self.gpu.retire(move |gpu| unsafe { destructor(&gpu.device, handle, None) });
    }
}

pub(super) struct Memory {
    gpu: Arc<Gpu>,
    pub allocation: Allocation,
}

impl Memory {
    pub fn new(
        gpu: &Arc<Gpu>,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Self> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let request = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation = gpu.allocator().allocate(&request).with_context(|| {
            format!(
                "the GPU has no room for {name} ({} MiB); close other programs, or lower image.msaa, \
                 governor.max_scale or shadows.atlas_size",
                requirements.size >> 20
            )
        })?;
        gpu.allocated_bytes.fetch_add(allocation.size(), Ordering::Relaxed);
        Ok(Self { gpu: gpu.clone(), allocation })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let allocation = std::mem::take(&mut self.allocation);
        self.gpu.retire(move |gpu| {
            gpu.allocated_bytes.fetch_sub(allocation.size(), Ordering::Relaxed);
            if let Err(error) = gpu.allocator().free(allocation) {
                log::warn!("GPU memory was not freed: {error}");
            }
        });
    }
}
