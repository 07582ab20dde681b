//! `vrlab init`.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result};

use crate::config::{DEFAULTS, files};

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
        let is_new = file
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| files::write_new(&file, text.as_bytes()))
            .with_context(|| {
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
