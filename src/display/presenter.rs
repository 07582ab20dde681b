//! Puts a picture into the window, beside the sidebar if that is open.

use std::sync::Arc;

use anyhow::Result;
use glam::UVec2;

use super::{Window, screenshot::Screenshots};
use crate::{
    gpu::{FrameQueue, Gpu, Image, Recorder, Region, Swapchain, Usage},
    render::{Drawing, SidebarPainter},
};

pub(super) struct Presenter {
    screenshots: Screenshots,
    /// Absent while the sidebar is closed.
    painter: Option<SidebarPainter>,
    /// As they were when the image was acquired.
    sidebar_width_px: u32,
    drawing: Option<Arc<Drawing>>,
    swapchain: Swapchain,
    pub window: Window,
}

impl Presenter {
    pub fn open(window: Window) -> Result<Self> {
        // SAFETY: fields drop in order, so the window outlives its swapchain.
        let swapchain = unsafe { window.swapchain() }?;
        let screenshots = Screenshots::default();
        Ok(Self { screenshots, painter: None, sidebar_width_px: 0, drawing: None, swapchain, window })
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        self.swapchain.gpu()
    }

    /// Whether the same picture is worth presenting again.
    pub fn has_news(&self) -> bool {
        self.sidebar_width_px > 0 || self.window.sidebar().is_open() || self.window.wants_screenshot()
    }

    /// Returns the room for the picture that `present` must then show, or `None` if the window takes none just now.
    pub fn acquire(&mut self) -> Result<Option<UVec2>> {
        let Some(image_px) = self.window.size_px().map_or(Ok(None), |size_px| self.swapchain.acquire(size_px))? else {
            return Ok(None);
        };
        let (width_px, drawing) = self.window.sidebar().look();
        (self.sidebar_width_px, self.drawing) = (width_px.min(image_px.x - 1), drawing);
        Ok(Some(image_px.with_x(image_px.x - self.sidebar_width_px)))
    }

    /// Submits the frame, and may block. The picture arrives and is left in `usage`.
    /// None of this is a timed pass, so the inspector adds nothing to the GPU times that it shows.
    pub fn present(
        &mut self,
        mut recorder: Recorder,
        frames: &mut FrameQueue,
        picture: Region,
        usage: Usage,
    ) -> Result<()> {
        self.paint_sidebar(&mut recorder)?;
        let sidebar = self.painter.as_ref().map(SidebarPainter::picture);
        let collage = Collage { picture, sidebar, sidebar_width_px: self.sidebar_width_px };
        let wanted = self.window.take_screenshot_wish();
        let screenshot = wanted.then(|| Screenshots::blank(self.gpu(), collage.natural_px())).flatten();

        recorder.transition(picture.image, usage, Usage::CopySource);
        for image in screenshot.iter().chain([self.swapchain.image()]) {
            collage.record(&mut recorder, image);
        }
        recorder.transition(picture.image, Usage::CopySource, usage);
        self.swapchain.present(recorder, frames)?;
        if let Some(image) = screenshot {
            self.screenshots.save(self.swapchain.gpu(), image, &self.window);
        }
        Ok(())
    }

    fn paint_sidebar(&mut self, recorder: &mut Recorder) -> Result<()> {
        let painter = self.painter.take();
        let Some(drawing) = self.drawing.take() else { return Ok(()) };
        let painter = painter.filter(|painter| painter.suits(&drawing));
        let painter = painter.map_or_else(|| SidebarPainter::new(self.gpu(), &drawing), Ok)?;
        self.painter.insert(painter).paint(recorder, &drawing)
    }
}

/// Both regions are in `Usage::CopySource`.
struct Collage<'a> {
    picture: Region<'a>,
    /// It comes a little after its room, and lags behind a resize.
    sidebar: Option<Region<'a>>,
    sidebar_width_px: u32,
}

impl Collage<'_> {
    /// The size at which nothing is stretched.
    fn natural_px(&self) -> UVec2 {
        let UVec2 { x: width, y: height } = self.picture.size_px;
        UVec2::new(self.sidebar_width_px + width, self.sidebar.map_or(height, |sidebar| sidebar.size_px.y.max(height)))
    }

    /// Makes the picture as large as fits, and leaves `to` in `Usage::CopyDestination`.
    fn record(&self, recorder: &mut Recorder, to: &Image) {
        let (whole_px, left_px) = (to.spec.size_px, UVec2::new(self.sidebar_width_px, 0));
        let room_px = whole_px - left_px;
        let zoom = (room_px.as_vec2() / self.picture.size_px.as_vec2()).min_element();
        let size_px = (self.picture.size_px.as_vec2() * zoom).round().as_uvec2().clamp(UVec2::ONE, room_px);
        recorder.transition(to, Usage::Discarded, Usage::CopyDestination);
        if size_px != whole_px {
            recorder.clear(to, [0.0, 0.0, 0.0, 1.0]);
            recorder.transition(to, Usage::CopyDestination, Usage::CopyDestination);
        }
        let origin_px = left_px + (room_px - size_px) / 2;
        recorder.blit(self.picture, Region { origin_px, ..Region::corner(to, size_px) });
        if let Some(sidebar) = self.sidebar.filter(|_| self.sidebar_width_px > 0) {
            let size_px = sidebar.size_px.min(whole_px.with_x(self.sidebar_width_px));
            recorder.transition(to, Usage::CopyDestination, Usage::CopyDestination);
            recorder.blit(Region { size_px, ..sidebar }, Region::corner(to, size_px));
        }
    }
}
