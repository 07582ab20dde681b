//! Normals and tangents for meshes that come without usable ones.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};

use super::{Mesh, Topology};

/// Leaves unit normals, and unit tangents if a normal map reads the given UV set. Only triangles get what they lack.
pub fn complete(mesh: &mut Mesh, normal_map_uv_set: Option<usize>) {
    let has_faces = mesh.topology == Topology::Triangles;
    if mesh.normals.is_empty() {
        // glTF asks for flat shading, and for any tangents to be ignored.
        mesh.tangents.clear();
        if !has_faces {
            return;
        }
        let corners = std::mem::take(&mut mesh.indices);
        mesh.select_vertices(&corners);
        mesh.indices = (0..corners.len() as u32).collect();
        mesh.normals = vec![Vec3::ZERO; corners.len()];
    }
    normalize_normals(mesh);
    if let Some(uv_set) = normal_map_uv_set {
        if mesh.tangents.is_empty() && has_faces {
            generate_tangents(mesh, uv_set);
        }
        for (tangent, normal) in mesh.tangents.iter_mut().zip(&mesh.normals) {
            let across = tangent.truncate().try_normalize().filter(|direction| direction.dot(*normal).abs() < 0.999);
            let sign = if tangent.w < 0.0 { -1.0 } else { 1.0 };
            *tangent = across.unwrap_or_else(|| normal.any_orthonormal_vector()).extend(sign);
        }
    }
}

/// A normal without a direction takes that of a triangle that uses it.
fn normalize_normals(mesh: &mut Mesh) {
    mesh.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    if mesh.normals.contains(&Vec3::ZERO) {
        for triangle in mesh.triangle_indices().to_vec() {
            // In doubles, the area of a tiny triangle does not underflow.
            let [a, b, c] = triangle.map(|index| mesh.positions[index as usize].as_dvec3());
            let face_normal = (b - a).cross(c - a).normalize_or_zero().as_vec3();
            for index in triangle {
                let normal = &mut mesh.normals[index as usize];
                *normal = if *normal == Vec3::ZERO { face_normal } else { *normal };
            }
        }
        mesh.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
    }
}

/// MikkTSpace, which glTF prescribes, gives each corner a tangent. A vertex is split where its corners disagree.
fn generate_tangents(mesh: &mut Mesh, uv_set: usize) {
    let mut corners = Corners { mesh, uv_set, tangents: vec![Vec4::ZERO; mesh.indices.len()] };
    // Corners that it cannot solve keep a zero tangent, which the caller replaces.
    if !mesh.uvs[uv_set].is_empty() {
        bevy_mikktspace::generate_tangents(&mut corners).ok();
    }
    let corner_tangents = corners.tangents;

    let (mut sources, mut tangents, mut vertex_of) = (Vec::new(), Vec::new(), HashMap::new());
    for (index, tangent) in mesh.indices.iter_mut().zip(corner_tangents) {
        *index = *vertex_of.entry((*index, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
            sources.push(*index);
            tangents.push(tangent);
            sources.len() as u32 - 1
        });
    }
    mesh.select_vertices(&sources);
    mesh.tangents = tangents;
}

struct Corners<'a> {
    mesh: &'a Mesh,
    uv_set: usize,
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.indices[3 * face + corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.indices.len() / 3
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.vertex(face, corner)].into()
    }

    /// In glTF, v runs down the image while a normal map's green points up it.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        (self.mesh.uvs[self.uv_set][self.vertex(face, corner)] * Vec2::new(1.0, -1.0)).into()
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        self.tangents[3 * face + corner] = space.map_or(Vec4::ZERO, |space| space.tangent_encoded().into());
    }
}
