//! Files that must be refused with their name, the place and a remedy.

use serde_json::{Value, json};
use vrlab::scene::Scene;

use crate::support::{Folder, Gltf, assert_refused, png};

#[test]
fn a_missing_a_foreign_and_a_folder_each_get_their_own_message() {
    let folder = Folder::new();
    assert_refused(Scene::load(&folder.0.path().join("absent.glb")), &["absent.glb", "does not exist"]);
    assert_refused(Scene::load(folder.0.path()), &["regular file"]);
    assert_refused(Scene::load(&folder.write("room.fbx", "Kaydara FBX")), &["room.fbx", "export the scene as glTF"]);
    let lonely = folder.write("room.gltf", Gltf::square().text_with_uri("room.bin"));
    assert_refused(Scene::load(&lonely), &["room.gltf", "buffers[0]", "room.bin does not exist"]);
}

#[test]
fn every_truncation_is_refused() {
    let (folder, gltf) = (Folder::new(), Gltf::square());
    for whole in [gltf.glb(), gltf.text().into_bytes()] {
        for length in 0..whole.len() {
            assert_refused(Scene::load(&folder.write("cut.glb", &whole[..length])), &["cut.glb", "export"]);
        }
    }
}

#[test]
fn broken_rules_name_their_place() {
    let zeros = json!({"componentType": 5126, "type": "VEC3", "count": 2_000_000_000});
    let cases: &[(&str, Value, &[&str])] = &[
        ("/nodes", json!([{"children": [1]}, {"children": [0]}]), &["nodes[0]", "cycle"]),
        ("/nodes", json!([{"children": [1]}, {"children": [1]}]), &["nodes[1]", "cycle"]),
        ("/nodes/0", json!({"name": "Sofa", "scale": [1e39, 1, 1]}), &["Sofa", "transform"]),
        ("/nodes/0/mesh", 7.into(), &["nodes[0]", "meshes[7] does not exist"]),
        ("/nodes/0/mesh", (-1).into(), &["nodes[0].mesh", "line 1"]),
        ("/accessors/0/count", 3.into(), &["meshes[0].primitives[0]", "index 3 is out of range"]),
        ("/accessors/0/count", u64::MAX.into(), &["accessors[0]", "do not fit"]),
        ("/accessors/0/type", "VEC2".into(), &["accessors[0]", "VEC2"]),
        ("/accessors/0", zeros, &["accessors[0]", "no buffer view"]),
        ("/bufferViews/0/byteOffset", u64::MAX.into(), &["bufferViews[0]", "run past"]),
        ("/asset/version", "1.0".into(), &["glTF 2.0"]),
    ];
    for (pointer, value, parts) in cases {
        let mut gltf = Gltf::square();
        *gltf.json.pointer_mut(pointer).unwrap() = value.clone();
        assert_refused(gltf.try_load(), &[&["model.glb", "export"], *parts].concat());
    }
}

#[test]
fn nan_is_refused_in_positions_and_keys() {
    let mut gltf = Gltf::square();
    gltf.attribute("POSITION", &[[f32::NAN; 3]; 4]);
    assert_refused(gltf.try_load(), &["primitives[0]", "NaN"]);
    let mut gltf = Gltf::square();
    gltf.animate((0, "scale"), "LINEAR", &[0.0], &[[f32::NAN; 3]]);
    assert_refused(gltf.try_load(), &["animations[0]", "NaN"]);
}

#[test]
fn an_unknown_required_extension_is_refused_by_name() {
    let mut gltf = Gltf::square();
    gltf.json["extensionsUsed"] = json!(["VENDOR_magic"]);
    gltf.load();
    gltf.json["extensionsRequired"] = json!(["VENDOR_magic"]);
    assert_refused(gltf.try_load(), &["requires the extension VENDOR_magic"]);
}

#[test]
fn only_relative_uris_are_followed() {
    let (folder, gltf) = (Folder::new(), Gltf::square());
    let data = folder.write("data.bin", &gltf.binary).display().to_string();
    for uri in ["https://host.invalid/data.bin", r"\\host.invalid\share\data.bin", &format!("file://{data}"), &data] {
        assert_refused(Scene::load(&folder.write("a.gltf", gltf.text_with_uri(uri))), &["not a relative path"]);
    }
    assert_refused(Scene::load(&folder.write("a.gltf", gltf.text_with_uri("."))), &["regular file"]);
}

#[test]
fn huge_and_unreadable_images_are_refused() {
    for (encoded, part) in [(png(16385, 1, [0; 4]), "16385×1"), (b"GIF89a".to_vec(), "PNG or JPEG")] {
        let mut gltf = Gltf::square();
        gltf.json["materials"][0]["emissiveTexture"]["index"] = gltf.texture(&encoded).into();
        assert_refused(gltf.try_load(), &["images[0]", "model.glb", part]);
    }
}

#[test]
fn a_few_bytes_cannot_ask_for_gigabytes() {
    let mut gltf = Gltf::square();
    gltf.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"] =
        json!({"buffer": 0, "byteLength": 8, "byteStride": 12, "count": 1_000_000_000, "mode": "ATTRIBUTES"});
    assert_refused(gltf.try_load(), &["bufferViews[0]", "limit"]);

    let mut gltf = Gltf::square();
    let zeros = gltf.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 2000}));
    gltf.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["SCALE"] = zeros.into();
    gltf.json["meshes"][0]["primitives"] = vec![gltf.primitive().clone(); 1000].into();
    assert_refused(gltf.try_load(), &["nodes[0]", "limit of 1000000 objects"]);

    let nodes = format!(r#"{{"nodes": [{}{{}}]}}"#, "{},".repeat(1_000_000));
    assert_refused(Scene::load(&Folder::new().write("a.gltf", nodes)), &["nodes", "limit of 1000000"]);
}

#[test]
fn a_very_deep_hierarchy_loads() {
    let mut gltf = Gltf::square();
    gltf.json["nodes"] = (1..50_000).map(|child| json!({"children": [child]})).chain([json!({"mesh": 0})]).collect();
    assert_eq!(gltf.load().objects.len(), 1);
}
