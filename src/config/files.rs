//! Reading and writing the files that users name.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};

/// The most that a GLB file can hold.
const MAX_FILE_BYTES: u64 = 4 << 30;

thread_local! {
    static READS: RefCell<Option<Stamps>> = const { RefCell::new(None) };
}

/// The length and time of some files, or nothing for those that are missing.
#[derive(Clone, Default, PartialEq)]
pub struct Stamps(BTreeMap<PathBuf, Option<(u64, SystemTime)>>);

impl Stamps {
    /// Of the same files.
    pub fn now(&self) -> Self {
        Self(self.0.keys().map(|path| (path.clone(), stamp(path))).collect())
    }
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = std::fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// Also returns every file that `load` tried to read on this thread, as it was just before.
pub fn stamp_reads<T>(load: impl FnOnce() -> T) -> (T, Stamps) {
    READS.set(Some(Stamps::default()));
    (load(), READS.take().unwrap_or_default())
}

/// Reads regular files only: a pipe or a device could block or never end.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    READS.with_borrow_mut(|reads| {
        if let Some(Stamps(stamps)) = reads {
            stamps.entry(path.into()).or_insert_with(|| stamp(path));
        }
    });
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

/// Renames a finished file into place, so that no reader sees half of one. The draft has the same suffix.
pub fn replace(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    static DRAFTS: AtomicU64 = AtomicU64::new(0);
    let suffix = path.extension().unwrap_or_default().display();
    let draft = path.with_extension(format!("{}-{}.{suffix}", std::process::id(), DRAFTS.fetch_add(1, Relaxed)));
    let written =
        File::create(&draft).and_then(|mut file| write(&mut file)).and_then(|()| std::fs::rename(&draft, path));
    written.inspect_err(|_| drop(std::fs::remove_file(&draft)))
}

/// False if something of that name is there already. A failure leaves no half of a file.
pub fn write_new(path: &Path, contents: &[u8]) -> io::Result<bool> {
    match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        created => created?.write_all(contents).map(|()| true).inspect_err(|_| _ = std::fs::remove_file(path)),
    }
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
