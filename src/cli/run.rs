//! `vrlab` without a command: the headset, or the desktop view.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};

use super::{UsageError, output::is_same_file};
use crate::{
    app::{self, Mode, Options, Source, Watcher},
    config::MirroredEyes,
    display::{Window, exit_now, xr::Loaders},
};

/// Wrappers such as `timeout` deliver one signal twice.
const SAME_PRESS: Duration = Duration::from_secs(1);
/// For a quicker load, the panel would only flash.
const PROGRESS_AFTER: Duration = Duration::from_millis(700);

#[derive(clap::Args, Default, PartialEq)]
pub struct Args {
    /// A .gltf, .glb or .toml scene; without one, the config's scene or the demo
    scene: Option<PathBuf>,
    /// Fails if there is no headset, in place of opening the desktop view
    #[arg(long, conflicts_with = "desktop")]
    xr: bool,
    /// Opens the desktop view, and leaves OpenXR alone
    #[arg(long)]
    desktop: bool,
    /// Ends after drawing N frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Writes each frame's scale and times
    #[arg(long, value_name = "FILE.csv")]
    stats: Option<PathBuf>,
}

pub fn execute(args: &Args, config_file: Option<PathBuf>, overrides: &[String]) -> Result<()> {
    // As in `vrlab --stats room.glb`, where the name for the stats was forgotten.
    if let Some(file) = args.stats.as_ref().filter(|file| file.is_file()) {
        let mistake = format!("{} is there already, and is no .csv file; write --stats FILE.csv", file.display());
        ensure!(file.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("csv")), UsageError(mistake));
    }
    let (content, watcher) =
        Watcher::start(Source { config_file, overrides: overrides.into(), scene_file: args.scene.clone() })?;
    if let Some(file) = &args.stats {
        let mistake = format!("{} is the load in debug.load; give --stats another file", file.display());
        ensure!(!is_same_file(file, &content.config.debug.load), UsageError(mistake));
    }
    let window = content.config.window.clone();
    let mode = match (args.xr, args.desktop) {
        (true, _) => Mode::Headset,
        (_, true) => Mode::Desktop,
        _ => Mode::Either,
    };
    let options = Options {
        mode,
        frames: args.frames,
        stats: args.stats.clone(),
        progress_after: PROGRESS_AFTER,
        quit: on_ctrl_c()?,
        loaders: Loaders::system()?,
    };
    let run = |window| app::run(content, Some(watcher), &options, &window);
    if mode == Mode::Headset && window.mirror == MirroredEyes::Off {
        return run(Err(anyhow!("window.mirror was off at the start")));
    }
    Window::host(Window::event_loop(), window.size, run)
}

/// The first Ctrl-C sets the flag. A second one is for a runtime that has stopped answering.
fn on_ctrl_c() -> Result<Arc<AtomicBool>> {
    let quit = Arc::new(AtomicBool::new(false));
    let flag = quit.clone();
    let mut first_press = None;
    let handler = move || {
        flag.store(true, Ordering::Relaxed);
        if first_press.get_or_insert_with(Instant::now).elapsed() > SAME_PRESS {
            exit_now(1);
        }
    };
    ctrlc::set_handler(handler).context("Ctrl-C cannot be caught")?;
    Ok(quit)
}
