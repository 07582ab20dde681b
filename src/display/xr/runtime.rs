//! Finding the OpenXR runtime and its headset, and letting it make the Vulkan device.

use anyhow::{Context, Result, anyhow, ensure};
use ash::vk::{self, Handle};
use openxr::{self as xr, sys::platform::VkGetInstanceProcAddr};

use super::profiles::PROFILES;
use crate::gpu::{INSTALL_A_DRIVER, Provider, Standalone};

/// The ways into the two APIs. Tests wrap them, to make a runtime or a driver misbehave.
#[derive(Clone)]
pub struct Loaders {
    pub openxr: xr::Entry,
    pub vulkan: fn() -> Result<ash::Entry>,
}

impl Loaders {
    /// The OpenXR loader that is linked in, and the system's Vulkan loader.
    pub fn system() -> Result<Self> {
        Ok(Self { openxr: xr::Entry::linked(&())?, vulkan: || Standalone.entry() })
    }
}

/// Why there is no headset to draw on.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Missing {
    #[error(
        "no OpenXR runtime is set up; install SteamVR, then in its settings choose \
         OpenXR > Set SteamVR as OpenXR Runtime"
    )]
    Runtime,
    #[error("the OpenXR runtime does not support Vulkan (XR_KHR_vulkan_enable2); make SteamVR the active runtime")]
    VulkanSupport,
    #[error(
        "the OpenXR runtime is installed but did not start; start it (SteamVR, or monado-service) with the headset on"
    )]
    Service,
    #[error("the OpenXR runtime found no headset; connect it, switch it on, and check that the runtime shows it")]
    Headset,
}

pub struct Runtime {
    pub instance: xr::Instance,
    pub name: String,
    /// Those of the extensions that we use which it offers.
    pub extensions: Box<xr::ExtensionSet>,
    vulkan: fn() -> Result<ash::Entry>,
}

impl Runtime {
    pub fn connect(loaders: &Loaders) -> Result<Self> {
        let mut wanted = xr::ExtensionSet::default();
        wanted.khr_vulkan_enable2 = true;
        wanted.khr_composition_layer_depth = true;
        wanted.khr_visibility_mask = true;
        wanted.ext_local_floor = true;
        wanted.fb_display_refresh_rate = true;
        wanted.other.extend(PROFILES.iter().filter_map(|profile| profile.extension.map(Vec::from)));
        wanted.meta_performance_metrics = true;
        let extensions = loaders.openxr.enumerate_extensions().context(Missing::Runtime)?.intersection(&wanted);
        ensure!(extensions.khr_vulkan_enable2, Missing::VulkanSupport);
        // SteamVR refuses 1.1.
        let api_version = xr::Version::new(1, 0, 0);
        let application = xr::ApplicationInfo { application_name: "vrlab", api_version, ..Default::default() };
        let instance = loaders.openxr.create_instance(&application, &extensions, &[], &()).context(Missing::Service)?;
        let xr::InstanceProperties { runtime_name, runtime_version } = instance.properties()?;
        Ok(Self {
            instance,
            name: format!("{runtime_name} {runtime_version}"),
            extensions: Box::new(extensions),
            vulkan: loaders.vulkan,
        })
    }

    /// Hands the runtime back if it has no headset at the moment.
    pub fn find_headset(self) -> Result<Result<System, Self>> {
        match self.instance.system(xr::FormFactor::HEAD_MOUNTED_DISPLAY) {
            Err(xr::sys::Result::ERROR_FORM_FACTOR_UNAVAILABLE) => Ok(Err(self)),
            Err(error) => Err(error).context(Missing::Service),
            Ok(id) => Ok(Ok(System { name: self.instance.system_properties(id)?.system_name, runtime: self, id })),
        }
    }
}

/// A runtime with a headset.
pub struct System {
    pub runtime: Runtime,
    pub id: xr::SystemId,
    pub name: String,
}

impl Provider for System {
    fn entry(&self) -> Result<ash::Entry> {
        (self.runtime.vulkan)()
    }

    fn create_instance(&self, entry: &ash::Entry, info: &vk::InstanceCreateInfo) -> Result<ash::Instance> {
        let runtime = &self.runtime.instance;
        // The maximum is only what the runtime was tested with. SteamVR says 1.2 and runs 1.3.
        let tested = runtime.graphics_requirements::<xr::Vulkan>(self.id)?.max_api_version_supported;
        if (tested.major(), tested.minor()) < (1, 3) {
            log::warn!(
                "the runtime vouches only for Vulkan {tested}; vrlab uses 1.3, which usually works all the same"
            );
        }
        // SAFETY: `info` is complete, and a handle that comes back is an instance of this loader.
        unsafe {
            let made = runtime.create_vulkan_instance(self.id, proc_addr(entry), std::ptr::from_ref(info).cast());
            let handle = flatten(made).context(INSTALL_A_DRIVER)?;
            Ok(ash::Instance::load(entry.static_fn(), vk::Instance::from_raw(handle as u64)))
        }
    }

    fn physical_device(&self, instance: &ash::Instance) -> Result<vk::PhysicalDevice> {
        // SAFETY: the instance is the one that the runtime made.
        let found = unsafe { self.runtime.instance.vulkan_graphics_device(self.id, instance.handle().as_raw() as _) };
        let found = found.map_err(|error| {
            anyhow!("Vulkan does not list the GPU that the headset is plugged into; install that GPU's driver: {error}")
        });
        Ok(vk::PhysicalDevice::from_raw(found? as u64))
    }

    fn create_device(
        &self,
        entry: &ash::Entry,
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo,
    ) -> Result<ash::Device> {
        let (physical_device, info) = (physical_device.as_raw() as _, std::ptr::from_ref(info).cast());
        // SAFETY: `info` is complete, and a handle that comes back is a device of this instance.
        unsafe {
            let made = self.runtime.instance.create_vulkan_device(self.id, proc_addr(entry), physical_device, info);
            let handle = flatten(made).context("the headset's GPU refused to start; update its driver")?;
            Ok(ash::Device::load(instance.fp_v1_0(), vk::Device::from_raw(handle as u64)))
        }
    }
}

fn proc_addr(entry: &ash::Entry) -> VkGetInstanceProcAddr {
    // SAFETY: the two crates spell the same C function type differently.
    unsafe { std::mem::transmute(entry.static_fn().get_instance_proc_addr) }
}

/// Either API may fail in a call that goes through both.
fn flatten<T>(made: xr::Result<Result<T, i32>>) -> Result<T> {
    Ok(made?.map_err(vk::Result::from_raw)?)
}
