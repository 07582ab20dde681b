//! A scene file's materials, sky and fog, and glTF's material extensions.

use glam::{Vec3, Vec4};
use serde_json::json;
use vrlab::scene::{AlphaMode, Blending, Scene};

use crate::support::{Folder, Gltf, assert_refused, assert_warned, png, scene_file, try_scene_file};

#[test]
fn a_models_material_changes_only_in_the_keys_given_and_only_for_that_model() {
    let (folder, mut gltf) = (Folder::new(), Gltf::square());
    gltf.json["materials"][0]["pbrMetallicRoughness"] =
        json!({"baseColorFactor": [1, 0, 0, 1], "roughnessFactor": 0.9});
    folder.write("square.glb", gltf.glb());
    folder.write("bumps.png", png(2, 2, [128, 128, 255, 255]));
    let load = |own: &str| {
        let models = format!("{{file = 'square.glb', materials.{own} = 'wet'}}, {{file = 'square.glb'}}");
        let wet = "roughness = 0.1, normal_map = 'bumps.png'";
        Scene::load(&folder.write("scene.toml", format!("version = 1\nmaterials.wet = {{{wet}}}\nmodels = [{models}]")))
    };
    let scene = load("paint").unwrap();
    let [changed, kept] = [0, 1].map(|object| &scene.meshes[scene.objects[object].mesh]);
    let look = |material: usize| (scene.materials[material].base_color, scene.materials[material].roughness);
    assert_eq!([look(changed.material), look(kept.material)], [(Vec4::X + Vec4::W, 0.1), (Vec4::X + Vec4::W, 0.9)]);
    assert_eq!(changed.tangents.len(), changed.positions.len());
    assert!(scene.images[scene.materials[changed.material].normal_map.unwrap().image].name.ends_with("bumps.png"));
    assert_refused(load("pain"), &["scene.toml:3", "materials.pain", "did you mean `paint`"]);
}

#[test]
fn faults_name_their_key() {
    for (keys, parts) in [
        ("materials.m.color_map = 'gone.png'", ["materials.m.color_map", "gone.png does not exist"]),
        ("materials.m.mode = 'glas'", ["materials.m.mode", "did you mean `glass`"]),
        ("materials.m.reflectance = [0.9, 0.1]", ["materials.m.reflectance", "the lower first"]),
        ("materials.m = {specular = 'none', specular_color = 1}", ["materials.m.specular", "must be \"color\""]),
        ("sky.faces = ['a.png']", ["sky.faces", "six files"]),
        ("sky.file = 'scene.toml'", ["sky.file", "cannot be decoded"]),
        ("fog.gradient = {start = 50, end = 20}", ["fog.gradient.end", "beyond `start`"]),
        ("fog.gradient.colors = [1]", ["fog.gradient.colors", "2 to 8"]),
        ("fog.height.falloff = nan", ["fog.height.falloff", "positive"]),
    ] {
        assert_refused(try_scene_file(keys), &parts);
    }
}

#[test]
fn a_sky_is_light_enough_to_need_no_default_sun() {
    let scene = scene_file("shapes = [{type = 'box'}]\nsky.exposure = 1000");
    let exposed = scene.sky.unwrap().mean_radiance().max_element() * scene.look.exposure;
    assert!(scene.lights.is_empty() && (exposed - 1.0).abs() < 0.01, "{exposed}");
}

#[test]
fn material_extensions_are_read_without_a_warning() {
    let mut gltf = Gltf::square();
    let extensions = json!({
        "KHR_materials_ior": {"ior": 1.33},
        "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [2, 1, 0]},
        "KHR_materials_clearcoat": {"clearcoatFactor": 0.7, "clearcoatRoughnessFactor": 0.2},
        "KHR_materials_transmission": {"transmissionFactor": 0.9},
    });
    gltf.json["extensionsUsed"] = extensions.as_object().unwrap().keys().cloned().collect();
    gltf.json["materials"][0] = json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": extensions});
    let scene = gltf.load();
    let material = &scene.materials[0];
    assert_eq!((material.specular.ior, material.specular.strength), (1.33, 0.5));
    assert_eq!(material.specular.color, Vec3::new(2.0, 1.0, 0.0));
    assert_eq!((material.clearcoat.weight, material.clearcoat.roughness), (0.7, 0.2));
    assert_eq!(
        (material.transmission, material.alpha, material.blending),
        (0.9, AlphaMode::Blend, Blending::IgnoresAlpha)
    );
    assert_eq!(scene.warnings, [""; 0]);
}

#[test]
fn a_new_colour_or_mode_keeps_the_models_alpha_and_cutoff() {
    let (folder, mut gltf) = (Folder::new(), Gltf::square());
    let pbr = json!({"baseColorFactor": [1, 1, 1, 0.4]});
    gltf.json["materials"][0] =
        json!({"name": "a", "pbrMetallicRoughness": pbr, "alphaMode": "MASK", "alphaCutoff": 0.2});
    folder.write("square.glb", gltf.glb());
    let keys = "materials.b = {color = [0, 1, 0], mode = 'mask'}\nmodels = [{file = 'square.glb', materials.a = 'b'}]";
    let scene = Scene::load(&folder.write("scene.toml", format!("version = 1\n{keys}"))).unwrap();
    let material = &scene.materials[scene.meshes[0].material];
    assert_eq!((material.base_color, material.alpha), (Vec4::new(0.0, 1.0, 0.0, 0.4), AlphaMode::Mask { cutoff: 0.2 }));
}

#[test]
fn a_scene_far_from_the_origin_is_told_how_to_come_back() {
    let scene = scene_file("shapes = [{type = 'box', position = [500000, 0, -300000]}]");
    assert_warned(&scene, &["position = [-500000, 0, 300000]"]);
}
