//! The pass that rewrites the vertices of meshes whose shape has changed. Later passes draw them like any others.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use anyhow::Result;
use ash::vk::BufferUsageFlags as Flags;
use glam::{UVec2, UVec3};

use super::{
    geometry::Geometry,
    pipelines::{MOST_GROUPS, Workshop, shader},
};
use crate::{
    gpu::{Binding, Buffer, Gpu, Pipeline, Recorder, Usage},
    plan::{DeformJob, Deformed},
    scene::{self, Deformation, Scene},
    shader_data::*,
};

/// The deformations of all meshes, end to end.
pub struct SkinBuffers {
    vertices: Buffer,
    influences: Buffer,
    offsets: Buffer,
    /// These two hold one frame's postures.
    joints: Buffer,
    weights: Buffer,
    /// All but the place of the posture.
    job_of_mesh: BTreeMap<usize, SkinJob>,
}

impl SkinBuffers {
    /// None if no mesh deforms.
    pub fn new(gpu: &Arc<Gpu>, scene: &Scene, geometry: &Geometry) -> Result<Option<Self>> {
        let (mut lists, mut job_of_mesh) = (Lists::default(), BTreeMap::new());
        for (index, mesh) in scene.meshes.iter().enumerate() {
            if let Some(deformation) = &mesh.deformation {
                let first_written = geometry.base_vertex(index);
                job_of_mesh.insert(index, SkinJob { first_written, ..lists.append(deformation) });
            }
        }
        if job_of_mesh.is_empty() {
            return Ok(None);
        }
        let storage = Flags::STORAGE_BUFFER;
        Ok(Some(Self {
            vertices: Buffer::filled(gpu, "bind vertices", &lists.vertices, storage)?,
            influences: Buffer::filled(gpu, "joint influences", &lists.influences, storage)?,
            offsets: Buffer::filled(gpu, "morph offsets", &lists.offsets, storage)?,
            joints: Buffer::on_device(gpu, "joints", lists.joint_count * size_of::<Object>(), storage)?,
            weights: Buffer::on_device(gpu, "morph weights", lists.target_count * size_of::<f32>(), storage)?,
            job_of_mesh,
        }))
    }

    pub fn bindings<'a>(&'a self, geometry: &'a Geometry) -> [(u32, Binding<'a>); 7] {
        [
            (BINDING_BIND_VERTICES, &self.vertices),
            (BINDING_INFLUENCES, &self.influences),
            (BINDING_MORPH_OFFSETS, &self.offsets),
            (BINDING_JOINTS, &self.joints),
            (BINDING_MORPH_WEIGHTS, &self.weights),
            (BINDING_POSITIONS_OUT, &geometry.positions),
            (BINDING_ATTRIBUTES_OUT, &geometry.attributes),
        ]
        .map(|(number, buffer)| (number, Binding::Storage(buffer)))
    }
}

#[derive(Default)]
struct Lists {
    vertices: Vec<BindVertex>,
    influences: Vec<Influence>,
    offsets: Vec<MorphOffset>,
    joint_count: usize,
    target_count: usize,
}

impl Lists {
    fn append(&mut self, deformation: &Deformation) -> SkinJob {
        let first_read = self.vertices.len() as u32;
        let after = |before: usize, range: &Range<u32>| UVec2::new(range.start, range.end) + before as u32;
        self.vertices.extend(deformation.vertices.iter().map(|vertex| BindVertex {
            position: vertex.position.extend(1.0),
            normal: vertex.normal.extend(0.0),
            tangent: vertex.tangent,
            influences: after(self.influences.len(), &vertex.influences),
            offsets: after(self.offsets.len(), &vertex.offsets),
        }));
        let influence = |&scene::Influence { joint, weight }| Influence { joint, weight };
        self.influences.extend(deformation.influences.iter().map(influence));
        self.offsets.extend(deformation.offsets.iter().map(|offset| MorphOffset {
            position: offset.position,
            target: offset.target,
            normal: offset.normal.extend(0.0),
            tangent: offset.tangent.extend(0.0),
        }));
        self.joint_count += deformation.joints.len();
        self.target_count += deformation.rest_weights.len();
        let vertex_count = deformation.vertices.len() as u32;
        SkinJob { first_read, vertex_count, is_flat: deformation.is_flat.into(), ..Default::default() }
    }
}

pub struct Skin {
    buffers: SkinBuffers,
    pipeline: Pipeline,
}

impl Skin {
    pub fn new(workshop: &Workshop, buffers: SkinBuffers) -> Result<Self> {
        Ok(Self { buffers, pipeline: workshop.compute(shader!("skin.comp"))? })
    }

    pub fn record(&self, recorder: &mut Recorder, deformed: &Deformed) -> Result<()> {
        if deformed.jobs.is_empty() {
            return Ok(());
        }
        recorder.barrier(Usage::ShaderRead, Usage::CopyDestination);
        recorder.upload(&self.buffers.joints, &deformed.joints)?;
        recorder.upload(&self.buffers.weights, &deformed.weights)?;
        recorder.barrier(Usage::CopyDestination, Usage::ShaderRead);

        recorder.barrier(Usage::ShaderRead, Usage::ComputeWrite);
        recorder.bind_pipeline(&self.pipeline);
        for &DeformJob { mesh, first_joint, first_weight } in &deformed.jobs {
            let job = SkinJob { first_joint, first_weight, ..self.buffers.job_of_mesh[&mesh] };
            recorder.push_constants(0, &job);
            recorder.dispatch(UVec3::new(job.vertex_count.div_ceil(SKIN_GROUP_SIZE).min(MOST_GROUPS as u32), 1, 1));
        }
        recorder.barrier(Usage::ComputeWrite, Usage::ShaderRead);
        Ok(())
    }
}
