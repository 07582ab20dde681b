//! What the nodes carry becomes the scene's objects and lights.

use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{Affine3A, Vec3};

use super::animations::WeightTracks;
use super::document::Document;
use super::extras::Extras;
use super::materials::Materials;
use super::meshes::Meshes;
use super::nodes::{self, Hierarchy, Presence};
use super::{bulbs, lights};
use crate::scene::keys::ObjectKeys;
use crate::scene::limits::check_count;
use crate::scene::{Mesh, Object, Scene, Undrawn};

/// An object whose mesh is yet to be built.
struct Placement {
    object: Object,
    is_hidden: bool,
    /// The artist has said whether it casts a shadow.
    is_decided: bool,
}

pub fn import(
    document: &Document,
    hierarchy: &Hierarchy,
    weight_tracks: &WeightTracks,
    scene: &mut Scene,
) -> Result<()> {
    let (materials, meshes) = (Materials::new(document), Meshes::new(document, hierarchy, weight_tracks, scene));
    let mut importer = Importer { document, hierarchy, scene, materials, meshes, placements: Vec::new() };
    for node in (0..document.root.nodes.len()).filter(|&node| hierarchy.presence[node] != Presence::Elsewhere) {
        let label = || nodes::label(&document.root, node);
        importer.add_light(node, &label).and_then(|()| importer.add_meshes(node, &label)).with_context(label)?;
    }
    let Importer { scene, materials, meshes, placements, .. } = importer;
    scene.check_lights()?;
    materials.move_into(scene);
    place(scene, meshes.build()?, placements);
    Ok(())
}

struct Importer<'a> {
    document: &'a Document,
    hierarchy: &'a Hierarchy,
    scene: &'a mut Scene,
    materials: Materials<'a>,
    meshes: Meshes<'a>,
    placements: Vec<Placement>,
}

impl Importer<'_> {
    fn add_light(&mut self, index: usize, label: &dyn Fn() -> String) -> Result<()> {
        let node = &self.document.root.nodes[index];
        if let (Some(light), Presence::Shown) = (node.extensions.punctual.light, self.hierarchy.presence[index]) {
            let light = self.document.root.extensions.punctual.lights.at("lights", light)?;
            let name =
                [&node.name, &light.name].into_iter().find(|name| !name.is_empty()).map_or_else(label, Clone::clone);
            let mut extras = Extras::new([&node.extras, &light.extras], label, &mut self.scene.warnings);
            self.scene.lights.push(lights::import(light, name, self.hierarchy.slot_of[index], &mut extras)?);
        }
        Ok(())
    }

    fn add_meshes(&mut self, index: usize, label: &dyn Fn() -> String) -> Result<()> {
        let node = &self.document.root.nodes[index];
        let meshes = self.meshes.request(index, &mut self.materials)?;
        if meshes.is_empty() {
            return Ok(());
        }
        // Joints put a skinned mesh in the file's world, wherever its own node is.
        let slot = match node.skin {
            Some(_) => self.scene.add_node(None, Affine3A::IDENTITY),
            None => self.hierarchy.slot_of[index],
        };
        let slots = match nodes::instances(self.document, node)? {
            Some(instances) => {
                instances.into_iter().map(|instance| self.scene.add_node(Some(slot), instance)).collect()
            }
            None => vec![slot],
        };
        check_count("objects", self.placements.len() + slots.len() * meshes.len())?;

        let mut extras = Extras::new([&node.extras, &None], label, &mut self.scene.warnings);
        let keys = ObjectKeys {
            shadows: extras.get("shadows"),
            receive_shadows: extras.get("receive_shadows"),
            layers: extras.get("layers"),
        };
        let (is_hidden, is_decided) = (self.hierarchy.presence[index] == Presence::Hidden, keys.shadows.is_some());
        let objects =
            slots.iter().flat_map(|&node| meshes.iter().map(move |&mesh| keys.apply(Object::new(node, mesh))));
        self.placements.extend(objects.map(|object| Placement { object, is_hidden, is_decided }));
        Ok(())
    }
}

/// Sorts what is drawn from what is only counted.
fn place(scene: &mut Scene, meshes: Vec<Mesh>, placements: Vec<Placement>) {
    let is_drawn = |placement: &Placement| !placement.is_hidden && !meshes[placement.object.mesh].indices.is_empty();
    let (drawn, undrawn): (Vec<_>, Vec<_>) = placements.into_iter().partition(is_drawn);

    let mut shared_positions: Vec<Option<Arc<[Vec3]>>> = vec![None; meshes.len()];
    for Placement { object: Object { node, mesh, .. }, .. } in undrawn {
        let positions = shared_positions[mesh].get_or_insert_with(|| meshes[mesh].positions.as_slice().into()).clone();
        scene.undrawn.push(Undrawn { node, positions, triangles: meshes[mesh].triangle_indices().len() });
    }

    let mut slot_of = Vec::with_capacity(meshes.len());
    for mesh in meshes {
        slot_of.push(scene.meshes.len());
        scene.meshes.extend((!mesh.indices.is_empty()).then_some(mesh));
    }
    let undecided: Vec<usize> = (0..drawn.len()).filter(|&object| !drawn[object].is_decided).collect();
    scene.objects =
        drawn.into_iter().map(|Placement { object, .. }| Object { mesh: slot_of[object.mesh], ..object }).collect();
    bulbs::let_light_out(scene, &undecided);
}
