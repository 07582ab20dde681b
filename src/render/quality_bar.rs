//! The Lab's quality bar: a cell for each level, with the current one lit.

use std::sync::Arc;

use anyhow::Result;
use glam::Vec2;

use super::{
    Target, TargetSpec,
    overlay::{Overlay, Placement},
    pipelines::shader,
};
use crate::gpu::{Bindings, Gpu, Recorder};

/// As large as the Lab's, which is 1 × 0.1 m at 2 m.
const SIZE_TAN: Vec2 = Vec2::new(0.5, 0.05);
/// 14° up. The Lab's is 25° up, where many lenses blur.
const CENTRE_TAN: Vec2 = Vec2::new(0.0, 0.25);

#[derive(Clone, Copy)]
pub struct BarReading {
    pub level: usize,
    /// The first with a scale of 1 or more.
    pub default_level: usize,
    pub top_level: usize,
    pub is_over_budget: bool,
}

pub struct QualityBar(Overlay);

impl QualityBar {
    pub fn new(gpu: &Arc<Gpu>, target: &TargetSpec) -> Result<Self> {
        Overlay::new(Bindings::new(gpu, &[])?, shader!("quality_bar.frag"), target).map(Self)
    }

    pub fn record(&self, recorder: &mut Recorder, reading: BarReading, target: &Target) {
        let size_texels = Vec2::new((reading.top_level + 1) as f32, 1.0);
        let parameters = [reading.level as u32, reading.default_level as u32, reading.is_over_budget.into()];
        let placement = Placement { centre_tan: CENTRE_TAN, size_tan: SIZE_TAN, size_texels };
        self.0.record(recorder, &placement, parameters, target);
    }
}
