//! Made-up GPU times, read from a CSV file, that stand in for measured ones.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::table::Table;
use crate::config::files;

pub(super) const COLUMNS: [&str; 2] = ["fixed_ms", "pixel_ms"];
/// A quarter of an hour. Sums and plots of much longer times overflow.
const LONGEST_MS: f32 = 1e6;

/// For each frame, the cost that the scale leaves alone and the cost of the pixels at scale 1. Never empty.
#[derive(Clone, Debug)]
pub struct Load(pub(super) Vec<[f32; 2]>);

impl Load {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&files::read_text(path)?, path)
    }

    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let (name, table) = (path.display(), Table::new(text, path)?);
        let [Some(fixed), Some(pixel)] = COLUMNS.map(|column| table.column(column)) else {
            anyhow::bail!("{name}:1: the first line must name the columns fixed_ms and pixel_ms, with commas between");
        };
        let frames = table.read(|row, header| {
            let cost_ms = |column: usize| {
                let written = row.get(column).unwrap_or("");
                written.parse().ok().filter(|ms| (0.0..=LONGEST_MS).contains(ms)).with_context(|| {
                    format!("{} is {written:?}; write milliseconds up to {LONGEST_MS}, such as 1.5", &header[column])
                })
            };
            Ok([cost_ms(fixed)?, cost_ms(pixel)?])
        })?;
        ensure!(!frames.is_empty(), "{name} has no frames; add a row for each, such as 1.5,6.0");
        Ok(Self(frames))
    }

    pub fn frames(&self) -> u64 {
        self.0.len() as u64
    }

    /// The load repeats after its last row.
    pub fn cost_ms(&self, frame: u64, scale: f32) -> f32 {
        let [fixed_ms, pixel_ms] = self.0[(frame % self.0.len() as u64) as usize];
        fixed_ms + pixel_ms * scale * scale
    }
}
