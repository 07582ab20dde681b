//! The OpenXR session: its states, its events, and the wait, begin and end of each frame.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use ash::vk::{self, Handle};
use glam::Vec2;
use openxr::{self as xr, SessionState as State, sys::Result as XrError};

use super::{STEREO, System, actions::current_profiles, views::hidden_area};
use crate::{display::IDLE_PAUSE, gpu::Gpu};

/// SteamVR has been seen to hand out invalid times until the session was made anew.
const MAX_REFUSED_FRAMES: u32 = 90;
const EXIT_WAIT: Duration = Duration::from_secs(1);

/// The fields drop in this order because a runtime may keep objects on the device until its instance is gone.
pub struct Session {
    waiter: xr::FrameWaiter,
    stream: xr::FrameStream<xr::Vulkan>,
    pub(super) handle: xr::Session<xr::Vulkan>,
    pub system: System,
    pub gpu: Arc<Gpu>,
    blend_mode: xr::EnvironmentBlendMode,
    state: State,
    running: bool,
    refused_frames: u32,
    announced_profiles: String,
    pub refresh_hz: Option<f32>,
    pub(super) hidden_area: [Vec<Vec2>; 2],
}

impl Session {
    pub fn open(system: System) -> Result<Self> {
        let gpu = Gpu::new(&system, &[], &[])?;
        let instance = &system.runtime.instance;
        let modes = instance.enumerate_environment_blend_modes(system.id, STEREO)?;
        let blend_mode = modes.into_iter().min_by_key(|&mode| mode != xr::EnvironmentBlendMode::OPAQUE);
        let info = xr::vulkan::SessionCreateInfo {
            instance: gpu.instance.handle().as_raw() as _,
            physical_device: gpu.physical_device.as_raw() as _,
            device: gpu.device.handle().as_raw() as _,
            queue_family_index: gpu.queue_family,
            queue_index: 0,
        };
        // SAFETY: the runtime made these handles, and the guard keeps them alive for as long as the session.
        let (handle, waiter, stream) =
            unsafe { instance.create_session_with_guard(system.id, &info, Box::new(gpu.clone())) }
                .context("the OpenXR runtime refused a session; close other VR programs")?;
        let mut session = Self {
            waiter,
            stream,
            handle,
            system,
            gpu,
            blend_mode: blend_mode.unwrap_or(xr::EnvironmentBlendMode::OPAQUE),
            state: State::IDLE,
            running: false,
            refused_frames: 0,
            announced_profiles: String::new(),
            refresh_hz: None,
            hidden_area: Default::default(),
        };
        session.read_headset();
        Ok(session)
    }

    /// The first of the runtime's formats that is among `usable`.
    pub fn format_among(&self, usable: &[vk::Format]) -> Result<Option<vk::Format>> {
        let offered = self.handle.enumerate_swapchain_formats()?.into_iter();
        Ok(offered.map(|raw| vk::Format::from_raw(raw as i32)).find(|format| usable.contains(format)))
    }

    pub(super) fn is_focused(&self) -> bool {
        self.state == State::FOCUSED
    }

    pub(super) fn is_exiting(&self) -> bool {
        self.state == State::EXITING
    }

    /// Handles events and, if the session is running, begins a frame, which `end_frame` must then end.
    pub(super) fn begin_frame(&mut self) -> Result<Option<xr::FrameState>> {
        self.handle_events()?;
        if !self.running {
            return Ok(None);
        }
        let frame = self.waiter.wait()?;
        let _queue = self.gpu.lock_queue();
        self.stream.begin()?;
        Ok(Some(frame))
    }

    pub(super) fn end_frame(&mut self, time: xr::Time, layers: &[&xr::CompositionLayerBase<xr::Vulkan>]) -> Result<()> {
        let _queue = self.gpu.lock_queue();
        match self.stream.end(time, self.blend_mode, layers) {
            Ok(()) => self.refused_frames = 0,
            // The next frame's begin discards this one.
            Err(XrError::ERROR_TIME_INVALID | XrError::ERROR_POSE_INVALID) => self.refused_frames += 1,
            Err(error) => return Err(error.into()),
        }
        ensure!(self.refused_frames < MAX_REFUSED_FRAMES, XrError::ERROR_SESSION_LOST);
        Ok(())
    }

    /// Asks to leave, and ends empty frames until the runtime agrees.
    pub(super) fn exit(&mut self) -> Result<()> {
        if !self.running {
            return Ok(());
        }
        self.handle.request_exit()?;
        let asked = Instant::now();
        while !self.is_exiting() && asked.elapsed() < EXIT_WAIT {
            match self.begin_frame()? {
                Some(frame) => self.end_frame(frame.predicted_display_time, &[])?,
                None => std::thread::sleep(IDLE_PAUSE),
            }
        }
        Ok(())
    }

    fn handle_events(&mut self) -> Result<()> {
        let mut buffer = xr::EventDataBuffer::new();
        while let Some(event) = self.system.runtime.instance.poll_event(&mut buffer)? {
            match event {
                xr::Event::SessionStateChanged(change) => self.enter(change.state())?,
                xr::Event::InstanceLossPending(_) => bail!(XrError::ERROR_INSTANCE_LOST),
                xr::Event::VisibilityMaskChangedKHR(_)
                | xr::Event::DisplayRefreshRateChangedFB(_)
                | xr::Event::EventsLost(_) => self.read_headset(),
                xr::Event::InteractionProfileChanged(_) => self.announce_profiles(),
                // Recentring needs nothing: the runtime moves the spaces, and each frame locates the eyes anew.
                _ => {}
            }
        }
        Ok(())
    }

    fn enter(&mut self, state: State) -> Result<()> {
        self.state = state;
        match state {
            State::READY if !self.running => {
                self.handle.begin(STEREO)?;
                self.running = true;
                self.read_headset();
            }
            State::STOPPING if self.running => {
                self.running = false;
                self.handle.end()?;
            }
            State::EXITING => self.running = false,
            State::LOSS_PENDING => bail!(XrError::ERROR_SESSION_LOST),
            _ => {}
        }
        Ok(())
    }

    fn announce_profiles(&mut self) {
        let profiles = current_profiles(self);
        if profiles != self.announced_profiles {
            log::info!("controllers: {profiles}");
            self.announced_profiles = profiles;
        }
    }

    /// Both answers are optional, so a failure is the same as none.
    fn read_headset(&mut self) {
        let offered = &self.system.runtime.extensions;
        if offered.fb_display_refresh_rate {
            self.refresh_hz = self.handle.get_display_refresh_rate().ok();
        }
        if offered.khr_visibility_mask {
            self.hidden_area = [0, 1].map(|eye| hidden_area(&self.handle, eye).unwrap_or_default());
        }
    }
}
