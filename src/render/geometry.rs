//! All meshes in one set of buffers, and the drawing of them.

use std::{mem::offset_of, sync::Arc};

use anyhow::Result;
use ash::vk::{self, BufferUsageFlags, Format, VertexInputRate};
use glam::{Vec3, Vec4};

use super::{materials::Materials, pipelines::MeshPipelines, uploads::Uploads};
use crate::{
    gpu::{Binding, Buffer, Gpu, Recorder, VertexStream},
    plan::Draw,
    scene::{Mesh, Scene},
    shader_data::{
        BINDING_VERTEX_EXTRAS, MAPPED_UVS, Material, VERTEX_COLORS, VertexAttributes as Attributes, VertexExtras,
    },
};

const INSTANCES: VertexStream = VertexStream {
    stride_bytes: size_of::<u32>(),
    rate: VertexInputRate::INSTANCE,
    attributes: &[(Format::R32_UINT, 0)],
};
const POSITIONS: VertexStream = per_vertex::<Vec3>(&[(Format::R32G32B32_SFLOAT, 0)]);
const UV: (Format, usize) = (Format::R32G32_SFLOAT, offset_of!(Attributes, uv));
const NORMAL: (Format, usize) = (Format::R16G16B16A16_SNORM, offset_of!(Attributes, normal));
const TANGENT: (Format, usize) = (Format::R8G8B8A8_SNORM, offset_of!(Attributes, tangent));

pub const SHAPE_STREAMS: &[VertexStream] = &[INSTANCES, POSITIONS];
pub const CUTOUT_STREAMS: &[VertexStream] = &[INSTANCES, POSITIONS, per_vertex::<Attributes>(&[UV])];
pub const ALL_STREAMS: &[VertexStream] = &[INSTANCES, POSITIONS, per_vertex::<Attributes>(&[UV, NORMAL, TANGENT])];

pub const fn per_vertex<T>(attributes: &'static [(Format, usize)]) -> VertexStream {
    VertexStream { stride_bytes: size_of::<T>(), rate: VertexInputRate::VERTEX, attributes }
}

pub struct Geometry {
    pub positions: Buffer,
    pub attributes: Buffer,
    /// Covers only the first vertices: the meshes that need it come first.
    extras: Buffer,
    indices: Buffer,
    base_vertex_of_mesh: Vec<i32>,
}

impl Geometry {
    pub fn new(gpu: &Arc<Gpu>, scene: &Scene, materials: &Materials, indices: &[u32]) -> Result<Self> {
        let needs_extras = |mesh: usize| materials.of_meshes()[mesh].surface & (MAPPED_UVS | VERTEX_COLORS) != 0;
        let mut order = Vec::from_iter(0..scene.meshes.len());
        order.sort_by_key(|&mesh| !needs_extras(mesh));

        let (mut positions, mut attributes, mut extras) = (Vec::new(), Vec::new(), Vec::new());
        let mut base_vertex_of_mesh = vec![0; order.len()];
        for index in order {
            let (mesh, vertices) = (&scene.meshes[index], 0..scene.meshes[index].positions.len());
            base_vertex_of_mesh[index] = positions.len() as i32;
            positions.extend_from_slice(&mesh.positions);
            attributes.extend(vertices.clone().map(|vertex| pack_attributes(mesh, vertex)));
            if needs_extras(index) {
                extras.extend(vertices.map(|vertex| pack_extras(mesh, vertex)));
            }
        }
        // The skin pass writes into both.
        let arena = BufferUsageFlags::VERTEX_BUFFER | BufferUsageFlags::STORAGE_BUFFER;
        Ok(Self {
            positions: Buffer::filled(gpu, "positions", &positions, arena)?,
            attributes: Buffer::filled(gpu, "vertex attributes", &attributes, arena)?,
            extras: Buffer::filled(gpu, "vertex extras", &extras, BufferUsageFlags::STORAGE_BUFFER)?,
            indices: Buffer::filled(gpu, "indices", indices, BufferUsageFlags::INDEX_BUFFER)?,
            base_vertex_of_mesh,
        })
    }

    pub fn base_vertex(&self, mesh: usize) -> u32 {
        self.base_vertex_of_mesh[mesh] as u32
    }

    pub fn binding(&self) -> (u32, Binding<'_>) {
        (BINDING_VERTEX_EXTRAS, Binding::Storage(&self.extras))
    }
}

fn pack_attributes(mesh: &Mesh, vertex: usize) -> Attributes {
    let normal = mesh.normals.get(vertex).unwrap_or(&Vec3::Y).extend(0.0);
    let tangent = mesh.tangents.get(vertex).copied().unwrap_or(Vec4::X + Vec4::W);
    Attributes {
        uv: mesh.uvs[0].get(vertex).copied().unwrap_or_default().into(),
        normal: bytemuck::cast(normal.to_array().map(|value| (value * f32::from(i16::MAX)).round() as i16)),
        tangent: bytemuck::cast(tangent.to_array().map(|value| (value * f32::from(i8::MAX)).round() as i8)),
    }
}

fn pack_extras(mesh: &Mesh, vertex: usize) -> VertexExtras {
    let color = mesh.colors.get(vertex).copied().unwrap_or(Vec4::ONE);
    VertexExtras {
        second_uv: mesh.uvs[1].get(vertex).copied().unwrap_or_default(),
        color: bytemuck::cast(color.to_array().map(|value| (value * f32::from(u16::MAX)).round() as u16)),
    }
}

/// All that a pass needs to draw meshes.
pub struct Meshes<'a> {
    pub geometry: &'a Geometry,
    pub materials: &'a Materials,
    pub uploads: &'a Uploads,
}

impl Meshes<'_> {
    pub fn bind(&self, recorder: &mut Recorder) {
        let Geometry { positions, attributes, indices, .. } = self.geometry;
        recorder.bind_vertices([&self.uploads.instances, positions, attributes]);
        recorder.bind_indices(indices);
    }

    /// Leaves out the meshes that have no pipeline. Sets only the state that changes from draw to draw.
    pub fn draw(&self, recorder: &mut Recorder, draws: &[Draw], pipelines: &MeshPipelines) {
        let (mut bound, mut sides, mut pushed) = (std::ptr::null(), None, None);
        for draw in draws {
            let Some(pipeline) = pipelines.get(draw.mesh) else { continue };
            if !std::ptr::eq(std::mem::replace(&mut bound, pipeline), pipeline) {
                recorder.bind_pipeline(pipeline);
            }
            let material = &self.materials.of_meshes()[draw.mesh];
            let both = draw.two_sided;
            if sides.replace((both, draw.mirrored)) != Some((both, draw.mirrored)) {
                recorder.set_faces(
                    if both { vk::CullModeFlags::NONE } else { vk::CullModeFlags::BACK },
                    if draw.mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE },
                );
            }
            let sunk_m = if draw.receives_shadows { draw.error_m } else { -1.0 };
            let handedness = if draw.mirrored { -1.0 } else { 1.0 };
            let constants = Material { sunk_m, handedness, ..material.constants };
            if pipeline.has_fragment_shader && pushed.replace(constants) != Some(constants) {
                recorder.push_constants(0, &constants);
            }
            let base_vertex = self.geometry.base_vertex_of_mesh[draw.mesh];
            recorder.draw_indexed(draw.indices.clone(), base_vertex, draw.instances.clone());
        }
    }
}
