//! The point in the world that each texel stands for.

use glam::{IVec2, UVec2, Vec2, Vec3A};
use rayon::prelude::*;

use super::layout::{Sheet, Tile};
use crate::{
    bake::{
        sides::Side,
        world::{Point, World},
    },
    scene::rays::Ray,
};

/// How far from its triangle's edges a texel's point stays, in texels. On the edge it could lie within the next wall.
const INSET_PX: f32 = 0.1;

pub struct Texel {
    pub in_atlas: UVec2,
    /// Just off the surface, at the texel's centre or as near to it as the surface comes.
    pub centre: Vec3A,
    /// Where its light is gathered: the centre, unless that is buried in something.
    pub origin: Vec3A,
    pub normal: Vec3A,
    pub face: Vec3A,
    pub size_m: f32,
}

#[derive(Clone, Copy)]
struct Cover {
    triangle: usize,
    barycentrics: Vec2,
    distance_px2: f32,
}

/// Every texel that bilinear filtering can read, tile after tile.
pub fn of(world: &World, sheets: &[Sheet]) -> Vec<Texel> {
    let of_sheet = |sheet: &Sheet| -> Vec<Texel> {
        let covers = rasterize(sheet);
        let of_tile = |tile: &Tile| -> Vec<Texel> {
            let placed = |(index, cover): (usize, &Option<Cover>)| {
                let at = UVec2::new(index as u32 % sheet.size_px.x, index as u32 / sheet.size_px.x);
                texel(world, tile, cover.as_ref()?, tile.corner_px + at, sheet.texel_m)
            };
            covers.par_iter().enumerate().filter_map(placed).collect()
        };
        sheet.tiles.par_iter().flat_map_iter(of_tile).collect()
    };
    sheets.par_iter().flat_map_iter(of_sheet).collect()
}

fn texel(world: &World, tile: &Tile, cover: &Cover, in_atlas: UVec2, size_m: f32) -> Option<Texel> {
    let point = world.point(tile.object, cover.triangle, cover.barycentrics, tile.is_back);
    let (centre, face) = (point.area_m2 > 0.0).then(|| (point.departure(Vec3A::ZERO), point.face))?;
    // A texel that is partly under a wall takes its light from beside the wall, where it is seen. In a corner, it is
    // under two.
    let step_out = |from| way_out(world, &point, from, size_m);
    let origin = step_out(centre).map_or(centre, |exit| step_out(exit).unwrap_or(exit));
    Some(Texel { in_atlas, centre, origin, normal: point.normal(), face, size_m })
}

/// The nearest place on `point`'s surface beyond what `from` is buried in.
fn way_out(world: &World, point: &Point, from: Vec3A, size_m: f32) -> Option<Vec3A> {
    let (across, along) = point.face.any_orthonormal_pair();
    let is_shut = point.placed.sides[usize::from(point.is_back)] == Side::Shut;
    let exit = |step: u8| {
        let turn = Vec2::from_angle(f32::from(step) * std::f32::consts::FRAC_PI_4);
        let direction = across * turn.x + along * turn.y;
        // Backing up finds a wall that stands right on the point.
        let origin = from - direction * 2.0 * point.gap_m;
        let hit = world.hit(Ray { origin, direction, reach_m: 1.5 * size_m })?;
        if world.side(&hit) == Side::Open || (world.side(&hit) == Side::Shut && is_shut) {
            return None;
        }
        let distance_m = hit.distance_m + (0.02 * size_m).max(4.0 * world.point_hit(&hit).gap_m);
        // A floor that ends under its wall is not seen on the far side.
        let (origin, reach_m) = (origin + direction * distance_m, 4.0 * point.gap_m + 0.1 * distance_m);
        world.meets(Ray { origin, direction: -point.face, reach_m }, point.object).then_some((distance_m, origin))
    };
    (0..8).filter_map(exit).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, exit)| exit)
}

/// For each texel, the nearest triangle of those that can read it.
fn rasterize(Sheet { unwrap, size_px, .. }: &Sheet) -> Vec<Option<Cover>> {
    let mut covers: Vec<Option<Cover>> = vec![None; size_px.element_product() as usize];
    for (triangle, corners) in unwrap.triangle_indices().iter().enumerate() {
        // Texels' centres are then whole numbers.
        let [a, b, c] = corners.map(|corner| unwrap.uvs[corner as usize] * size_px.as_vec2() - 0.5);
        let (twice_area, edges) = ((b - a).perp_dot(c - a), [(b, c), (c, a), (a, b)]);
        if twice_area <= 0.0 {
            continue;
        }
        let lengths = Vec3A::from(edges.map(|(from, to)| from.distance(to)));
        let (incentre, inradius_px) = (lengths / lengths.element_sum(), twice_area / lengths.element_sum());
        let first = a.min(b).min(c).floor().as_ivec2().max(IVec2::ZERO);
        let last = a.max(b).max(c).ceil().as_ivec2().min(size_px.as_ivec2() - 1);
        let reach = Vec3A::from(edges.map(|(from, to)| (to - from).abs().element_sum()));
        for (x, y) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))) {
            let at = IVec2::new(x, y).as_vec2();
            let inward = Vec3A::from(edges.map(|(from, to)| (to - from).perp_dot(at - from)));
            if (inward + reach).min_element() <= 0.0 {
                continue;
            }
            let (weights, distance_px2) =
                if inward.min_element() >= 0.0 { (inward / twice_area, 0.0) } else { on_edge(edges, at) };
            let cover = &mut covers[(y * size_px.x as i32 + x) as usize];
            if cover.is_none_or(|cover| distance_px2 < cover.distance_px2) {
                let least = incentre * (INSET_PX / inradius_px).min(0.5);
                let weights = weights.max(least) / weights.max(least).element_sum();
                *cover = Some(Cover { triangle, barycentrics: Vec2::new(weights.y, weights.z), distance_px2 });
            }
        }
    }
    covers
}

/// The corners' weights at the nearest point of an edge, and the distance squared. Edge `i` lies opposite corner `i`.
fn on_edge(edges: [(Vec2, Vec2); 3], at: Vec2) -> (Vec3A, f32) {
    let nearest = [0, 1, 2].map(|edge| {
        let (from, to) = edges[edge];
        let share = ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        let weights = Vec3A::AXES[(edge + 1) % 3].lerp(Vec3A::AXES[(edge + 2) % 3], share);
        (weights, from.lerp(to, share).distance_squared(at))
    });
    nearest.into_iter().fold(nearest[0], |best, other| if other.1 < best.1 { other } else { best })
}
