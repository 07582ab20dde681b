//! Writing the files that commands make. A write that fails leaves the file of that name as it was.

use std::{
    fs::{self, File},
    io::{self, Cursor, Write},
    path::Path,
};

use anyhow::{Context, Result};
use image::{DynamicImage, ImageFormat};

use crate::config::files;

pub fn save(file: &Path, contents: &[u8]) -> Result<()> {
    // A link is followed, and a device or a pipe is not a file to replace.
    let target = file.canonicalize().unwrap_or(file.into());
    let written = match fs::metadata(&target) {
        Ok(found) if !found.is_file() || found.permissions().readonly() => fs::write(&target, contents),
        _ => files::replace(&target, |draft| draft.write_all(contents)),
    };
    let remedy = "name a file in a folder that you may write to, on a disk with room";
    written.with_context(|| format!("cannot write {}; {remedy}", file.display()))
}

/// Whether both names lead to one file, which need not exist yet.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let resolved = |file: &Path| {
        let in_folder = || Some(std::path::absolute(file).ok()?.parent()?.canonicalize().ok()?.join(file.file_name()?));
        file.canonicalize().ok().or_else(in_folder)
    };
    resolved(a).is_some_and(|a| Some(a) == resolved(b))
}

/// In the format that the name gives.
pub fn save_picture(picture: impl Into<DynamicImage>, file: &Path) -> Result<()> {
    let mut encoded = Cursor::new(Vec::new());
    ImageFormat::from_path(file)
        .and_then(|format| picture.into().write_to(&mut encoded, format))
        .with_context(|| format!("cannot write {}; name a .png file", file.display()))?;
    save(file, encoded.get_ref())
}

/// For jobs that take minutes before they write. It leaves nothing behind.
pub fn check_writable(file: &Path) -> io::Result<()> {
    let trial = file.with_added_extension(format!("{}.trial", std::process::id()));
    File::create_new(&trial)?;
    fs::remove_file(trial)
}
