//! A scene, its pose and a renderer that draws it offscreen.

use std::rc::Rc;

use glam::{UVec2, Vec2};
use image::RgbImage;
use vrlab::{
    config::{Config, Tonemap},
    display::Offscreen,
    gpu::{FrameQueue, Semaphores},
    plan::Eye,
    render::{Renderer, Target},
    scene::{Pose, Scene},
};

use super::{Expected, Tolerance, ValidatedGpu};
use crate::oracle::Oracle;

/// One eye's picture. It is no square, and no multiple of a light bin.
pub const SIZE_PX: UVec2 = UVec2::new(172, 150);
/// How far an edge may be from where the oracle has it, unless a test says otherwise.
const EDGE_PX: i32 = 2;

/// The settings under which a pixel is the plain radiance at its centre.
pub fn plain() -> Config {
    let mut config = Config::default();
    config.image.msaa = 1;
    config.image.tonemap = Tonemap::None;
    config.image.dither = false;
    config.image.specular_aa = false;
    config.image.detail_error_px = 0.0;
    config.textures.compress = false;
    config.shadows.adaptive = false;
    config
}

pub fn plain_with(change: impl FnOnce(&mut Config)) -> Config {
    let mut config = plain();
    change(&mut config);
    config
}

/// The same settings with every shortcut off.
pub fn reference(config: &Config) -> Config {
    let mut config = config.clone();
    config.debug.reference = true;
    config
}

pub struct Rig<'a> {
    pub pose: Pose,
    pub hidden_area: [Vec<Vec2>; 2],
    pub renderer: Renderer,
    scene: &'a Scene,
    tonemap: Tonemap,
    edge_px: i32,
    frames: FrameQueue,
    display: Offscreen,
    /// Last, so that it hears the others being dropped.
    pub validated: Rc<ValidatedGpu>,
}

impl<'a> Rig<'a> {
    pub fn new(scene: &'a Scene, config: &Config) -> Self {
        Self::sized(scene, config, SIZE_PX)
    }

    pub fn sized(scene: &'a Scene, config: &Config, size_px: UVec2) -> Self {
        Self::on(Rc::new(ValidatedGpu::open()), scene, config, size_px, 2).unwrap()
    }

    pub fn on(
        validated: Rc<ValidatedGpu>,
        scene: &'a Scene,
        config: &Config,
        size_px: UVec2,
        eyes: u32,
    ) -> anyhow::Result<Self> {
        let display = Offscreen::on(validated.gpu.clone(), size_px, eyes)?;
        Ok(Self {
            pose: Pose::at_rest(scene),
            hidden_area: Default::default(),
            edge_px: EDGE_PX,
            renderer: Renderer::new(&validated.gpu, scene, config, &display.spec())?,
            scene,
            tonemap: config.image.tonemap,
            frames: FrameQueue::new(&validated.gpu)?,
            display,
            validated,
        })
    }

    pub fn with_edges_within(self, edge_px: i32) -> Self {
        Self { edge_px, ..self }
    }

    /// Leaves the frame in flight, as a headset does.
    pub fn submit(&mut self, eyes: &[Eye]) {
        let hidden_area = self.hidden_area.each_ref().map(Vec::as_slice);
        let target = Target { hidden_area, ..self.display.target(eyes) };
        let mut recorder = self.frames.begin().unwrap();
        self.renderer.draw(&mut recorder, self.scene, &self.pose, &target).unwrap();
        self.frames.submit(recorder, Semaphores::default()).unwrap();
        self.validated.assert_silent();
    }

    /// The eyes' pictures, side by side.
    pub fn draw(&mut self, eyes: &[Eye]) -> RgbImage {
        self.submit(eyes);
        self.display.picture().unwrap()
    }

    /// What the oracle says that `draw` should return.
    pub fn expect(&self, eyes: &[Eye]) -> Expected {
        Oracle::new(self.scene, &self.pose, self.tonemap).expect(eyes, self.display.spec().max_size_px, self.edge_px)
    }

    /// Draws a frame and holds it to the oracle's.
    #[track_caller]
    pub fn check(&mut self, label: &str, eyes: &[Eye]) -> Expected {
        let expected = self.expect(eyes);
        expected.assert_met(label, &self.draw(eyes), Tolerance::ROUNDING);
        expected
    }

    /// The same for a frame in which each eye must see the shadows of `lights`.
    #[track_caller]
    pub fn check_shadows(&mut self, label: &str, eyes: &[Eye], lights: impl IntoIterator<Item = usize>) {
        let expected = self.expect(eyes);
        expected.assert_met(label, &self.draw(eyes), Tolerance::SOFT_SHADOWS);
        lights.into_iter().for_each(|light| expected.assert_shows_shadow_of(light));
    }
}

/// What the oracle says of a scene that no rig draws, with `plain` settings.
pub fn expect_at_rest(scene: &Scene, eyes: &[Eye], eye_px: UVec2) -> Expected {
    Oracle::new(scene, &Pose::at_rest(scene), plain().image.tonemap).expect(eyes, eye_px, EDGE_PX)
}
