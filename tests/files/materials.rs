use std::f32::consts::FRAC_PI_2;

use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};
use vrlab::scene::{AlphaMode, Filter, Material, Sampler, Wrap};

use crate::support::{Gltf, assert_near, assert_warned, png};

fn material(source: Value) -> Material {
    let mut gltf = Gltf::square();
    gltf.json["materials"][0] = source;
    gltf.load().materials.remove(0)
}

#[test]
fn factors_and_maps_reach_their_places() {
    let mut gltf = Gltf::square();
    let [base, rough, normal, occlusion, glow] = [1, 2, 3, 4, 5].map(|red| gltf.texture(&png(1, 1, [red, 0, 0, 255])));
    gltf.texture(b"unused, so never read");
    gltf.json["textures"][base]["sampler"] = gltf.push("samplers", json!({"magFilter": 9728, "wrapT": 33071})).into();
    let transform = json!({"KHR_texture_transform": {"offset": [0, 1], "rotation": FRAC_PI_2, "scale": [2, 3]}});
    gltf.json["materials"][0] = json!({
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.5, "roughnessFactor": 0.6,
            "baseColorTexture": {"index": base, "extensions": transform}, "metallicRoughnessTexture": {"index": rough},
        },
        "normalTexture": {"index": normal, "scale": 2}, "occlusionTexture": {"index": occlusion, "strength": 0.7},
        "emissiveTexture": {"index": glow}, "emissiveFactor": [1, 0.5, 0],
        "alphaMode": "MASK", "alphaCutoff": 0.8, "doubleSided": true,
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    });
    let scene = gltf.load();
    let m = &scene.materials[0];
    assert_eq!((m.base_color, m.emissive), (Vec4::new(0.1, 0.2, 0.3, 0.4), Vec3::new(4.0, 2.0, 0.0)));
    assert_eq!([m.metallic, m.roughness, m.normal_scale, m.occlusion_strength], [0.5, 0.6, 2.0, 0.7]);
    assert_eq!((m.alpha, m.double_sided, m.unlit), (AlphaMode::Mask { cutoff: 0.8 }, true, false));
    let maps = [m.base_color_map, m.metallic_roughness_map, m.normal_map, m.occlusion_map, m.emissive_map];
    assert_eq!(maps.map(|map| scene.images[map.unwrap().image].decode().unwrap()[(0, 0)][0]), [1, 2, 3, 4, 5]);
    let map = m.base_color_map.unwrap();
    assert_eq!(map.sampler, Sampler { magnify: Filter::Nearest, wrap: [Wrap::Repeat, Wrap::Clamp] });
    assert_near(map.texture_from_uv.transform_point2(Vec2::ONE).extend(0.0), [3.0, -1.0, 0.0]);
}

#[test]
fn an_unlit_material_ignores_the_emission_that_is_there_for_other_viewers() {
    let unlit = material(json!({"emissiveFactor": [1, 1, 1], "extensions": {"KHR_materials_unlit": {}}}));
    assert_eq!((unlit.unlit, unlit.emissive), (true, Vec3::ZERO));
}

#[test]
fn glass_is_blended() {
    let transmission = json!({"KHR_materials_transmission": {"transmissionFactor": 1}});
    let glass = material(json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": transmission}));
    assert!(glass.alpha == AlphaMode::Blend && glass.transmission == 1.0);
    assert_eq!(material(json!({"extensions": transmission})).alpha, AlphaMode::Opaque, "metal lets nothing through");
}

#[test]
fn specular_glossiness_becomes_metal_or_dielectric() {
    let convert = |keys: Value| material(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": keys}}));
    let gold =
        convert(json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.8, 0.3], "glossinessFactor": 0.75}));
    assert_near(gold.base_color.truncate(), [1.0, 0.8, 0.3]);
    assert!(gold.metallic > 0.999 && gold.roughness == 0.25);
    let plastic = convert(json!({"diffuseFactor": [0.5, 0.1, 0.1, 1], "specularFactor": [0.04, 0.04, 0.04]}));
    assert_near(plastic.base_color.truncate(), [0.5, 0.1, 0.1]);
    assert!(plastic.metallic < 0.001);
}

#[test]
fn specular_glossiness_maps_are_converted() {
    let mut gltf = Gltf::square();
    let [diffuse, specular] = [png(1, 1, [0, 0, 0, 255]), png(2, 2, [250, 200, 90, 55])].map(|png| gltf.texture(&png));
    gltf.json["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"] =
        json!({"diffuseTexture": {"index": diffuse}, "specularGlossinessTexture": {"index": specular}});
    let scene = gltf.load();
    let maps = [scene.materials[0].base_color_map, scene.materials[0].metallic_roughness_map];
    let texels = maps.map(|map| scene.images[map.unwrap().image].decode().unwrap()[(1, 1)].0);
    assert_eq!(texels, [[250, 200, 90, 255], [255, 200, 255, 255]]);
}

#[test]
fn other_material_extensions_warn_once_even_when_required() {
    let mut gltf = Gltf::square();
    gltf.json["extensionsUsed"] = json!(["KHR_materials_sheen", "KHR_materials_volume", "KHR_materials_unlit"]);
    gltf.json["extensionsRequired"] = json!(["KHR_materials_sheen"]);
    let scene = gltf.load();
    assert_warned(&scene, &["model.glb", "KHR_materials_sheen, KHR_materials_volume"]);
    assert!(!scene.warnings[0].contains("unlit"));
}
