//! Meshes, centred on the origin.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Quat, Vec2, Vec3, Vec4, vec2, vec3};
use vrlab::scene::Mesh;

/// `vertex` gives the position and normal at a texture coordinate. Seen from the front, u runs right and v down.
pub fn grid(columns: u32, rows: u32, vertex: impl Fn(Vec2) -> (Vec3, Vec3)) -> Mesh {
    let mut mesh = Mesh::default();
    for row in 0..=rows {
        for column in 0..=columns {
            let uv = vec2(column as f32 / columns as f32, row as f32 / rows as f32);
            let (position, normal) = vertex(uv);
            mesh.positions.push(position);
            mesh.normals.push(normal);
            mesh.uvs[0].push(uv);
            if row < rows && column < columns {
                let (top, bottom) = (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
                mesh.indices.extend([top, bottom, top + 1, top + 1, bottom, bottom + 1]);
            }
        }
    }
    mesh
}

/// Faces up, with u along +X and v along +Z.
pub fn plane(width_m: f32, depth_m: f32) -> Mesh {
    let mesh = grid(1, 1, |uv| (vec3((uv.x - 0.5) * width_m, 0.0, (uv.y - 0.5) * depth_m), Vec3::Y));
    Mesh { tangents: vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 4], ..mesh }
}

pub fn sphere(radius_m: f32, rows: u32) -> Mesh {
    grid(2 * rows, rows, |uv| {
        // The seam and the poles meet exactly, so the sphere is closed.
        let (ring, turn) = ((uv.y.min(1.0 - uv.y) * PI).sin(), uv.x.fract() * TAU);
        let normal = vec3(ring * turn.sin(), (uv.y * PI).cos(), ring * turn.cos());
        (normal * radius_m, normal)
    })
}

pub fn block(size_m: Vec3) -> Mesh {
    let about_x = [0.0, 1.0, 2.0, 3.0].map(|quarters| Quat::from_rotation_x(quarters * FRAC_PI_2));
    let about_z = [-1.0, 1.0].map(|quarters| Quat::from_rotation_z(quarters * FRAC_PI_2));
    let (mut mesh, face) = (Mesh::default(), plane(1.0, 1.0));
    for turn in about_x.into_iter().chain(about_z) {
        let first = mesh.positions.len() as u32;
        mesh.indices.extend(face.indices.iter().map(|index| first + index));
        // Rounding makes neighbouring faces share their corners exactly.
        mesh.positions.extend(face.positions.iter().map(|&p| (turn * (2.0 * p + Vec3::Y)).round() * size_m / 2.0));
        mesh.normals.extend([(turn * Vec3::Y).round(); 4]);
        mesh.uvs[0].extend(&face.uvs[0]);
    }
    mesh
}

pub fn cube(side_m: f32) -> Mesh {
    block(Vec3::splat(side_m))
}
