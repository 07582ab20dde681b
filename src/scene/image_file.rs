//! The images that materials read.

use std::io::Cursor;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use image::{DynamicImage, ImageReader, RgbaImage};

use super::ktx2;
use super::limits::{MAX_IMAGE_PIXELS, MAX_IMAGE_SIDE};

/// An image file. It stays encoded, so a scene in memory costs little more than its files.
#[derive(Clone, Debug)]
pub struct Image {
    /// Names the file and the place, for messages.
    pub name: String,
    pub encoded: Arc<[u8]>,
}

impl Image {
    /// Reads only the header, and refuses an image that is too large to decode.
    pub fn new(name: String, encoded: Arc<[u8]>) -> Result<Self> {
        let image = Self { name, encoded };
        let (width, height) = image.size_px()?;
        ensure!(
            width.max(height) <= MAX_IMAGE_SIDE && (1..=MAX_IMAGE_PIXELS).contains(&(width as u64 * height as u64)),
            "{} has {width}×{height} pixels; resize it to at most {MAX_IMAGE_SIDE}×{}",
            image.name,
            MAX_IMAGE_PIXELS / u64::from(MAX_IMAGE_SIDE)
        );
        Ok(image)
    }

    pub fn size_px(&self) -> Result<(u32, u32)> {
        self.read(ImageReader::into_dimensions, ktx2::size_px)
    }

    pub fn decode(&self) -> Result<RgbaImage> {
        self.read(|reader| reader.decode().map(into_rgba), ktx2::decode)
    }

    /// HDR and EXR files are linear already, and the rest are taken for sRGB.
    pub fn decode_linear(&self) -> Result<image::Rgb32FImage> {
        let decoded = self.read(ImageReader::decode, |bytes| Ok(ktx2::decode(bytes)?.into()))?;
        let is_linear = matches!(decoded.color(), image::ColorType::Rgb32F | image::ColorType::Rgba32F);
        let mut picture = decoded.into_rgb32f();
        if !is_linear {
            picture.iter_mut().for_each(|value| *value = super::srgb::linear_from_srgb(*value));
        }
        Ok(picture)
    }

    fn read<'a, T>(
        &'a self,
        plain: impl Fn(ImageReader<Cursor<&'a [u8]>>) -> image::ImageResult<T>,
        ktx2: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<T> {
        let read = match self.encoded.starts_with(ktx2::SIGNATURE) {
            true => ktx2(&self.encoded),
            false => plain(ImageReader::new(Cursor::new(&*self.encoded)).with_guessed_format()?).map_err(Into::into),
        };
        read.map_err(|error| anyhow!("{} cannot be decoded ({error}); save it again as PNG or JPEG", self.name))
    }
}

/// Widens RGB in place. Every core decodes an image at once, and a copy of each would set the program's peak memory.
fn into_rgba(image: DynamicImage) -> RgbaImage {
    let DynamicImage::ImageRgb8(rgb) = image else { return image.into_rgba8() };
    let ((width, height), mut bytes) = (rgb.dimensions(), rgb.into_raw());
    let texels = bytes.len() / 3;
    bytes.reserve_exact(texels);
    bytes.resize(4 * texels, 0);
    for at in (0..texels).rev() {
        let rgba = [bytes[3 * at], bytes[3 * at + 1], bytes[3 * at + 2], u8::MAX];
        bytes[4 * at..][..4].copy_from_slice(&rgba);
    }
    RgbaImage::from_raw(width, height, bytes).expect("there are four bytes for each texel")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widening_in_place_loses_no_texel() {
        let rgb = image::RgbImage::from_fn(5, 3, |x, y| [0, 1, 2].map(|c| (15 * y + 3 * x + c) as u8).into());
        assert_eq!(into_rgba(rgb.clone().into()), DynamicImage::from(rgb).into_rgba8());
    }
}
