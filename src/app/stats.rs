//! The `--stats` file. `docs/running.md` explains the columns.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::config::Foveation;

#[derive(Serialize)]
pub struct Row {
    pub frame: u64,
    pub time_s: f32,
    pub eyes: u32,
    pub width: u32,
    pub height: u32,
    pub scale: f32,
    pub foveation: Foveation,
    pub level: Option<usize>,
    pub budget_ms: Option<f32>,
    pub missed: Option<u8>,
    pub low_resource: Option<u8>,
    pub gpu_ms: f32,
    pub wait_ms: f32,
    pub cpu_ms: f32,
    pub submit_ms: f32,
    pub objects_created: u64,
    pub gpu_memory_kib: u64,
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub heading_deg: f32,
    pub runtime_counters: Option<String>,
}

pub struct Stats {
    writer: csv::Writer<File>,
    path: PathBuf,
}

impl Stats {
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self { writer: csv::Writer::from_path(path).with_context(|| unwritable(path))?, path: path.into() })
    }

    /// Flushes, because runtimes kill programs that are slow to leave, and so that the file can be watched.
    pub fn write(&mut self, row: &Row) -> Result<()> {
        self.writer.serialize(row).and_then(|()| Ok(self.writer.flush()?)).with_context(|| unwritable(&self.path))
    }
}

fn unwritable(path: &Path) -> String {
    format!(
        "cannot write {}; give --stats a file in a folder that you may write to, on a disk with room",
        path.display()
    )
}
