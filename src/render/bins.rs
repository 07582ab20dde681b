//! The pass that sorts lights into bins.

use anyhow::Result;

use super::pipelines::{Workshop, shader};
use crate::{
    gpu::{Pipeline, Recorder, Usage},
    plan::Plan,
    shader_data::REFERENCE,
};

pub struct Bins {
    /// Absent where nothing reads the bins.
    pipeline: Option<Pipeline>,
}

impl Bins {
    pub fn new(workshop: &Workshop) -> Result<Self> {
        let needed = workshop.specialization.bin_words > 0 && workshop.specialization.options & REFERENCE == 0;
        Ok(Self { pipeline: needed.then(|| workshop.compute(shader!("bins.comp"))).transpose()? })
    }

    pub fn record(&self, recorder: &mut Recorder, plan: &Plan, eyes: usize) {
        let Some(pipeline) = self.pipeline.as_ref().filter(|_| plan.frame.light_count > 0) else { return };
        recorder.barrier(Usage::ShaderRead, Usage::ComputeWrite);
        recorder.bind_pipeline(pipeline);
        recorder.dispatch(plan.bin_tiles.extend(eyes as u32));
        recorder.barrier(Usage::ComputeWrite, Usage::ShaderRead);
    }
}
