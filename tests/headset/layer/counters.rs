//! A made-up `XR_META_performance_metrics`, with a float, an integer, and a counter that has no value yet.
//!
//! SAFETY, for every function: its arguments are as the specification says.

use std::{
    ffi::CStr,
    mem::transmute,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use openxr::sys::{
    self, PerformanceMetricsCounterFlagsMETA as Flags, PerformanceMetricsCounterUnitMETA as Unit, Result as Code, pfn,
};

use super::openxr::answer;

pub const EXTENSION: &CStr = c"XR_META_performance_metrics";
const NAMES: [&CStr; 3] = [
    c"/perfmetrics_meta/app/gpu_frametime",
    c"/perfmetrics_meta/device/gpu_utilization",
    c"/perfmetrics_meta/compositor/dropped_frame_count",
];

static PATHS: OnceLock<[sys::Path; 3]> = OnceLock::new();
static IS_ENABLED: AtomicBool = AtomicBool::new(false);

pub fn function(name: &CStr) -> Option<pfn::VoidFunction> {
    let function = match name.to_bytes() {
        b"xrEnumeratePerformanceMetricsCounterPathsMETA" => enumerate as *const (),
        b"xrSetPerformanceMetricsStateMETA" => set_state as *const (),
        b"xrGetPerformanceMetricsStateMETA" => get_state as *const (),
        b"xrQueryPerformanceMetricsCounterMETA" => query as *const (),
        _ => return None,
    };
    // SAFETY: the caller turns it back into the type that goes with the name.
    Some(unsafe { transmute::<*const (), pfn::VoidFunction>(function) })
}

unsafe extern "system" fn enumerate(
    instance: sys::Instance,
    capacity: u32,
    count: *mut u32,
    out: *mut sys::Path,
) -> Code {
    let path = |name: &CStr| {
        let mut path = sys::Path::NULL;
        assert_eq!(unsafe { sys::string_to_path(instance, name.as_ptr(), &mut path) }, Code::SUCCESS);
        path
    };
    unsafe { answer(PATHS.get_or_init(|| NAMES.map(path)), capacity, count, out) }
}

unsafe extern "system" fn set_state(_: sys::Session, state: *const sys::PerformanceMetricsStateMETA) -> Code {
    IS_ENABLED.store(unsafe { (*state).enabled }.into(), Ordering::Relaxed);
    Code::SUCCESS
}

unsafe extern "system" fn get_state(_: sys::Session, state: *mut sys::PerformanceMetricsStateMETA) -> Code {
    unsafe { (*state).enabled = IS_ENABLED.load(Ordering::Relaxed).into() };
    Code::SUCCESS
}

unsafe extern "system" fn query(
    _: sys::Session,
    path: sys::Path,
    out: *mut sys::PerformanceMetricsCounterMETA,
) -> Code {
    if !IS_ENABLED.load(Ordering::Relaxed) {
        return Code::ERROR_VALIDATION_FAILURE;
    }
    let counter = unsafe { &mut *out };
    (counter.float_value, counter.uint_value) = (5.25, 3);
    (counter.counter_flags, counter.counter_unit) = match PATHS.get().unwrap().iter().position(|&known| known == path) {
        Some(0) => (Flags::ANY_VALUE_VALID | Flags::FLOAT_VALUE_VALID, Unit::MILLISECONDS),
        Some(1) => (Flags::EMPTY, Unit::PERCENTAGE),
        Some(_) => (Flags::ANY_VALUE_VALID | Flags::UINT_VALUE_VALID, Unit::GENERIC),
        None => return Code::ERROR_PATH_UNSUPPORTED,
    };
    Code::SUCCESS
}
