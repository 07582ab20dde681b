use std::f32::consts::PI;

use glam::{Vec3, Vec4};
use serde_json::json;
use vrlab::scene::{AlphaMode, LightKind, Pose, Scene, Shadow};

use crate::support::{Folder, Gltf, assert_near, assert_refused, png, scene_file, try_scene_file, utf16};

fn pose_at(scene: &Scene, time_s: f64) -> Pose {
    let mut pose = Pose::at_rest(scene);
    pose.animate(scene, time_s);
    pose
}

#[test]
fn the_demo_has_eighteen_shadowed_lights_of_every_kind_and_motion_and_a_current_bake() {
    let scene = Scene::demo();
    let kinds: Vec<_> = scene.lights.iter().filter(|light| light.shadow.is_some()).map(|light| light.kind).collect();
    let count = |is_kind: fn(&&LightKind) -> bool| kinds.iter().filter(is_kind).count();
    let [suns, points] =
        [count(|kind| **kind == LightKind::Sun), count(|kind| matches!(kind, LightKind::Point { .. }))];
    assert_eq!([kinds.len(), suns, points], [18, 1, 1]);
    let [before, after] = [0.0, 1.0].map(|time_s| pose_at(&scene, time_s));
    assert!(before.lights() != after.lights() && before.objects() != after.objects());
    assert!(scene.warnings.is_empty() && scene.bake.is_some(), "{:?}", scene.warnings);
}

#[test]
fn shapes_have_their_size_and_face_outward() {
    let volumes = [("box", 1.0), ("sphere", PI / 6.0), ("cylinder", PI / 4.0), ("cone", PI / 12.0), ("ring", 0.00586)];
    for (kind, volume) in volumes {
        let scene = scene_file(&format!("shapes = [{{type = '{kind}', size = [2, 4, 6]}}]"));
        assert_near(scene.bounds().max, [1.0, if kind == "ring" { 0.1 } else { 2.0 }, 3.0]);
        let mesh = &scene.meshes[0];
        let signed_volume: f32 = mesh.triangles().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        assert!((signed_volume / volume - 1.0).abs() < 0.02, "{kind}: {signed_volume}");
        for ([a, b, c], corners) in mesh.triangles().zip(mesh.indices.chunks(3)) {
            let face_normal = (b - a).cross(c - a).normalize();
            assert!(corners.iter().all(|&corner| mesh.normals[corner as usize].dot(face_normal) > 0.95), "{kind}");
        }
    }
}

#[test]
fn keys_reach_lights_objects_and_materials() {
    let scene = scene_file(
        "materials.a = {}
         materials.glass = {color = [1, 0, 0, 0.5], roughness = 0}
         shapes = [{type = 'plane', material = 'glass', shadows = false, receive_shadows = false, layers = 0b110}]
         start = {position = [1, 2, 3], look_at = [2, 2, 3]}
         [[lights]]
         type = 'spot'
         intensity = 10
         color = [1, 0.5, 0]
         range = 7
         outer_angle = 90
         rotation = [-90, 0, 0]
         shadow_size = 128
         shadow_near = 0.2
         shadow_bias = 2
         caster_layers = 2",
    );
    let (object, light, pose) = (&scene.objects[0], &scene.lights[0], Pose::at_rest(&scene));
    let material = &scene.materials[scene.meshes[object.mesh].material];
    assert_eq!((object.casts_shadows, object.receives_shadows, object.layers), (false, false, 6));
    assert_eq!((material.base_color, material.alpha), (Vec4::new(1.0, 0.0, 0.0, 0.5), AlphaMode::Blend));
    assert_eq!(light.kind, LightKind::Spot { range_m: 7.0, inner_rad: 0.0, outer_rad: 90_f32.to_radians() });
    assert_eq!(light.intensity, Vec3::new(10.0, 5.0, 0.0));
    assert_eq!(
        light.shadow,
        Some(Shadow { size_px: Some(128), near_m: 0.2, bias: 2.0, caster_layers: 2, fixed_area_m: None })
    );
    assert_near(-pose.lights()[0].unwrap().z_axis, [0.0, -1.0, 0.0]);
    assert_near(-pose.world_from_head().z_axis, [1.0, 0.0, 0.0]);
}

#[test]
fn groups_repeat_and_carry_their_members() {
    let scene = scene_file(
        "groups = [{name = 'arm', position = [0, 0, 2], repeat = {count = 2, turn = 90, step = [0, 1, 0]}, spin = {axis = [0, 0, 1], period = 4}}]
         shapes = [{parent = 'arm', type = 'box', position = [1, 0, 0], slide = {offset = [2, 0, 0], period = 4}}]
         lights = [{type = 'sun', intensity = 1, swing = {axis = [0, 1, 0], angle = 90, period = 2, phase = 0.75}}]",
    );
    let pose = pose_at(&scene, 5.0);
    assert_near(pose.objects()[0].unwrap().translation, [0.0, 3.0, 2.0]);
    assert_near(pose.objects()[1].unwrap().translation, [2.0, 4.0, 0.0]);
    assert_near(pose.lights()[0].unwrap().z_axis, [1.0, 0.0, 0.0]);
}

#[test]
fn a_model_placed_twice_is_stored_once_and_keeps_its_parts() {
    let folder = Folder::new();
    for (name, red) in [("my models/ä.glb", 1), ("b.glb", 2)] {
        let mut gltf = Gltf::square();
        gltf.json["materials"][0]["emissiveTexture"]["index"] = gltf.texture(&png(1, 1, [red; 4])).into();
        gltf.animate((0, "translation"), "LINEAR", &[0.0, 2.0], &[[0.0; 3], [0.0, 2.0, 0.0]]);
        gltf.light(json!({"type": "point"}), json!({"name": "head", "translation": [0, 0, 1]}));
        gltf.scene_extras(json!({"exposure": red, "ambient": red}));
        folder.write(name, gltf.glb());
    }
    let text = "version = 1\nambient = 9\nmodels = [
        {file = 'my models\\ä.glb', position = [5, 0, 0]}, {file = 'b.glb', scale = 3, shadows = false}, {file = 'b.glb'}]";
    let scene = Scene::load(&folder.write("Scene.TOML", utf16(text))).unwrap();
    assert_eq!((scene.meshes.len(), scene.images.len(), scene.lights.len()), (2, 2, 3));
    assert_eq!((scene.look.exposure, scene.look.ambient.x), (1.0, 9.0));
    let looks = scene.objects.iter().map(|object| {
        let map = scene.materials[scene.meshes[object.mesh].material].emissive_map.unwrap();
        (scene.images[map.image].decode().unwrap()[(0, 0)][0], object.casts_shadows)
    });
    assert_eq!(looks.collect::<Vec<_>>(), [(1, true), (2, false), (2, true)]);
    let pose = pose_at(&scene, 1.0);
    assert_near(pose.objects()[1].unwrap().translation, [0.0, 3.0, 0.0]);
    assert_near(pose.lights()[1].unwrap().translation, [0.0, 0.0, 3.0]);
    assert_near(pose.world_from_head().translation, [5.0, 0.0, 1.0]);
}

#[test]
fn a_fault_gives_line_key_and_remedy() {
    let second_shape = [
        ("postion = [0, 0, 0]", ["shapes[1].postion", "did you mean `position`"]),
        ("position = [0, nan, 0]", ["shapes[1].position", "three numbers"]),
        ("size = 0", ["shapes[1].size", "none zero"]),
        ("material = 'stne'", ["shapes[1].material", "did you mean `stone`"]),
        ("parent = 'nobody'", ["shapes[1].parent", "[[groups]]"]),
        ("look_at = [0, 0, 0]", ["shapes[1].look_at", "differ"]),
        ("spin = {axis = [0, 1, 0]}", ["shapes[1].spin", "`period`"]),
        ("repeat = {count = 4000000000}", ["shapes[1].repeat", "limit"]),
    ];
    for (line, [key, remedy]) in second_shape {
        let text = format!("[materials.stone]\n[[shapes]]\ntype = 'box'\n[[shapes]]\ntype = 'box'\n{line}");
        assert_refused(try_scene_file(&text), &["scene.toml:7:", key, remedy]);
    }
    let cases = [
        ("\nexposure = 0", "positive"),
        ("\n[[light]]", "did you mean `lights`"),
        ("\n[[shapes]]", "add the key `type`"),
        ("[[shapes]]\ntype = 'sphear'", "did you mean `sphere`"),
        ("[[models]]\nfile = 'absent.glb'", "absent.glb does not exist"),
        ("[[models]]\nfile = \"models\\new.glb\"", "backslash"),
        ("[[lights]]\nrange = 1\ntype = 'sun'\nintensity = 1", "does not apply"),
        ("[[lights]]\ninner_angle = 50\ntype = 'spot'\nintensity = 1", "above `outer_angle`"),
        ("[[lights]]\ntype = 'sun'\nintensity = 1\nrepeat = {count = 9}", "9 suns"),
    ];
    for (text, remedy) in cases {
        assert_refused(try_scene_file(text), &["scene.toml:3:", remedy]);
    }
    assert_refused(Scene::load(&Folder::new().write("a.toml", "version = 2\nsky = 1")), &["a.toml:1", "`version = 1`"]);
}
