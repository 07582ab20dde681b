//! A glTF or GLB file with the bytes that it refers to.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use base64::Engine;
use rayon::prelude::*;

use super::{DAMAGED, json, meshopt, support};
use crate::config::files;
use crate::scene::limits::{Allowance, MAX_JSON_OBJECTS};

pub struct Document {
    pub path: PathBuf,
    pub root: json::Root,
    pub allowance: Allowance,
    buffers: Vec<Buffer>,
    /// For each buffer view, its bytes if it was compressed.
    unpacked_views: Vec<Option<Vec<u8>>>,
}

/// A range of a file, so that a GLB's binary chunk needs no copy.
#[derive(Clone, Default)]
struct Buffer {
    file: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Document {
    /// Tells GLB from JSON by content, since it comes under other suffixes too.
    pub fn parse(path: &Path, file: Vec<u8>) -> Result<Self> {
        let (json, binary) = if file.starts_with(b"glTF") { glb_chunks(&file)? } else { (0..file.len(), 0..0) };
        let root = parse_json(&files::decode_text(&file[json]))?;
        support::check(&root)?;
        let allowance = Allowance::new();
        allowance.earn(file.len());
        let mut document = Self { path: path.into(), root, allowance, buffers: vec![], unpacked_views: vec![] };
        document.buffers = document.read_buffers(Buffer { file: Arc::new(file), range: binary })?;
        document.unpacked_views = document.unpack_views()?;
        Ok(document)
    }

    pub fn view(&self, index: usize) -> Result<&[u8]> {
        let view = self.root.buffer_views.at("bufferViews", index)?;
        match &self.unpacked_views[index] {
            Some(bytes) => Ok(bytes.as_slice()),
            None => self.bytes(view.buffer, view.byte_offset, view.byte_length),
        }
        .with_context(|| format!("bufferViews[{index}]"))
    }

    /// The bytes of a data URI or of a file named relative to this one. Nothing else is reached.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, base64) =
                data.split_once(";base64,").with_context(|| format!("no base64 in the URI; {DAMAGED}"))?;
            return base64::prelude::BASE64_STANDARD.decode(base64).map_err(|error| anyhow!("{error}; {DAMAGED}"));
        }
        let written = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        // A scheme, a drive or a leading slash: the last could name a network share.
        ensure!(
            !written.contains(':') && !written.starts_with(['/', '\\']),
            "`{written:.200}` is not a relative path, and nothing is downloaded; export as .glb, which holds everything"
        );
        let bytes = files::read_bytes(&files::beside(&self.path, &written))?;
        self.allowance.earn(bytes.len());
        Ok(bytes)
    }

    fn bytes(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8]> {
        self.root.buffers.at("buffers", buffer)?;
        let Buffer { file, range } = &self.buffers[buffer];
        file[range.clone()].get(offset..offset.saturating_add(length)).with_context(|| {
            format!("{length} bytes at {offset} run past the {} of buffers[{buffer}]; {DAMAGED}", range.len())
        })
    }

    fn read_buffers(&self, glb_chunk: Buffer) -> Result<Vec<Buffer>> {
        let mut by_uri: HashMap<&str, Buffer> = HashMap::new();
        let mut buffers = Vec::new();
        for (index, buffer) in self.root.buffers.iter().enumerate() {
            buffers.push(match buffer.uri.as_deref() {
                _ if buffer.extensions.meshopt.fallback => Buffer::default(),
                None => glb_chunk.clone(),
                Some(uri) if by_uri.contains_key(uri) => by_uri[uri].clone(),
                Some(uri) => {
                    let file = self.fetch(uri).with_context(|| format!("buffers[{index}]"))?;
                    by_uri.entry(uri).or_insert(Buffer { range: 0..file.len(), file: Arc::new(file) }).clone()
                }
            });
        }
        Ok(buffers)
    }

    fn unpack_views(&self) -> Result<Vec<Option<Vec<u8>>>> {
        let unpack = |packed: &json::Meshopt| {
            self.allowance.spend(packed.count, packed.byte_stride)?;
            meshopt::decode(packed, self.bytes(packed.buffer, packed.byte_offset, packed.byte_length)?)
        };
        let views = self.root.buffer_views.par_iter().enumerate().map(|(index, view)| {
            view.extensions.meshopt.as_deref().map(unpack).transpose().with_context(|| format!("bufferViews[{index}]"))
        });
        views.collect()
    }
}

fn parse_json(text: &str) -> Result<json::Root> {
    ensure!(
        text.trim_start().starts_with('{'),
        "this is not a glTF file; export the scene as glTF 2.0 (.glb or .gltf)"
    );
    // Lists are limited one by one as they are parsed. This limits lists of lists.
    let objects = text.bytes().filter(|&byte| byte == b'{').count();
    ensure!(objects <= MAX_JSON_OBJECTS, "the JSON has more than the limit of {MAX_JSON_OBJECTS} objects; split it");
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
        .map_err(|error| anyhow!("the JSON cannot be read as glTF 2.0: {error}; {DAMAGED}"))
}

/// Where the JSON and the binary data lie. Padding is not required: some exporters leave it out.
fn glb_chunks(file: &[u8]) -> Result<(Range<usize>, Range<usize>)> {
    let cut_short = || format!("the GLB is cut short at {} bytes; copy or export it again", file.len());
    let word = |at: usize| {
        let bytes = file.get(at..).and_then(<[u8]>::first_chunk).with_context(cut_short)?;
        anyhow::Ok(u32::from_le_bytes(*bytes) as usize)
    };
    let chunk = |at: usize| {
        let range = at + 8..at + 8 + word(at)?;
        ensure!(range.end <= file.len(), cut_short());
        Ok(range)
    };
    let (version, length) = (word(4)?, word(8)?);
    ensure!(version == 2, "this is a GLB of version {version}; export the scene as glTF 2.0");
    let json = chunk(12)?;
    let binary = if json.end + 8 <= length { chunk(json.end)? } else { 0..0 };
    Ok((json, binary))
}
