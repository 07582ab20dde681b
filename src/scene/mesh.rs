//! Triangle meshes.

use glam::{Vec2, Vec3, Vec4};

/// At least one counter-clockwise triangle, all of one material.
/// An attribute has one value for each position, or is empty where its comment allows.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub material: usize,
    pub indices: Vec<u32>,
    pub positions: Vec<Vec3>,
    /// Unit length.
    pub normals: Vec<Vec3>,
    /// As in glTF, `w` is the bitangent's sign. May be empty unless the material has a normal map.
    pub tangents: Vec<Vec4>,
    /// Either set may be empty, and then reads as zero.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear, from 0 to 1. Empty means white.
    pub colors: Vec<Vec4>,
}
