//! `[[moved_lights]]` and `[[cameras]]`, which controllers write and visit.

use glam::{Affine3A, Vec3};
use serde_json::json;
use vrlab::scene::{Pose, Scene, scene_file_around};

use crate::support::{Folder, Gltf, assert_near, assert_refused, try_scene_file};

#[test]
fn the_text_for_a_gltf_light_loads_as_typed_and_changes_only_its_place() {
    let mut gltf = Gltf::square();
    let spot = json!({"type": "spot", "intensity": 8, "range": 5, "spot": {}});
    for name in ["", "it's \"odd\"\\\n[x]", "it's \"odd\"\\\n[x]"] {
        gltf.light(spot.clone(), json!({"name": name, "translation": [1, 2, 3], "scale": [2, 2, 2]}));
    }
    let model = Folder::new();
    let model = model.write("it's a \"model\".glb", gltf.glb());
    let (scene, elsewhere) = (Scene::load(&model).unwrap(), Folder::new());
    for (light, pitch_deg) in [(0, -90.0f32), (1, 90.0), (2, 140.0)] {
        let put = Affine3A::from_translation(Vec3::NEG_X) * Affine3A::from_rotation_x(pitch_deg.to_radians());
        let text = scene_file_around(&model) + &scene.moved_light_toml(light, put);
        let saved = Scene::load(&elsewhere.write("saved.toml", text)).unwrap();
        assert_eq!(saved.lights.len(), 3);
        for (index, at) in Pose::at_rest(&saved).lights().iter().flatten().enumerate() {
            assert_near(at.translation, if index == light { [-1.0, 0.0, 0.0] } else { [1.0, 2.0, 3.0] });
            assert_near(at.z_axis, if index == light { put.z_axis.into() } else { [0.0, 0.0, 2.0] });
            assert_eq!(saved.lights[index].kind, scene.lights[index].kind);
        }
    }
}

#[test]
fn a_moved_light_that_fits_no_light_is_refused() {
    for (keys, words) in [
        ("name = 'lamb'", ["scene.toml:7", "did you mean `lamp`"]),
        ("name = 'lamp'\ncopy = 1", ["scene.toml:8", "below 1"]),
        ("position = [0, 0, 0]", ["moved_lights[0]", "add the name"]),
        ("name = 'lamp'\nrepeat = { count = 2 }", ["scene.toml:8", "several places"]),
    ] {
        let text = format!("[[lights]]\nname = 'lamp'\ntype = 'point'\nintensity = 1\n[[moved_lights]]\n{keys}");
        assert_refused(try_scene_file(&text), &words);
    }
}

#[test]
fn cameras_come_from_models_and_from_the_file_and_follow_their_animation() {
    let (mut gltf, folder) = (Gltf::square(), Folder::new());
    let camera = gltf.push("cameras", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}));
    gltf.push("nodes", json!({"name": "door", "camera": camera}));
    let crane = gltf.push("nodes", json!({"name": "crane", "camera": camera}));
    gltf.animate((crane, "translation"), "LINEAR", &[0.0, 2.0], &[[0.0; 3], [0.0, 4.0, 0.0]]);
    folder.write("model.glb", gltf.glb());
    let text = "version = 1\n[[models]]\nfile = 'model.glb'\nposition = [5, 0, 0]\n[[cameras]]\nposition = [0, 0, 7]";
    let scene = Scene::load(&folder.write("scene.toml", text)).unwrap();
    assert_eq!(Vec::from_iter(scene.cameras.iter().map(|camera| &camera.name)), ["door", "crane", "camera 2"]);
    let mut pose = Pose::at_rest(&scene);
    pose.animate(&scene, 1.0);
    for (camera, place) in scene.cameras.iter().zip([[5.0, 0.0, 0.0], [5.0, 2.0, 0.0], [0.0, 0.0, 7.0]]) {
        assert_near(pose.world_from_camera(camera).translation, place);
    }
}
