//! `vrlab init`.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::config::DEFAULTS;

const SCENE: &str = include_str!("../../scenes/starter.toml");

#[derive(clap::Args)]
pub struct Args {
    /// Where to write them; it is made if need be
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn execute(Args { folder }: &Args) -> Result<()> {
    for (name, text) in [("scene.toml", SCENE), ("config/config.toml", &starter_config())] {
        let file = folder.join(name);
        let is_new = write_new(&file, text).with_context(|| {
            format!("cannot write {}; name a folder that you may write to, on a disk with room", file.display())
        })?;
        let done = if is_new { "wrote" } else { "kept the existing" };
        writeln!(io::stdout(), "{done} {}", file.display())?;
    }
    log::info!("run vrlab in that folder, and edit either file while it runs");
    Ok(())
}

/// Every default is there to read, but commented out, so that a later version's better defaults still apply.
fn starter_config() -> String {
    let line = |line: &str| match line {
        "scene = \"\"" => "scene = \"../scene.toml\"\n".into(),
        _ if line.starts_with(char::is_alphabetic) => format!("#{line}\n"),
        _ => format!("{line}\n"),
    };
    format!("# To change a setting, remove the # before its name.\n{}", String::from_iter(DEFAULTS.lines().map(line)))
}

/// False if something of that name is there already.
fn write_new(file: &Path, text: &str) -> io::Result<bool> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    match File::create_new(file) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        // Half a file would be kept by the next try.
        created => created?.write_all(text.as_bytes()).map(|()| true).inspect_err(|_| _ = fs::remove_file(file)),
    }
}
