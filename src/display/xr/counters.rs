//! The runtime's own performance counters, from `XR_META_performance_metrics`.
//!
//! They are only recorded: runtimes sample them as they please, and the specification warns against adapting to them.

use std::ptr;

use openxr::{
    self as xr,
    raw::PerformanceMetricsMETA,
    sys::{self, PerformanceMetricsCounterFlagsMETA as Flags, PerformanceMetricsCounterUnitMETA as Unit},
};

pub(super) struct Counters {
    functions: PerformanceMetricsMETA,
    named: Vec<(String, xr::Path)>,
}

impl Counters {
    /// Nothing if the runtime has none, or will not give them.
    pub fn start(session: &xr::Session<xr::Vulkan>) -> Option<Self> {
        let instance = session.instance();
        let functions = instance.exts().meta_performance_metrics?;
        let (ty, enabled) = (sys::PerformanceMetricsStateMETA::TYPE, true.into());
        let (enumerate, mut count) = (functions.enumerate_performance_metrics_counter_paths, 0);
        // SAFETY: the handles are live, and `paths` has the capacity that the second call is told.
        let paths = unsafe {
            let state = sys::PerformanceMetricsStateMETA { ty, next: ptr::null(), enabled };
            succeeded((functions.set_performance_metrics_state)(session.as_raw(), &state))?;
            succeeded(enumerate(instance.as_raw(), 0, &mut count, ptr::null_mut()))?;
            let mut paths = vec![xr::Path::NULL; count as usize];
            succeeded(enumerate(instance.as_raw(), count, &mut count, paths.as_mut_ptr()))?;
            paths
        };
        let named = |path| {
            let name = instance.path_to_string(path).ok()?;
            Some((name.trim_start_matches("/perfmetrics_meta/").to_owned(), path))
        };
        Some(Self { functions, named: paths.into_iter().filter_map(named).collect() })
    }

    /// Those that have a value, as in `app/gpu_frametime=5.2ms compositor/dropped_frame_count=3`.
    pub fn read(&self, session: &xr::Session<xr::Vulkan>) -> String {
        let read = |(name, path): &(String, xr::Path)| {
            let mut counter = sys::PerformanceMetricsCounterMETA {
                ty: sys::PerformanceMetricsCounterMETA::TYPE,
                next: ptr::null(),
                counter_flags: Flags::EMPTY,
                counter_unit: Unit::GENERIC,
                uint_value: 0,
                float_value: 0.0,
            };
            // SAFETY: the session is live, and `start` has turned its counters on.
            succeeded(unsafe {
                (self.functions.query_performance_metrics_counter)(session.as_raw(), *path, &mut counter)
            })?;
            let unit = match counter.counter_unit {
                Unit::PERCENTAGE => "%",
                Unit::MILLISECONDS => "ms",
                Unit::BYTES => "B",
                Unit::HERTZ => "Hz",
                _ => "",
            };
            match counter.counter_flags {
                flags if flags.contains(Flags::FLOAT_VALUE_VALID) => {
                    Some(format!("{name}={}{unit}", counter.float_value))
                }
                flags if flags.contains(Flags::UINT_VALUE_VALID) => {
                    Some(format!("{name}={}{unit}", counter.uint_value))
                }
                _ => None,
            }
        };
        self.named.iter().filter_map(read).collect::<Vec<_>>().join(" ")
    }
}

fn succeeded(result: sys::Result) -> Option<()> {
    (result.into_raw() >= 0).then_some(())
}
