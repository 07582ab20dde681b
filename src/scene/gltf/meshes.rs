//! Primitives become meshes: each distinct one once, and all in parallel.

use std::collections::HashMap;

use anyhow::{Context, Result};
use glam::{Affine3A, Vec2, Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::animations::WeightTracks;
use super::document::Document;
use super::materials::{MaterialUse, Materials};
use super::nodes::Hierarchy;
use super::vertices::Vertices;
use super::{deform, json, require};
use crate::scene::limits::{check_count, is_sane};
use crate::scene::{BindVertex, Deformation, Mesh, Scene, Topology, shading};

/// All that decides a mesh's contents.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Recipe<'a> {
    primitive: &'a json::Primitive,
    skin: Option<usize>,
    weight_bits: Vec<u32>,
    /// The node, if an animation drives its morph weights.
    morphing_node: Option<usize>,
}

struct Job<'a> {
    recipe: Recipe<'a>,
    material: MaterialUse,
    /// The indices of the glTF mesh and of the primitive in it.
    place: (usize, usize),
}

pub struct Meshes<'a> {
    document: &'a Document,
    hierarchy: &'a Hierarchy,
    weight_tracks: &'a WeightTracks,
    /// These two are in the order of the scene's nodes.
    world_from_node: Vec<Affine3A>,
    is_animated: Vec<bool>,
    jobs: Vec<Job<'a>>,
    job_of: HashMap<Recipe<'a>, usize>,
    requested: usize,
}

impl<'a> Meshes<'a> {
    /// The scene must have its nodes and motions.
    pub fn new(
        document: &'a Document,
        hierarchy: &'a Hierarchy,
        weight_tracks: &'a WeightTracks,
        scene: &Scene,
    ) -> Self {
        let (world_from_node, is_animated) = (scene.world_from_nodes(), scene.animated_nodes());
        let (jobs, job_of, requested) = Default::default();
        Self { document, hierarchy, weight_tracks, world_from_node, is_animated, jobs, job_of, requested }
    }

    /// The places that the node's primitives will have in what `build` returns.
    pub fn request(&mut self, node_index: usize, materials: &mut Materials) -> Result<Vec<usize>> {
        let root = &self.document.root;
        let node = &root.nodes[node_index];
        let Some(mesh_index) = node.mesh else { return Ok(Vec::new()) };
        let mesh = root.meshes.at("meshes", mesh_index)?;
        self.requested += mesh.primitives.len();
        check_count("objects", self.requested)?;
        let weights = node.weights.as_ref().unwrap_or(&mesh.weights);
        let morphing_node = self.weight_tracks.contains_key(&node_index).then_some(node_index);
        // The specification has primitives without positions skipped.
        let primitives = mesh.primitives.iter().enumerate().filter(|(_, p)| p.attributes.contains_key("POSITION"));
        let request = |(index, primitive): (usize, &'a json::Primitive)| {
            let weight_bits = weights.iter().take(primitive.targets.len()).map(|weight| weight.to_bits()).collect();
            let recipe = Recipe { primitive, skin: node.skin, weight_bits, morphing_node };
            if let Some(&job) = self.job_of.get(&recipe) {
                return Ok(job);
            }
            self.job_of.insert(recipe.clone(), self.jobs.len());
            self.jobs.push(Job { recipe, material: materials.request(primitive)?, place: (mesh_index, index) });
            Ok(self.jobs.len() - 1)
        };
        primitives.map(request).collect()
    }

    /// A primitive with too few vertices to draw comes back without indices.
    pub fn build(self) -> Result<Vec<Mesh>> {
        let meshes = self.jobs.par_iter().map(|job| {
            self.build_one(job).with_context(|| format!("meshes[{}].primitives[{}]", job.place.0, job.place.1))
        });
        meshes.collect()
    }

    fn build_one(&self, job: &Job) -> Result<Mesh> {
        let MaterialUse { material, uv_sets, normal_map_uv_set } = job.material;
        let (vertices, topology, indices) = Vertices::open(self.document, job.recipe.primitive)?;
        // Exporters do write NaN where an attribute is undefined. Only in a position does it lose the shape.
        let uv = |uv: Vec4| if is_sane(&uv.to_array()) { uv.xy() } else { Vec2::ZERO };
        let uvs = |set: usize| vertices.read(&format!("TEXCOORD_{set}"), &[2], uv);
        let color = |color: Vec4| if color.is_nan() { Vec4::ONE } else { color.clamp(Vec4::ZERO, Vec4::ONE) };
        let mut mesh = Mesh {
            lightmap_uvs: Vec::new(),
            material,
            topology,
            indices,
            positions: vertices.read("POSITION", &[3], Vec4::truncate)?,
            normals: vertices.read("NORMAL", &[3], Vec4::truncate)?,
            tangents: if normal_map_uv_set.is_some() { vertices.read("TANGENT", &[4], Vec4::from)? } else { vec![] },
            uvs: [uvs(uv_sets[0])?, uvs(uv_sets[1])?],
            colors: vertices.read("COLOR_0", &[3, 4], color)?,
            deformation: None,
        };

        if let Some(deformation) = self.read_deformation(&job.recipe, &vertices)? {
            let has_moving_joint = deformation.joints.iter().any(|joint| self.is_animated[joint.node]);
            if has_moving_joint || (!deformation.weight_tracks.is_empty() && !deformation.offsets.is_empty()) {
                self.keep_deformable(&mut mesh, deformation, normal_map_uv_set)?;
            } else {
                deformation.apply(&deformation.rest_posture(&self.world_from_node), &mut mesh);
            }
        }
        self.complete(&mut mesh, normal_map_uv_set)?;
        Ok(mesh)
    }

    fn read_deformation(&self, recipe: &Recipe, vertices: &Vertices) -> Result<Option<Deformation>> {
        let weights: Vec<f32> = recipe.weight_bits.iter().copied().map(f32::from_bits).collect();
        let tracks = recipe.morphing_node.map(|node| self.weight_tracks[&node].clone());
        if recipe.skin.is_none() && tracks.is_none() && weights.iter().all(|&weight| weight == 0.0) {
            return Ok(None);
        }
        let mut reader = deform::Reader::new(self.document, vertices)?;
        reader.add_targets(&recipe.primitive.targets, &weights, tracks.unwrap_or_default())?;
        if let Some(index) = recipe.skin {
            let skin = self.document.root.skins.at("skins", index)?;
            reader.add_skin(skin, self.hierarchy).with_context(|| format!("skins[{index}]"))?;
        }
        Ok(Some(reader.deformation))
    }

    /// Puts the mesh at rest like any other, but first completes its vertices in bind space and keeps those.
    fn keep_deformable(
        &self,
        mesh: &mut Mesh,
        deformation: Deformation,
        normal_map_uv_set: Option<usize>,
    ) -> Result<()> {
        let is_flat = lacks_face_normals(mesh);
        mesh.deformation = Some(Deformation { is_flat, ..deformation });
        self.complete(mesh, normal_map_uv_set)?;
        let mut deformation = mesh.deformation.take().expect("completing a mesh keeps its deformation");
        deformation.bind(mesh);
        deformation.apply(&deformation.rest_posture(&self.world_from_node), mesh);
        if is_flat {
            // To be taken from the faces once more.
            mesh.normals.fill(Vec3::ZERO);
        }
        mesh.deformation = Some(deformation);
        Ok(())
    }

    fn complete(&self, mesh: &mut Mesh, normal_map_uv_set: Option<usize>) -> Result<()> {
        require!(is_sane(bytemuck::cast_slice(&mesh.positions)), "a position is NaN or beyond a million kilometres");
        if !mesh.indices.is_empty() {
            if lacks_face_normals(mesh) {
                let bind_bytes = if mesh.deformation.is_some() { size_of::<BindVertex>() } else { 0 };
                self.document.allowance.spend(mesh.indices.len(), 32 + bind_bytes)?;
            }
            shading::complete(mesh, normal_map_uv_set);
        }
        Ok(())
    }
}

fn lacks_face_normals(mesh: &Mesh) -> bool {
    mesh.normals.is_empty() && mesh.topology == Topology::Triangles
}
