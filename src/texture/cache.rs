//! Compressed textures on disk, one file each: the bytes, then their checksum.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{
        Once,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use anyhow::Result;
use twox_hash::XxHash3_128;

use crate::config::files;

const FOLDER_VARIABLE: &str = "VRLAB_CACHE";
/// Every save of a texture leaves an entry behind.
const MAX_BYTES: u64 = 8 << 30;

pub struct Cache {
    /// Absent if the system has no cache folder.
    folder: Option<PathBuf>,
    max_bytes: u64,
    has_grown: AtomicBool,
}

impl Cache {
    pub fn of_user() -> Self {
        let named = std::env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = named.or_else(|| Some(dirs::cache_dir()?.join("vrlab")));
        Self::new(folder.map(|folder| folder.join("textures")), MAX_BYTES)
    }

    pub(super) fn new(folder: Option<PathBuf>, max_bytes: u64) -> Self {
        Self { folder, max_bytes, has_grown: AtomicBool::new(false) }
    }

    /// An entry that is missing or damaged is made anew. Only `make` can fail: the cache merely saves time.
    pub(super) fn get_or_make(&self, key: u128, len: usize, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let Some(folder) = &self.folder else { return make() };
        let entry = folder.join(format!("{key:032x}.bc7"));
        if let Some(bytes) = read(&entry, len) {
            return Ok(bytes);
        }
        let bytes = make()?;
        self.has_grown.store(true, Relaxed);
        if let Err(error) = fs::create_dir_all(folder).and_then(|()| write(&entry, &bytes)) {
            static WARNING: Once = Once::new();
            WARNING.call_once(|| {
                log::warn!(
                    "{} cannot be written ({error}), so textures are compressed anew at every load; \
                     set {FOLDER_VARIABLE} to a folder that you may write to",
                    folder.display()
                )
            });
        }
        Ok(bytes)
    }

    /// Deletes the oldest entries beyond the limit, if any were added.
    pub fn trim(&self) {
        let Some(folder) = self.folder.as_ref().filter(|_| self.has_grown.load(Relaxed)) else { return };
        let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let ours = paths.filter(|path| path.extension().is_some_and(|suffix| suffix == "bc7"));
        let described = |path: PathBuf| {
            let metadata = path.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        };
        let mut entries: Vec<_> = ours.filter_map(described).collect();
        entries.sort();
        let mut kept_bytes = 0;
        for (_, len, path) in entries.into_iter().rev() {
            kept_bytes += len;
            if kept_bytes > self.max_bytes {
                // Another vrlab may have been quicker.
                let _ = fs::remove_file(path);
            }
        }
    }
}

fn checksum(bytes: &[u8]) -> [u8; 16] {
    XxHash3_128::oneshot(bytes).to_le_bytes()
}

fn read(entry: &Path, len: usize) -> Option<Vec<u8>> {
    let mut bytes = fs::read(entry).ok()?;
    let stored_checksum = bytes.split_off(len.min(bytes.len()));
    (stored_checksum == checksum(&bytes)).then_some(bytes)
}

fn write(entry: &Path, bytes: &[u8]) -> io::Result<()> {
    files::replace(entry, |file| file.write_all(bytes).and_then(|()| file.write_all(&checksum(bytes))))
}
