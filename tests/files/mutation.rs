//! Seeded damage to valid files. Each result must be an error, or a scene that keeps every promise of its types.

use fastrand::Rng;
use serde_json::{Value, json};
use vrlab::scene::{Extents, LightKind, Pose, Scene, Topology};

use crate::support::{Folder, Gltf, png};

/// A file that reaches most of the importer.
fn rich_gltf() -> Gltf {
    let mut gltf = Gltf::square();
    gltf.attribute("NORMAL", &[[0., 0., 1.]; 4]);
    gltf.attribute("TEXCOORD_0", &[[0., 1.], [1., 1.], [1., 0.], [0., 0.]]);
    gltf.attribute("COLOR_0", &[[1., 0., 0.]; 4]);
    gltf.attribute("JOINTS_0", &[[0., 1., 0., 0.]; 4]);
    gltf.attribute("WEIGHTS_0", &[[0.5, 0.5, 0., 0.]; 4]);
    let (offsets, indices) = (gltf.floats(&[[0., 0., 1.]; 4]), gltf.view(&[1, 2]));
    gltf.json["accessors"][offsets]["sparse"] =
        json!({"count": 2, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": 0}});
    (gltf.primitive()["targets"], gltf.primitive()["mode"]) = (json!([{"POSITION": offsets}]), 4.into());

    let packed = meshopt::encode_index_buffer(&[0, 1, 2, 0, 2, 3], 4).unwrap();
    gltf.json["bufferViews"][1]["extensions"]["EXT_meshopt_compression"] = json!({"buffer": 0,
        "byteOffset": gltf.binary.len(), "byteLength": packed.len(), "byteStride": 2, "count": 6, "mode": "TRIANGLES"});
    gltf.json["accessors"][1]["componentType"] = 5123.into();
    gltf.view(&packed);

    let transform = json!({"KHR_texture_transform": {"rotation": 1, "scale": [2, 2]}});
    let map = json!({"index": gltf.texture(&png(2, 2, [99; 4])), "texCoord": 0, "scale": 1, "extensions": transform});
    gltf.json["materials"][0] = json!({"normalTexture": map, "emissiveFactor": [1, 1, 1], "extensions": {
        "KHR_materials_pbrSpecularGlossiness": {"specularGlossinessTexture": map, "specularFactor": [1, 1, 1]}}});

    let spot = json!({"type": "spot", "intensity": 9, "range": 5, "spot": {"innerConeAngle": 0, "outerConeAngle": 1}});
    let lamp = gltf.light(spot, json!({"translation": [0, 0, 3], "extras": {"shadow_near": 1}}));
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    let parent =
        json!({"children": [lamp], "mesh": 0, "rotation": [0, 0, 0, 1], "scale": [3, 3, 3], "extensions": instancing});
    let parent = gltf.push("nodes", parent);
    let skin = gltf.push("skins", json!({"joints": [lamp, parent]}));
    gltf.json["nodes"][0] = json!({"mesh": 0, "skin": skin, "weights": [0.5]});
    gltf.animate((parent, "rotation"), "LINEAR", &[0.0, 1.0], &[[0., 0., 0., 1.], [0., 1., 0., 0.]]);
    gltf.animate((lamp, "scale"), "CUBICSPLINE", &[0.0, 1.0], &[[1.0; 3]; 6]);
    gltf.animate((0, "weights"), "LINEAR", &[0.0, 1.0], &[[0.0], [1.0]]);
    gltf.scene_extras(json!({"ambient": 1}));
    gltf
}

/// Replaces one value somewhere in the tree, most often a leaf.
fn damage(value: &mut Value, rng: &mut Rng) {
    let children: Vec<&mut Value> = match value {
        _ if rng.u8(..20) == 0 => Vec::new(),
        Value::Array(entries) => entries.iter_mut().collect(),
        Value::Object(entries) => entries.values_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(child) = rng.choice(children) {
        return damage(child, rng);
    }
    let odd = json!([0, 1, 2, 3, 5, 255, -1, 0.5, 1e-30, 1e8, -1e30, 1e39, u32::MAX, i64::MAX, 5121, "VEC4", [], {}]);
    *value = rng.choice(odd.as_array().unwrap()).unwrap().clone();
}

fn assert_sound(scene: &Scene) {
    assert!(scene.nodes.iter().enumerate().all(|(index, node)| node.parent.is_none_or(|parent| parent < index)));
    assert!(scene.objects.iter().all(|object| object.mesh < scene.meshes.len()));
    for mesh in &scene.meshes {
        let count = mesh.positions.len();
        let corners = match mesh.topology {
            Topology::Triangles => 3,
            Topology::Lines => 2,
            Topology::Points => 1,
        };
        let is_complete = |values: usize| values == count || (values == 0 && corners < 3);
        assert!(!mesh.indices.is_empty() && mesh.indices.len().is_multiple_of(corners));
        assert!(mesh.indices.iter().all(|&index| mesh.positions[index as usize].is_finite()));
        assert!(is_complete(mesh.normals.len()) && mesh.normals.iter().all(|normal| normal.is_normalized()));
        assert!(scene.materials[mesh.material].normal_map.is_none() || is_complete(mesh.tangents.len()));
        assert!(mesh.tangents.iter().chain(&mesh.colors).all(|value| value.is_finite()));
        assert!(mesh.uvs.iter().all(|uvs| [0, count].contains(&uvs.len()) && uvs.iter().all(|uv| uv.is_finite())));
    }
    for material in &scene.materials {
        assert!(material.base_color.is_finite() && material.emissive.is_finite() && material.normal_scale.is_finite());
        assert!(material.normal_map.is_none_or(|map| map.uv_set < 2 && map.texture_from_uv.is_finite()));
    }
    for light in &scene.lights {
        assert!(light.intensity.is_finite());
        if let LightKind::Spot { range_m, inner_rad, outer_rad } = light.kind {
            assert!(range_m.is_normal() && (0.0..=outer_rad).contains(&inner_rad) && outer_rad > 0.0);
        }
    }
    assert!(scene.look.exposure.is_normal() && scene.look.ambient.is_finite());
    let mut pose = Pose::at_rest(scene);
    pose.animate(scene, 0.4);
    assert!(pose.objects().iter().chain(pose.lights()).flatten().all(|transform| transform.is_finite()));
    assert!(pose.world_from_head().is_finite());
    for (mesh, posture) in pose.postures() {
        let deformation = scene.meshes[*mesh].deformation.as_ref().unwrap();
        assert_eq!(deformation.vertices.len(), scene.meshes[*mesh].positions.len());
        assert!(deformation.influences.iter().all(|influence| (0.0..=1.0).contains(&influence.weight)));
        assert!(posture.mesh_from_bind.iter().all(|transform| transform.is_finite()));
        assert!(!Extents::new(deformation).bounds(posture).is_empty());
    }
}

fn run_seeds(name: &str, seeds: u64, damaged_file: impl Fn(&mut Rng) -> Vec<u8>) {
    let (folder, mut accepted) = (Folder::new(), 0);
    for seed in 0..seeds {
        let path = folder.write(name, damaged_file(&mut Rng::with_seed(seed)));
        match std::panic::catch_unwind(|| Scene::load(&path).map(|scene| assert_sound(&scene))) {
            Ok(Ok(())) => accepted += 1,
            Ok(Err(error)) => assert!(format!("{error:#}").contains(name), "seed {seed}: {error:#}"),
            Err(_) => panic!("seed {seed}"),
        }
    }
    assert!((seeds / 20..seeds).contains(&accepted), "{accepted} accepted: the damage tests only one outcome");
}

#[test]
fn damaged_json() {
    let original = rich_gltf();
    assert_sound(&original.load());
    run_seeds("model.glb", 4000, |rng| {
        let mut gltf = original.clone();
        for _ in 0..rng.u8(1..4) {
            let list = rng.choice(gltf.json.as_object_mut().unwrap().values_mut()).unwrap();
            damage(list, rng);
        }
        gltf.glb()
    });
}

#[test]
fn damaged_bytes() {
    let original = rich_gltf();
    run_seeds("model.glb", 2000, |rng| {
        let mut bytes = original.glb();
        let first = if rng.bool() { 0 } else { bytes.len() - original.binary.len() };
        for _ in 0..rng.u8(1..6) {
            let at = rng.usize(first..bytes.len());
            bytes[at] = [0, 0x7f, 0xff, rng.u8(..)][rng.usize(..4)];
        }
        bytes
    });
}

#[test]
fn damaged_scene_file() {
    let original: Value = toml::from_str(include_str!("../../scenes/demo.toml")).unwrap();
    run_seeds("scene.toml", 300, |rng| {
        let mut file = original.clone();
        damage(&mut file[["groups", "shapes", "lights", "materials", "start"][rng.usize(..5)]], rng);
        toml::to_string(&file).unwrap().into_bytes()
    });
}
