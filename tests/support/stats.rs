//! Reading a `--stats` file while it is being written.

use std::path::Path;

use glam::Vec3;

#[derive(Clone, Debug, serde::Deserialize)]
pub struct Row {
    pub frame: u64,
    pub time_s: f32,
    pub eyes: u32,
    pub width: u32,
    pub height: u32,
    pub scale: f32,
    pub budget_ms: Option<f32>,
    pub missed: Option<u8>,
    pub low_resource: Option<u8>,
    pub gpu_ms: f32,
    pub objects_created: u64,
    pub gpu_memory_kib: u64,
    x: f32,
    y: f32,
    z: f32,
    pub heading_deg: f32,
    pub runtime_counters: String,
}

impl Row {
    pub fn head(&self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }
}

pub fn read(path: &Path) -> Vec<Row> {
    parse(&whole_lines(path))
}

/// Parses no other row, as a long run has many.
pub fn newest(path: &Path) -> Option<Row> {
    let text = whole_lines(path);
    parse(&format!("{}\n{}", text.split_once('\n')?.0, text.rsplit_once('\n')?.1)).pop()
}

fn whole_lines(path: &Path) -> String {
    let mut text = std::fs::read_to_string(path).unwrap_or_default();
    text.truncate(text.rfind('\n').unwrap_or(0));
    text
}

fn parse(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(|row| row.expect("a well-formed row")).collect()
}
