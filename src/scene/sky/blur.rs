//! The sky as rougher and rougher surfaces reflect it, seen head on.

use glam::Vec3;

use super::cube::{Cube, direction, place, solid_angle};

/// For roughness ¼, ½, ¾ and 1. The last lobe is a plain cosine, so that level also gives diffuse light.
pub const BLURRED_LEVELS: u32 = 4;
pub(super) const FIRST_BLURRED_SIDE_PX: u32 = 64;
const COARSEST_SIDE_PX: u32 = 4;

impl Cube {
    /// The mip levels below this one: plain halvings, then the `BLURRED_LEVELS`.
    pub fn lower_levels(&self) -> Vec<Self> {
        let halve = |cube: &Self| (cube.side_px > COARSEST_SIDE_PX).then(|| cube.halved());
        let mut levels: Vec<_> = std::iter::successors(halve(self), halve).collect();
        let sharp = levels.partition_point(|level| level.side_px > FIRST_BLURRED_SIDE_PX);
        let tree: Vec<_> = levels.drain(sharp..).rev().map(|level| Patches::new(&level)).collect();
        levels.extend((0..BLURRED_LEVELS).map(|step| {
            let alpha = ((step + 1) as f32 / BLURRED_LEVELS as f32).powi(2);
            Self::from_fn(FIRST_BLURRED_SIDE_PX >> step, |face, uv| {
                let mut lobe = Lobe { axis: direction(face, uv), alpha, radiance: Vec3::ZERO, weight: 0.0 };
                (0..tree[0].list.len()).for_each(|index| lobe.gather(&tree, index));
                lobe.radiance / lobe.weight
            })
        }));
        levels
    }
}

/// A level's texels, each with its direction and solid angle.
struct Patches {
    side: usize,
    list: Vec<(Vec3, f32, Vec3)>,
}

impl Patches {
    fn new(cube: &Cube) -> Self {
        let patch = |(index, &radiance)| {
            let (face, uv) = place(cube.side_px, index);
            (direction(face, uv), solid_angle(cube.side_px, uv), radiance)
        };
        Self { side: cube.side_px as usize, list: (0..).zip(&cube.texels).map(patch).collect() }
    }
}

struct Lobe {
    axis: Vec3,
    alpha: f32,
    radiance: Vec3,
    weight: f32,
}

impl Lobe {
    /// Takes a patch whole where the lobe is nearly even across it, and else its quarters. Unlike random samples,
    /// that leaves no blotches around a sun. `tree` runs from this patch's level to the finest.
    fn gather(&mut self, tree: &[Patches], index: usize) {
        let (side, (towards, solid_angle, radiance)) = (tree[0].side, tree[0].list[index]);
        let (cos, width_rad) = (self.axis.dot(towards), 2.0 / side as f32);
        let lobe_rad2 = 2.0 * (1.0 - cos) + (2.0 * self.alpha).powi(2);
        if cos < -width_rad {
            return;
        }
        if tree.len() > 1 && width_rad * width_rad > 0.1 * lobe_rad2.min(1.0) {
            let first = 2 * (index / side * 2 * side + index % side);
            [0, 1, 2 * side, 2 * side + 1].into_iter().for_each(|step| self.gather(&tree[1..], first + step));
        } else {
            // GGX, whose half vector lies midway between the axis and the patch.
            let spread = (1.0 + cos) / 2.0 * (self.alpha * self.alpha - 1.0) + 1.0;
            let weight = solid_angle * cos.max(0.0) / (spread * spread);
            self.radiance += radiance * weight;
            self.weight += weight;
        }
    }
}
