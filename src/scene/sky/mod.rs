//! The sky: what is seen behind everything, and the light that comes from there.

mod blur;
mod cube;

use std::{
    f32::consts::{PI, TAU},
    sync::{Arc, LazyLock},
};

use anyhow::Result;
use glam::{Quat, Vec2, Vec3};
use image::Rgb32FImage;

pub use self::{blur::BLURRED_LEVELS, cube::Cube};
use super::Image;

const LARGEST_SIDE_PX: u32 = 1024;

#[derive(Clone, Debug)]
pub struct Sky {
    pub cube: Arc<Cube>,
    /// From the cube's values to radiance in cd/m².
    pub scale: Vec3,
    /// Otherwise it only lights the scene, in front of the background colour.
    pub visible: bool,
}

impl Sky {
    /// The middle of the picture is towards +X before it is turned about +Y.
    pub fn equirectangular(image: &Image, turn_rad: f32) -> Result<Self> {
        let picture = image.decode_linear()?;
        Ok(Self::sampled(picture.width() / 4, turn_rad, |Vec3 { x, y, z }| {
            bilinear(&picture, Vec2::new(0.5 + z.atan2(x) / TAU, y.clamp(-1.0, 1.0).acos() / PI), true)
        }))
    }

    /// Pictures taken from inside towards +X, −X, +Y, −Y, +Z and −Z. The top and the bottom adjoin −Z's.
    pub fn faces(images: &[Image], turn_rad: f32) -> Result<Self> {
        let pictures = images.iter().map(Image::decode_linear).collect::<Result<Vec<_>>>()?;
        Ok(Self::sampled(pictures[0].width(), turn_rad, |direction| {
            // A cube map is laid out as seen from outside. Mirroring Z, and so swapping its faces, undoes that.
            let (face, uv) = cube::locate(direction.with_z(-direction.z));
            bilinear(&pictures[[0, 1, 2, 3, 5, 4][face]], uv, false)
        }))
    }

    /// A clear day over grey ground, whose light is about 0.4 at a scale of 1.
    pub fn daylight(scale: f32) -> Self {
        static DAY: LazyLock<Sky> = LazyLock::new(|| {
            let [zenith, horizon, ground] = [[0.3, 0.42, 0.66], [0.62, 0.66, 0.7], [0.26, 0.25, 0.24]].map(Vec3::from);
            Sky::sampled(0, 0.0, |Vec3 { y, .. }| match y {
                0.0.. => zenith.lerp(horizon, (1.0 - y).powi(3)),
                _ => ground.lerp(horizon, (1.0 + y).powi(24)),
            })
        });
        Self { scale: Vec3::splat(scale), ..DAY.clone() }
    }

    fn sampled(side_px: u32, turn_rad: f32, radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let side_px = side_px.next_power_of_two().clamp(2 * blur::FIRST_BLURRED_SIDE_PX, LARGEST_SIDE_PX);
        let sky_from_world = Quat::from_rotation_y(-turn_rad);
        // Four samples a texel, so that a small sun is neither missed nor doubled.
        let texel = |face, uv: Vec2| {
            let quarters = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(Vec2::from);
            let samples = quarters.map(|quarter| cube::direction(face, uv + quarter * 0.25 / side_px as f32));
            samples.map(|direction| radiance(sky_from_world * direction)).into_iter().sum::<Vec3>() / 4.0
        };
        Self { cube: Arc::new(Cube::from_fn(side_px, texel)), scale: Vec3::ONE, visible: true }
    }

    pub fn mean_radiance(&self) -> Vec3 {
        self.cube.mean() * self.scale
    }
}

fn bilinear(picture: &Rgb32FImage, uv: Vec2, wraps_around: bool) -> Vec3 {
    let size = glam::UVec2::from(picture.dimensions()).as_ivec2();
    let at = uv * size.as_vec2() - 0.5;
    let (corner, share) = (at.floor().as_ivec2(), at - at.floor());
    let texel = |right: i32, down: i32| {
        let x =
            if wraps_around { (corner.x + right).rem_euclid(size.x) } else { (corner.x + right).clamp(0, size.x - 1) };
        let value = Vec3::from(picture[(x as u32, (corner.y + down).clamp(0, size.y - 1) as u32)].0);
        // EXR files hold negative numbers, infinities and NaN.
        Vec3::select(value.cmpgt(Vec3::ZERO), value.min(Vec3::splat(super::limits::MAX_MAGNITUDE)), Vec3::ZERO)
    };
    texel(0, 0).lerp(texel(1, 0), share.x).lerp(texel(0, 1).lerp(texel(1, 1), share.x), share.y)
}
