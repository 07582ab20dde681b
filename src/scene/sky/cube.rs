//! A cube map in Vulkan's layout.

use glam::{Vec2, Vec3};
use rayon::prelude::*;

/// Each face's centre, and the directions in which its u and its v grow.
const FACES: [[Vec3; 3]; 6] = [
    [Vec3::X, Vec3::NEG_Z, Vec3::NEG_Y],
    [Vec3::NEG_X, Vec3::Z, Vec3::NEG_Y],
    [Vec3::Y, Vec3::X, Vec3::Z],
    [Vec3::NEG_Y, Vec3::X, Vec3::NEG_Z],
    [Vec3::Z, Vec3::X, Vec3::NEG_Y],
    [Vec3::NEG_Z, Vec3::NEG_X, Vec3::NEG_Y],
];

#[derive(Clone, Debug)]
pub struct Cube {
    /// A power of two.
    pub side_px: u32,
    /// Face after face, row after row.
    pub texels: Vec<Vec3>,
}

impl Cube {
    /// `texel` gets a face, and a texel's centre on it from 0 to 1.
    pub fn from_fn(side_px: u32, texel: impl Fn(usize, Vec2) -> Vec3 + Sync) -> Self {
        let texels = (0..6 * side_px * side_px).into_par_iter().map(|index| {
            let (face, uv) = place(side_px, index);
            texel(face, uv)
        });
        Self { side_px, texels: texels.collect() }
    }

    pub(super) fn halved(&self) -> Self {
        let (side, half) = (self.side_px as usize, self.side_px as usize / 2);
        let texel = |index: usize| {
            let first = 2 * (index / half * side + index % half);
            [0, 1, side, side + 1].map(|step| self.texels[first + step]).into_iter().sum::<Vec3>() / 4.0
        };
        Self { side_px: self.side_px / 2, texels: (0..6 * half * half).map(texel).collect() }
    }

    pub fn reduced_to(&self, side_px: u32) -> Self {
        if self.side_px > side_px { self.halved().reduced_to(side_px) } else { self.clone() }
    }

    pub fn texel_towards(&self, direction: Vec3) -> Vec3 {
        let (face, uv) = locate(direction);
        let at = (uv * self.side_px as f32).as_uvec2().min(glam::UVec2::splat(self.side_px - 1));
        self.texels[((face as u32 * self.side_px + at.y) * self.side_px + at.x) as usize]
    }

    /// `within` runs from 0 to 1 across the texel.
    pub fn direction_within(&self, index: usize, within: Vec2) -> Vec3 {
        let (face, centre) = place(self.side_px, index as u32);
        direction(face, centre + (within - 0.5) / self.side_px as f32)
    }

    pub fn solid_angle_of(&self, index: usize) -> f32 {
        solid_angle(self.side_px, place(self.side_px, index as u32).1)
    }

    /// Over all directions.
    pub(super) fn mean(&self) -> Vec3 {
        // A few thousand texels say as much as millions.
        let Self { side_px, texels } = self.reduced_to(16);
        let weighted = |(index, texel): (u32, &Vec3)| *texel * solid_angle(side_px, place(side_px, index).1);
        (0..).zip(&texels).map(weighted).sum::<Vec3>() / (4.0 * std::f32::consts::PI)
    }
}

/// The face of a texel, and its centre there.
pub fn place(side_px: u32, index: u32) -> (usize, Vec2) {
    let (row, column) = (index / side_px, index % side_px);
    ((row / side_px) as usize, (Vec2::new(column as f32, (row % side_px) as f32) + 0.5) / side_px as f32)
}

pub fn direction(face: usize, uv: Vec2) -> Vec3 {
    let [centre, along_u, along_v] = FACES[face];
    (centre + along_u * (2.0 * uv.x - 1.0) + along_v * (2.0 * uv.y - 1.0)).normalize()
}

pub fn locate(direction: Vec3) -> (usize, Vec2) {
    let axis = direction.abs().max_position();
    let face = 2 * axis + usize::from(direction[axis] < 0.0);
    let [centre, along_u, along_v] = FACES[face];
    (face, Vec2::new(direction.dot(along_u), direction.dot(along_v)) / direction.dot(centre) * 0.5 + 0.5)
}

/// Of the texel centred at `uv`.
pub fn solid_angle(side_px: u32, uv: Vec2) -> f32 {
    (2.0 / side_px as f32).powi(2) / (1.0 + (2.0 * uv - 1.0).length_squared()).powf(1.5)
}
