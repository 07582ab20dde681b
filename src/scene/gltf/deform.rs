//! Morph targets and skins, applied once in their rest state.

use anyhow::{Context, Result};
use glam::{Affine3A, Mat4, Vec3};

use super::accessor::Accessor;
use super::document::Document;
use super::vertices::Vertices;
use super::{DAMAGED, json, require};
use crate::scene::Mesh;

pub fn morph(
    document: &Document,
    vertices: &Vertices,
    targets: &[json::Attributes],
    weights: impl Iterator<Item = f32>,
    mesh: &mut Mesh,
) -> Result<()> {
    for (target, weight) in targets.iter().zip(weights).filter(|&(_, weight)| weight != 0.0) {
        let offsets = |name: &str| -> Result<Vec<Vec3>> {
            let Some(&accessor) = target.get(name) else { return Ok(Vec::new()) };
            vertices.gather(&Accessor::open(document, accessor, &[3])?, |offset| offset.truncate() * weight)
        };
        mesh.positions.iter_mut().zip(offsets("POSITION")?).for_each(|(position, offset)| *position += offset);
        mesh.normals.iter_mut().zip(offsets("NORMAL")?).for_each(|(normal, offset)| *normal += offset);
        mesh.tangents.iter_mut().zip(offsets("TANGENT")?).for_each(|(tangent, offset)| *tangent += offset.extend(0.0));
    }
    Ok(())
}

/// For each joint, the file's world from the mesh's bind space.
pub fn joint_matrices(document: &Document, skin: &json::Skin, world_from_node: &[Affine3A]) -> Result<Vec<Mat4>> {
    let inverse_binds = skin.inverse_bind_matrices.map(|index| Accessor::open(document, index, &[16])).transpose()?;
    let count = inverse_binds.as_ref().map_or(usize::MAX, |accessor| accessor.count);
    require!(count >= skin.joints.len(), "{count} inverse bind matrices are too few for {} joints", skin.joints.len());
    document.allowance.spend(skin.joints.len(), size_of::<Mat4>())?;
    let matrix = |(joint, &node): (usize, &usize)| {
        document.root.nodes.at("nodes", node)?;
        Ok(world_from_node[node] * inverse_binds.as_ref().map_or(Mat4::IDENTITY, |accessor| accessor.mat4(joint)))
    };
    skin.joints.iter().enumerate().map(matrix).collect()
}

/// Moves the mesh into the file's world.
pub fn skin(vertices: &Vertices, world_from_bind: &[Mat4], mesh: &mut Mesh) -> Result<()> {
    let mut blends = vec![Mat4::ZERO; vertices.len()];
    for set in 0.. {
        let joints = vertices.read(&format!("JOINTS_{set}"), &[4], <[f32; 4]>::from)?;
        let weights = vertices.read(&format!("WEIGHTS_{set}"), &[4], <[f32; 4]>::from)?;
        if joints.is_empty() {
            break;
        }
        for ((blend, joints), weights) in blends.iter_mut().zip(joints).zip(weights) {
            for (joint, weight) in joints.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
                let missing = || format!("a vertex uses joint {joint}, which the skin lacks; {DAMAGED}");
                *blend += *world_from_bind.get(joint as usize).with_context(missing)? * weight;
            }
        }
    }
    // The last element is the sum of the weights, which quantization leaves a little off 1.
    let normalize = |blend: &Mat4| if blend.w_axis.w > 0.0 { *blend / blend.w_axis.w } else { Mat4::IDENTITY };
    mesh.transform_vertices(|vertex| Affine3A::from_mat4(normalize(&blends[vertex])));
    Ok(())
}
