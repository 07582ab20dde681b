//! Reading the files that users name.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

/// The most that a GLB file can hold.
const MAX_FILE_BYTES: u64 = 4 << 30;

/// Reads regular files only: a pipe or a device could block or never end.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let name = path.display();
    let unreadable = || format!("{name} cannot be read; check its path and permissions");
    let metadata = match std::fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => bail!("{name} does not exist; check the name and folder"),
        other => other.with_context(unreadable)?,
    };
    ensure!(metadata.is_file(), "{name} is a folder or a device; name a regular file");
    ensure!(metadata.len() <= MAX_FILE_BYTES, "{name} is larger than {} GiB; split it", MAX_FILE_BYTES >> 30);
    std::fs::read(path).with_context(unreadable)
}

/// UTF-8, or UTF-16 with a byte order mark, as PowerShell writes it.
pub fn decode_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode_text(&read_bytes(path)?).into_owned())
}

/// The path that `written` means inside `file`. Backslashes separate folders on every system.
pub fn beside(file: &Path, written: &str) -> PathBuf {
    file.parent().unwrap_or(Path::new("")).join(written.replace('\\', "/"))
}
