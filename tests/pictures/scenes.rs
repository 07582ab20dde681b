//! The scenes that come with vrlab.

use std::{fs, path::Path};

use glam::DVec3;
use vrlab::scene::{Pose, Scene};

use crate::harness::*;

#[test]
fn each_loads_without_a_warning_and_is_neither_dark_nor_burnt_out_nor_blank() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes")).unwrap();
    let files = Vec::from_iter(files.map(|entry| entry.unwrap().path()).filter(|file| Scene::is_scene_file(file)));
    assert!(files.len() >= 9);
    for file in files {
        let (mut scene, name) = (Scene::load(&file).unwrap(), file.file_stem().unwrap().to_str().unwrap());
        scene.load_bake(&file);
        assert!(scene.warnings.is_empty(), "{name}: {:?}", scene.warnings);
        let picture = Rig::new(&scene, &plain()).draw(&headset(Pose::at_rest(&scene).world_from_head()));
        let mut levels = Vec::from_iter(picture.pixels().copied().map(linear).map(DVec3::max_element));
        levels.sort_by(f64::total_cmp);
        let [dim, middle, bright] = [10, 70, 97].map(|percent| levels[levels.len() * percent / 100]);
        let holds = middle < 0.8 && bright > 0.1 && bright > 2.0 * dim;
        assert_shows(name, &picture, holds, &format!("light and shade, not {dim:.2}, {middle:.2} and {bright:.2}"));
    }
}
