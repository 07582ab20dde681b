//! Light that rays can hit by chance, but would hit too rarely: glowing surfaces, and the bright parts of a sky.

use glam::Vec3A;

use super::{
    finish::{Finish, emission},
    sampling::{Choice, Random, in_square, random, strength},
    world::{Obstacle, Point, World},
};
use crate::scene::{Scene, Sky, rays::Ray};

/// A part of the sky is aimed at if it is this many times as bright as the mean.
const PEAK: f32 = 8.0;

/// Light that arrives unless something is in the ray's way.
pub struct Aim {
    pub ray: Ray,
    pub radiance: Vec3A,
    /// For each steradian.
    pub density: f32,
}

/// The share of light that gets along a ray, through any glass on the way.
pub fn passed_along(world: &World, mut ray: Ray) -> Vec3A {
    const MOST_PANES: usize = 64;
    match world.obstacle(ray) {
        Obstacle::None => return Vec3A::ONE,
        Obstacle::Opaque => return Vec3A::ZERO,
        Obstacle::Blended => {}
    }
    let mut passed = Vec3A::ONE;
    for _ in 0..MOST_PANES {
        let Some(hit) = world.hit(ray) else { return passed };
        let point = world.point_hit(&hit);
        passed *= Finish::new(&point, -ray.direction, false).passed;
        // Straight on, or the ray would miss its aim.
        let step_m = hit.distance_m + point.gap_m / point.face.dot(ray.direction).abs().max(0.01);
        ray = Ray { origin: ray.origin + ray.direction * step_m, reach_m: ray.reach_m - step_m, ..ray };
    }
    Vec3A::ZERO
}

/// Objects by the light that they give off.
pub struct Emitters(Choice);

impl Emitters {
    pub fn new(world: &World) -> Self {
        const SAMPLES: usize = 64;
        let power = |object: usize| {
            let placed = &world.objects[object];
            if placed.place.is_none() || placed.is_outline || placed.material.emissive == glam::Vec3::ZERO {
                return 0.0;
            }
            // The floor keeps a chance for a map whose few bright texels the samples miss.
            let (random, least) = (&mut random(0, object as u64), 0.01 * strength(placed.material.emissive.into()));
            let points = (0..SAMPLES).filter_map(|_| world.random_point(object, random));
            points.map(|point| strength(emission(&point)).max(least) / per_m2(world, &point)).sum::<f32>()
                / SAMPLES as f32
        };
        Self(Choice::new((0..world.objects.len()).map(power)))
    }

    /// In lumens, from all of them.
    pub fn flux(&self) -> f32 {
        std::f32::consts::PI * self.0.total()
    }

    pub fn pick<'a>(&self, world: &'a World, random: &mut Random) -> Option<Point<'a>> {
        world.random_point(self.0.pick(random)?, random)
    }

    pub fn aim(&self, world: &World, origin: Vec3A, random: &mut Random) -> Option<Aim> {
        let point = self.pick(world, random)?;
        let (direction, distance_m) = (point.position - origin).normalize_and_length();
        let point = if point.face.dot(direction) > 0.0 { point.flipped() } else { point };
        let (to_front, reach_m) = (point.departure(direction) - origin).normalize_and_length();
        let density = self.density(world, &point, direction, distance_m);
        let ray = Ray { origin, direction: to_front, reach_m };
        density.is_normal().then(|| Aim { ray, radiance: emission(&point), density })
    }

    /// With which `aim` would have picked this point.
    pub fn density(&self, world: &World, point: &Point, direction: Vec3A, distance_m: f32) -> f32 {
        let density = self.0.chance(point.object) * per_m2(world, point) * distance_m.powi(2);
        if density > 0.0 { density / point.face.dot(direction).abs() } else { 0.0 }
    }
}

/// The density of `World::random_point`.
fn per_m2(world: &World, point: &Point) -> f32 {
    world.areas[world.scene.objects[point.object].mesh].chance(point.triangle) / point.area_m2
}

/// The sky and the ambient light.
pub struct Surroundings<'a> {
    sky: Option<&'a Sky>,
    ambient: Vec3A,
    least_peak: f32,
    peaks: Vec<usize>,
    choice: Choice,
}

impl<'a> Surroundings<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let (sky, ambient) = (scene.sky.as_ref(), Vec3A::from(scene.look.ambient));
        let least_peak = PEAK * strength(ambient + Vec3A::from(sky.map(Sky::mean_radiance).unwrap_or_default()));
        let (mut peaks, mut weights) = (Vec::new(), Vec::new());
        if let Some(Sky { cube, scale, .. }) = sky {
            for (index, texel) in cube.texels.iter().map(|texel| strength((texel * scale).into())).enumerate() {
                if texel > least_peak {
                    peaks.push(index);
                    weights.push(texel * cube.solid_angle_of(index));
                }
            }
        }
        Self { sky, ambient, least_peak, peaks, choice: Choice::new(weights) }
    }

    pub fn sky(&self, direction: Vec3A) -> Vec3A {
        self.sky.map_or(Vec3A::ZERO, |sky| (sky.cube.texel_towards(direction.into()) * sky.scale).into())
    }

    /// The radiance, and the density with which `aim` would have picked the direction.
    pub fn towards(&self, direction: Vec3A) -> (Vec3A, f32) {
        let sky = self.sky(direction);
        (sky + self.ambient, if strength(sky) > self.least_peak { strength(sky) / self.choice.total() } else { 0.0 })
    }

    pub fn aim(&self, origin: Vec3A, random: &mut Random) -> Option<Aim> {
        let peak = self.peaks[self.choice.pick(random)?];
        let direction = self.sky?.cube.direction_within(peak, in_square(random)).into();
        let (radiance, density) = self.towards(direction);
        (density > 0.0).then_some(Aim { ray: Ray { origin, direction, reach_m: f32::INFINITY }, radiance, density })
    }
}
