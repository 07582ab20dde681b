//! Makes the light agree on both sides of each cut through a smooth surface.

use glam::{UVec2, Vec2, Vec3A};

use super::{atlas::Atlas, layout::Sheet};
use crate::{bake::sampling::strength, scene::Mesh};

const ROUNDS: usize = 16;
const SAMPLES_A_TEXEL: f32 = 2.0;
/// At a sharper edge the light does jump.
const LEAST_COSINE: f32 = 0.98;
/// So it does where a wall stands on the seam.
const MOST_RATIO: f32 = 2.0;

pub fn mend(atlas: &mut Atlas, mesh: &Mesh, sheet: &Sheet) {
    let samples = samples(mesh, sheet);
    for tile in &sheet.tiles {
        for pair in std::iter::repeat_n(&samples, ROUNDS).flatten() {
            agree(atlas, pair.map(|at_px| taps(atlas, tile.corner_px, at_px)));
        }
    }
}

/// Pairs of places on the sheet that are one place on the mesh.
fn samples(mesh: &Mesh, Sheet { unwrap, size_px, .. }: &Sheet) -> Vec<[Vec2; 2]> {
    let source = |vertex: u32| unwrap.sources[vertex as usize] as usize;
    // Adding zero turns −0 into 0.
    let place = |vertex: u32| (mesh.positions[source(vertex)] + 0.0).to_array().map(f32::to_bits);
    let at_px = |vertex: u32| unwrap.uvs[vertex as usize] * size_px.as_vec2();
    let has_area = |&&[a, b, c]: &&[u32; 3]| (at_px(b) - at_px(a)).perp_dot(at_px(c) - at_px(a)) > 0.0;
    let triangles = unwrap.triangle_indices().iter().filter(has_area);
    let edges = triangles.flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut edges: Vec<_> = edges.map(|[a, b]| if place(a) < place(b) { [a, b] } else { [b, a] }).collect();
    edges.sort_by_cached_key(|edge| edge.map(place));

    let mut samples = Vec::new();
    for pair in edges.windows(2) {
        let (one, other) = (pair[0], pair[1]);
        let is_smooth =
            |end: usize| mesh.normals[source(one[end])].dot(mesh.normals[source(other[end])]) > LEAST_COSINE;
        let ends_px = [one, other].map(|edge| edge.map(at_px));
        if one.map(place) == other.map(place) && ends_px[0] != ends_px[1] && is_smooth(0) && is_smooth(1) {
            let count = (SAMPLES_A_TEXEL * ends_px[0][0].distance(ends_px[0][1])).ceil();
            let at = |step: u32| ends_px.map(|[from, to]| from.lerp(to, (step as f32 + 0.5) / count));
            samples.extend((0..count as u32).map(at));
        }
    }
    samples
}

/// The texels that a bilinear read takes, with their weights.
fn taps(atlas: &Atlas, corner_px: UVec2, at_px: Vec2) -> [(usize, f32); 4] {
    let first = (at_px - 0.5).floor();
    [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|step| {
        let texel = (corner_px + (first + step).as_uvec2()).min(atlas.size_px - 1);
        (atlas.index(texel), (1.0 - (at_px - 0.5 - first - step).abs()).element_product())
    })
}

/// One step of Kaczmarz's method. Each texel changes in proportion to its light, so a dark one stays dark.
fn agree(atlas: &mut Atlas, sides: [[(usize, f32); 4]; 2]) {
    let [one, other]: [Vec3A; 2] =
        sides.map(|taps| taps.iter().map(|&(index, weight)| atlas.light[index] * weight).sum());
    if strength(one.max(other)) > MOST_RATIO * strength(one.min(other)) {
        return;
    }
    let give: Vec3A = sides.as_flattened().iter().map(|&(index, weight)| atlas.light[index] * weight * weight).sum();
    let step = ((other - one) / give.max(Vec3A::splat(f32::MIN_POSITIVE))).clamp(Vec3A::splat(-0.5), Vec3A::splat(0.5));
    for (taps, step) in sides.into_iter().zip([step, -step]) {
        taps.into_iter().for_each(|(index, weight)| atlas.light[index] *= 1.0 + step * weight);
    }
}
