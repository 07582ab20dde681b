use glam::{Vec2, Vec3, Vec4};
use serde_json::json;
use vrlab::scene::{Scene, Topology};

use crate::support::{Folder, Gltf, assert_near, png, utf16};

fn area_normals(scene: &Scene) -> Vec<Vec3> {
    scene.meshes[0].triangles().map(|[a, b, c]| (b - a).cross(c - a)).collect()
}

#[test]
fn every_container_gives_the_same_square() {
    let (gltf, folder) = (Gltf::square(), Folder::new());
    folder.write("my data/für.bin", &gltf.binary);
    let files = [
        folder.write("Ein Büro.GLB", gltf.glb()),
        folder.write("avatar.vrm", gltf.glb()),
        folder.write("embedded.gltf", gltf.text()),
        folder.write("bom.gltf", format!("\u{feff}{}", gltf.text().replace('\n', "\r\n"))),
        folder.write("utf16.gltf", utf16(&gltf.text())),
        folder.write("escaped.gltf", gltf.text_with_uri("my%20data/f%C3%BCr.bin")),
        folder.write("backslash.gltf", gltf.text_with_uri("my data\\für.bin")),
    ];
    for file in files {
        assert_eq!(area_normals(&Scene::load(&file).unwrap()), [Vec3::Z; 2], "{}", file.display());
    }
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, indices) in [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let mut gltf = Gltf::square();
        let indices = gltf.accessor(&indices, json!({"componentType": 5121, "type": "SCALAR", "count": 4}));
        (gltf.primitive()["mode"], gltf.primitive()["indices"]) = (mode.into(), indices.into());
        assert_eq!(area_normals(&gltf.load()), [Vec3::Z; 2], "mode {mode}");
    }
}

#[test]
fn hidden_nodes_are_counted_but_not_drawn_and_lines_are_no_triangles() {
    let mut gltf = Gltf::square();
    let lines = gltf.push("meshes", json!({"primitives": [{"attributes": {"POSITION": 0}, "mode": 1}]}));
    gltf.push("nodes", json!({"mesh": lines, "translation": [5, 0, 0]}));
    let child = gltf.light(json!({"type": "point"}), json!({"mesh": 0, "translation": [0, 7, 0]}));
    gltf.push("nodes", json!({"children": [child], "extensions": {"KHR_node_visibility": {"visible": false}}}));
    let scene = gltf.load();
    assert_eq!((scene.objects.len(), scene.own_lights().len(), scene.triangle_count()), (2, 0, 4));
    assert_near(scene.bounds().max, [6.0, 8.0, 0.0]);
    assert!(scene.warnings.is_empty());
}

#[test]
fn points_and_lines_become_lists() {
    let lists: [(Topology, &[u32]); 4] = [
        (Topology::Points, &[0, 1, 2]),
        (Topology::Lines, &[0, 1]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 0]),
        (Topology::Lines, &[0, 1, 1, 2]),
    ];
    for (mode, list) in lists.into_iter().enumerate() {
        let mut gltf = Gltf::square();
        (gltf.primitive()["mode"], gltf.json["accessors"][1]["count"]) = (mode.into(), 3.into());
        gltf.light(json!({"type": "point"}), json!({}));
        let mesh = &gltf.load().meshes[0];
        assert_eq!((mesh.topology, &mesh.indices[..]), list, "mode {mode}");
        assert!(mesh.normals.is_empty());
    }
}

#[test]
fn interleaved_quantized_and_sparse_accessors_are_read() {
    let mut gltf = Gltf::square();
    let shorts: [[i16; 4]; 4] = [[-32768, 0, 0, 9], [32767, 0, 0, 9], [32767, 32767, 0, 9], [0, 0, 0, 9]];
    let (indices, values) = (gltf.view(&[3]), gltf.view(bytemuck::cast_slice(&[0_i16, 0, 16384])));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    let accessor = json!({"componentType": 5122, "normalized": true, "type": "VEC3", "count": 4, "sparse": sparse});
    gltf.primitive()["attributes"]["POSITION"] = gltf.accessor(bytemuck::cast_slice(&shorts), accessor).into();
    gltf.json["bufferViews"][values + 1]["byteStride"] = 8.into();
    let bounds = gltf.load().bounds();
    assert_near(bounds.min, [-1.0, 0.0, 0.0]);
    assert_near(bounds.max, [1.0, 1.0, 0.5]);
}

#[test]
fn meshopt_views_are_unpacked() {
    let mut gltf = Gltf::square();
    let positions =
        meshopt::encode_vertex_buffer(&[[0_f32, 0., 0.], [2., 0., 0.], [2., 3., 0.], [0., 3., 0.]]).unwrap();
    let packed = json!({"buffer": 0, "byteOffset": gltf.binary.len(), "byteLength": positions.len(),
        "byteStride": 12, "count": 4, "mode": "ATTRIBUTES"});
    gltf.view(&positions);
    gltf.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"] = packed;
    assert_near(gltf.load().bounds().max, [2.0, 3.0, 0.0]);
}

#[test]
fn only_vertices_in_use_are_kept() {
    let mut gltf = Gltf::square();
    gltf.attribute("POSITION", &[[0., 0., 0.], [99., 0., 0.], [1., 1., 0.], [0., 1., 0.]]);
    gltf.attribute("NORMAL", &[[0., 0., 2.], [1., 0., 0.], [0., 0., 0.], [f32::NAN, 0., 1.]]);
    gltf.json["accessors"][1]["byteOffset"] = 3.into();
    gltf.json["accessors"][1]["count"] = 3.into();
    let scene = gltf.load();
    assert_near(scene.bounds().max, [1.0, 1.0, 0.0]);
    assert_eq!(scene.meshes[0].normals, [Vec3::Z; 3], "unusable normals are the face's");
}

#[test]
fn missing_normals_are_flat() {
    let mut gltf = Gltf::square();
    gltf.attribute("POSITION", &[[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.]]);
    assert_eq!(gltf.load().meshes[0].normals, [[Vec3::Z; 3], [Vec3::X; 3]].concat());
}

#[test]
fn tangents_are_made_only_for_a_normal_map_and_follow_its_uvs() {
    let mut gltf = Gltf::square();
    gltf.attribute("TEXCOORD_0", &[[0., 1.], [1., 1.], [1., 0.], [0., 0.]]);
    gltf.attribute("TEXCOORD_1", &[[1., 1.], [0., 1.], [0., 0.], [1., 0.]]);
    assert!(gltf.load().meshes[0].tangents.is_empty());
    let texture = gltf.texture(&png(1, 1, [128, 128, 255, 255]));
    for (uv_set, tangent) in [(0, Vec4::new(1.0, 0.0, 0.0, 1.0)), (1, Vec4::new(-1.0, 0.0, 0.0, -1.0))] {
        gltf.json["materials"][0]["normalTexture"] = json!({"index": texture, "texCoord": uv_set});
        let mesh = &gltf.load().meshes[0];
        assert_eq!(mesh.tangents, vec![tangent; mesh.positions.len()]);
    }
}

#[test]
fn a_third_uv_set_takes_a_free_place() {
    let mut gltf = Gltf::square();
    gltf.attribute("TEXCOORD_2", &[[0.25, 0.5]; 4]);
    gltf.json["materials"][0]["occlusionTexture"] = json!({"index": gltf.texture(&png(1, 1, [9; 4])), "texCoord": 2});
    let scene = gltf.load();
    assert_eq!(scene.meshes[0].uvs[scene.materials[0].occlusion_map.unwrap().uv_set][0], Vec2::new(0.25, 0.5));
}

#[test]
fn nodes_and_instances_share_a_mesh() {
    let mut gltf = Gltf::square();
    let attributes = json!({"TRANSLATION": gltf.floats(&[[1., 0., 0.], [4., 0., 0.]])});
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    gltf.push("nodes", json!({"mesh": 0, "scale": [2, 1, 1], "extensions": instancing}));
    let scene = gltf.load();
    assert_eq!((scene.meshes.len(), scene.objects.len()), (1, 3));
    assert_near(scene.bounds().max, [10.0, 1.0, 0.0]);
}

#[test]
fn only_the_default_scene_is_shown() {
    let mut gltf = Gltf::square();
    gltf.push("nodes", json!({"mesh": 0, "translation": [5, 0, 0]}));
    (gltf.json["scenes"], gltf.json["scene"]) = (json!([{"nodes": [0]}, {"nodes": [1]}]), 1.into());
    assert_near(gltf.load().bounds().min, [5.0, 0.0, 0.0]);
}

#[test]
fn default_morph_weights_and_the_skin_are_applied() {
    let mut gltf = Gltf::square();
    gltf.primitive()["targets"] = json!([{"POSITION": gltf.floats(&[[0., 0., 4.]; 4])}]);
    gltf.json["meshes"][0]["weights"] = json!([0.5]);
    gltf.attribute("JOINTS_0", &[[0., 1., 0., 0.]; 4]);
    gltf.attribute("WEIGHTS_0", &[[0.25, 0.75, 0., 0.]; 4]);
    let joints = [[4, 0, 0], [0, 4, 0]].map(|translation| gltf.push("nodes", json!({"translation": translation})));
    let skin = gltf.push("skins", json!({"joints": joints}));
    gltf.json["nodes"][0] = json!({"mesh": 0, "skin": skin, "translation": [100, 0, 0]});
    let scene = gltf.load();
    assert_near(scene.bounds().min, [1.0, 3.0, 2.0]);
    assert!(scene.warnings.is_empty());
}
