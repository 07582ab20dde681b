//! `vrlab bake`.

use std::{path::PathBuf, time::Instant};

use anyhow::{Context, Result, ensure};

use super::{output::check_writable, progress};
use crate::{
    bake::{Quality, bake},
    scene::{Scene, baked},
};

#[derive(clap::Args)]
pub struct Args {
    /// A .gltf, .glb or .toml scene
    scene: PathBuf,
    /// Trades time for finer texels and less noise
    #[arg(long, value_enum, default_value_t)]
    quality: Quality,
    /// The same seed gives the same file; another gives other noise
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
}

pub fn execute(args: &Args) -> Result<()> {
    let (start, mut scene, file) = (Instant::now(), Scene::load(&args.scene)?, baked::path_beside(&args.scene));
    scene.warnings.iter().for_each(|warning| log::warn!("{warning}"));
    let still = scene.static_objects().len();
    ensure!(still > 0, "{} has no surface that stands still, so there is nothing to bake", args.scene.display());
    check_writable(&file).with_context(|| {
        format!("cannot write {}; copy the scene to a folder that you may write to", file.display())
    })?;

    scene.widen_open_ranges();
    let bake = progress::show(|bar| bake(&scene, &args.quality.effort(), args.seed, bar))?;
    bake.write(&scene, &file)?;
    let (mapped, size_px) = (bake.lightmaps.places.iter().flatten().count(), bake.lightmaps.size_px);
    println!(
        "wrote {} in {:.0} s: {mapped} of {still} still objects share a lightmap of {}×{}, and probes light the rest",
        file.display(),
        start.elapsed().as_secs_f32(),
        size_px.x,
        size_px.y
    );
    Ok(())
}
