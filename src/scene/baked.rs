//! What `vrlab bake` makes, as plain data, and what it counts as standing still.
//!
//! All light here is in cd/m², before exposure. It is indirect: what arrives from the sky, the ambient light and other
//! surfaces, emissive ones included, and nothing straight from a light. *Gathered* light is irradiance over π, which is
//! the radiance of a white matte surface.

mod attach;
mod bytes;
mod check;
mod file;
mod fingerprint;

use glam::{UVec2, UVec3, Vec2, Vec3, Vec4};

pub use self::file::path_beside;
use super::{Aabb, Cube, Object, Scene, Topology};

/// Every glossy pixel tests each probe's box.
pub const MAX_REFLECTION_PROBES: usize = 16;
pub const MAX_LIGHTMAP_SIDE_PX: u32 = 8192;
/// They fill a volume texture 2048 texels high, the most that all desktop GPUs offer.
pub const MAX_ROOMS: usize = 1 << 19;
/// A pixel follows at most this many splits.
pub const MAX_SPLIT_DEPTH: u32 = 12;

#[derive(Clone, Debug, Default)]
pub struct Bake {
    pub lightmaps: Lightmaps,
    pub grid: IrradianceGrid,
    /// Where boxes overlap, the earlier one counts.
    pub reflections: Vec<Reflection>,
}

#[derive(Clone, Debug, Default)]
pub struct Lightmaps {
    /// A mesh may have several, for copies of different proportions.
    pub unwraps: Vec<Unwrap>,
    /// One for each of the scene's objects. Those without a place are lit by the grid.
    pub places: Vec<Option<Place>>,
    /// Zero if no object has a place.
    pub size_px: UVec2,
    /// Gathered light, row after row. It is read bilinearly and has no mips; texel `i` is centred at `(i + ½) / size`.
    pub texels: Vec<Vec3>,
}

impl Lightmaps {
    /// Objects that joined the scene later have none.
    pub fn place(&self, object: usize) -> Option<Place> {
        *self.places.get(object)?
    }
}

/// A mesh's triangles, cut apart and laid flat.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unwrap {
    /// For each vertex here, the mesh's vertex that it copies.
    pub sources: Vec<u32>,
    /// For each vertex here, from 0 to 1.
    pub uvs: Vec<Vec2>,
    /// All of the mesh's triangles, with their corners, in the mesh's order.
    pub indices: Vec<u32>,
}

impl Unwrap {
    pub fn triangle_indices(&self) -> &[[u32; 3]] {
        self.indices.as_chunks().0
    }
}

/// Where one object's light lies in the atlas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// All objects that share an unwrap share a mesh.
    pub unwrap: usize,
    /// For the side from which the mesh's triangles run counter-clockwise in its own space, whatever its normals say.
    pub front: Region,
    /// For the other side, which shows only with a double-sided material. If just one side is baked, both are the same.
    pub back: Region,
}

/// The atlas's UV, from 0 to 1, is `offset + scale * uv`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Region {
    pub scale: Vec2,
    pub offset: Vec2,
}

/// The light gathered by surfaces that face +X, −X, +Y, −Y, +Z and −Z.
pub type AmbientCube = [Vec3; 6];

/// Cubic cells with a probe at each corner. Walls split a cell into rooms, and each room has its own idea of the corners.
#[derive(Clone, Debug, Default)]
pub struct IrradianceGrid {
    /// The lowest corner of the first cell.
    pub origin: Vec3,
    pub cell_m: f32,
    /// At least one cell each way.
    pub size: UVec3,
    /// X runs fastest, then Y.
    pub cells: Vec<Branch>,
    /// A split's branches lead only to earlier splits.
    pub splits: Vec<Split>,
    /// Bits 0, 1 and 2 of a corner's index choose the cell's far side in x, y and z.
    pub rooms: Vec<[AmbientCube; 8]>,
}

impl IrradianceGrid {
    /// A surface looks for its light this far towards the eye, which takes it clear of the wall that it may be.
    pub fn lift_m(&self) -> f32 {
        (0.1 * self.cell_m).min(0.04)
    }

    /// What `grid_light` in the shaders gives. Beyond the grid, its border goes on.
    pub fn gathered(&self, position: Vec3, normal: Vec3, to_eye: Vec3) -> Vec3 {
        let in_grid = (position + to_eye * self.lift_m() - self.origin) / self.cell_m;
        let cell = in_grid.as_uvec3().min(self.size - 1);
        let in_cell = (in_grid - cell.as_vec3()).clamp(Vec3::ZERO, Vec3::ONE);
        let mut branch = self.cells[(cell.x + self.size.x * (cell.y + self.size.y * cell.z)) as usize];
        let corners = loop {
            match branch {
                Branch::Room(room) => break &self.rooms[room as usize],
                Branch::Split(split) => {
                    let Split { plane, sides } = self.splits[split as usize];
                    branch = sides[usize::from(plane.dot(in_cell.extend(1.0)) >= 0.0)];
                }
            }
        };
        let weighted = |(corner, cube): (usize, &AmbientCube)| {
            let facing = |axis: usize| cube[2 * axis + usize::from(normal[axis] < 0.0)] * normal[axis] * normal[axis];
            (facing(0) + facing(1) + facing(2)) * (1.0 - (corner_in_cell(corner) - in_cell).abs()).element_product()
        };
        corners.iter().enumerate().map(weighted).sum()
    }
}

pub fn corner_in_cell(corner: usize) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| (corner >> axis & 1) as f32))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Branch {
    Split(u32),
    Room(u32),
}

impl Branch {
    pub const SPLIT_BIT: u32 = 1 << 30;

    /// As the file and the shaders have it.
    pub fn to_bits(self) -> u32 {
        match self {
            Self::Split(split) => split + Self::SPLIT_BIT,
            Self::Room(room) => room,
        }
    }

    fn from_bits(bits: u32) -> Self {
        bits.checked_sub(Self::SPLIT_BIT).map_or(Self::Room(bits), Self::Split)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Split {
    /// Of the place within the cell, from 0 to 1, extended by 1.
    pub plane: Vec4,
    /// Where the plane's value is negative, and elsewhere.
    pub sides: [Branch; 2],
}

/// Where reflections are captured, and the box that they are projected onto and apply within.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReflectionProbe {
    /// Inside the box.
    pub position: Vec3,
    pub bounds: Aabb,
    /// It fades out over this distance outside its box. Positive.
    pub blend_m: f32,
}

impl ReflectionProbe {
    pub const USUAL_BLEND_M: f32 = 0.5;
}

#[derive(Clone, Debug)]
pub struct Reflection {
    pub probe: ReflectionProbe,
    /// The radiance seen from the probe, then its `Cube::lower_levels`.
    pub levels: Vec<Cube>,
}

impl Scene {
    /// The objects that a bake sees, in rising order: those of triangles that neither move nor deform.
    pub fn static_objects(&self) -> Vec<usize> {
        let is_animated = self.animated_nodes();
        let is_static = |&Object { node, mesh, .. }: &Object| {
            let mesh = &self.meshes[mesh];
            !is_animated[node] && mesh.deformation.is_none() && mesh.topology == Topology::Triangles
        };
        (0..self.objects.len()).filter(|&object| is_static(&self.objects[object])).collect()
    }

    /// The lights that bounce in a bake, in rising order: those that do not move.
    pub fn static_lights(&self) -> Vec<usize> {
        let is_animated = self.animated_nodes();
        (0..self.lights.len()).filter(|&light| !is_animated[self.lights[light].node]).collect()
    }
}
