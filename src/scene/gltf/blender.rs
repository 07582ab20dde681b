//! What Blender's exporter changes or loses on the way.

use super::json;

/// The exporter multiplies lights by this many lumens a watt, but leaves emission as it is.
const LUMENS_PER_WATT: f32 = 683.0;

fn is_blender(root: &json::Root) -> bool {
    root.asset.generator.starts_with("Khronos glTF Blender I/O")
}

/// The factor that brings emission back in line with the lights.
pub fn emissive_scale(root: &json::Root) -> f32 {
    // The file does not say which lighting mode made it. In Standard, 100 cd is a lamp of 2 W and 50 lux a sun of
    // strength 0.07; in Unitless they are 1250 W and 50.
    let is_standard =
        |light: &json::Light| light.intensity.unwrap_or(1.0) > if light.kind == "directional" { 50.0 } else { 100.0 };
    if converts_lights(root) && root.extensions.punctual.lights.iter().any(is_standard) { LUMENS_PER_WATT } else { 1.0 }
}

/// Before version 3.4 the exporter wrote watts.
fn converts_lights(root: &json::Root) -> bool {
    let version = root.asset.generator.rsplit_once(" v").map_or("", |(_, version)| version);
    is_blender(root) && version.split('.').map_while(|part| part.parse::<u32>().ok()).ge([3, 4])
}

pub fn missing_lights_warning(root: &json::Root) -> Option<String> {
    (is_blender(root) && root.extensions.punctual.lights.is_empty()).then(|| {
        "the file has no lights; if the scene has, tick Include > Data > Punctual Lights in Blender's exporter".into()
    })
}

pub fn warnings(root: &json::Root) -> Vec<String> {
    if !is_blender(root) {
        return Vec::new();
    }
    let lost_color = colorless_materials(root).map(|name| {
        format!("material {name:?} is plain white; if it is procedural, bake it to an image, or use a Principled BSDF")
    });
    let is_lost_area_light = |node: &&json::Node| {
        let is_empty = node.mesh.is_none() && node.extensions.punctual.light.is_none() && node.children.is_empty();
        is_empty && node.name.split('.').next() == Some("Area")
    };
    let lost_lights = root.nodes.iter().filter(is_lost_area_light).map(|node| {
        format!("node {:?} seems to have been an area light, which glTF cannot hold; make it a spot", node.name)
    });
    lost_color.chain(lost_lights).collect()
}

/// The exporter writes no colour at all for a node tree that it cannot follow.
fn colorless_materials(root: &json::Root) -> impl Iterator<Item = &str> {
    let primitives = root.meshes.iter().flat_map(|mesh| mesh.primitives.iter());
    let unpainted = primitives.filter(|primitive| !primitive.attributes.contains_key("COLOR_0"));
    let used: std::collections::BTreeSet<usize> = unpainted.filter_map(|primitive| primitive.material).collect();
    let is_colorless = |material: &&json::Material| {
        let (pbr, extensions) = (&material.pbr_metallic_roughness, &material.extensions);
        pbr.base_color_factor.is_none()
            && pbr.base_color_texture.is_none()
            && material.emissive_factor.max_element() == 0.0
            && extensions.transmission.transmission_factor == 0.0
            && extensions.specular_glossiness.is_none()
    };
    used.into_iter().filter_map(|index| root.materials.get(index)).filter(is_colorless).map(|m| m.name.as_str())
}
