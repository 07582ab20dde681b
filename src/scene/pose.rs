//! Where everything is at one moment.

use std::collections::BTreeMap;

use glam::Affine3A;

use super::limits::is_sane;
use super::{Camera, Object, Posture, Scene};

/// World transforms, in the order of the scene's lists. `None` is an object or light that is absent.
#[derive(Clone, Debug)]
pub struct Pose {
    objects: Vec<Option<Affine3A>>,
    lights: Vec<Option<Affine3A>>,
    world_from_head: Affine3A,
    postures: Vec<(usize, Posture)>,
    movers: Vec<usize>,
    is_mover: Vec<bool>,
    world_from_node: Vec<Affine3A>,
    /// The nodes that have a motion, with its index, and all below them, if they carry something. Parents come first.
    animated_nodes: Vec<(usize, Option<usize>)>,
    animated_objects: Vec<usize>,
    animated_lights: Vec<usize>,
}

impl Pose {
    /// The scene with no animation playing.
    pub fn at_rest(scene: &Scene) -> Self {
        let mut motion_of = vec![None; scene.nodes.len()];
        for (index, motion) in scene.motions.iter().enumerate() {
            motion_of[motion.node] = Some(index);
        }
        let (is_animated, carries) = (scene.animated_nodes(), carrying_nodes(scene));
        let world_from_node = scene.world_from_nodes();
        let deformation_of = |object: &Object| Some((object.mesh, scene.meshes[object.mesh].deformation.as_ref()?));
        let deformations = BTreeMap::from_iter(scene.objects.iter().filter_map(deformation_of));
        let moves = |object: &Object| is_animated[object.node] || deformation_of(object).is_some();
        let is_mover: Vec<bool> = scene.objects.iter().map(moves).collect();
        let movers: Vec<usize> = (0..is_mover.len()).filter(|&object| is_mover[object]).collect();
        let mut pose = Self {
            objects: scene.objects.iter().map(|object| Some(world_from_node[object.node])).collect(),
            lights: scene.lights.iter().map(|light| Some(world_from_node[light.node])).collect(),
            world_from_head: scene.head.map_or(Affine3A::IDENTITY, |head| world_from_node[head]),
            animated_nodes: motion_of
                .into_iter()
                .enumerate()
                .filter(|&(node, _)| is_animated[node] && carries[node])
                .collect(),
            postures: deformations.iter().map(|(&mesh, of)| (mesh, of.rest_posture(&world_from_node))).collect(),
            animated_objects: movers.clone(),
            animated_lights: (0..scene.lights.len()).filter(|&light| is_animated[scene.lights[light].node]).collect(),
            movers,
            is_mover,
            world_from_node,
        };
        pose.objects[scene.own_object_count()..].fill(None);
        if let Some(torch) = scene.props.as_ref().and_then(|props| props.torch) {
            pose.lights[torch] = None;
        }
        pose
    }

    /// Moves what is animated to its place at `time_s`. The cost follows what moves, not the scene's size.
    pub fn animate(&mut self, scene: &Scene, time_s: f64) {
        for &(index, motion) in &self.animated_nodes {
            let node = &scene.nodes[index];
            let local = motion.map_or(node.parent_from_node, |motion| scene.motions[motion].parent_from_node(time_s));
            let moved = node.parent.map_or(local, |parent| self.world_from_node[parent] * local);
            // Loading checks each key, but not what nested motions multiply up to.
            if is_sane(&moved.to_cols_array()) {
                self.world_from_node[index] = moved;
            }
        }
        for &object in &self.animated_objects {
            self.objects[object] = Some(self.world_from_node[scene.objects[object].node]);
        }
        for &light in &self.animated_lights {
            self.lights[light] = Some(self.world_from_node[scene.lights[light].node]);
        }
        if let Some(head) = scene.head {
            self.world_from_head = self.world_from_node[head];
        }
        for (mesh, posture) in &mut self.postures {
            if let Some(deformation) = &scene.meshes[*mesh].deformation {
                deformation.animate(posture, &self.world_from_node, time_s);
            }
        }
    }

    pub fn objects(&self) -> &[Option<Affine3A>] {
        &self.objects
    }

    pub fn lights(&self) -> &[Option<Affine3A>] {
        &self.lights
    }

    /// Of each mesh that deforms and that some object shows, by rising mesh number.
    pub fn postures(&self) -> &[(usize, Posture)] {
        &self.postures
    }

    /// May carry its node's scale.
    pub fn world_from_head(&self) -> Affine3A {
        self.world_from_head
    }

    pub fn world_from_camera(&self, camera: &Camera) -> Affine3A {
        self.world_from_node[camera.node]
    }

    /// Every object that is animated, deforms or has been placed. Only these ever change, and the list only grows at its end.
    pub fn movers(&self) -> &[usize] {
        &self.movers
    }

    /// What is animated stays where it is placed only until the next `animate`. The same goes for lights.
    pub fn place_object(&mut self, object: usize, world_from_object: Option<Affine3A>) {
        self.objects[object] = world_from_object;
        if !std::mem::replace(&mut self.is_mover[object], true) {
            self.movers.push(object);
        }
    }

    pub fn place_light(&mut self, light: usize, world_from_light: Option<Affine3A>) {
        self.lights[light] = world_from_light;
    }
}

/// For each node, whether anything depends on where it is. The skeleton in a further copy of a model carries nothing.
fn carrying_nodes(scene: &Scene) -> Vec<bool> {
    let joints = scene.meshes.iter().flat_map(|mesh| &mesh.deformation).flat_map(|deformation| &deformation.joints);
    let placed = scene.objects.iter().map(|object| object.node).chain(scene.lights.iter().map(|light| light.node));
    let mut carries = vec![false; scene.nodes.len()];
    let placed = placed.chain(scene.cameras.iter().map(|camera| camera.node));
    placed.chain(joints.map(|joint| joint.node)).chain(scene.head).for_each(|node| carries[node] = true);
    for (index, node) in scene.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            carries[parent] |= carries[index];
        }
    }
    carries
}
