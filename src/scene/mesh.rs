//! Meshes of triangles, lines or points.

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::Deformation;

/// What a mesh's indices list. Lines and points are one pixel wide, and cast no shadow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Topology {
    /// Counter-clockwise.
    #[default]
    Triangles,
    Lines,
    Points,
}

/// At least one triangle, line or point, all of one material.
/// An attribute has one value for each position, or is empty where its comment allows.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub material: usize,
    pub topology: Topology,
    pub indices: Vec<u32>,
    pub positions: Vec<Vec3>,
    /// Unit length. Lines and points may have none, and are then unlit.
    pub normals: Vec<Vec3>,
    /// As in glTF, `w` is the bitangent's sign. Only triangles under a normal map must have them.
    pub tangents: Vec<Vec4>,
    /// Either set may be empty, and then reads as zero.
    pub uvs: [Vec<Vec2>; 2],
    /// From 0 to 1. Only where an attached bake has a lightmap for each object that shows the mesh.
    pub lightmap_uvs: Vec<Vec2>,
    /// Linear, from 0 to 1. Empty means white.
    pub colors: Vec<Vec4>,
    /// Only if an animation changes its shape. The attributes above are then its shape at rest.
    pub deformation: Option<Deformation>,
}

impl Mesh {
    /// None for lines and points.
    pub fn triangle_indices(&self) -> &[[u32; 3]] {
        if self.topology == Topology::Triangles { self.indices.as_chunks().0 } else { &[] }
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangle_indices().iter().map(|corners| corners.map(|index| self.positions[index as usize]))
    }

    /// Makes vertex `i` a copy of the present vertex `sources[i]`. The indices are the caller's to update.
    pub(super) fn select_vertices(&mut self, sources: &[u32]) {
        fn select<T: Clone>(values: &mut Vec<T>, sources: &[u32]) {
            if !values.is_empty() {
                *values = sources.iter().map(|&source| values[source as usize].clone()).collect();
            }
        }
        select(&mut self.positions, sources);
        select(&mut self.normals, sources);
        select(&mut self.tangents, sources);
        select(&mut self.uvs[0], sources);
        select(&mut self.uvs[1], sources);
        select(&mut self.colors, sources);
        if let Some(deformation) = &mut self.deformation {
            select(&mut deformation.vertices, sources);
        }
    }

    /// Normals and tangents lose their unit length.
    pub(super) fn transform_vertices(&mut self, transform_of_vertex: impl Fn(usize) -> Affine3A) {
        for (vertex, position) in self.positions.iter_mut().enumerate() {
            let transform = transform_of_vertex(vertex);
            *position = transform.transform_point3(*position);
            if let Some(normal) = self.normals.get_mut(vertex) {
                *normal = transform.matrix3.inverse_or_zero().transpose() * *normal;
            }
            if let Some(tangent) = self.tangents.get_mut(vertex) {
                let handedness = tangent.w * transform.matrix3.determinant().signum();
                *tangent = transform.transform_vector3(tangent.truncate()).extend(handedness);
            }
        }
        if self.topology != Topology::Triangles {
            return;
        }
        for corners in self.indices.as_chunks_mut::<3>().0 {
            if transform_of_vertex(corners[0] as usize).matrix3.determinant() < 0.0 {
                corners.swap(1, 2);
            }
        }
    }
}
