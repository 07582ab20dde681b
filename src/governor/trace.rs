//! The scales and times of a run of frames: a governor's on a load, or those that `--stats` recorded.

use std::{collections::VecDeque, path::Path};

use anyhow::{Result, anyhow, ensure};
use glam::UVec2;
use serde::{Deserialize, Serialize};

use super::{Governor, Load, Observation, Timing, load, table::Table};
use crate::config::{self, Foveation};

/// A load runs on this headset, which reports no misses and whose compositor costs nothing.
const BUDGET_MS: f32 = 1000.0 / 90.0;
const SIZE_PX: UVec2 = UVec2::new(1512, 1680);
/// A frame's time is known this many frames later.
const DELAY_FRAMES: usize = 2;

pub struct Trace(pub Vec<TracedFrame>);

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct TracedFrame {
    pub frame: u64,
    pub scale: f32,
    pub gpu_ms: f32,
    #[serde(default, skip_serializing)]
    pub budget_ms: Option<f32>,
    /// 1 if the compositor said so.
    #[serde(default, skip_serializing)]
    missed: Option<u8>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    /// Unknown if no frame has a budget or the compositor's word.
    pub misses: Option<usize>,
    /// The mean square of the scale.
    pub pixels: f64,
    /// The sum of its changes, as logarithms.
    pub travel: f64,
}

impl Trace {
    pub fn simulate(config: &config::Governor, load: &Load) -> Self {
        let mut governor = Governor::new(&config::Governor { reserve_ms: 0.0, ..config.clone() }, SIZE_PX);
        let mut timings = VecDeque::from([None; DELAY_FRAMES]);
        let draw = |frame| {
            let (timing, foveation) = (timings.pop_front().flatten(), Foveation::Off);
            let seen = Observation { timing, budget_ms: BUDGET_MS, missed: false, low_resource: false, foveation };
            let scale = governor.update(&seen).scale;
            let gpu_ms = load.cost_ms(frame, scale);
            timings.push_back(Some(Timing { gpu_ms, scale, foveation }));
            TracedFrame { frame, scale, gpu_ms, budget_ms: Some(BUDGET_MS), missed: None }
        };
        Self((0..load.frames()).map(draw).collect())
    }

    /// Nothing if the file has a load's columns, or lacks `scale` or `gpu_ms`.
    pub fn parse(text: &str, path: &Path) -> Result<Option<Self>> {
        let (name, table) = (path.display(), Table::new(text, path)?);
        let has = |columns: [&str; 2]| columns.iter().all(|column| table.column(column).is_some());
        if has(load::COLUMNS) || !has(["scale", "gpu_ms"]) {
            return Ok(None);
        }
        let frames: Vec<TracedFrame> = table.read(|row, header| {
            let remedy = "mend that line, or record the file again with --stats";
            ensure!(row.len() >= header.len(), "the row is cut short; {remedy}");
            row.deserialize(Some(header)).map_err(|error| match error.kind() {
                // The reader's own message would name another line.
                csv::ErrorKind::Deserialize { err, .. } => {
                    let column = err.field().and_then(|at| header.get(at as usize)).unwrap_or("the row");
                    anyhow!("{column} cannot be read ({}); {remedy}", err.kind())
                }
                _ => error.into(),
            })
        })?;
        ensure!(!frames.is_empty(), "{name} has no frames; let vrlab draw some before it ends");
        let is_sound = |frame: &TracedFrame| {
            frame.scale > 0.0
                && [frame.scale, frame.gpu_ms, frame.budget_ms.unwrap_or(0.0)]
                    .iter()
                    .all(|value| (0.0..1e9).contains(value))
        };
        match frames.iter().find(|frame| !is_sound(frame)) {
            Some(frame) => {
                anyhow::bail!("{name}: frame {} has an impossible scale or time; mend or remove it", frame.frame)
            }
            None => Ok(Some(Self(frames))),
        }
    }

    pub fn score(&self) -> Score {
        let scales = || self.0.iter().map(|frame| f64::from(frame.scale));
        let is_judged = self.0.iter().any(|frame| frame.missed.is_some() || frame.budget_ms.is_some());
        Score {
            misses: is_judged.then(|| self.0.iter().filter(|frame| frame.is_missed()).count()),
            pixels: scales().map(|scale| scale * scale).sum::<f64>() / self.0.len() as f64,
            // An empty sum is -0.
            travel: scales().zip(scales().skip(1)).map(|(last, next)| (next / last).ln().abs()).sum::<f64>().abs(),
        }
    }

    /// The misses that the smallest scale would not have had.
    pub fn avoidable_misses(&self, load: &Load, min_scale: f32) -> usize {
        self.0.iter().filter(|frame| frame.is_missed() && load.cost_ms(frame.frame, min_scale) <= BUDGET_MS).count()
    }
}

impl TracedFrame {
    /// The compositor's word counts where there is one.
    pub fn is_missed(&self) -> bool {
        self.missed.map_or(self.budget_ms.is_some_and(|budget_ms| self.gpu_ms > budget_ms), |missed| missed == 1)
    }
}
