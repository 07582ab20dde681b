//! Reads a primitive's morph targets and skin.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::accessor::Accessor;
use super::document::Document;
use super::nodes::Hierarchy;
use super::vertices::Vertices;
use super::{DAMAGED, json, require};
use crate::scene::limits::is_sane;
use crate::scene::{BindVertex, Deformation, Influence, Joint, Offset, Track};

pub struct Reader<'a> {
    document: &'a Document,
    vertices: &'a Vertices<'a>,
    pub deformation: Deformation,
}

impl<'a> Reader<'a> {
    pub fn new(document: &'a Document, vertices: &'a Vertices<'a>) -> Result<Self> {
        document.allowance.spend(vertices.len(), size_of::<BindVertex>())?;
        let deformation = Deformation { vertices: vec![BindVertex::default(); vertices.len()], ..Default::default() };
        Ok(Self { document, vertices, deformation })
    }

    /// Targets beyond `weights` rest at zero.
    pub fn add_targets(&mut self, targets: &[json::Attributes], weights: &[f32], tracks: Arc<[Track]>) -> Result<()> {
        require!(is_sane(weights), "a weight is absurdly large");
        self.document.allowance.spend(targets.len(), size_of::<Offset>())?;
        let mut rest_weights = weights.to_vec();
        rest_weights.resize(targets.len(), 0.0);

        let mut offsets = Vec::new();
        for (index, target) in targets.iter().enumerate() {
            if rest_weights[index] != 0.0 || !tracks.is_empty() {
                offsets.extend(self.offsets(index as u32, target).with_context(|| format!("targets[{index}]"))?);
            }
        }
        offsets.sort_by_key(|&(vertex, _)| vertex);
        let deformation = &mut self.deformation;
        for of_vertex in offsets.chunk_by(|a, b| a.0 == b.0) {
            let first = deformation.offsets.len() as u32;
            deformation.offsets.extend(of_vertex.iter().map(|&(_, offset)| offset));
            deformation.vertices[of_vertex[0].0].offsets = first..deformation.offsets.len() as u32;
        }
        (deformation.rest_weights, deformation.weight_tracks) = (rest_weights, tracks);
        Ok(())
    }

    /// The vertices that the target changes, and how.
    fn offsets(&self, target: u32, attributes: &json::Attributes) -> Result<Vec<(usize, Offset)>> {
        let read = |name: &str| -> Result<Vec<Vec3>> {
            let Some(&accessor) = attributes.get(name) else { return Ok(Vec::new()) };
            self.vertices.gather(&Accessor::open(self.document, accessor, &[3])?, Vec4::truncate)
        };
        let lists = [read("POSITION")?, read("NORMAL")?, read("TANGENT")?];
        require!(is_sane(bytemuck::cast_slice(&lists[0])), "an offset is NaN or beyond a million kilometres");
        let offset = |vertex: usize| {
            let usable = |list: &Vec<Vec3>| list.get(vertex).copied().filter(|offset| is_sane(&offset.to_array()));
            let parts @ [position, normal, tangent] = lists.each_ref().map(|list| usable(list).unwrap_or_default());
            (parts != [Vec3::ZERO; 3]).then_some((vertex, Offset { target, position, normal, tangent }))
        };
        let offsets: Vec<_> = (0..lists.iter().map(Vec::len).fold(0, usize::max)).filter_map(offset).collect();
        self.document.allowance.spend(offsets.len(), size_of::<(usize, Offset)>() + size_of::<Offset>())?;
        Ok(offsets)
    }

    pub fn add_skin(&mut self, skin: &json::Skin, hierarchy: &Hierarchy) -> Result<()> {
        let followed = self.add_influences()?;
        let inverse_binds = skin.inverse_bind_matrices.map(|index| Accessor::open(self.document, index, &[16]));
        let inverse_binds = inverse_binds.transpose()?;
        let (count, joints) = (inverse_binds.as_ref().map_or(usize::MAX, |accessor| accessor.count), skin.joints.len());
        require!(count >= joints, "{count} inverse bind matrices are too few for {joints} joints");
        self.document.allowance.spend(followed.len(), size_of::<Joint>())?;
        for joint in followed {
            let missing = || format!("a vertex uses joint {joint}, which the skin lacks; {DAMAGED}");
            let node = *skin.joints.get(joint).with_context(missing)?;
            self.document.root.nodes.at("nodes", node)?;
            let matrix = inverse_binds.as_ref().map_or(Mat4::IDENTITY, |accessor| accessor.mat4(joint));
            require!(is_sane(&matrix.to_cols_array()), "inverse bind matrix {joint} is NaN or absurdly large");
            let node_from_bind = Affine3A::from_mat4(matrix);
            self.deformation.joints.push(Joint { node: hierarchy.slot_of[node], node_from_bind });
        }
        Ok(())
    }

    /// Numbers the joints as it meets them, and returns the skin's number for each.
    fn add_influences(&mut self) -> Result<Vec<usize>> {
        let mut sets = Vec::new();
        loop {
            let read = |name| self.vertices.read(&format!("{name}_{}", sets.len()), &[4], <[f32; 4]>::from);
            let (joints, weights) = (read("JOINTS")?, read("WEIGHTS")?);
            if joints.is_empty() || weights.is_empty() {
                break;
            }
            self.document.allowance.spend(joints.len(), 4 * size_of::<Influence>())?;
            sets.push((joints, weights));
        }

        let (mut followed, mut number_of) = (Vec::new(), HashMap::new());
        let Deformation { vertices, influences, .. } = &mut self.deformation;
        for (index, vertex) in vertices.iter_mut().enumerate() {
            let pairs = sets.iter().flat_map(|(joints, weights)| joints[index].into_iter().zip(weights[index]));
            let pairs = pairs.filter(|&(_, weight)| weight > 0.0);
            // Quantization leaves the sum a little off 1.
            let sum: f32 = pairs.clone().map(|(_, weight)| weight).sum();
            let first = influences.len() as u32;
            for (joint, weight) in pairs {
                let joint = *number_of.entry(joint as usize).or_insert_with(|| {
                    followed.push(joint as usize);
                    followed.len() as u32 - 1
                });
                influences.push(Influence { joint, weight: weight / sum });
            }
            vertex.influences = first..influences.len() as u32;
        }
        Ok(followed)
    }
}
