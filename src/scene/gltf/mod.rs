//! The glTF 2.0 importer. It trusts nothing in the file: every index, count and number is checked before use.

mod accessor;
mod animations;
mod blender;
mod bulbs;
mod contents;
mod deform;
mod document;
mod draco;
mod extras;
mod json;
mod lights;
mod list;
mod materials;
mod meshes;
mod meshopt;
mod nodes;
mod specular_glossiness;
mod support;
mod textures;
mod vertices;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result};

use super::draft::Draft;
use super::motion::Playing;
use super::values::{Color, NonNegative, Positive};
use super::{Camera, Scene, limits};
use crate::config::files;
pub use animations::UnknownAnimation;
use document::Document;
use extras::Extras;
use nodes::{Hierarchy, Presence};

/// The remedy for a file that breaks glTF's rules.
const DAMAGED: &str = "the file is damaged, so export it again";

/// Like `ensure!`, for one of glTF's rules.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        anyhow::ensure!($condition, "{}; {}", format_args!($($message)+), $crate::scene::gltf::DAMAGED)
    };
}
use require;

/// `emissive_scale` takes the place of the file's own.
pub fn import(path: &Path, emissive_scale: Option<f32>, playing: &Playing) -> Result<Draft> {
    let name = path.display();
    let file = files::read_bytes(path)?;
    let draft = Document::parse(path, file).and_then(|document| import_document(&document, emissive_scale, playing));
    let mut draft = draft.with_context(|| name.to_string())?;
    for message in draft.scene.warnings.iter_mut().chain(&mut draft.unlit_warnings) {
        *message = format!("{name}: {message}");
    }
    Ok(draft)
}

fn import_document(document: &Document, emissive_scale: Option<f32>, playing: &Playing) -> Result<Draft> {
    let root = &document.root;
    let shown = root.scene.map_or(Ok(root.scenes.first()), |index| root.scenes.at("scenes", index).map(Some))?;
    let mut draft = Draft::default();
    let scene = &mut draft.scene;
    let hierarchy = Hierarchy::new(root, shown, &mut scene.nodes)?;
    let weight_tracks;
    (scene.motions, weight_tracks) = animations::import(document, &hierarchy, playing)?;
    contents::import(document, &hierarchy, &weight_tracks, scene)?;
    scene.head = start_node(root, &hierarchy, &mut scene.warnings).map(|node| hierarchy.slot_of[node]);
    scene.cameras = cameras(root, &hierarchy);
    scene.warnings.extend(support::warning(root).into_iter().chain(pointer_warning(root)));
    scene.warnings.extend(blender::warnings(root));
    draft.unlit_warnings.extend(blender::missing_lights_warning(root));

    let label = || "the scene".to_owned();
    let mut extras = Extras::new([shown.map_or(&None, |scene| &scene.extras), &None], &label, &mut scene.warnings);
    draft.exposure = extras.get("exposure").map(|Positive(exposure)| exposure);
    draft.ambient = extras.get("ambient").map(|Color(color)| color);
    draft.background = extras.get("background").map(|Color(color)| color);
    let emissive_scale = emissive_scale.or(extras.get("emissive_scale").map(|NonNegative(scale)| scale));
    scale_emission(scene, emissive_scale.unwrap_or_else(|| blender::emissive_scale(root)));
    Ok(draft)
}

fn scale_emission(scene: &mut Scene, scale: f32) {
    if scale != 1.0 && scene.materials.iter().any(|material| material.emissive.max_element() > 0.0) {
        scene.notes.push(format!("emission is multiplied by {scale} to match the lights (`emissive_scale`)"));
        for material in &mut scene.materials {
            material.emissive = (material.emissive * scale).map(|channel| channel.min(limits::MAX_MAGNITUDE));
        }
    }
}

/// The node named `head`, else the first camera. A figure's head (a mesh, a joint or on a neck) is no place to start.
fn start_node(root: &json::Root, hierarchy: &Hierarchy, warnings: &mut Vec<String>) -> Option<usize> {
    let on_necks = root.nodes.iter().filter(|node| node.name.eq_ignore_ascii_case("neck")).map(|neck| &neck.children);
    let joints: HashSet<_> = root.skins.iter().map(|skin| &skin.joints).chain(on_necks).flatten().collect();
    let mut nodes =
        root.nodes.iter().enumerate().filter(|&(index, _)| hierarchy.presence[index] != Presence::Elsewhere);
    let head =
        nodes.clone().find(|(index, node)| node.name == "head" && node.mesh.is_none() && !joints.contains(index));
    if let Some((index, node)) = head
        && node.camera.is_none()
        && hierarchy.world_from_node[index].z_axis.normalize_or_zero().y < -0.99
    {
        warnings.push("`head` faces the ceiling; in Blender, an empty without rotation looks level along +Y".into());
    }
    head.or_else(|| nodes.find(|(_, node)| node.camera.is_some())).map(|(index, _)| index)
}

fn cameras(root: &json::Root, hierarchy: &Hierarchy) -> Vec<Camera> {
    let is_camera =
        |&node: &usize| root.nodes[node].camera.is_some() && hierarchy.presence[node] != Presence::Elsewhere;
    let camera = |node: usize| {
        let name = Some(root.nodes[node].name.clone()).filter(|name| !name.is_empty());
        Camera { name: name.unwrap_or_else(|| nodes::label(root, node)), node: hierarchy.slot_of[node] }
    };
    (0..root.nodes.len()).filter(is_camera).map(camera).collect()
}

fn pointer_warning(root: &json::Root) -> Option<String> {
    let mut channels = root.animations.iter().flat_map(|animation| animation.channels.iter());
    let warning = "KHR_animation_pointer does not play; only the transforms and morph weights of nodes animate";
    channels.any(|channel| channel.target.path == "pointer").then(|| warning.to_owned())
}
