//! Finds the meshes whose shape has changed since the last frame, and their new bounds.

use super::MeshDetail;
use crate::{
    scene::{Extents, Pose, Posture, Scene},
    shader_data::Object,
};

/// The work of the skin pass.
#[derive(Default)]
pub struct Deformed {
    /// By rising mesh number.
    pub jobs: Vec<DeformJob>,
    /// The postures of all jobs, end to end.
    pub joints: Vec<Object>,
    pub weights: Vec<f32>,
}

pub struct DeformJob {
    pub mesh: usize,
    pub first_joint: u32,
    pub first_weight: u32,
}

impl Deformed {
    pub fn contains(&self, mesh: usize) -> bool {
        self.jobs.binary_search_by_key(&mesh, |job| job.mesh).is_ok()
    }
}

/// For each of a pose's postures: the one that the GPU's vertices are in, and the mesh's extents.
pub struct Deformer(Vec<(Posture, Extents)>);

impl Deformer {
    pub fn new(scene: &Scene, rest: &Pose) -> Self {
        let track = |(mesh, posture): &(usize, Posture)| {
            Some((posture.clone(), Extents::new(scene.meshes[*mesh].deformation.as_ref()?)))
        };
        Self(rest.postures().iter().filter_map(track).collect())
    }

    pub fn update(&mut self, pose: &Pose, meshes: &mut [MeshDetail], deformed: &mut Deformed) {
        let Deformed { jobs, joints, weights } = deformed;
        jobs.clear();
        joints.clear();
        weights.clear();
        for (&(mesh, ref posture), (drawn, extents)) in pose.postures().iter().zip(&mut self.0) {
            if posture == drawn {
                continue;
            }
            let bounds = extents.bounds(posture);
            // Loading checks each number, but not what they multiply up to. The mesh then keeps its last shape.
            if bounds.is_sane() {
                meshes[mesh].bounds = bounds;
                drawn.mesh_from_bind.copy_from_slice(&posture.mesh_from_bind);
                drawn.weights.copy_from_slice(&posture.weights);
                jobs.push(DeformJob { mesh, first_joint: joints.len() as u32, first_weight: weights.len() as u32 });
                joints.extend(posture.mesh_from_bind.iter().copied().map(super::objects::rows));
                weights.extend(&posture.weights);
            }
        }
    }
}
