//! Morph targets and skins: how a mesh changes its shape.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::{Aabb, Mesh, Track};

/// A vertex starts in bind space, is shifted by its offsets, and is then carried into the mesh's space by its joints.
#[derive(Clone, Debug, Default)]
pub struct Deformation {
    /// One for each of the mesh's.
    pub vertices: Vec<BindVertex>,
    pub influences: Vec<Influence>,
    pub offsets: Vec<Offset>,
    /// Only those that some vertex follows.
    pub joints: Vec<Joint>,
    /// Each target's weight with no animation playing.
    pub rest_weights: Vec<f32>,
    /// Each drives the weights of four targets. Empty if they stay at rest.
    pub weight_tracks: Arc<[Track]>,
    /// Every three vertices are a triangle, and take its normal.
    pub is_flat: bool,
}

#[derive(Clone, Debug, Default)]
pub struct BindVertex {
    pub position: Vec3,
    /// Either is zero if the mesh has none.
    pub normal: Vec3,
    pub tangent: Vec4,
    /// Their weights add up to one. A vertex with none stays where its offsets put it.
    pub influences: Range<u32>,
    pub offsets: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Influence {
    pub joint: u32,
    pub weight: f32,
}

/// What one target adds to one vertex. Most targets leave most vertices alone, and those have no entry.
#[derive(Clone, Copy, Debug, Default)]
pub struct Offset {
    pub target: u32,
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Joint {
    /// The world of this node is the mesh's space. So all copies of a mesh have one shape, wherever they stand.
    pub node: usize,
    pub node_from_bind: Affine3A,
}

/// All that decides a deformed mesh's shape at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Posture {
    /// For each joint.
    pub mesh_from_bind: Vec<Affine3A>,
    /// For each target.
    pub weights: Vec<f32>,
}

impl Deformation {
    pub fn influences_of(&self, vertex: &BindVertex) -> &[Influence] {
        &self.influences[vertex.influences.start as usize..vertex.influences.end as usize]
    }

    pub fn offsets_of(&self, vertex: &BindVertex) -> &[Offset] {
        &self.offsets[vertex.offsets.start as usize..vertex.offsets.end as usize]
    }

    pub(super) fn rest_posture(&self, world_from_node: &[Affine3A]) -> Posture {
        Posture { mesh_from_bind: self.mesh_from_bind(world_from_node).collect(), weights: self.rest_weights.clone() }
    }

    pub(super) fn animate(&self, posture: &mut Posture, world_from_node: &[Affine3A], time_s: f64) {
        posture.mesh_from_bind.clear();
        posture.mesh_from_bind.extend(self.mesh_from_bind(world_from_node));
        for (weights, track) in posture.weights.chunks_mut(4).zip(self.weight_tracks.iter()) {
            weights.copy_from_slice(&track.sample(time_s, Vec4::lerp).to_array()[..weights.len()]);
        }
    }

    fn mesh_from_bind(&self, world_from_node: &[Affine3A]) -> impl Iterator<Item = Affine3A> {
        self.joints.iter().map(|joint| world_from_node[joint.node] * joint.node_from_bind)
    }

    /// Takes the mesh's present vertices as those of bind space.
    pub(super) fn bind(&mut self, mesh: &Mesh) {
        for (index, vertex) in self.vertices.iter_mut().enumerate() {
            vertex.position = mesh.positions[index];
            vertex.normal = mesh.normals.get(index).copied().unwrap_or_default();
            vertex.tangent = mesh.tangents.get(index).copied().unwrap_or_default();
        }
    }

    /// Shapes a mesh that is in bind space, as `shaders/skin.comp` does. Normals and tangents lose their unit length.
    pub(super) fn apply(&self, posture: &Posture, mesh: &mut Mesh) {
        for (index, vertex) in self.vertices.iter().enumerate() {
            for offset in self.offsets_of(vertex) {
                let weight = posture.weights[offset.target as usize];
                mesh.positions[index] += weight * offset.position;
                if let Some(normal) = mesh.normals.get_mut(index) {
                    *normal += weight * offset.normal;
                }
                if let Some(tangent) = mesh.tangents.get_mut(index) {
                    *tangent += weight * offset.tangent.extend(0.0);
                }
            }
        }
        let blend = |vertex| {
            let share = |of: &Influence| Mat4::from(posture.mesh_from_bind[of.joint as usize]) * of.weight;
            self.influences_of(vertex).iter().map(share).reduce(|a, b| a + b).unwrap_or_default()
        };
        let blends: Vec<_> = self.vertices.iter().map(blend).map(Affine3A::from_mat4).collect();
        mesh.transform_vertices(|vertex| blends[vertex]);
    }
}

/// Boxes from which a posture's bounds follow, without a visit to the vertices.
pub struct Extents {
    /// In bind space, around the vertices that follow each joint, and around those that follow none.
    of_joints: Vec<Aabb>,
    unskinned: Aabb,
    /// Around each target's offsets, and zero.
    of_targets: Vec<Aabb>,
}

impl Extents {
    pub fn new(deformation: &Deformation) -> Self {
        let grow = |bounds: &mut Aabb, point: Vec3| *bounds = bounds.union(Aabb::around([point]));
        let (mut of_joints, mut unskinned) = (vec![Aabb::EMPTY; deformation.joints.len()], Aabb::EMPTY);
        for vertex in &deformation.vertices {
            if vertex.influences.is_empty() {
                grow(&mut unskinned, vertex.position);
            }
            for influence in deformation.influences_of(vertex) {
                grow(&mut of_joints[influence.joint as usize], vertex.position);
            }
        }
        let mut of_targets = vec![Aabb::around([Vec3::ZERO]); deformation.rest_weights.len()];
        for offset in &deformation.offsets {
            grow(&mut of_targets[offset.target as usize], offset.position);
        }
        Self { of_joints, unskinned, of_targets }
    }

    /// A skinned vertex is a weighted mean of where its joints would take it, so it lies among their boxes.
    pub fn bounds(&self, posture: &Posture) -> Aabb {
        let add = |a: Aabb, b: Aabb| Aabb { min: a.min + b.min, max: a.max + b.max };
        let weighted = |(target, &weight): (&Aabb, &f32)| Aabb::around([target.min * weight, target.max * weight]);
        let shift = self.of_targets.iter().zip(&posture.weights).map(weighted).fold(Aabb::around([Vec3::ZERO]), add);
        let followed = self.of_joints.iter().zip(&posture.mesh_from_bind).filter(|(bounds, _)| !bounds.is_empty());
        let carried = followed.map(|(&bounds, mesh_from_bind)| add(bounds, shift).transformed(mesh_from_bind));
        carried.fold(add(self.unskinned, shift), Aabb::union)
    }
}
