//! The Vulkan instance, device and queue.

use std::{
    ffi::{CStr, CString},
    mem::ManuallyDrop,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use anyhow::{Context, Result, bail};
use ash::{ext::debug_utils, khr::fragment_shading_rate, vk};
use gpu_allocator::{
    AllocationSizes,
    vulkan::{Allocator, AllocatorCreateDesc},
};

use super::{RateMaps, owned::Retired};

pub const INSTALL_A_DRIVER: &str =
    "no Vulkan driver was found; install your GPU maker's current driver (on Debian: mesa-vulkan-drivers)";

/// Makes the instance and the device. An OpenXR runtime insists on doing that, and on choosing the GPU.
pub trait Provider {
    fn entry(&self) -> Result<ash::Entry> {
        // SAFETY: the system's Vulkan loader is trusted, and a `Gpu` keeps it loaded for as long as it is used.
        unsafe { ash::Entry::load() }.context(INSTALL_A_DRIVER)
    }

    fn create_instance(&self, entry: &ash::Entry, info: &vk::InstanceCreateInfo) -> Result<ash::Instance> {
        // SAFETY: `info` is complete, and borrows all that it points to.
        unsafe { entry.create_instance(info, None) }.context(INSTALL_A_DRIVER)
    }

    fn physical_device(&self, instance: &ash::Instance) -> Result<vk::PhysicalDevice> {
        use vk::PhysicalDeviceType as Type;
        // SAFETY: these queries need only a live instance.
        let devices = unsafe { instance.enumerate_physical_devices() }.context(INSTALL_A_DRIVER)?;
        let best = devices.into_iter().min_by_key(|&device| {
            let properties = unsafe { instance.get_physical_device_properties(device) };
            let kind = properties.device_type;
            (properties.api_version < vk::API_VERSION_1_3, kind != Type::DISCRETE_GPU, kind == Type::CPU)
        });
        best.context(INSTALL_A_DRIVER)
    }

    fn create_device(
        &self,
        _entry: &ash::Entry,
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo,
    ) -> Result<ash::Device> {
        // SAFETY: `info` is complete, and the physical device is this instance's.
        unsafe { instance.create_device(physical_device, info, None) }.context("the GPU refused to start")
    }
}

/// Plain Vulkan, on the strongest GPU.
pub struct Standalone;

impl Provider for Standalone {}

pub struct Gpu {
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    pub device: ash::Device,
    pub queue_family: u32,
    /// Whether it can sample the BC formats.
    pub has_block_compression: bool,
    pub rate_maps: Option<RateMaps>,
    queue: Mutex<vk::Queue>,
    allocator: ManuallyDrop<Mutex<Allocator>>,
    pub(super) retired: Mutex<Retired>,
    pub(super) labels: Option<debug_utils::Device>,
    objects_created: AtomicU64,
    pub(super) allocated_bytes: AtomicU64,
}

impl Gpu {
    pub fn new(
        provider: &dyn Provider,
        instance_extensions: &[&CStr],
        device_extensions: &[&CStr],
    ) -> Result<Arc<Self>> {
        let entry = provider.entry()?;
        // SAFETY: a query without preconditions.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }.context(INSTALL_A_DRIVER)?;
        let has_labels = offered.iter().any(|found| found.extension_name_as_c_str() == Ok(debug_utils::NAME));
        let extensions = instance_extensions.iter().copied().chain(has_labels.then_some(debug_utils::NAME));
        let extensions: Vec<_> = extensions.map(CStr::as_ptr).collect();
        let application = vk::ApplicationInfo::default().application_name(c"vrlab").api_version(vk::API_VERSION_1_3);
        let info =
            vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&extensions);
        let instance = provider.create_instance(&entry, &info)?;

        let opened = Self::open(provider, entry.clone(), instance.clone(), device_extensions, has_labels);
        // SAFETY: a failed `open` leaves nothing of the instance behind, and `entry` keeps the loader in memory.
        opened.map(Arc::new).inspect_err(|_| unsafe { instance.destroy_instance(None) })
    }

    fn open(
        provider: &dyn Provider,
        entry: ash::Entry,
        instance: ash::Instance,
        extensions: &[&CStr],
        has_labels: bool,
    ) -> Result<Self> {
        let physical_device = provider.physical_device(&instance)?;
        // SAFETY: these queries need only a live physical device.
        let (properties, families) = unsafe {
            (
                instance.get_physical_device_properties(physical_device),
                instance.get_physical_device_queue_family_properties(physical_device),
            )
        };
        let too_old = || {
            format!(
                "{} lacks Vulkan 1.3 with multiview and descriptor indexing; update its driver or use a newer GPU",
                device_name(&properties)
            )
        };
        let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(needed));
        let queue_family = family.with_context(too_old)? as u32;
        if properties.api_version < vk::API_VERSION_1_3 || !has_optional_features(&instance, physical_device) {
            bail!(too_old());
        }

        // Monado chains a timeline semaphore struct of its own, which rules out the combined 1.2 struct.
        let mut multiview = vk::PhysicalDeviceMultiviewFeatures::default().multiview(true);
        let mut indexing = vk::PhysicalDeviceDescriptorIndexingFeatures::default().runtime_descriptor_array(true);
        // Runtimes use timeline semaphores, and cannot always turn them on themselves.
        let mut timeline = vk::PhysicalDeviceTimelineSemaphoreFeatures::default().timeline_semaphore(true);
        let mut vulkan13 = vk::PhysicalDeviceVulkan13Features::default()
            .dynamic_rendering(true)
            .synchronization2(true)
            .maintenance4(true)
            .shader_demote_to_helper_invocation(true);
        // SAFETY: the query needs only a live physical device.
        let has_block_compression =
            unsafe { instance.get_physical_device_features(physical_device) }.texture_compression_bc == vk::TRUE;
        let features = vk::PhysicalDeviceFeatures::default()
            .texture_compression_bc(has_block_compression)
            .sampler_anisotropy(true)
            .depth_clamp(true)
            .dual_src_blend(true)
            .shader_sampled_image_array_dynamic_indexing(true)
            .shader_storage_image_extended_formats(true);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
        let rate_maps = RateMaps::of(&instance, physical_device);
        let mut rates =
            vk::PhysicalDeviceFragmentShadingRateFeaturesKHR::default().attachment_fragment_shading_rate(true);
        let extensions = extensions.iter().copied().chain(rate_maps.map(|_| fragment_shading_rate::NAME));
        let extensions: Vec<_> = extensions.map(CStr::as_ptr).collect();
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features)
            .push_next(&mut multiview)
            .push_next(&mut indexing)
            .push_next(&mut timeline)
            .push_next(&mut vulkan13);
        let info = if rate_maps.is_some() { info.push_next(&mut rates) } else { info };
        let device = provider.create_device(&entry, &instance, physical_device, &info)?;

        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(32 << 20, 8 << 20),
        })?;
        Ok(Self {
            // SAFETY: the device was created with this queue.
            queue: Mutex::new(unsafe { device.get_device_queue(queue_family, 0) }),
            labels: has_labels.then(|| debug_utils::Device::new(&instance, &device)),
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            retired: Mutex::default(),
            objects_created: AtomicU64::new(0),
            allocated_bytes: AtomicU64::new(0),
            entry,
            instance,
            physical_device,
            properties,
            device,
            queue_family,
            has_block_compression,
            rate_maps,
        })
    }

    pub fn name(&self) -> String {
        device_name(&self.properties)
    }

    /// The one queue. Hold the guard across anything that may use it, the OpenXR calls that do included.
    pub fn lock_queue(&self) -> MutexGuard<'_, vk::Queue> {
        lock(&self.queue)
    }

    pub fn wait_idle(&self) -> Result<()> {
        let queue = self.lock_queue();
        // SAFETY: the queue is locked.
        Ok(unsafe { self.device.queue_wait_idle(*queue) }?)
    }

    /// The highest sample count, up to `wanted`, that colour and depth targets both offer.
    pub fn supported_samples(&self, wanted: u32) -> u32 {
        let limits = &self.properties.limits;
        let offered = (limits.framebuffer_color_sample_counts & limits.framebuffer_depth_sample_counts).as_raw();
        [8, 4, 2].into_iter().find(|&count| count <= wanted && offered & count != 0).unwrap_or(1)
    }

    /// The size of the GPU's own memory.
    pub fn memory_bytes(&self) -> u64 {
        // SAFETY: the query needs only a live physical device.
        let memory = unsafe { self.instance.get_physical_device_memory_properties(self.physical_device) };
        let heaps = memory.memory_heaps_as_slice().iter();
        heaps
            .filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL))
            .map(|heap| heap.size)
            .max()
            .unwrap_or(0)
    }

    /// Bytes taken from the driver for buffers and images.
    pub fn reserved_bytes(&self) -> u64 {
        self.allocator().capacity()
    }

    /// The part of that which they occupy. It takes no lock, so a frame may ask while a scene loads.
    pub fn allocated_bytes(&self) -> u64 {
        self.allocated_bytes.load(Ordering::Relaxed)
    }

    /// Counts every Vulkan object made through this layer. It stands still in a steady frame.
    pub fn objects_created(&self) -> u64 {
        self.objects_created.load(Ordering::Relaxed)
    }

    pub(super) fn allocator(&self) -> MutexGuard<'_, Allocator> {
        lock(&self.allocator)
    }

    /// Counts a new object, and names it for debuggers and validation messages.
    pub(super) fn register(&self, handle: impl vk::Handle, name: &str) {
        self.objects_created.fetch_add(1, Ordering::Relaxed);
        if let (Some(labels), Ok(name)) = (&self.labels, CString::new(name)) {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
            // SAFETY: the object is new, so no other thread has it. A missing name harms nothing.
            let _ = unsafe { labels.set_debug_utils_object_name(&info) };
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // A lost device fails the wait, but runs nothing either.
        let _ = self.wait_idle();
        self.destroy_retired();
        // SAFETY: every object holds an `Arc` of the GPU, so none is left.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

/// Clean-up must still run after another thread has panicked.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn device_name(properties: &vk::PhysicalDeviceProperties) -> String {
    properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether the device has those of our features that Vulkan 1.3 does not promise.
fn has_optional_features(instance: &ash::Instance, physical_device: vk::PhysicalDevice) -> bool {
    let mut indexing = vk::PhysicalDeviceDescriptorIndexingFeatures::default();
    let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut indexing);
    // SAFETY: the device has Vulkan 1.3, so it knows both structs.
    unsafe { instance.get_physical_device_features2(physical_device, &mut all) };
    let core = all.features;
    [
        core.sampler_anisotropy,
        core.depth_clamp,
        core.dual_src_blend,
        core.shader_sampled_image_array_dynamic_indexing,
        core.shader_storage_image_extended_formats,
        indexing.runtime_descriptor_array,
    ]
    .iter()
    .all(|&feature| feature == vk::TRUE)
}
