//! A JSON array that other parts of the file index.

use std::marker::PhantomData;
use std::ops::Deref;

use anyhow::{Context, Result};
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::DAMAGED;
use crate::scene::limits::MAX_PARTS;

/// Parsing stops at `MAX_PARTS` entries: three bytes of JSON can become hundreds in memory.
pub struct List<T>(Vec<T>);

impl<T> List<T> {
    /// `name` is the array's name in the file.
    pub fn at(&self, name: &str, index: usize) -> Result<&T> {
        self.0.get(index).with_context(|| format!("{name}[{index}] does not exist; {DAMAGED}"))
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(ListVisitor(PhantomData))
    }
}

struct ListVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ListVisitor<T> {
    type Value = List<T>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<List<T>, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = sequence.next_element()? {
            if entries.len() == MAX_PARTS {
                return Err(A::Error::custom(format!("more entries than the limit of {MAX_PARTS}")));
            }
            entries.push(entry);
        }
        Ok(List(entries))
    }
}
