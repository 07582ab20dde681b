//! A headset's frame: from the runtime's views to the layer that goes back to it.

use std::{cell::OnceCell, sync::Arc};

use anyhow::{Context, Result};
use ash::vk;
use glam::{Affine3A, UVec2};
use openxr as xr;

use super::{
    EyeSize, GUARD_PX, Session,
    actions::Actions,
    counters::Counters,
    swapchain::EyeImages,
    views::{Located, Room},
};
use crate::{
    config::Config,
    display::{Begun, Display, Frame, IDLE_PAUSE, Tracked, Window, mirror::Mirror},
    gpu::{FrameQueue, Gpu, ImageSpec, Recorder, Region, Semaphores, Usage},
    plan::{Eye, NEAR_M},
    render::{Target, TargetSpec},
};

pub struct Headset {
    mirror: Option<Mirror>,
    color: EyeImages,
    depth: Option<EyeImages>,
    actions: Option<Actions>,
    room: Room,
    session: Session,
    size: EyeSize,
    hides_area: bool,
    /// Whether the last `begin` yielded a frame.
    is_unbroken: bool,
    /// Started when first asked for, since keeping them may cost the runtime time.
    counters: OnceCell<Option<Counters>>,
    frame: Underway,
}

/// The frame between `begin` and `submit`. What is drawn and what is submitted both come from here.
struct Underway {
    time: xr::Time,
    located: Located,
    seen_px: UVec2,
    eyes: Vec<Eye>,
}

impl Headset {
    /// Allocates its images once, for `top_scale`.
    pub fn new(
        session: Session,
        size: EyeSize,
        top_scale: f32,
        config: &Config,
        window: Option<&Window>,
    ) -> Result<Self> {
        let settings = &config.headset;
        let images = |format, usage| {
            EyeImages::new(&session, format, usage, size.at(top_scale) + 2 * GUARD_PX, settings.swapchain_per_eye)
        };
        let color = images(Self::color_format(&session)?, Usage::ColorAttachment)?;
        let depth_format = Self::depth_format(&session)?.filter(|_| settings.submit_depth);
        if settings.submit_depth && depth_format.is_none() {
            log::warn!("headset.submit_depth is ignored, as this OpenXR runtime takes no 32-bit depth");
        }
        let mirror = |window| Mirror::open(&session.gpu, window, config.window.mirror, size.nominal_px);
        let actions = Actions::attach(&session).inspect_err(|error| log::warn!("controllers will not work: {error}"));
        Ok(Self {
            actions: actions.ok(),
            is_unbroken: false,
            color,
            depth: depth_format.map(|format| images(format, Usage::DepthAttachment)).transpose()?,
            room: Room::new(&session, settings.eye_height_m)?,
            mirror: window.map_or(Ok(None), mirror)?,
            session,
            size,
            hides_area: settings.hidden_area,
            counters: OnceCell::new(),
            frame: Underway {
                time: xr::Time::from_nanos(0),
                located: Located::default(),
                seen_px: UVec2::ONE,
                eyes: Vec::new(),
            },
        })
    }

    pub fn color_format(session: &Session) -> Result<vk::Format> {
        let format = session.format_among(&ImageSpec::SRGB_FORMATS)?;
        format.context("the OpenXR runtime offers no 8-bit sRGB format; update it, or make SteamVR the active runtime")
    }

    /// The frame is drawn in it, and reversed depth needs floating point.
    pub fn depth_format(session: &Session) -> Result<Option<vk::Format>> {
        let format = session.format_among(&[vk::Format::D32_SFLOAT])?;
        Ok(format.filter(|_| session.system.runtime.extensions.khr_composition_layer_depth))
    }

    /// Ends the session in good order.
    pub fn exit(&mut self) -> Result<()> {
        self.session.exit()
    }

    fn each_image(&mut self, act: impl Fn(&mut EyeImages, &Gpu) -> Result<()>) -> Result<()> {
        std::iter::once(&mut self.color).chain(&mut self.depth).try_for_each(|images| act(images, &self.session.gpu))
    }

    /// Acquires the images first, so that the views are as fresh as can be. Keeps them only if there are views.
    fn acquire_and_locate(&mut self, time: xr::Time) -> Result<Option<Located>> {
        self.each_image(EyeImages::acquire)?;
        let located = self.room.locate(&self.session, time)?;
        if located.is_none() {
            self.each_image(EyeImages::release)?;
        }
        Ok(located)
    }

    fn end_with_layer(&mut self) -> Result<()> {
        let Underway { time, located, seen_px, .. } = &self.frame;
        let depths = self.depth.as_ref().map(|depth| {
            [0, 1].map(|eye| xr::sys::CompositionLayerDepthInfoKHR {
                ty: xr::sys::CompositionLayerDepthInfoKHR::TYPE,
                next: std::ptr::null(),
                sub_image: depth.sub_image(eye, *seen_px).into_raw(),
                min_depth: 0.0,
                max_depth: 1.0,
                // These are the distances at the two depths above, so reversed depth swaps them.
                near_z: f32::INFINITY,
                far_z: NEAR_M,
            })
        });
        let views = [0, 1].map(|eye| {
            let xr::View { pose, fov } = located.views[eye];
            let sub_image = self.color.sub_image(eye, *seen_px);
            let view = xr::CompositionLayerProjectionView::new().pose(pose).fov(fov).sub_image(sub_image).into_raw();
            let next = depths.as_ref().map_or(std::ptr::null(), |depths| std::ptr::from_ref(&depths[eye]).cast());
            // SAFETY: the swapchains and `depths` outlive the view.
            unsafe {
                xr::CompositionLayerProjectionView::from_raw(xr::sys::CompositionLayerProjectionView { next, ..view })
            }
        });
        let layer = xr::CompositionLayerProjection::new().space(&self.room.local).views(&views);
        self.session.end_frame(*time, &[&layer])
    }
}

impl Display for Headset {
    fn gpu(&self) -> &Arc<Gpu> {
        &self.session.gpu
    }

    fn spec(&self) -> TargetSpec {
        let ImageSpec { format, size_px, layers, .. } = self.color.image().spec;
        let depth_format = self.depth.as_ref().map(|depth| depth.image().spec.format);
        TargetSpec { color_format: format, depth_format, max_size_px: size_px, eyes: layers }
    }

    fn begin(&mut self) -> Result<Begun> {
        let was_unbroken = std::mem::take(&mut self.is_unbroken);
        if let Some(frame) = self.session.begin_frame()? {
            let time = frame.predicted_display_time;
            if frame.should_render
                && let Some(located) = self.acquire_and_locate(time)?
            {
                (self.frame.time, self.frame.located) = (time, located);
                let read =
                    |actions: &Actions| actions.read(&self.session, &self.room.local, located.room_from_local, time);
                // What the hands did during a gap is unknown. One frame without them calls off what they had begun.
                let controllers = self.actions.as_ref().map(read).filter(|_| was_unbroken).unwrap_or_default();
                self.is_unbroken = true;
                let tracked = Tracked {
                    controllers,
                    room_from_head: located.room_from_head(),
                    display_time_ns: time.as_nanos(),
                    period_ns: frame.predicted_display_period.as_nanos(),
                    refresh_hz: self.session.refresh_hz,
                    focused: self.session.is_focused(),
                };
                return Ok(Begun::Frame(Frame { tracked: Some(tracked), ..Frame::default() }));
            }
            self.session.end_frame(time, &[])?;
        }
        // Not every runtime blocks in its wait.
        std::thread::sleep(IDLE_PAUSE);
        Ok(if self.session.is_exiting() { Begun::Exit } else { Begun::Idle })
    }

    fn aim(&mut self, world_from_room: Affine3A, scale: f32) -> Target<'_> {
        let seen_px = self.size.at(scale).min(self.spec().max_size_px - 2 * GUARD_PX);
        self.frame.seen_px = seen_px;
        self.frame.eyes = self.frame.located.eyes(world_from_room, seen_px).into();
        Target {
            color: self.color.image(),
            depth: self.depth.as_ref().map(EyeImages::image),
            size_px: seen_px + 2 * GUARD_PX,
            eyes: &self.frame.eyes,
            hidden_area: if self.hides_area {
                self.session.hidden_area.each_ref().map(Vec::as_slice)
            } else {
                [&[]; 2]
            },
        }
    }

    fn submit(&mut self, mut recorder: Recorder, frames: &mut FrameQueue) -> Result<()> {
        let seen_px = self.frame.seen_px;
        for images in std::iter::once(&self.color).chain(&self.depth) {
            images.record_copies(&mut recorder, seen_px + 2 * GUARD_PX);
        }
        if let Some(mirror) = &mut self.mirror {
            let seen = Region { origin_px: UVec2::splat(GUARD_PX), ..Region::corner(self.color.image(), seen_px) };
            mirror.record(&mut recorder, seen);
        }
        let frame = frames.submit(recorder, Semaphores::default())?;
        self.each_image(EyeImages::release)?;
        self.end_with_layer()?;
        if let Some(mirror) = &mut self.mirror {
            mirror.submitted(frame, frames);
        }
        Ok(())
    }

    fn is_headset(&self) -> bool {
        true
    }

    fn tick(&self, hand: usize) {
        if let Some(actions) = &self.actions {
            actions.tick(&self.session, hand);
        }
    }

    fn runtime_counters(&self) -> Option<String> {
        let session = &self.session.handle;
        self.counters.get_or_init(|| Counters::start(session)).as_ref().map(|counters| counters.read(session))
    }
}

impl Drop for Headset {
    fn drop(&mut self) {
        // The swapchains' images are about to go. A lost device fails the wait, but runs nothing either.
        let _ = self.session.gpu.wait_idle();
    }
}
