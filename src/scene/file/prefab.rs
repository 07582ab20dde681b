//! A glTF model that a scene file places, perhaps many times. Its meshes, materials and images are stored once.

use anyhow::Result;

use crate::scene::keys::ObjectKeys;
use crate::scene::limits::check_count;
use crate::scene::{Camera, Light, Motion, Node, Object, Scene, Undrawn};

/// The model's own nodes, with objects that index the meshes of the scene that adopted it.
pub struct Prefab(Scene);

impl Prefab {
    pub fn adopt(mut model: Scene, scene: &mut Scene) -> Self {
        for map in model.materials.iter_mut().flat_map(|material| material.maps_mut()).flatten() {
            map.image += scene.images.len();
        }
        model.meshes.iter_mut().for_each(|mesh| mesh.material += scene.materials.len());
        model.objects.iter_mut().for_each(|object| object.mesh += scene.meshes.len());
        adopt_skeletons(&mut model, scene);
        scene.images.append(&mut model.images);
        scene.materials.append(&mut model.materials);
        scene.meshes.append(&mut model.meshes);
        scene.warnings.append(&mut model.warnings);
        scene.notes.append(&mut model.notes);
        Self(model)
    }

    pub fn place(&self, parent: usize, keys: ObjectKeys, scene: &mut Scene) -> Result<()> {
        let Scene { nodes, objects, lights, undrawn, head, cameras, .. } = &self.0;
        let first = scene.nodes.len();
        check_count("nodes", first + nodes.len())?;
        check_count("objects", scene.objects.len() + objects.len() + scene.undrawn.len() + undrawn.len())?;
        copy_nodes(&self.0, Some(parent), scene);
        scene.objects.extend(objects.iter().map(|object| keys.apply(Object { node: first + object.node, ..*object })));
        scene.lights.extend(lights.iter().map(|light| Light { node: first + light.node, ..light.clone() }));
        scene.undrawn.extend(undrawn.iter().map(|part| Undrawn { node: first + part.node, ..part.clone() }));
        scene.cameras.extend(cameras.iter().map(|camera| Camera { node: first + camera.node, ..camera.clone() }));
        scene.head = scene.head.or(head.map(|head| first + head));
        if lights.is_empty() { Ok(()) } else { scene.check_lights() }
    }
}

/// Joints follow a copy of the model's nodes that stays at the origin, so that one deformed mesh serves every placement.
fn adopt_skeletons(model: &mut Scene, scene: &mut Scene) {
    let deformations = model.meshes.iter_mut().flat_map(|mesh| &mut mesh.deformation);
    let mut joints = deformations.flat_map(|deformation| &mut deformation.joints).peekable();
    if joints.peek().is_some() {
        joints.for_each(|joint| joint.node += scene.nodes.len());
        copy_nodes(model, None, scene);
    }
}

/// With their motions.
fn copy_nodes(model: &Scene, parent: Option<usize>, scene: &mut Scene) {
    let first = scene.nodes.len();
    scene.nodes.extend(model.nodes.iter().map(|n| Node { parent: n.parent.map(|p| first + p).or(parent), ..*n }));
    scene.motions.extend(model.motions.iter().map(|motion| Motion { node: first + motion.node, ..motion.clone() }));
}
