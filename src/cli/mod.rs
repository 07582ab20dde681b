//! The command line: one file for each command, and here what they share.

mod bench;
mod check;
mod messages;
mod render;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use glam::UVec2;

use crate::{
    config::{self, Config},
    scene::Scene,
};

/// Stand inside a lit, shadowed 3D scene on an OpenXR headset.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The settings file, in place of the config/config.toml that is found otherwise
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Overrides one setting, as in --set image.msaa=8; repeatable
    #[arg(long, global = true, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Draws one frame into a PNG file, both eyes side by side
    Render(render::Args),
    /// Times the scene's animation offscreen
    Bench(bench::Args),
    /// Loads a scene and the settings without a GPU, and reports on them
    Check(check::Args),
}

/// Arguments that are each well formed, but do not fit together.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct UsageError(String);

pub fn main() -> ExitCode {
    messages::start();
    match execute(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            log::error!("{error:#}");
            ExitCode::from(if error.is::<UsageError>() || error.is::<config::UsageError>() { 2 } else { 1 })
        }
    }
}

fn execute(cli: Cli) -> Result<()> {
    let loaded = config::load(cli.config.as_deref(), &cli.set)?;
    match &loaded.file {
        Some(file) => log::info!("config: {}", file.display()),
        None => log::info!("config: none found, so the defaults apply"),
    }
    match cli.command {
        Command::Render(args) => render::execute(&args, &loaded.config),
        Command::Check(args) => check::execute(&args, &loaded.config),
        Command::Bench(args) => bench::execute(&args, &loaded.config),
    }
}

/// The scene that was named, else the config's, else the demo. Prints its warnings.
fn load_scene(named: Option<&Path>, config: &Config) -> Result<Scene> {
    let configured = Some(config.scene.as_path()).filter(|path| !path.as_os_str().is_empty());
    let scene = match named.or(configured) {
        Some(path) => Scene::load(path)?,
        None => Scene::demo(),
    };
    for warning in &scene.warnings {
        log::warn!("{warning}");
    }
    Ok(scene)
}

fn parse_size(text: &str) -> Result<UVec2, String> {
    let side = |side: &str| side.trim().parse().ok().filter(|px| (1..=16384).contains(px));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| "write WIDTHxHEIGHT, each from 1 to 16384, as in 1512x1680".into())
}

fn parse_number(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|&number: &f64| (number as f32).is_finite());
    number.ok_or_else(|| format!("'{text}' is not a number; write it as in 1.5"))
}

fn save_picture(picture: &image::RgbImage, file: &Path) -> Result<()> {
    picture
        .save(file)
        .with_context(|| format!("cannot write {}; name a .png file in a folder that you may write to", file.display()))
}
