//! Offline light: a path tracer, and the lightmaps and probes that it fills. `docs/baking.md` describes them.

mod finish;
mod lamps;
pub mod lightmap;
mod maps;
mod picture;
mod sampling;
mod sides;
mod sources;
mod tracer;
mod world;

use anyhow::Result;
use indicatif::ProgressBar;

pub use self::{
    picture::{Camera, Picture},
    sampling::{Random, random},
    tracer::{Arrival, Gaze, Surface, Tracer},
};
use crate::scene::{Scene, baked::Bake};

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Quality {
    /// For trying lights out, in a sixth of the time
    Draft,
    #[default]
    Normal,
    /// Texels half as wide and less noise, in twelve times the time
    High,
}

/// What a quality asks for.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// At most, on the lightmapped surfaces themselves. Their margins come on top.
    pub texels: f32,
    pub finest_texel_m: f32,
    pub paths_a_texel: u32,
}

impl Quality {
    pub fn effort(self) -> Effort {
        match self {
            Self::Draft => Effort { texels: 1e5, finest_texel_m: 0.08, paths_a_texel: 32 },
            Self::Normal => Effort { texels: 4e5, finest_texel_m: 0.04, paths_a_texel: 64 },
            Self::High => Effort { texels: 16e5, finest_texel_m: 0.02, paths_a_texel: 192 },
        }
    }
}

/// The same scene, effort and seed give the same result on any number of threads. `bar` counts paths.
pub fn bake(scene: &Scene, effort: &Effort, seed: u64, bar: &ProgressBar) -> Result<Bake> {
    bar.set_message("preparing");
    let tracer = Tracer::for_baking(scene)?;
    let lightmaps = lightmap::Plan::new(&tracer, effort);
    bar.set_length(lightmaps.paths());
    bar.reset_eta();
    bar.set_message("lightmaps");
    Ok(Bake { lightmaps: lightmaps.bake(&tracer, seed, bar), ..Bake::default() })
}
