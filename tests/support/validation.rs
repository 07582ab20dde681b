//! Turning on the validation layers of both APIs from outside a program, and hearing them.

pub const ENVIRONMENT: [(&str, &str); 4] = [
    ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"),
    ("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"),
    ("XR_ENABLE_API_LAYERS", "XR_APILAYER_LUNARG_core_validation"),
    ("XR_CORE_VALIDATION_EXPORT_TYPE", "text"),
];

/// The lines of a program's output that come from either layer.
pub fn complaints(output: &str) -> Vec<&str> {
    let marks = ["Validation Error", "Validation Warning", "Validation Performance", "[VALID_ERROR", "[VALID_WARNING"];
    output.lines().filter(|line| marks.iter().any(|mark| line.contains(mark))).collect()
}

#[track_caller]
pub fn assert_silent(output: &str) {
    assert!(complaints(output).is_empty(), "validation complained:\n{output}");
}
