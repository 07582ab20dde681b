use glam::{Affine3A, Quat, Vec3};
use serde_json::json;
use vrlab::scene::{Pose, Scene};

use crate::support::{Gltf, assert_near};

fn first_object_at(scene: &Scene, time_s: f64) -> Affine3A {
    let mut pose = Pose::at_rest(scene);
    pose.animate(scene, time_s);
    pose.objects()[0].unwrap()
}

fn x_at<const N: usize>(gltf: &Gltf, times_s: [f64; N]) -> [f32; N] {
    let scene = gltf.load();
    times_s.map(|time_s| first_object_at(&scene, time_s).translation.x)
}

fn sliding(mode: &str, times_s: &[f32], xs: &[f32]) -> Gltf {
    let mut gltf = Gltf::square();
    gltf.animate((0, "translation"), mode, times_s, &xs.iter().map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>());
    gltf
}

#[test]
fn linear_keys_hold_before_the_first_and_loop() {
    let gltf = sliding("LINEAR", &[1.0, 2.0, 4.0], &[10.0, 20.0, 0.0]);
    assert_eq!(x_at(&gltf, [0.5, 1.5, 3.0, 5.5, -1.0, 4e9 + 1.5]), [10.0, 15.0, 10.0, 15.0, 10.0, 15.0]);
}

#[test]
fn step_keys_jump() {
    assert_eq!(x_at(&sliding("STEP", &[0.0, 1.0, 2.0], &[1.0, 2.0, 3.0]), [0.9, 1.0, 1.9]), [1.0, 2.0, 2.0]);
}

#[test]
fn cubic_keys_reproduce_a_cubic() {
    // x = t³ + t, whose slopes at 0 and 2 are 1 and 13.
    let gltf = sliding("CUBICSPLINE", &[0.0, 2.0], &[99.0, 0.0, 1.0, 13.0, 10.0, 99.0]);
    assert_eq!(x_at(&gltf, [0.5, 1.0, 1.5]), [0.625, 2.0, 4.875]);
}

#[test]
fn rotation_takes_the_short_way_at_an_even_rate() {
    let mut gltf = Gltf::square();
    gltf.json["nodes"][0]["scale"] = json!([2, 2, 2]);
    gltf.animate(
        (0, "rotation"),
        "LINEAR",
        &[0.0, 1.0],
        &[Quat::IDENTITY, -Quat::from_rotation_z(2.0)].map(Into::<[f32; 4]>::into),
    );
    let turned = first_object_at(&gltf.load(), 0.25).transform_vector3(Vec3::X);
    assert_near(turned, [2.0 * 0.5_f32.cos(), 2.0 * 0.5_f32.sin(), 0.0]);
}

#[test]
fn each_animation_has_its_own_length_and_the_first_wins_a_channel() {
    let mut gltf = sliding("LINEAR", &[0.0, 2.0], &[0.0, 2.0]);
    gltf.animate((0, "translation"), "LINEAR", &[0.0], &[[50.0; 3]]);
    gltf.animate((0, "scale"), "LINEAR", &[0.0, 8.0], &[[1.0; 3], [9.0; 3]]);
    let transform = first_object_at(&gltf.load(), 3.0);
    assert_eq!((transform.translation.x, transform.x_axis.x), (1.0, 4.0));
}

#[test]
fn what_hangs_from_a_moving_node_moves_and_nothing_else() {
    let mut gltf = Gltf::square();
    let child = gltf.light(json!({"type": "point"}), json!({"mesh": 0, "translation": [0, 1, 0]}));
    let head = gltf.push("nodes", json!({"name": "head"}));
    let parent = gltf.push("nodes", json!({"children": [child, head]}));
    gltf.animate((parent, "translation"), "LINEAR", &[0.0, 2.0], &[[0.0; 3], [4.0, 0.0, 0.0]]);
    let scene = gltf.load();
    let mut pose = Pose::at_rest(&scene);
    assert_eq!(pose.movers(), [1]);
    pose.animate(&scene, 1.0);
    assert_near(pose.objects()[0].unwrap().translation, [0.0; 3]);
    assert_near(pose.objects()[1].unwrap().translation, [2.0, 1.0, 0.0]);
    assert_near(pose.lights()[0].unwrap().translation, [2.0, 1.0, 0.0]);
    assert_near(pose.world_from_head().translation, [2.0, 0.0, 0.0]);
}
