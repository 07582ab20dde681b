//! `vrlab bake` and `vrlab render --path-traced`.

use std::{path::Path, process::Output};

use glam::{Vec3, Vec3A};
use vrlab::scene::Scene;

use crate::{FURNACE, IN_FURNACE, assert_within, files::Folder, scene_text};

#[track_caller]
fn assert_fails(output: &Output, status: i32, part: &str) {
    assert!(
        output.status.code() == Some(status) && String::from_utf8_lossy(&output.stderr).contains(part),
        "{output:?}"
    );
}

#[test]
fn a_seed_gives_the_same_file_and_nothing_else_is_left() {
    let folder = Folder::new();
    let keys = "ambient = 1\nshapes = [{ type = 'plane', size = 2 }, { type = 'box', size = 0.5 }]";
    let file = folder.write("a.toml", scene_text(keys)).with_added_extension("bake");
    let bake = |seed: u8| {
        let output = folder.vrlab(&format!("bake a.toml --quality draft --seed {seed}"));
        assert!(String::from_utf8_lossy(&output.stdout).contains("2 of 2 still objects"), "{output:?}");
        std::fs::read(&file).unwrap()
    };
    let first = bake(1);
    assert!(first != bake(2) && first == bake(1));
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 2);
}

/// A lamp in the middle of a sphere of radius 1 that reflects three quarters: `exposure` is a line of the scene file.
fn lit_sphere(exposure: &str) -> String {
    format!(
        "version = 1\n{exposure}\nstart.position = [0, 0, 0.1]\nlights = [{{ type = 'point', intensity = 314.16 }}]
        shapes = [{{ type = 'sphere', size = 2, material = 'wall' }}]
        materials.wall = {{ color = 0.75, specular = 'none', double_sided = true }}"
    )
}

fn with_bake(file: &Path) -> Scene {
    let mut scene = Scene::load(file).unwrap();
    scene.load_bake(file);
    scene
}

#[test]
fn an_open_exposure_is_metered_with_the_bounced_light() {
    let folder = Folder::new();
    let file = folder.write("a.toml", lit_sphere(""));
    assert_within(0.03, Vec3A::splat(with_bake(&file).look.exposure), Vec3A::splat(0.01));
    assert!(folder.vrlab("bake a.toml --quality draft").status.success());
    assert_within(0.1, Vec3A::splat(with_bake(&file).look.exposure), Vec3A::splat(0.01 * (1.0 - 0.75)));
}

#[test]
fn a_bake_made_at_far_too_low_an_exposure_is_right_at_a_good_one() {
    let folder = Folder::new();
    folder.write("a.toml", lit_sphere("exposure = 2e-5"));
    assert!(folder.vrlab("bake a.toml --quality draft").status.success());
    let scene = with_bake(&folder.write("a.toml", lit_sphere("exposure = 0.01")));
    assert_eq!(scene.look.exposure, 0.01);
    let gathered = scene.bake.unwrap().grid.gathered(Vec3::X / 2.0, Vec3::Y, Vec3::Y);
    assert_within(0.1, gathered.into(), Vec3A::splat(100.0 * 0.75 / (1.0 - 0.75)));
}

#[test]
fn a_scene_with_nothing_still_is_refused() {
    let folder = Folder::new();
    folder.write("a.toml", scene_text("shapes = [{ type = 'box', spin = { axis = [0, 1, 0], period = 3 } }]"));
    assert_fails(&folder.vrlab("bake a.toml"), 1, "a.toml has no surface that stands still");
}

#[test]
fn a_path_traced_picture_is_linear_as_exr_and_a_bad_name_is_refused() {
    let folder = Folder::new();
    folder.write("a.toml", scene_text(FURNACE).replace("exposure = 1", "exposure = 0.5"));
    let render = |file: &str| folder.vrlab(&format!("render a.toml --path-traced --paths 32 --size 16x12 -o {file}"));
    assert!(render("a.exr").status.success());
    let picture = image::open(folder.0.path().join("a.exr")).unwrap().into_rgb32f();
    assert_eq!(picture.dimensions(), (32, 12));
    assert_within(0.03, picture.pixels().map(|pixel| Vec3A::from(pixel.0)).sum::<Vec3A>() / 384.0, 0.5 * IN_FURNACE);
    assert_fails(&render("a.txt"), 2, "name a .png or .exr file");
    assert_fails(&render("missing/a.png"), 1, "cannot write missing");
}
