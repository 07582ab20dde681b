//! KTX2 files with Basis Universal inside (ETC1S or UASTC). Only the top level is read, as with any other image.

use anyhow::{Context, Result, anyhow, ensure};
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::RgbaImage;

use super::limits::MAX_IMAGE_PIXELS;

pub const SIGNATURE: &[u8] = b"\xABKTX";
const KEY_VALUE_LENGTH_AT: usize = 60;
const UNPACKED_LENGTH_AT: usize = 96;

pub fn size_px(file: &[u8]) -> Result<(u32, u32)> {
    open(file, |transcoder| Ok(transcoder.base_dimensions()))
}

pub fn decode(file: &[u8]) -> Result<RgbaImage> {
    let ((width, height), texels) = open(file, |transcoder| {
        Ok((transcoder.base_dimensions(), transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE)?))
    })?;
    RgbaImage::from_raw(width, height, texels).context("texels are missing")
}

/// The transcoder trusts two lengths in the header: a damaged one makes it panic, or ask for any amount of memory.
fn open<T>(file: &[u8], read: impl Fn(Transcoder) -> Result<T, basisu::Error>) -> Result<T> {
    let unpacked_length = file.get(UNPACKED_LENGTH_AT..).and_then(<[u8]>::first_chunk).context("it is cut short")?;
    ensure!(u64::from_le_bytes(*unpacked_length) <= 2 * MAX_IMAGE_PIXELS, "its length is absurd");
    let mut without_keys = file.to_vec();
    without_keys[KEY_VALUE_LENGTH_AT..][..4].fill(0);
    Transcoder::new(&without_keys).and_then(read).map_err(|error| anyhow!("not ETC1S or UASTC, or damaged: {error:?}"))
}
