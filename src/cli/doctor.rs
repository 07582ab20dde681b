//! `vrlab doctor`.

use std::{fmt::Display, io::Write};

use anyhow::{Context, Result, ensure};

use super::{config_in_force, is_wrong_usage};
use crate::{
    config::{Config, Loaded},
    display::xr::{EyeSize, Headset, Loaders, Missing, Runtime, Session},
    gpu::{Gpu, Standalone},
};

#[derive(Default)]
struct Report {
    faults: u32,
}

/// A broken config is one more finding, and the other checks then go by the defaults.
pub fn execute(loaded: Result<Loaded>) -> Result<()> {
    let loaded = match loaded {
        Err(error) if is_wrong_usage(&error) => return Err(error),
        loaded => loaded,
    };
    let mut report = Report::default();
    let loaded = report.check("config", loaded, config_in_force);
    let config = loaded.map(|loaded| loaded.config).unwrap_or_default();
    report.check("GPU", Gpu::new(&Standalone, &[], &[]), |gpu| describe_gpu(gpu));
    check_openxr(&mut report, &config);
    ensure!(report.faults == 0, "{} of the checks failed; each says what to do", report.faults);
    Ok(())
}

/// Each check needs the one before it.
fn check_openxr(report: &mut Report, config: &Config) -> Option<()> {
    let runtime = Loaders::system().and_then(|loaders| Runtime::connect(&loaders));
    let runtime = report.check("runtime", runtime, |runtime| runtime.name.clone())?;
    let offered = &runtime.extensions;
    for (name, present, without) in [
        ("XR_KHR_vulkan_enable2", offered.khr_vulkan_enable2, "nothing works"),
        ("XR_KHR_visibility_mask", offered.khr_visibility_mask, "pixels that the lenses hide are drawn too"),
        ("XR_KHR_composition_layer_depth", offered.khr_composition_layer_depth, "headset.submit_depth is ignored"),
        ("XR_EXT_local_floor", offered.ext_local_floor, "the room set-up or headset.eye_height_m gives the floor"),
        ("XR_META_performance_metrics", offered.meta_performance_metrics, "--stats has none of the runtime's counters"),
        ("XR_FB_display_refresh_rate", offered.fb_display_refresh_rate, "the budget is the shortest period seen"),
    ] {
        line("extension", if present { name.into() } else { format!("{name} is absent, so {without}") });
    }

    let system = runtime.find_headset().and_then(|found| found.ok().context(Missing::Headset));
    let system = report.check("headset", system, |system| system.name.clone())?;
    let session = report.check("session", Session::open(system), |session| {
        let rate = session.refresh_hz.map_or(String::new(), |hz| format!(", at {hz} Hz"));
        format!("on {}{rate}", session.gpu.name())
    })?;
    report.check("size", EyeSize::of(&session, config), |size| {
        format!("{size}, and at most {}x{}", size.limit_px.x, size.limit_px.y)
    });
    report.check("colour", Headset::color_format(&session), |format| format!("{format:?}"));
    report.check("depth", Headset::depth_format(&session), |format| {
        format.map_or("none".into(), |format| format!("{format:?}"))
    })?;
    Some(())
}

fn describe_gpu(gpu: &Gpu) -> String {
    let version = gpu.properties.api_version;
    let (major, minor) = (ash::vk::api_version_major(version), ash::vk::api_version_minor(version));
    let is_cpu = gpu.properties.device_type == ash::vk::PhysicalDeviceType::CPU;
    format!(
        "{}, Vulkan {major}.{minor}, {} MiB, up to {}x MSAA, {} foveation{}",
        gpu.name(),
        gpu.memory_bytes() >> 20,
        gpu.supported_samples(8),
        if gpu.rate_maps.is_some() { "with" } else { "no" },
        if is_cpu { "; it runs on the CPU, so install a GPU's driver before using a headset" } else { "" }
    )
}

impl Report {
    fn check<T>(&mut self, subject: &str, found: Result<T>, describe: impl FnOnce(&T) -> String) -> Option<T> {
        match &found {
            Ok(found) => line(subject, describe(found)),
            Err(fault) => {
                self.faults += 1;
                line(subject, format_args!("FAULT: {fault:#}"));
            }
        }
        found.ok()
    }
}

fn line(subject: &str, finding: impl Display) {
    // With standard output closed, the exit status still tells the outcome.
    let _ = writeln!(std::io::stdout(), "{subject:11}{finding}");
}
