//! The desktop view: one eye, in the window.

use std::sync::Arc;

use anyhow::Result;
use glam::{Affine3A, UVec2};

use super::{Begun, Display, Frame, IDLE_PAUSE, Offscreen, Window, presenter::Presenter, window::Request};
use crate::{
    gpu::{FrameQueue, Gpu, Recorder, Region, Usage},
    plan::{Eye, Fov},
    render::{Target, TargetSpec},
};

const VERTICAL_FOV_RAD: f32 = 70f32.to_radians();

pub struct Desktop {
    presenter: Presenter,
    /// As large as the largest monitor, so that resizing leaves the renderer as it is.
    canvas: Offscreen,
    size_px: UVec2,
    eyes: Vec<Eye>,
}

impl Desktop {
    pub fn open(window: Window) -> Result<Self> {
        let presenter = Presenter::open(window.clone())?;
        let canvas = Offscreen::on(presenter.gpu().clone(), window.largest_px(), 1)?;
        window.request(Request::Show { title: "vrlab" });
        // What was typed into the mirror was not meant for this view.
        window.take_input();
        Ok(Self { presenter, canvas, size_px: UVec2::ONE, eyes: Vec::new() })
    }
}

impl Display for Desktop {
    fn gpu(&self) -> &Arc<Gpu> {
        self.canvas.gpu()
    }

    fn spec(&self) -> TargetSpec {
        self.canvas.spec()
    }

    fn begin(&mut self) -> Result<Begun> {
        let Some(image_px) = self.presenter.acquire()? else {
            std::thread::sleep(IDLE_PAUSE);
            return Ok(Begun::Idle);
        };
        // A window that spans monitors is drawn smaller and stretched.
        let shrink = (self.spec().max_size_px.as_vec2() / image_px.as_vec2()).min_element().min(1.0);
        self.size_px = (image_px.as_vec2() * shrink).round().as_uvec2().max(UVec2::ONE);
        Ok(Begun::Frame(Frame { tracked: None, input: self.presenter.window.take_input() }))
    }

    fn aim(&mut self, world_from_room: Affine3A, _scale: f32) -> Target<'_> {
        self.eyes = Eye::set(world_from_room, Fov::symmetric(VERTICAL_FOV_RAD, self.size_px), 1);
        Target { size_px: self.size_px, ..self.canvas.target(&self.eyes) }
    }

    fn submit(&mut self, recorder: Recorder, frames: &mut FrameQueue) -> Result<()> {
        let picture = Region::corner(self.canvas.image(), self.size_px);
        self.presenter.present(recorder, frames, picture, Usage::ColorAttachment)
    }
}
