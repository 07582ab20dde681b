//! The images that materials read.

use std::io::Cursor;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use image::ImageReader;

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

    pub fn decode(&self) -> Result<image::RgbaImage> {
        self.read(|reader| Ok(reader.decode()?.into_rgba8()), ktx2::decode)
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
