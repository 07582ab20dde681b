//! What a GPU offers for shading several pixels at once, by a map: `VK_KHR_fragment_shading_rate`.

use ash::{khr::fragment_shading_rate, vk};
use glam::UVec2;

#[derive(Clone, Copy, Debug)]
pub struct RateMaps {
    /// The pixels that one texel of a map stands for.
    pub texel_px: UVec2,
    /// Whether each eye may have a map of its own.
    pub are_layered: bool,
}

impl RateMaps {
    pub(super) fn of(instance: &ash::Instance, device: vk::PhysicalDevice) -> Option<Self> {
        // SAFETY: the query needs only a live physical device.
        let offered = unsafe { instance.enumerate_device_extension_properties(device) }.ok()?;
        offered.iter().find(|found| found.extension_name_as_c_str() == Ok(fragment_shading_rate::NAME))?;
        let mut features = vk::PhysicalDeviceFragmentShadingRateFeaturesKHR::default();
        let mut limits = vk::PhysicalDeviceFragmentShadingRatePropertiesKHR::default();
        // SAFETY: the device has the extension, so it knows both structs.
        unsafe {
            let (all_features, all_limits) =
                (vk::PhysicalDeviceFeatures2::default(), vk::PhysicalDeviceProperties2::default());
            instance.get_physical_device_features2(device, &mut all_features.push_next(&mut features));
            instance.get_physical_device_properties2(device, &mut all_limits.push_next(&mut limits));
        }
        let (least, most) = (
            limits.min_fragment_shading_rate_attachment_texel_size,
            limits.max_fragment_shading_rate_attachment_texel_size,
        );
        (features.attachment_fragment_shading_rate == vk::TRUE).then(|| Self {
            // Finer than 16 would only take longer to fill.
            texel_px: UVec2::new(least.width, least.height)
                .max(UVec2::new(most.width, most.height).min(UVec2::splat(16))),
            are_layered: limits.layered_shading_rate_attachments == vk::TRUE,
        })
    }

    /// The texel that asks for fragments of this size: 1, 2 or 4 pixels a side.
    pub fn encode(fragment_px: UVec2) -> u8 {
        (fragment_px.x.ilog2() << 2 | fragment_px.y.ilog2()) as u8
    }
}
