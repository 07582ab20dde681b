//! What loading chooses where a file is silent.

use std::f32::consts::PI;

use glam::{Affine3A, Vec3};
use serde_json::json;
use vrlab::scene::{LightKind, Pose, Scene};

use crate::support::{Gltf, assert_near, assert_warned, scene_file};

fn head(scene: &Scene) -> Affine3A {
    Pose::at_rest(scene).world_from_head()
}

#[test]
fn a_file_without_lights_gets_daylight_at_any_exposure() {
    let mut gltf = Gltf::square();
    let bare = gltf.load();
    assert!(bare.own_lights().is_empty() && bare.lights[0].kind == LightKind::Sun);
    assert!(bare.sky.as_ref().is_some_and(|sky| sky.visible && sky.mean_radiance().min_element() > 0.1));
    gltf.scene_extras(json!({"exposure": 0.01}));
    assert_near(gltf.load().lights[0].intensity * 0.01, bare.lights[0].intensity.into());
}

#[test]
fn metering_shows_lit_white_as_white_in_any_unit() {
    for lux in [1.0, 2049.0] {
        let mut gltf = Gltf::square();
        gltf.light(json!({"type": "directional", "intensity": lux}), json!({}));
        assert!((gltf.load().look.exposure * lux / PI - 1.0).abs() < 1e-3);
    }
}

#[test]
fn metering_follows_the_pool_of_light_not_the_dark_around_it() {
    let scene = scene_file(
        "start = {position = [0, 1.6, 2]}
         shapes = [{type = 'plane', size = 200}]
         lights = [{type = 'point', intensity = 4000, position = [0, 2, 0]}]",
    );
    let white_below_the_lamp = 1000.0 / PI * scene.look.exposure;
    assert!((1.0..2.0).contains(&white_below_the_lamp), "{white_below_the_lamp}");
}

#[test]
fn an_added_range_takes_at_most_0_11_percent_of_white() {
    let scene = scene_file("exposure = 0.002\nlights = [{type = 'point', intensity = 5000}]");
    let LightKind::Point { range_m } = scene.lights[0].kind else { panic!("not a point") };
    let lost = |d: f32| 5000.0 * 0.002 / (PI * d * d) * (1.0 - (1.0 - (d / range_m).powi(4)).max(0.0).powi(2));
    let worst = (1..2000).map(|step| lost(step as f32 * 0.1)).fold(0.0, f32::max);
    assert!((0.001..0.0011).contains(&worst), "{worst}");
}

#[test]
fn the_start_is_head_else_the_first_camera() {
    let mut gltf = Gltf::square();
    gltf.json["nodes"][0]["name"] = "head".into();
    for x in [1, 2] {
        gltf.push("nodes", json!({"camera": 0, "translation": [x, 0, 0]}));
    }
    assert_eq!(head(&gltf.load()).translation.x, 1.0, "a mesh named head is a figure's");
    let bone = gltf.push("nodes", json!({"name": "head"}));
    gltf.push("nodes", json!({"name": "Neck", "children": [bone]}));
    gltf.push("nodes", json!({"name": "head", "translation": [3, 0, 0]}));
    assert_eq!(head(&gltf.load()).translation.x, 3.0);
}

#[test]
fn a_small_model_is_seen_from_the_front() {
    let head = head(&Gltf::square().load());
    let centre = head.inverse().transform_point3(Vec3::new(0.5, 0.5, 0.0));
    assert!(centre.truncate().length() < 1e-3 && (-2.0..-0.6).contains(&centre.z), "{centre}");
    assert!(head.translation.z > 0.0);
}

#[test]
fn a_tiny_model_stands_at_table_height() {
    let eye = head(&scene_file("shapes = [{type = 'box', size = 0.1, position = [0, 0.05, 0]}]")).translation;
    assert!((eye.y - 0.6).abs() < 1e-3 && (0.5..0.6).contains(&eye.x.hypot(eye.z)), "{eye}");
}

#[test]
fn a_room_is_entered_on_its_floor_clear_of_what_stands_there() {
    let head = head(&scene_file(
        "groups = [{name = 'room', position = [20, 5, 0]}]
         shapes = [
             {parent = 'room', type = 'box', size = [8, 0.2, 8], position = [0, -0.1, 0], repeat = {count = 2, step = [0, 3, 0]}},
             {parent = 'room', type = 'box', size = [8, 3, 0.2], position = [0, 1.5, 4], repeat = {count = 4, turn = 90}},
             {parent = 'room', type = 'box', size = [2, 2.5, 2], position = [0, 1.25, 0]},
         ]",
    ));
    let from_centre = (Vec3::from(head.translation) - Vec3::new(20.0, 6.6, 0.0)).abs();
    assert!(from_centre.y < 1e-3 && (1.5..3.4).contains(&from_centre.max_element()), "{from_centre}");
    assert_near(head.y_axis, [0.0, 1.0, 0.0]);
}

#[test]
fn millimetres_are_suspected() {
    let mut gltf = Gltf::square();
    gltf.json["nodes"][0]["scale"] = json!([900, 2100, 1]);
    gltf.push("nodes", json!({"camera": 0}));
    assert_warned(&gltf.load(), &["millimetres", "`scale = 0.001`"]);
}
