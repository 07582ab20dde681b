//! `vrlab governor`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Result, ensure};

use super::{
    UsageError,
    output::{is_same_file, save},
    plot,
};
use crate::{
    config::{Config, files},
    governor::{Load, Score, Trace},
};

#[derive(clap::Args)]
pub struct Args {
    /// A load, with the columns fixed_ms and pixel_ms; or a --stats file, to be scored and plotted as it is
    #[arg(value_name = "LOAD.csv")]
    input: PathBuf,
    /// Writes each frame's scale and time here, and not to standard output
    #[arg(short, long, value_name = "FRAMES.csv")]
    output: Option<PathBuf>,
    /// Draws them
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

pub fn execute(args: &Args, config: &Config) -> Result<()> {
    check_names(args)?;
    let text = files::read_text(&args.input)?;
    let (trace, avoidable) = match Trace::parse(&text, &args.input)? {
        Some(recorded) => (recorded, String::new()),
        None => {
            let load = Load::parse(&text, &args.input)?;
            let trace = Trace::simulate(&config.governor, &load);
            let avoidable = trace.avoidable_misses(&load, config.governor.min_scale);
            (trace, format!(" ({avoidable} avoidable)"))
        }
    };
    let Score { misses, pixels, travel } = trace.score();
    let misses = misses.map_or("misses unknown".into(), |misses| format!("{misses} missed{avoidable}"));
    let summary = format!("{} frames, {misses}, pixels {pixels:.3}, travel {travel:.2}", trace.0.len());
    if let Some(file) = &args.plot {
        save(file, plot::svg(&trace, &summary)?.as_bytes())?;
    }

    let mut table = csv::Writer::from_writer(Vec::new());
    trace.0.iter().try_for_each(|frame| table.serialize(frame))?;
    let table = table.into_inner()?;
    let printed = match (&args.output, &args.plot) {
        (None, None) => {
            log::info!("{summary}");
            io::stdout().write_all(&table)
        }
        (output, _) => {
            output.iter().try_for_each(|file| save(file, &table))?;
            writeln!(io::stdout(), "{summary}")
        }
    };
    // A reader such as `head` may have had enough.
    Ok(printed.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })?)
}

fn check_names(Args { input, output, plot }: &Args) -> Result<()> {
    for file in output.iter().chain(plot) {
        let mistake = format!("{} is the input; name another file to write", file.display());
        ensure!(!is_same_file(file, input), UsageError(mistake));
    }
    if let Some(plot) = plot {
        let mistake = format!("-o and --plot both name {}; give each a file of its own", plot.display());
        ensure!(!output.as_ref().is_some_and(|output| is_same_file(output, plot)), UsageError(mistake));
        // A name without a suffix may be a pipe or a device.
        let mistake = format!("a plot is SVG; name a .svg file in place of {}", plot.display());
        ensure!(plot.extension().is_none_or(|suffix| suffix.eq_ignore_ascii_case("svg")), UsageError(mistake));
    }
    Ok(())
}
