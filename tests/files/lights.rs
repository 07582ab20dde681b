use glam::Vec3;
use serde_json::json;
use vrlab::scene::{LightKind, MAX_LIGHTS, MAX_SUNS, Shadow};

use crate::support::{Gltf, assert_refused, assert_warned};

#[test]
fn a_light_takes_its_shadow_from_the_node_then_from_itself() {
    let mut gltf = Gltf::square();
    let spot = json!({"type": "spot", "color": [1, 0.5, 0], "intensity": 8, "range": 5,
        "spot": {"innerConeAngle": 0.9, "outerConeAngle": 0.5},
        "extras": {"shadows": false, "shadow_size": 256.0, "shadow_near": 0.5, "shadow_bias": 9}});
    gltf.light(spot, json!({"extras": {"shadows": 1, "shadow_bias": 0, "caster_layers": 6, "shadow_area": [3, 4]}}));
    gltf.light(json!({"type": "point", "extras": {"shadows": 0}}), json!({}));
    gltf.light(json!({"type": "directional"}), json!({}));
    let lights = gltf.load().lights;
    assert_eq!(lights[0].kind, LightKind::Spot { range_m: 5.0, inner_rad: 0.5, outer_rad: 0.5 });
    assert_eq!(lights[0].intensity, Vec3::new(8.0, 4.0, 0.0));
    let shadow =
        Shadow { size_px: Some(256), near_m: 0.5, bias: 0.0, caster_layers: 6, fixed_area_m: Some([3.0, 4.0]) };
    assert_eq!([0, 1, 2].map(|light| lights[light].shadow), [Some(shadow), None, Some(Shadow::default())]);
}

#[test]
fn extras_set_objects_and_the_look() {
    let mut gltf = Gltf::square();
    gltf.json["nodes"][0]["extras"] = json!({"shadows": false, "receive_shadows": 0.0, "layers": 4});
    gltf.scene_extras(json!({"exposure": 0.25, "ambient": 3, "background": [0.1, 0.2, 0.3, 1]}));
    let scene = gltf.load();
    let (object, look) = (&scene.objects[0], &scene.look);
    assert_eq!((object.casts_shadows, object.receives_shadows, object.layers), (false, false, 4));
    assert_eq!((look.exposure, look.ambient, look.background), (0.25, Vec3::splat(3.0), Vec3::new(0.1, 0.2, 0.3)));
    assert!(scene.lights.is_empty() && scene.warnings.is_empty());
}

#[test]
fn a_bad_extra_warns_and_names_its_object() {
    let mut gltf = Gltf::square();
    gltf.json["nodes"][0] = json!({"name": "Sofa", "mesh": 0, "extras": {"shadows": "no"}});
    gltf.scene_extras(json!({"exposure": -1, "ambient": [1, 2]}));
    let scene = gltf.load();
    assert!(scene.objects[0].casts_shadows && scene.look.exposure == 1.0);
    assert_warned(&scene, &["Sofa", "`shadows`", "true or false"]);
    assert_warned(&scene, &["the scene", "`exposure`", "positive"]);
    assert_warned(&scene, &["the scene", "`ambient`"]);
}

#[test]
fn too_many_lights_are_refused() {
    for (kind, limit) in [("point", MAX_LIGHTS), ("directional", MAX_SUNS)] {
        let mut gltf = Gltf::square();
        let node = gltf.light(json!({"type": kind}), json!({}));
        let node = gltf.json["nodes"][node].clone();
        gltf.json["nodes"] = vec![node.clone(); limit].into();
        assert_eq!(gltf.load().lights.len(), limit);
        gltf.push("nodes", node);
        assert_refused(gltf.try_load(), &["model.glb", &format!("limit is {limit}")]);
    }
}
