//! One point of a scene file, for sums that can be done by hand.

use std::{fs, path::Path};

use glam::{DVec3, UVec2, Vec3};
use image::{Rgba, RgbaImage};
use vrlab::{
    config::Config,
    plan::{Eye, Fov},
    scene::Scene,
};

use super::{Rig, aim, linear, plain};

/// A folder for a scene file and its images.
pub struct Swatch {
    folder: tempfile::TempDir,
    pub config: Config,
}

impl Swatch {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), config: plain() }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Each texel fills a square of 8 pixels, so that its middle is clear of the filter.
    pub fn image<const N: usize>(&self, name: &str, rows: [[[u8; 4]; N]; N]) {
        let side = 8 * N as u32;
        let picture = RgbaImage::from_fn(side, side, |x, y| Rgba(rows[y as usize / 8][x as usize / 8]));
        picture.save(self.folder().join(name)).unwrap();
    }

    /// The linear colour along each ray, given as from and to, in a scene file with an exposure of 1.
    pub fn see<const N: usize>(&self, keys: &str, rays: [(Vec3, Vec3); N]) -> [DVec3; N] {
        let path = self.folder().join("scene.toml");
        fs::write(&path, format!("version = 1\nexposure = 1\n{keys}")).unwrap();
        let (scene, size_px) = (Scene::load(&path).unwrap(), UVec2::splat(9));
        let mut rig = Rig::sized(&scene, &self.config, size_px);
        rays.map(|(from, to)| {
            let eye = Eye { world_from_eye: aim(from, to), fov: Fov::symmetric(0.01, size_px) };
            linear(rig.draw(&[eye; 2])[(4, 4)])
        })
    }
}

/// Within a share of the expected value, and one and a half levels of 8-bit sRGB.
#[track_caller]
pub fn assert_color(label: &str, actual: DVec3, expected: DVec3, share: f64) {
    let allowed = expected * share + (expected.powf(0.55) * 2.2 + 0.08) * 1.5 / 255.0;
    assert!((actual - expected).abs().cmple(allowed).all(), "{label}: {actual:.4}, but expected {expected:.4}");
}
