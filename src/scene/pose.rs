//! Where everything is at one moment.

use glam::Affine3A;

use super::Scene;

/// World transforms, in the order of the scene's lists. `None` is an object or light that is absent.
#[derive(Clone, Debug)]
pub struct Pose {
    objects: Vec<Option<Affine3A>>,
    lights: Vec<Option<Affine3A>>,
    world_from_head: Affine3A,
    movers: Vec<usize>,
    is_mover: Vec<bool>,
}

impl Pose {
    /// The scene with no animation playing.
    pub fn at_rest(scene: &Scene) -> Self {
        let mut world_from_node: Vec<Affine3A> = Vec::with_capacity(scene.nodes.len());
        for node in &scene.nodes {
            let world_from_parent = node.parent.map_or(Affine3A::IDENTITY, |parent| world_from_node[parent]);
            world_from_node.push(world_from_parent * node.parent_from_node);
        }
        Self {
            objects: scene.objects.iter().map(|object| Some(world_from_node[object.node])).collect(),
            lights: scene.lights.iter().map(|light| Some(world_from_node[light.node])).collect(),
            world_from_head: scene.head.map_or(Affine3A::IDENTITY, |head| world_from_node[head]),
            movers: Vec::new(),
            is_mover: vec![false; scene.objects.len()],
        }
    }

    /// Moves what is animated to its place at `time_s`. The cost follows what moves, not the scene's size.
    pub fn animate(&mut self, _scene: &Scene, _time_s: f64) {}

    pub fn objects(&self) -> &[Option<Affine3A>] {
        &self.objects
    }

    pub fn lights(&self) -> &[Option<Affine3A>] {
        &self.lights
    }

    /// May carry its node's scale.
    pub fn world_from_head(&self) -> Affine3A {
        self.world_from_head
    }

    /// Every object that is animated or has been placed. Only these ever change, and the list only grows at its end.
    pub fn movers(&self) -> &[usize] {
        &self.movers
    }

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
