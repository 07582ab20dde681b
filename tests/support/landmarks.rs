//! Where the balls of `landmarks.toml` are in a picture, and where they ought to be.

use glam::{Affine3A, Vec2, Vec3};
use image::RgbImage;
use vrlab::plan::Fov;

pub const SCENE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/landmarks.toml");
pub const START: Vec3 = Vec3::new(0.0, 1.6, 0.0);
/// Red, green and blue.
const CENTRES: [Vec3; 3] = [Vec3::new(-0.9, 2.3, -2.0), Vec3::new(0.9, 2.1, -2.2), Vec3::new(0.3, 1.0, -1.5)];

/// Succeeds if each ball lies within a pixel of where that eye would see it.
pub fn check(picture: &RgbImage, world_from_eye: Affine3A, fov: Fov) -> Result<(), String> {
    let size_px = Vec2::new(picture.width() as f32, picture.height() as f32);
    for (channel, centre) in CENTRES.into_iter().enumerate() {
        let seen = world_from_eye.inverse().transform_point3(centre);
        let tangent = seen.truncate() / -seen.z;
        let share =
            Vec2::new((tangent.x - fov.left) / (fov.right - fov.left), (fov.up - tangent.y) / (fov.up - fov.down));
        let (expected_px, found_px) = (share * size_px, centroid_px(picture, channel));
        if !found_px.abs_diff_eq(expected_px, 1.0) {
            return Err(format!("ball {channel} is at {found_px} of {size_px}, not at {expected_px}"));
        }
    }
    Ok(())
}

/// All else is grey, so a channel's lead over the others tells how much of a pixel the ball covers. NaN if absent.
fn centroid_px(picture: &RgbImage, channel: usize) -> Vec2 {
    let weighted = picture.enumerate_pixels().map(|(x, y, rgb)| {
        let lead = rgb[channel].saturating_sub(rgb[(channel + 1) % 3].max(rgb[(channel + 2) % 3]));
        Vec3::new(x as f32 + 0.5, y as f32 + 0.5, 1.0) * if lead > 16 { lead.into() } else { 0.0 }
    });
    let sum: Vec3 = weighted.sum();
    sum.truncate() / sum.z
}

pub fn halves(picture: &RgbImage) -> [RgbImage; 2] {
    let width = picture.width() / 2;
    [0, width].map(|x| image::imageops::crop_imm(picture, x, 0, width, picture.height()).to_image())
}
