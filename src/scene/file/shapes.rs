//! Simple shapes, each centred in a cube of side 1.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3};
use serde::Deserialize;

use crate::scene::Mesh;

/// Around a circle. A multiple of four, so that round shapes touch their cube.
const SEGMENTS: u32 = 48;
const COLUMNS: u32 = SEGMENTS + 1;

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ShapeKind {
    Box,
    Plane,
    Sphere,
    Cylinder,
    Cone,
    Ring,
}

impl ShapeKind {
    pub fn mesh(self, material: usize) -> Mesh {
        let mut mesh = Mesh { material, ..Mesh::default() };
        let straight = |from: [f32; 2], to: [f32; 2]| {
            let normal = -(Vec2::from(to) - Vec2::from(from)).perp().normalize();
            [(from.into(), normal), (to.into(), normal)]
        };
        let arc = |centre: f32, radius: f32, angle_rad: f32| -> Vec<(Vec2, Vec2)> {
            let normals = (0..=24).map(|step| Vec2::from_angle(angle_rad * step as f32 / 24.0 - PI / 2.0));
            normals.map(|normal| (Vec2::X * centre + normal * radius, normal)).collect()
        };
        let base = straight([0.0, -0.5], [0.5, -0.5]);
        match self {
            Self::Box => Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).for_each(|n| square(&mut mesh, n, 0.5)),
            Self::Plane => square(&mut mesh, Vec3::Y, 0.0),
            Self::Sphere => lathe(&mut mesh, &arc(0.0, 0.5, PI)),
            Self::Ring => lathe(&mut mesh, &arc(0.475, 0.025, TAU)),
            Self::Cone => [base, straight([0.5, -0.5], [0.0, 0.5])].iter().for_each(|part| lathe(&mut mesh, part)),
            Self::Cylinder => {
                let parts = [base, straight([0.5, -0.5], [0.5, 0.5]), straight([0.5, 0.5], [0.0, 0.5])];
                parts.iter().for_each(|part| lathe(&mut mesh, part));
            }
        }
        mesh.uvs[1] = mesh.uvs[0].clone();
        mesh
    }
}

/// A square that faces along the axis `normal`, `offset` from the centre.
fn square(mesh: &mut Mesh, normal: Vec3, offset: f32) {
    // Seen from outside, pictures stand upright on the sides, and with −Z at the top on the top.
    let across = Vec3::Y.cross(normal).normalize_or(Vec3::X);
    let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
    mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| mesh.positions.len() as u32 + corner));
    mesh.positions.extend(corners.map(|(u, v)| normal * offset + across * u + normal.cross(across) * v));
    mesh.normals.extend([normal; 4]);
    mesh.uvs[0].extend(corners.map(|(u, v)| Vec2::new(0.5 + u, 0.5 - v)));
}

/// Turns a profile of points and normals about Y. It runs counter-clockwise in the XY plane.
fn lathe(mesh: &mut Mesh, profile: &[(Vec2, Vec2)]) {
    let first = mesh.positions.len() as u32;
    for (row, (point, normal)) in profile.iter().enumerate() {
        // The first column comes again at the end, where u is 1.
        for column in 0..COLUMNS {
            let turn = Quat::from_rotation_y(TAU * (column % SEGMENTS) as f32 / SEGMENTS as f32);
            mesh.positions.push(turn * point.extend(0.0));
            mesh.normals.push(turn * normal.extend(0.0));
            mesh.uvs[0].push(Vec2::new(column as f32 / SEGMENTS as f32, 1.0 - row as f32 / (profile.len() - 1) as f32));
        }
    }
    let is_on_axis = |row: u32| profile[row as usize].0.x < 1e-6;
    for row in 0..profile.len() as u32 - 1 {
        for segment in 0..SEGMENTS {
            let [here, next] = [segment, segment + 1].map(|column| first + row * COLUMNS + column);
            if !is_on_axis(row) {
                mesh.indices.extend([here, next, here + COLUMNS]);
            }
            if !is_on_axis(row + 1) {
                mesh.indices.extend([next, next + COLUMNS, here + COLUMNS]);
            }
        }
    }
}
