//! Offline light: a path tracer, and the lightmaps and probes that it fills. `docs/baking.md` describes them.

mod finish;
pub mod grid;
mod lamps;
pub mod lightmap;
mod maps;
mod picture;
mod pools;
pub mod reflections;
mod rooms;
mod sampling;
mod sides;
mod sources;
mod tracer;
mod world;

use anyhow::Result;
use indicatif::ProgressBar;

pub use self::{
    picture::Picture,
    sampling::{Random, random},
    tracer::{Arrival, Gaze, Surface, Tracer},
};
use crate::scene::{Scene, baked::Bake};

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Quality {
    /// For trying lights out, in a third of the time
    Draft,
    #[default]
    Normal,
    /// Texels half as wide and less noise, in ten times the time
    High,
}

/// What a quality asks for.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// At most, on the lightmapped surfaces themselves. Their margins come on top.
    pub texels: f32,
    pub finest_texel_m: f32,
    pub paths_a_texel: u32,
    /// At most.
    pub grid_cells: u32,
    pub paths_a_probe: u32,
    /// The side of a reflection probe's faces: a power of two, from 128.
    pub reflection_px: u32,
    pub rays_a_reflected_texel: u32,
}

impl Quality {
    pub fn effort(self) -> Effort {
        match self {
            Self::Draft => Effort {
                texels: 1e5,
                finest_texel_m: 0.08,
                paths_a_texel: 32,
                grid_cells: 2000,
                paths_a_probe: 192,
                reflection_px: 128,
                rays_a_reflected_texel: 4,
            },
            Self::Normal => Effort {
                texels: 4e5,
                finest_texel_m: 0.04,
                paths_a_texel: 64,
                grid_cells: 8000,
                paths_a_probe: 384,
                reflection_px: 256,
                rays_a_reflected_texel: 6,
            },
            Self::High => Effort {
                texels: 16e5,
                finest_texel_m: 0.02,
                paths_a_texel: 192,
                grid_cells: 32_000,
                paths_a_probe: 1024,
                reflection_px: 512,
                rays_a_reflected_texel: 16,
            },
        }
    }
}

/// For each of `count` texels or probes, where the effort allows `most`. A small scene spends some of the time it saves.
fn paths_each(least_paths: u32, count: usize, most: f32) -> u32 {
    (least_paths as f32 * (most / count.max(1) as f32).sqrt().clamp(1.0, 4.0)) as u32
}

/// The same scene, effort and seed give the same result on any number of threads. `bar` counts paths.
pub fn bake(scene: &Scene, effort: &Effort, seed: u64, bar: &ProgressBar) -> Result<Bake> {
    bar.set_message("preparing");
    let tracer = Tracer::for_baking(scene)?;
    let lightmaps = lightmap::Plan::new(&tracer, effort);
    let (grid, reflections) = (grid::Plan::new(&tracer, effort), reflections::Plan::new(&tracer, effort));
    bar.set_length(lightmaps.paths() + grid.paths() + reflections.paths());
    bar.reset_eta();
    bar.set_message("lightmaps");
    let lightmaps = lightmaps.bake(&tracer, seed, bar);
    bar.set_message("probes");
    let diffuse = Bake { lightmaps, grid: grid.bake(&tracer, seed, bar), reflections: Vec::new() };
    bar.set_message("reflections");
    Ok(Bake { reflections: reflections.bake(&tracer, &diffuse, seed, bar), ..diffuse })
}
