//! A scene with a file of every kind, for tests to edit: one unlit, textured square ahead of the start.

use std::{fs, io::Cursor, path::PathBuf};

use glam::UVec2;
use image::RgbImage;
use serde_json::json;
use tempfile::TempDir;

pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];
pub const BLACK: [u8; 3] = [0; 3];
const PANEL_GROUND: [u8; 3] = [25, 25, 48];

pub struct Project(TempDir);

impl Project {
    /// The square is red, and fills the view.
    pub fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        project.save("config.toml", "");
        project.save("scene.toml", scene([0.0, 1.5, 0.0], ""));
        project.save("square.gltf", model([1.0; 3]));
        project.save("square.bin", buffer(20.0));
        project.save("square.png", png(RED));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn save(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn save_by_rename(&self, name: &str, contents: impl AsRef<[u8]>) {
        self.save("draft", contents);
        fs::rename(self.path("draft"), self.path(name)).unwrap();
    }
}

pub fn scene(start: [f32; 3], more: &str) -> String {
    format!(
        "version = 1\nexposure = 1\nambient = 1\nstart.position = {start:?}\n{more}\n[[models]]\nfile = 'square.gltf'"
    )
}

pub fn model(tint: [f32; 3]) -> String {
    let pbr = json!({"baseColorFactor": [tint[0], tint[1], tint[2], 1], "baseColorTexture": {"index": 0}});
    let corners = |shape| json!({"bufferView": 0, "componentType": 5126, "count": 4, "type": shape});
    let model = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": pbr, "extensions": {"KHR_materials_unlit": {}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "square.png"}],
        "accessors": [corners("VEC3"), corners("VEC2")],
        "bufferViews": [{"buffer": 0, "byteLength": 48}],
        "buffers": [{"uri": "square.bin", "byteLength": 48}],
    });
    model.to_string()
}

pub fn buffer(reach_m: f32) -> Vec<u8> {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|[x, y]| [x * reach_m, y * reach_m, -3.0]);
    bytemuck::cast_slice(&corners).to_vec()
}

pub fn png(color: [u8; 3]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_pixel(8, 8, color.into()).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Compression may be off by a level.
fn is_near(pixel: &image::Rgb<u8>, color: [u8; 3]) -> bool {
    pixel.0.into_iter().zip(color).all(|(got, wanted)| got.abs_diff(wanted) <= 2)
}

/// Judged in the upper part, which the panel leaves free.
pub fn is_colored(picture: &RgbImage, color: [u8; 3]) -> bool {
    is_near(&picture[(picture.width() / 2, picture.height() / 4)], color)
}

/// The pixels that show the panel's ground.
pub fn panel_px(picture: &RgbImage) -> impl Iterator<Item = UVec2> {
    picture.enumerate_pixels().filter(|(.., pixel)| is_near(pixel, PANEL_GROUND)).map(|(x, y, _)| UVec2::new(x, y))
}

/// With letters on it.
pub fn has_panel(picture: &RgbImage) -> bool {
    let corners = panel_px(picture).reduce(UVec2::min).zip(panel_px(picture).reduce(UVec2::max));
    let is_letter = |x, y| picture[(x, y)].0.iter().all(|&level| level > 128);
    corners.is_some_and(|(min, max)| (min.y..max.y).any(|y| (min.x..max.x).any(|x| is_letter(x, y))))
}
