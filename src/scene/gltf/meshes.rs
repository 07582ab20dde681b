//! Primitives become meshes: each distinct one once, and all in parallel.

use std::collections::HashMap;

use anyhow::{Context, Result};
use glam::{Affine3A, Vec2, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::document::Document;
use super::materials::{MaterialUse, Materials};
use super::vertices::Vertices;
use super::{deform, json, require};
use crate::scene::limits::{check_count, is_sane};
use crate::scene::{Mesh, shading};

/// All that decides a mesh's contents.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Recipe<'a> {
    primitive: &'a json::Primitive,
    skin: Option<usize>,
    weight_bits: Vec<u32>,
}

struct Job<'a> {
    recipe: Recipe<'a>,
    material: MaterialUse,
    /// The indices of the glTF mesh and of the primitive in it.
    place: (usize, usize),
}

#[derive(Default)]
pub struct Meshes<'a> {
    jobs: Vec<Job<'a>>,
    job_of: HashMap<Recipe<'a>, usize>,
    requested: usize,
}

impl<'a> Meshes<'a> {
    /// The places that the node's primitives will have in what `build` returns.
    pub fn request(
        &mut self,
        root: &'a json::Root,
        node: &json::Node,
        materials: &mut Materials,
    ) -> Result<Vec<usize>> {
        let Some(mesh_index) = node.mesh else { return Ok(Vec::new()) };
        let mesh = root.meshes.at("meshes", mesh_index)?;
        self.requested += mesh.primitives.len();
        check_count("objects", self.requested)?;
        let weights = node.weights.as_ref().unwrap_or(&mesh.weights);
        // The specification has primitives without positions skipped.
        let primitives = mesh.primitives.iter().enumerate().filter(|(_, p)| p.attributes.contains_key("POSITION"));
        let request = |(index, primitive): (usize, &'a json::Primitive)| {
            let weight_bits = weights.iter().take(primitive.targets.len()).map(|weight| weight.to_bits()).collect();
            let recipe = Recipe { primitive, skin: node.skin, weight_bits };
            if let Some(&job) = self.job_of.get(&recipe) {
                return Ok(job);
            }
            self.job_of.insert(recipe.clone(), self.jobs.len());
            self.jobs.push(Job { recipe, material: materials.request(primitive)?, place: (mesh_index, index) });
            Ok(self.jobs.len() - 1)
        };
        primitives.map(request).collect()
    }

    /// Points and lines come back as meshes without indices.
    pub fn build(self, document: &Document, world_from_node: &[Affine3A]) -> Result<Vec<Mesh>> {
        let meshes = self.jobs.par_iter().map(|job| {
            job.build(document, world_from_node)
                .with_context(|| format!("meshes[{}].primitives[{}]", job.place.0, job.place.1))
        });
        meshes.collect()
    }
}

impl Job<'_> {
    fn build(&self, document: &Document, world_from_node: &[Affine3A]) -> Result<Mesh> {
        let Recipe { primitive, skin, ref weight_bits } = self.recipe;
        let MaterialUse { material, uv_sets, normal_map_uv_set } = self.material;
        let (vertices, indices) = Vertices::open(document, primitive)?;
        // Exporters do write NaN where an attribute is undefined. Only in a position does it lose the shape.
        let uv = |uv: Vec4| if is_sane(&uv.to_array()) { uv.xy() } else { Vec2::ZERO };
        let uvs = |set: usize| vertices.read(&format!("TEXCOORD_{set}"), &[2], uv);
        let color = |color: Vec4| if color.is_nan() { Vec4::ONE } else { color.clamp(Vec4::ZERO, Vec4::ONE) };
        let mut mesh = Mesh {
            material,
            indices,
            positions: vertices.read("POSITION", &[3], Vec4::truncate)?,
            normals: vertices.read("NORMAL", &[3], Vec4::truncate)?,
            tangents: if normal_map_uv_set.is_some() { vertices.read("TANGENT", &[4], Vec4::from)? } else { vec![] },
            uvs: [uvs(uv_sets[0])?, uvs(uv_sets[1])?],
            colors: vertices.read("COLOR_0", &[3, 4], color)?,
        };

        let weights = weight_bits.iter().copied().map(f32::from_bits);
        deform::morph(document, &vertices, &primitive.targets, weights, &mut mesh).context("targets")?;
        if let Some(index) = skin {
            let joints = deform::joint_matrices(document, document.root.skins.at("skins", index)?, world_from_node)
                .with_context(|| format!("skins[{index}]"))?;
            deform::skin(&vertices, &joints, &mut mesh)?;
        }
        require!(is_sane(bytemuck::cast_slice(&mesh.positions)), "a position is NaN or beyond a million kilometres");

        if !mesh.indices.is_empty() {
            if mesh.normals.is_empty() {
                document.allowance.spend(mesh.indices.len(), 32)?;
            }
            shading::complete(&mut mesh, normal_map_uv_set);
        }
        Ok(mesh)
    }
}
