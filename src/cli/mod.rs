//! The command line: one file for each command, and here what they share.

mod bake;
mod bench;
mod check;
mod doctor;
mod governor;
mod init;
mod lab_flags;
mod messages;
mod output;
mod path_traced;
mod plot;
mod progress;
mod render;
mod run;

use std::{ffi::OsString, io::Write, path::PathBuf, process::ExitCode};

use anyhow::{Result, ensure};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use glam::UVec2;

use self::lab_flags::LabFlags;
use crate::{app::load_scene, config};

/// Stand inside a lit, shadowed 3D scene on an OpenXR headset.
#[derive(Parser)]
#[command(version, override_usage = "vrlab [OPTIONS] [SCENE]\n       vrlab <COMMAND> [OPTIONS]")]
#[command(after_help = lab_flags::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Args,
    #[command(flatten)]
    settings: Settings,
}

// Every command takes these too. As clap's global arguments, a --set after the command would drop those before it.
#[derive(Args)]
struct Settings {
    /// The settings file, in place of the config/config.toml that is found otherwise
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Overrides one setting, as in --set image.msaa=8; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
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
    /// Runs the governor on a made-up load, or plots a --stats file
    Governor(governor::Args),
    /// Bakes bounced light into a file beside the scene, which later runs pick up
    Bake(bake::Args),
    /// Checks the config, the GPU, the OpenXR runtime and the headset
    Doctor,
    /// Writes a starter scene and config, and overwrites nothing
    Init(init::Args),
    /// Prints a script with which a shell completes vrlab's commands and options
    Completions {
        /// The shell that is to read it
        shell: clap_complete::Shell,
    },
}

/// Arguments that are each well formed, but do not fit together.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct UsageError(String);

pub fn main() -> ExitCode {
    messages::start();
    let translated = LabFlags::translate(std::env::args_os()).map_err(anyhow::Error::from);
    match translated.and_then(|(flags, arguments)| execute(parse(arguments), &flags)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            log::error!("{error:#}");
            ExitCode::from(if is_wrong_usage(&error) { 2 } else { 1 })
        }
    }
}

fn is_wrong_usage(error: &anyhow::Error) -> bool {
    error.is::<UsageError>() || error.is::<config::UsageError>()
}

pub(crate) fn grammar() -> clap::Command {
    Cli::command().mut_subcommands(Settings::augment_args)
}

fn parse(arguments: Vec<OsString>) -> Cli {
    let matches = grammar().get_matches_from(arguments);
    let mut cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if let Some((_, matches)) = matches.subcommand() {
        let later = Settings::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
        cli.settings.config = later.config.or(cli.settings.config);
        cli.settings.set.extend(later.set);
    }
    cli
}

fn execute(Cli { command, run, settings }: Cli, flags: &LabFlags) -> Result<()> {
    let misplaced = "a command's scene and options go after it, as in: vrlab render SCENE -o FILE.png";
    ensure!(command.is_none() || run == run::Args::default(), UsageError(misplaced.into()));
    let reword = |error| flags.reword(error, &settings.set);
    let load = || config::load(settings.config.as_deref(), &settings.set).map_err(reword);
    let announce = || load().inspect(|loaded| log::info!("config: {}", config_in_force(loaded)));
    let config = || announce().map(|loaded| loaded.config);
    match command {
        None => run::execute(&run, announce()?.file, &settings.set),
        Some(Command::Render(args)) => render::execute(&args, &config()?),
        Some(Command::Bench(args)) => bench::execute(&args, &config()?),
        Some(Command::Check(args)) => check::execute(&args, &config()?),
        Some(Command::Governor(args)) => governor::execute(&args, &config()?),
        Some(Command::Bake(args)) => bake::execute(&args),
        Some(Command::Doctor) => doctor::execute(load()),
        Some(Command::Init(args)) => init::execute(&args),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut grammar(), "vrlab", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }
}

fn config_in_force(loaded: &config::Loaded) -> String {
    loaded.file.as_ref().map_or("none found, so the defaults apply".into(), |file| file.display().to_string())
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
