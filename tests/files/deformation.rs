//! Skins and morph targets, as far as no GPU is needed. The pictures' tests judge the shapes themselves.

use glam::Vec3;
use serde_json::json;
use vrlab::scene::{Aabb, Extents, Pose, Scene};

use crate::support::{Folder, Gltf, assert_near, assert_refused};

/// The square's bottom edge follows a joint that stands still, and its top edge one whose node is returned.
fn hinged_square() -> (Gltf, usize) {
    let mut gltf = Gltf::square();
    gltf.attribute("JOINTS_0", &[[0.; 4], [0.; 4], [1., 0., 0., 0.], [1., 0., 0., 0.]]);
    gltf.attribute("WEIGHTS_0", &[[1., 0., 0., 0.]; 4]);
    let joints = [(); 2].map(|()| gltf.push("nodes", json!({})));
    gltf.json["nodes"][0]["skin"] = gltf.push("skins", json!({"joints": joints})).into();
    (gltf, joints[1])
}

/// Its animation "walk" takes the top edge along z at 1 m/s, and "jump" makes it higher at the same rate.
fn walker() -> Gltf {
    let (mut gltf, top) = hinged_square();
    gltf.animate((top, "translation"), "LINEAR", &[0.0, 8.0], &[[0.0; 3], [0.0, 0.0, 8.0]]);
    gltf.animate((top, "scale"), "LINEAR", &[0.0, 8.0], &[[1.0; 3], [1.0, 9.0, 1.0]]);
    (gltf.json["animations"][0]["name"], gltf.json["animations"][1]["name"]) = ("walk".into(), "jump".into());
    gltf
}

fn try_placing(model: &Gltf, models: &str) -> anyhow::Result<Scene> {
    let folder = Folder::new();
    folder.write("model.glb", model.glb());
    Scene::load(&folder.write("scene.toml", format!("version = 1\n{models}")))
}

/// Of each mesh that deforms, in its own space.
fn bounds_at(scene: &Scene, time_s: f64) -> Vec<Aabb> {
    let mut pose = Pose::at_rest(scene);
    pose.animate(scene, time_s);
    let extents = |mesh: usize| Extents::new(scene.meshes[mesh].deformation.as_ref().unwrap());
    pose.postures().iter().map(|(mesh, posture)| extents(*mesh).bounds(posture)).collect()
}

#[test]
fn a_skin_that_nothing_animates_is_a_plain_mesh() {
    let (mut gltf, _) = hinged_square();
    gltf.animate((0, "translation"), "LINEAR", &[0.0, 1.0], &[[0.0; 3], [1.0; 3]]);
    let scene = gltf.load();
    assert!(scene.meshes[0].deformation.is_none() && Pose::at_rest(&scene).movers().is_empty());
}

#[test]
fn bounds_follow_the_joints() {
    let scene = walker().load();
    assert_eq!(Pose::at_rest(&scene).movers(), [0]);
    assert_near(scene.bounds().max, [1.0, 1.0, 0.0]);
    assert_near(bounds_at(&scene, 2.0)[0].min, [0.0; 3]);
    assert_near(bounds_at(&scene, 2.0)[0].max, [1.0, 3.0, 2.0]);
}

#[test]
fn each_of_many_weights_has_its_own_keys() {
    let mut gltf = Gltf::square();
    let offsets = gltf.floats(&[[0., 0., 1.]; 4]);
    gltf.primitive()["targets"] = vec![json!({"POSITION": offsets}); 6].into();
    // Target n follows n t², whose slope at 2 is 4n.
    let keys = [99.0, 0.0, 0.0, 4.0, 4.0, 99.0].into_iter().flat_map(|key| (0..6).map(move |n| [key * n as f32]));
    gltf.animate((0, "weights"), "CUBICSPLINE", &[0.0, 2.0], &keys.collect::<Vec<_>>());
    let scene = gltf.load();
    let mut pose = Pose::at_rest(&scene);
    pose.animate(&scene, 0.5);
    assert_eq!(pose.postures()[0].1.weights, [0.0, 0.25, 0.5, 0.75, 1.0, 1.25]);
}

#[test]
fn nodes_that_share_a_mesh_morph_apart_and_weights_may_be_negative() {
    let mut gltf = Gltf::square();
    gltf.primitive()["targets"] = json!([{"POSITION": gltf.floats(&[[0., 0., 1.], [0.; 3], [0.; 3], [0.; 3]])}]);
    let second = gltf.push("nodes", json!({"mesh": 0}));
    gltf.animate((0, "weights"), "STEP", &[0.0], &[[2.0]]);
    gltf.animate((second, "weights"), "STEP", &[0.0], &[[-3.0]]);
    let depths: Vec<_> = bounds_at(&gltf.load(), 0.0).iter().map(|bounds| [bounds.min.z, bounds.max.z]).collect();
    assert_eq!(depths, [[0.0, 2.0], [-3.0, 0.0]]);
}

#[test]
fn copies_of_a_model_share_one_deformed_mesh() {
    let models = "[[models]]\nfile = 'model.glb'\nposition = [5, 0, 0]\nrepeat = { count = 3, step = [0, 9, 0] }\n\
                  spin = { axis = [0, 1, 0], period = 3 }";
    let scene = try_placing(&walker(), models).unwrap();
    assert_eq!((scene.objects.len(), bounds_at(&scene, 2.0).len()), (3, 1));
    assert_near(scene.bounds().max, [6.0, 19.0, 0.0]);
    assert_near(bounds_at(&scene, 2.0)[0].max, [1.0, 3.0, 2.0]);
}

#[test]
fn each_model_plays_the_animation_that_it_names() {
    let models =
        ["'jump'", "0", "true", "false"].map(|it| format!("[[models]]\nfile = 'model.glb'\nanimation = {it}\n"));
    let scene = try_placing(&walker(), &models.concat()).unwrap();
    let tops: Vec<_> = bounds_at(&scene, 2.0).iter().map(|bounds| Vec3::from(bounds.max).to_array()).collect();
    assert_eq!(tops, [[1.0, 3.0, 0.0], [1.0, 1.0, 2.0], [1.0, 3.0, 2.0]]);
    assert_eq!((scene.objects.len(), Pose::at_rest(&scene).movers()), (4, &[0, 1, 2][..]));
}

#[test]
fn an_unknown_animation_gets_the_list_and_the_nearest_name() {
    let choosing =
        |model, choice| try_placing(&model, &format!("[[models]]\nfile = 'model.glb'\nanimation = {choice}"));
    assert_refused(choosing(walker(), "'jumb'"), &["scene.toml:4", "animation", "model.glb", "did you mean `jump`?"]);
    assert_refused(choosing(walker(), "2"), &["scene.toml:4", r#"0 "walk", 1 "jump""#]);
    assert_refused(choosing(walker(), "-1"), &["scene.toml:4", "name, its number"]);
    assert_refused(choosing(Gltf::square(), "0"), &["has none"]);
}

#[test]
fn broken_skins_and_targets_are_refused() {
    let mut gltf = walker();
    gltf.attribute("JOINTS_0", &[[2., 0., 0., 0.]; 4]);
    assert_refused(gltf.try_load(), &["skins[0]", "joint 2", "export"]);

    let mut gltf = Gltf::square();
    gltf.primitive()["targets"] = json!([{}, {"POSITION": gltf.floats(&[[f32::NAN; 3]; 4])}]);
    gltf.animate((0, "weights"), "LINEAR", &[0.0, 1.0], &[[0.0]; 4]);
    assert_refused(gltf.try_load(), &["primitives[0]", "targets[1]", "NaN"]);
    gltf.json["accessors"][4]["count"] = 3.into();
    assert_refused(gltf.try_load(), &["animations[0]", "too few keys"]);
}
