//! Saves what the window shows, on a thread of its own.

use std::{
    io::Cursor,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use ash::vk::{Format, ImageUsageFlags as Flags};
use glam::UVec2;
use image::{ImageFormat, RgbImage};

use super::{Window, offscreen::read_back, window::Request, worker::Worker};
use crate::{
    config::files,
    gpu::{Gpu, Image, ImageSpec, Usage},
};

/// Dropping it waits for the files that are being written.
#[derive(Default)]
pub(super) struct Screenshots(Option<Worker<Image, ()>>);

impl Screenshots {
    /// A screenshot that fails must not end the run.
    pub fn blank(gpu: &Arc<Gpu>, size_px: UVec2) -> Option<Image> {
        let usage = Flags::TRANSFER_SRC | Flags::TRANSFER_DST | Flags::SAMPLED;
        let image = Image::new(gpu, "the screenshot", ImageSpec::new(Format::R8G8B8A8_SRGB, size_px, usage));
        image.inspect_err(|error| log::error!("{error:#}")).ok()
    }

    /// The commands that fill `image` have been submitted, and leave it in `Usage::CopyDestination`.
    pub fn save(&mut self, gpu: &Arc<Gpu>, image: Image, window: &Window) {
        let (gpu, window) = (gpu.clone(), window.clone());
        let start = || {
            Worker::spawn(move |images| {
                for image in images {
                    let picture = read_back(&gpu, &image, Usage::CopyDestination);
                    let news = match picture.and_then(|picture| write_new(&picture, &folder()?)) {
                        Ok(path) => (log::Level::Info, format!("saved {}", path.display())),
                        Err(error) => (log::Level::Error, format!("{error:#}")),
                    };
                    log::log!(news.0, "{}", news.1);
                    window.request(Request::Tell(news.1));
                }
            })
        };
        self.0.get_or_insert_with(start).send(image);
    }
}

/// When a runtime starts vrlab, the working folder is not one that the user chose.
fn folder() -> Result<PathBuf> {
    let pictures = dirs::picture_dir().filter(|folder| folder.is_dir());
    pictures.map_or_else(std::env::current_dir, Ok).context("the screenshot has no folder; start vrlab in one")
}

/// Takes the first free name.
fn write_new(picture: &RgbImage, folder: &Path) -> Result<PathBuf> {
    let mut png = Cursor::new(Vec::new());
    picture.write_to(&mut png, ImageFormat::Png)?;
    let mut number = 0;
    loop {
        number += 1;
        let path = folder.join(format!("vrlab-{number:04}.png"));
        let remedy = || format!("cannot write {}; that folder needs room and write access", path.display());
        if files::write_new(&path, png.get_ref()).with_context(remedy)? {
            return Ok(path);
        }
    }
}
