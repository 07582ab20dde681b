//! Reflection probes: where the automatic one goes, and what each of them sees.

use glam::{Vec2, Vec3, Vec3A};
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::{Effort, Gaze, Random, Surface, Tracer, random, sampling::spread};
use crate::scene::{
    Aabb, Cube,
    baked::{Bake, Lightmaps, Reflection, ReflectionProbe},
    rays::Hit,
};

/// Apart from the lightmaps' and the grid's streams of random numbers.
const FIRST_STREAM: u64 = 2 << 40;

pub struct Plan {
    pub probes: Vec<ReflectionProbe>,
    side_px: u32,
    rays_a_texel: u32,
}

impl Plan {
    /// The scene's own probes come first, the smallest before the others.
    pub fn new(tracer: &Tracer, effort: &Effort) -> Self {
        let mut probes = tracer.scene().reflection_probes.clone();
        let volume = |probe: &ReflectionProbe| probe.bounds.half_size().element_product();
        probes.sort_by(|a, b| volume(a).total_cmp(&volume(b)));
        probes.extend((!tracer.bounds().is_empty()).then(|| automatic(tracer)));
        Self { probes, side_px: effort.reflection_px, rays_a_texel: effort.rays_a_reflected_texel }
    }

    /// A ray counts as a path.
    pub fn paths(&self) -> u64 {
        self.probes.len() as u64 * 6 * u64::from(self.side_px.pow(2) * self.rays_a_texel)
    }

    /// Surfaces show the indirect light that `diffuse` already has, so the pictures are nearly free of noise.
    pub fn bake(self, tracer: &Tracer, diffuse: &Bake, seed: u64, bar: &ProgressBar) -> Vec<Reflection> {
        let Self { probes, side_px, rays_a_texel } = self;
        let (side, layout) = (side_px as usize, Cube { side_px, texels: Vec::new() });
        let capture = |(number, probe): (u64, ReflectionProbe)| {
            let row = |row: usize| {
                let random = &mut random(seed, FIRST_STREAM + (number << 20) + row as u64);
                let texel = |index: usize| {
                    let directions =
                        spread(random).take(rays_a_texel as usize).map(|at| layout.direction_within(index, at));
                    let rays = directions
                        .map(|direction| seen(tracer, diffuse, probe.position.into(), direction.into(), random));
                    Vec3::from(rays.sum::<Vec3A>() / rays_a_texel as f32)
                };
                let texels = Vec::from_iter((row * side..(row + 1) * side).map(texel));
                bar.inc(u64::from(side_px * rays_a_texel));
                texels
            };
            let sharp = Cube { side_px, texels: (0..6 * side).into_par_iter().flat_map_iter(row).collect() };
            let lower = sharp.lower_levels();
            Reflection { probe, levels: [sharp].into_iter().chain(lower).collect() }
        };
        (0..).zip(probes).map(capture).collect()
    }
}

fn seen(tracer: &Tracer, diffuse: &Bake, origin: Vec3A, direction: Vec3A, random: &mut Random) -> Vec3A {
    let Some(Surface { hit, normal, .. }) = tracer.first_surface(origin, direction, f32::INFINITY) else {
        return tracer.arriving(origin, direction, Gaze::Matte, random).radiance;
    };
    let (direct, reflectance) = tracer.without_bounces(&hit, direction, random);
    let position = origin + direction * hit.distance_m;
    let from_grid = || diffuse.grid.gathered(position.into(), normal.into(), (-direction).into());
    direct + reflectance * Vec3A::from(lightmap_at(&diffuse.lightmaps, &hit).unwrap_or_else(from_grid))
}

fn lightmap_at(lightmaps: &Lightmaps, hit: &Hit) -> Option<Vec3> {
    let place = lightmaps.place(hit.object)?;
    let (unwrap, region) = (&lightmaps.unwraps[place.unwrap], if hit.is_back { place.back } else { place.front });
    let [a, b, c] = unwrap.triangle_indices()[hit.triangle].map(|index| unwrap.uvs[index as usize]);
    let uv: Vec2 = a + (b - a) * hit.barycentrics.x + (c - a) * hit.barycentrics.y;
    let size_px = lightmaps.size_px;
    let at = ((region.offset + region.scale * uv) * size_px.as_vec2()).as_uvec2().min(size_px - 1);
    Some(lightmaps.texels[(at.y * size_px.x + at.x) as usize])
}

/// In the middle of the room that the viewer starts in, with that room as its box.
fn automatic(tracer: &Tracer) -> ReflectionProbe {
    let (start, all) = (tracer.world.head, tracer.bounds());
    // Going a little farther makes sure that the place is not on a surface.
    let if_in_sight = |from: Vec3A, to: Vec3A| if tracer.is_clear(from, from.lerp(to, 1.1)) { to } else { from };
    let is_outside = all.distance_squared(start.with_y(all.centre().y)) > 0.0;
    let first = if is_outside { if_in_sight(start, all.centre()) } else { start };

    let far_m = 100.0 * (all.max - all.min).length().max(1.0);
    let [ahead, behind] = [1.0, -1.0].map(|sign| Vec3A::AXES.map(|axis| wall_ahead(tracer, first, sign * axis)));
    let to_middle = [0, 1, 2]
        .map(|axis| ahead[axis].zip(behind[axis]).map_or(0.0, |(ahead_m, behind_m)| (ahead_m - behind_m) / 2.0));
    // In a tall hall, it stays at the height of the things that reflect.
    let position = if_in_sight(first, first + Vec3A::from(to_middle).with_y(to_middle[1].min(0.0)));
    let [ahead_m, behind_m] = [ahead, behind].map(|walls| Vec3A::from(walls.map(|wall_m| wall_m.unwrap_or(far_m))));
    let bounds = Aabb::around([first - behind_m, first + ahead_m, position]);
    ReflectionProbe { position: position.into(), bounds, blend_m: ReflectionProbe::USUAL_BLEND_M }
}

/// How far along `axis` the room ends. None if it is mostly open that way.
fn wall_ahead(tracer: &Tracer, origin: Vec3A, axis: Vec3A) -> Option<f32> {
    const RAYS: usize = 256;
    /// Furniture is nearer, and what shows through doors is farther.
    const SHARE_NEARER: f32 = 0.85;
    let (across, along) = axis.any_orthonormal_pair();
    let directions = spread(&mut random(0, 0))
        .take(RAYS)
        .map(|at| (axis + across * (at.x - 0.5) + along * (at.y - 0.5)).normalize());
    let surfaces =
        directions.filter_map(|direction| Some((direction, tracer.first_surface(origin, direction, f32::INFINITY)?)));
    let surfaces = Vec::from_iter(surfaces);
    let facing = surfaces.iter().filter(|(_, surface)| surface.normal.dot(axis) < -0.5);
    let mut distances_m =
        Vec::from_iter(facing.map(|(direction, surface)| direction.dot(axis) * surface.hit.distance_m));
    distances_m.sort_by(f32::total_cmp);
    let is_closed = distances_m.len() > RAYS - surfaces.len();
    is_closed.then(|| distances_m[(SHARE_NEARER * distances_m.len() as f32) as usize])
}
