//! `vrlab render`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use glam::{Affine3A, UVec2, Vec3, Vec3A};

use super::{UsageError, load_scene, output::save_picture, parse_number, parse_size, path_traced::Shot};
use crate::{app::Studio, config::Config, display::Offscreen};

#[derive(clap::Args)]
pub struct Args {
    /// A .gltf, .glb or .toml scene
    scene: Option<PathBuf>,
    /// The picture to write
    #[arg(short, long, value_name = "FILE.png")]
    output: PathBuf,
    /// Pixels for each eye
    #[arg(long, value_name = "WxH", default_value = "1512x1680", value_parser = parse_size)]
    size: UVec2,
    /// Seconds into the scene's animation
    #[arg(long, value_name = "T", default_value = "0", value_parser = parse_number, allow_negative_numbers = true)]
    time: f64,
    /// One eye, in the middle of the head
    #[arg(long)]
    mono: bool,
    /// Where the head is, in place of the scene's start
    #[arg(long, value_name = "X,Y,Z", requires = "look_at", value_parser = parse_point, allow_hyphen_values = true)]
    eye: Option<Vec3>,
    /// The point that it faces
    #[arg(long, value_name = "X,Y,Z", requires = "eye", value_parser = parse_point, allow_hyphen_values = true)]
    look_at: Option<Vec3>,
    /// Traces every bounce of light on the CPU, to compare a bake with. Also writes linear .exr files
    #[arg(long)]
    path_traced: bool,
    /// Paths for each pixel. Four times as many halve the noise
    #[arg(long, value_name = "N", default_value = "64", requires = "path_traced")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=65536))]
    paths: u32,
}

pub fn execute(args: &Args, config: &Config) -> Result<()> {
    let world_from_head = args.eye.zip(args.look_at).map(|(eye, point)| facing(eye, point)).transpose()?;
    let eyes = if args.mono { 1 } else { 2 };
    if args.path_traced {
        let shot = Shot { size_px: args.size, eyes, time_s: args.time, world_from_head, paths: args.paths };
        return shot.trace(&load_scene(args.scene.as_deref(), config)?, config, &args.output);
    }
    let (scene, display) =
        rayon::join(|| load_scene(args.scene.as_deref(), config), || Offscreen::open(args.size, eyes));
    let scene = scene?;
    let mut studio = Studio::new(display?, &scene, config)?;
    studio.draw_at(args.time, world_from_head)?;
    save_picture(studio.picture()?, &args.output)
}

/// A level head at `eye`. Looking straight up or down, its right stays +X.
fn facing(eye: Vec3, point: Vec3) -> Result<Affine3A> {
    let back = Vec3A::from(eye - point).normalize_or_zero();
    ensure!(back != Vec3A::ZERO, UsageError("--eye and --look-at are the same point; move one of them".into()));
    let right = Vec3A::Y.cross(back).normalize_or(Vec3A::X);
    Ok(Affine3A::from_cols(right, back.cross(right), back, eye.into()))
}

fn parse_point(text: &str) -> Result<Vec3, String> {
    match text.split(',').map(parse_number).collect::<Result<Vec<_>, _>>()?[..] {
        [x, y, z] => Ok(Vec3::new(x as f32, y as f32, z as f32)),
        _ => Err("write three numbers with commas between them, as in 0,1.6,-2".into()),
    }
}
