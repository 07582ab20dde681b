//! The custom properties with which artists annotate a file. A bad value warns and counts as absent.

use serde_json::Value;

use super::json;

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

    /// `T` is one of the types in `values`.
    pub fn get<T: TryFrom<Value, Error = &'static str>>(&mut self, key: &str) -> Option<T> {
        let value = self.sources.into_iter().flatten().find_map(|extras| extras.get(key))?;
        let warn = |rule| {
            let (label, value) = ((self.label)(), value.to_string());
            self.warnings.push(format!("{label}: `{key}` is {value:.60} and is ignored; it {rule}"));
        };
        T::try_from(value.clone()).map_err(warn).ok()
    }
}
