use serde_json::json;

use crate::support::{Gltf, assert_warned};

fn export(version: &str) -> Gltf {
    let mut gltf = Gltf::square();
    gltf.json["asset"]["generator"] = format!("Khronos glTF Blender I/O v{version}").into();
    gltf
}

#[test]
fn emission_is_scaled_where_the_lights_were() {
    let emission = |mut gltf: Gltf, candela: f32, extras| {
        gltf.json["materials"][0]["emissiveFactor"] = json!([1, 1, 1]);
        gltf.light(json!({"type": "point", "intensity": candela}), json!({}));
        gltf.scene_extras(extras);
        gltf.load().materials[0].emissive.x
    };
    assert_eq!(emission(export("5.0.21"), 5435.0, json!({})), 683.0);
    assert_eq!(emission(export("5.0.21"), 5435.0, json!({"emissive_scale": 2})), 2.0);
    assert_eq!(emission(export("5.0.21"), 7.96, json!({})), 1.0, "unitless lights");
    assert_eq!(emission(export("1.7.33"), 1000.0, json!({})), 1.0, "watts");
    assert_eq!(emission(Gltf::square(), 5435.0, json!({})), 1.0, "another exporter");
}

#[test]
fn only_a_small_glowing_thing_around_a_light_loses_its_shadow() {
    let casts = |glow: f32, node, light_x: f32| {
        let mut gltf = Gltf::square();
        (gltf.json["materials"][0]["emissiveFactor"], gltf.json["nodes"][0]) = (json!([glow, 0, 0]), node);
        gltf.light(json!({"type": "point"}), json!({"translation": [light_x, 0.05, 0]}));
        gltf.load().objects[0].casts_shadows
    };
    let small = json!({"mesh": 0, "scale": [0.1, 0.1, 0.1]});
    assert!(!casts(1.0, small.clone(), 0.05));
    assert!(casts(0.0, small.clone(), 0.05));
    assert!(casts(1.0, small, 0.5));
    assert!(casts(1.0, json!({"mesh": 0}), 0.05));
    assert!(casts(1.0, json!({"mesh": 0, "scale": [0.1, 0.1, 0.1], "extras": {"shadows": true}}), 0.05));
}

#[test]
fn what_the_exporter_lost_is_named() {
    let mut gltf = export("3.4.50");
    gltf.push("nodes", json!({"name": "Area.001"}));
    gltf.push("nodes", json!({"name": "head", "rotation": [1, 0, 0, 1]}));
    let scene = gltf.load();
    for part in ["Punctual Lights", "material \"paint\"", "Area.001", "ceiling"] {
        assert_warned(&scene, &["model.glb", part]);
    }
    assert!(Gltf::square().load().warnings.is_empty());
}
