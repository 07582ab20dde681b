//! A GPU under Khronos' validation layer. Any message from it fails the test.

use std::{
    ffi::c_void,
    ptr,
    sync::{Arc, Mutex, OnceLock},
};

use anyhow::{Context, Result};
use ash::{ext::debug_utils, vk};
use vrlab::gpu::{Buffer, Gpu, Provider};

pub struct ValidatedGpu {
    pub gpu: Arc<Gpu>,
    layer: Box<Layer>,
}

#[derive(Default)]
struct Layer {
    messenger: OnceLock<vk::DebugUtilsMessengerEXT>,
    messages: Mutex<Vec<String>>,
}

impl ValidatedGpu {
    pub fn open() -> Self {
        let layer = Box::<Layer>::default();
        let gpu = Gpu::new(&*layer, &[], &[]).expect("scripts/test provides a Vulkan driver and the validation layer");
        Self { gpu, layer }
    }

    pub fn assert_silent(&self) {
        let messages = self.take_messages();
        assert!(messages.is_empty(), "validation complained:\n{}", messages.join("\n"));
    }

    fn take_messages(&self) -> Vec<String> {
        std::mem::take(&mut self.layer.messages.lock().unwrap())
    }
}

impl Drop for ValidatedGpu {
    fn drop(&mut self) {
        let utils = debug_utils::Instance::new(&self.gpu.entry, &self.gpu.instance);
        // SAFETY: the messenger is this instance's, and no other thread uses either.
        unsafe { utils.destroy_debug_utils_messenger(*self.layer.messenger.wait(), None) };
        if !std::thread::panicking() {
            self.assert_silent();
        }
    }
}

impl Provider for Layer {
    fn create_instance(&self, entry: &ash::Entry, info: &vk::InstanceCreateInfo) -> Result<ash::Instance> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type};
        let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
        let mut features = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        let info = info.enabled_layer_names(&layers).push_next(&mut features);
        let messenger = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(keep_message))
            .user_data(ptr::from_ref(self).cast_mut().cast());
        // SAFETY: both descriptions are complete, and `self` is boxed and outlives the messenger.
        unsafe {
            let instance = entry.create_instance(&info, None).context("no validated Vulkan instance")?;
            let messenger =
                debug_utils::Instance::new(entry, &instance).create_debug_utils_messenger(&messenger, None)?;
            self.messenger.get_or_init(|| messenger);
            Ok(instance)
        }
    }
}

unsafe extern "system" fn keep_message(
    _severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _type: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    layer: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes a valid message, and the pointer that `create_instance` gave it.
    let (message, layer) = unsafe { ((*data).message_as_c_str(), &*layer.cast::<Layer>()) };
    layer.messages.lock().unwrap().push(message.unwrap_or_default().to_string_lossy().into_owned());
    vk::FALSE
}

#[test]
fn a_missing_barrier_is_reported() -> Result<()> {
    let validated = ValidatedGpu::open();
    let buffer = Buffer::for_readback(&validated.gpu, "written twice", 4)?;
    validated.gpu.run(|recorder| recorder.upload(&buffer, &[1u32]).and(recorder.upload(&buffer, &[2u32])))?;
    let messages = validated.take_messages();
    assert!(messages.iter().any(|message| message.contains("SYNC-HAZARD-WRITE-AFTER-WRITE")), "{messages:?}");
    Ok(())
}
