//! The path tracer, the lightmaps and the probes, against closed-form light. No test here needs a GPU.

#[expect(dead_code, reason = "only the means to write a file are used here")]
#[path = "../files/support.rs"]
mod files;

mod command;
mod lightmaps;
mod probes;
mod tracer;

use glam::Vec3A;
use vrlab::scene::Scene;

/// A scene file with no light but its own. `white` is matte, and `sheet` is the same on both sides.
fn scene_text(keys: &str) -> String {
    let ambient = if keys.contains("ambient =") { "" } else { "ambient = 0" };
    let start = if keys.contains("start =") { "" } else { "start = { position = [0, 1, 0] }" };
    format!(
        "version = 1\nexposure = 1\n{ambient}\n{start}\n{keys}
        [materials.white]\ncolor = 0.5\nspecular = 'none'
        [materials.sheet]\ncolor = 0.5\nspecular = 'none'\ndouble_sided = true"
    )
}

fn scene(keys: &str) -> Scene {
    Scene::load(&files::Folder::new().write("scene.toml", scene_text(keys))).unwrap()
}

/// A room whose walls emit 1, 2 and 3 and reflect 0.8, 0.5 and 0.2. Its normals point outwards.
const FURNACE: &str = "shapes = [{ type = 'box', size = [2, 2, 3], position = [0, 1, 0], material = 'oven' }]
    materials.oven = { color = [0.8, 0.5, 0.2], emissive = [1, 2, 3], specular = 'none', double_sided = true }";
const IN_FURNACE: Vec3A = Vec3A::new(5.0, 4.0, 3.75);

#[track_caller]
fn assert_within(share: f32, actual: Vec3A, expected: Vec3A) {
    assert!((actual - expected).abs().cmple(share * expected).all(), "{actual} is not within {share} of {expected}");
}
