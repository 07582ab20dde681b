//! The custom properties with which artists annotate a file. A bad value warns and counts as absent.

use glam::Vec3;
use serde_json::Value;

use super::json;
use crate::scene::limits::MAX_MAGNITUDE;

pub struct Extras<'a> {
    /// The first that has a key wins.
    sources: [&'a json::Extras; 2],
    /// Names the owner for a warning.
    label: &'a dyn Fn() -> String,
    warnings: &'a mut Vec<String>,
}

impl<'a> Extras<'a> {
    pub fn new(sources: [&'a json::Extras; 2], label: &'a dyn Fn() -> String, warnings: &'a mut Vec<String>) -> Self {
        Self { sources, label, warnings }
    }

    /// Blender 3 writes booleans as numbers.
    pub fn flag(&mut self, key: &str) -> Option<bool> {
        self.get(key, "true, false, 1 or 0", |value| value.as_bool().or(value.as_f64().map(|number| number != 0.0)))
    }

    pub fn positive(&mut self, key: &str) -> Option<f32> {
        self.get(key, "a positive number", positive)
    }

    pub fn non_negative(&mut self, key: &str) -> Option<f32> {
        self.get(key, "a number, 0 or more", non_negative)
    }

    pub fn positive_pair(&mut self, key: &str) -> Option<[f32; 2]> {
        self.get(key, "two positive numbers", |value| numbers(value, positive)?.try_into().ok())
    }

    pub fn whole(&mut self, key: &str, min: u32, max: u32) -> Option<u32> {
        self.get(key, format_args!("a whole number from {min} to {max}"), |value| {
            value.as_f64().filter(|n| n.fract() == 0.0 && (min.into()..=max.into()).contains(n)).map(|n| n as u32)
        })
    }

    pub fn color(&mut self, key: &str) -> Option<Vec3> {
        self.get(key, "1, 3 or 4 numbers, none negative", |value| match numbers(value, non_negative)?[..] {
            [grey] => Some(Vec3::splat(grey)),
            [r, g, b] | [r, g, b, _] => Some(Vec3::new(r, g, b)),
            _ => None,
        })
    }

    fn get<T>(&mut self, key: &str, wanted: impl std::fmt::Display, read: impl Fn(&Value) -> Option<T>) -> Option<T> {
        let value = self.sources.into_iter().flatten().find_map(|extras| extras.get(key))?;
        read(value).or_else(|| {
            let (label, value) = ((self.label)(), value.to_string());
            self.warnings.push(format!("{label}: `{key}` is {value:.60} and is ignored; it must be {wanted}"));
            None
        })
    }
}

fn non_negative(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32).filter(|number| (0.0..=MAX_MAGNITUDE).contains(number))
}

fn positive(value: &Value) -> Option<f32> {
    non_negative(value).filter(|&number| number >= MAX_MAGNITUDE.recip())
}

/// A lone number counts as a list of one.
fn numbers(value: &Value, read: fn(&Value) -> Option<f32>) -> Option<Vec<f32>> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(read).collect()
}
