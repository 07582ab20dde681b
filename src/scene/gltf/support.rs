//! Which versions and extensions of glTF are understood.

use anyhow::{Result, bail, ensure};

use super::json::Root;

const UNDERSTOOD: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
];

/// These refine a base material that is worth drawing without them.
fn is_ignored_material(name: &str) -> bool {
    name.starts_with("KHR_materials_") && !UNDERSTOOD.contains(&name)
}

pub fn check(root: &Root) -> Result<()> {
    const REMEDY: &str = "export the scene as glTF 2.0";
    ensure!(root.asset.version.starts_with("2."), "asset.version is {:?}; {REMEDY}", root.asset.version);
    if let Some(version) = root.asset.min_version.as_ref().filter(|version| *version != "2.0") {
        bail!("asset.minVersion asks for glTF {version}; {REMEDY}");
    }
    let is_unknown = |name: &&String| !UNDERSTOOD.contains(&name.as_str()) && !is_ignored_material(name);
    if let Some(name) = root.extensions_required.iter().find(is_unknown) {
        bail!("the file requires the extension {name}, which is not supported; export it without");
    }
    Ok(())
}

pub fn warning(root: &Root) -> Option<String> {
    let ignored: Vec<_> = root.extensions_used.iter().map(String::as_str).filter(|n| is_ignored_material(n)).collect();
    (!ignored.is_empty()).then(|| format!("materials are drawn without {}", ignored.join(", ")))
}
