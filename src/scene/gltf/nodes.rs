//! The node hierarchy, checked and put in order.

use anyhow::{Context, Result, bail};
use glam::{Affine3A, Quat, Vec3, Vec4};

use super::accessor::Accessor;
use super::document::Document;
use super::{DAMAGED, json, require};
use crate::scene::Node;
use crate::scene::limits::{MAX_PARTS, is_sane};
use crate::scene::motion::unit_quat;

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    /// Not in the scene that is shown, though it may be a joint of something that is.
    Elsewhere,
    Hidden,
    Shown,
}

/// The lists are in the file's order.
pub struct Hierarchy {
    /// Where each node is among the scene's.
    pub slot_of: Vec<usize>,
    pub world_from_node: Vec<Affine3A>,
    pub presence: Vec<Presence>,
}

impl Hierarchy {
    /// Appends the file's nodes to `nodes`, parents first. A file that has no scene shows them all.
    pub fn new(root: &json::Root, scene: Option<&json::Scene>, nodes: &mut Vec<Node>) -> Result<Self> {
        let count = root.nodes.len();
        let parent_of = parents(root)?;
        let mut in_scene = vec![scene.is_none(); count];
        for &node in scene.iter().flat_map(|scene| &scene.nodes) {
            root.nodes.at("nodes", node).context("scenes")?;
            in_scene[node] = true;
        }

        let mut slot_of = vec![usize::MAX; count];
        let mut world_from_node = vec![Affine3A::IDENTITY; count];
        let mut hidden = vec![false; count];
        // A stack of our own, since a chain of nodes can be deeper than the thread's.
        let mut pending: Vec<usize> = (0..count).rev().filter(|&node| parent_of[node].is_none()).collect();
        while let Some(index) = pending.pop() {
            let (node, parent) = (&root.nodes[index], parent_of[index]);
            let parent_from_node = transform(node);
            let world = parent.map_or(parent_from_node, |parent| world_from_node[parent] * parent_from_node);
            require!(is_sane(&world.to_cols_array()), "{} has a NaN or absurdly large transform", label(root, index));
            world_from_node[index] = world;
            in_scene[index] |= parent.is_some_and(|parent| in_scene[parent]);
            hidden[index] = node.extensions.visibility.visible == Some(false) || parent.is_some_and(|p| hidden[p]);
            slot_of[index] = nodes.len();
            nodes.push(Node { parent: parent.map(|parent| slot_of[parent]), parent_from_node });
            pending.extend(node.children.iter().rev());
        }
        if let Some(unreached) = slot_of.iter().position(|&slot| slot == usize::MAX) {
            bail!("the parents of {} form a cycle; {DAMAGED}", label(root, unreached));
        }

        let presence = |node: usize| match (in_scene[node], hidden[node]) {
            (false, _) => Presence::Elsewhere,
            (true, true) => Presence::Hidden,
            (true, false) => Presence::Shown,
        };
        Ok(Self { slot_of, world_from_node, presence: (0..count).map(presence).collect() })
    }
}

fn parents(root: &json::Root) -> Result<Vec<Option<usize>>> {
    let mut parent_of = vec![None; root.nodes.len()];
    for (parent, node) in root.nodes.iter().enumerate() {
        for &child in &node.children {
            root.nodes.at("nodes", child).with_context(|| label(root, parent))?;
            let is_first = parent_of[child].replace(parent).is_none();
            require!(is_first, "{} has two parents or is part of a cycle", label(root, child));
        }
    }
    Ok(parent_of)
}

/// Names a node for a message.
pub fn label(root: &json::Root, node: usize) -> String {
    match root.nodes[node].name.as_str() {
        "" => format!("nodes[{node}]"),
        name => format!("nodes[{node}] {name:?}"),
    }
}

/// Scale, rotation and translation.
pub fn parts(node: &json::Node) -> (Vec3, Quat, Vec3) {
    match &node.matrix {
        Some(matrix) => Affine3A::from_mat4(**matrix).to_scale_rotation_translation(),
        None => {
            (node.scale.unwrap_or(Vec3::ONE), unit_quat(node.rotation.unwrap_or_default().into()), node.translation)
        }
    }
}

fn transform(node: &json::Node) -> Affine3A {
    if let Some(matrix) = &node.matrix {
        return Affine3A::from_mat4(**matrix);
    }
    let (scale, rotation, translation) = parts(node);
    Affine3A::from_scale_rotation_translation(scale, rotation, translation)
}

/// The transforms of EXT_mesh_gpu_instancing, relative to the node, if it has any.
pub fn instances(document: &Document, node: &json::Node) -> Result<Option<Vec<Affine3A>>> {
    let attributes = &node.extensions.instancing.attributes;
    let open = |name, width| attributes.get(name).map(|&index| Accessor::open(document, index, &[width])).transpose();
    let parts = [open("SCALE", 3)?, open("ROTATION", 4)?, open("TRANSLATION", 3)?];
    let Some(count) = parts.iter().flatten().map(|accessor| accessor.count).min() else { return Ok(None) };
    require!(count <= MAX_PARTS, "{count} instances are more than the limit of {MAX_PARTS}");
    let instance = |index: usize| {
        let part = |part: usize, absent: Vec4| parts[part].as_ref().map_or(absent, |accessor| accessor.vec4(index));
        let (scale, rotation, translation) = (part(0, Vec4::ONE), part(1, Vec4::W), part(2, Vec4::ZERO));
        Affine3A::from_scale_rotation_translation(scale.truncate(), unit_quat(rotation), translation.truncate())
    };
    Ok(Some((0..count).map(instance).collect()))
}
