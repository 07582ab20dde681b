//! The path tracer. Radiance is in cd/m², before exposure.

use anyhow::Result;
use glam::{Affine3A, Vec3A};

use super::{
    finish::{Finish, emission},
    lamps::{Lamp, Lamps},
    pools::Pools,
    sampling::{Random, share, strength},
    sides::Side,
    sources::{Aim, Emitters, Surroundings, passed_along},
    world::{Point, World},
};
use crate::scene::{
    Aabb, Pose, Scene,
    rays::{Hit, Ray},
};

const MOST_BOUNCES: usize = 64;

/// Who looks along a ray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gaze {
    /// Every surface is taken for matte, with the reflectance that it has on average.
    Matte,
    /// The same, for a ray that was picked with this density and goes with one call of `Tracer::aim_at_sources`.
    Gather { density: f32 },
    /// The first surface has its highlights, and mirrors show others with theirs.
    Glossy,
    /// The same, but as the renderer sees: through the backs of single-sided surfaces, to the background.
    Camera,
}

#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    /// Punctual lights are never seen themselves.
    pub radiance: Vec3A,
    /// For a camera, what is written with no exposure or tone map: the background and unlit surfaces.
    pub as_is: Vec3A,
    /// To the first surface. Infinite if there is none.
    pub distance_m: f32,
    /// That surface is a side that nobody sees, so the ray may well have started inside something.
    pub is_inside: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Surface {
    pub hit: Hit,
    /// The triangle's, on the side that was hit.
    pub normal: Vec3A,
    /// As in `Arrival`.
    pub is_inside: bool,
}

pub struct Tracer<'a> {
    pub(super) world: World<'a>,
    lamps: Lamps<'a>,
    emitters: Emitters,
    surroundings: Surroundings<'a>,
    pools: Pools,
}

/// A path on its way from the viewer to the light.
struct Path {
    ray: Ray,
    /// The share of what arrives along the ray that reaches the viewer.
    carried: Vec3A,
    /// With which the ray was picked, if the sources were also aimed at from its origin.
    density: Option<f32>,
    gaze: Gaze,
    /// How far it has come through glass, from where it was picked to its origin.
    behind_m: f32,
    /// It was aimed at a pool. It aims at no more of them, or paths would multiply without end.
    is_aimed: bool,
}

impl Path {
    fn new(origin: Vec3A, direction: Vec3A, carried: Vec3A, density: Option<f32>, gaze: Gaze) -> Self {
        let ray = Ray { origin, direction, reach_m: f32::INFINITY };
        Self { ray, carried, density, gaze, behind_m: 0.0, is_aimed: false }
    }

    /// What reaches the viewer of a source along the ray, which would be aimed at with this density.
    fn seen(&self, radiance: Vec3A, aimed: f32) -> Vec3A {
        self.carried * radiance * self.density.map_or(1.0, |density| share(density, aimed))
    }
}

impl<'a> Tracer<'a> {
    /// Leaves out the objects and lights that move.
    pub fn for_baking(scene: &'a Scene) -> Result<Self> {
        let rest = Pose::at_rest(scene);
        let only = |places: &[Option<Affine3A>], still: Vec<usize>| {
            let mut kept = vec![None; places.len()];
            still.into_iter().for_each(|index| kept[index] = places[index]);
            kept
        };
        let (objects, lights) =
            (only(rest.objects(), scene.static_objects()), only(rest.lights(), scene.static_lights()));
        Ok(Self::new(World::new(scene, &objects, rest.world_from_head().translation, false)?, &lights))
    }

    /// With everything where the pose has it, and textures in full. Meshes that deform keep their shape at rest.
    pub fn for_pictures(scene: &'a Scene, pose: &Pose) -> Result<Self> {
        Ok(Self::new(World::new(scene, pose.objects(), pose.world_from_head().translation, true)?, pose.lights()))
    }

    fn new(world: World<'a>, lights: &[Option<Affine3A>]) -> Self {
        let (lamps, surroundings) = (Lamps::new(world.scene, lights), Surroundings::new(world.scene));
        let emitters = Emitters::new(&world);
        Self { pools: Pools::new(&world, &lamps, &emitters), lamps, surroundings, emitters, world }
    }

    pub fn scene(&self) -> &'a Scene {
        self.world.scene
    }

    /// Of the objects that rays can hit.
    pub fn bounds(&self) -> Aabb {
        self.world.bounds
    }

    pub fn is_clear(&self, from: Vec3A, to: Vec3A) -> bool {
        self.world.is_clear(from, to)
    }

    /// The nearest that is not blended.
    pub fn first_surface(&self, origin: Vec3A, direction: Vec3A, reach_m: f32) -> Option<Surface> {
        let hit = self.world.unblended(Ray { origin, direction, reach_m })?;
        Some(Surface { hit, normal: self.world.point_hit(&hit).face, is_inside: self.world.side(&hit) == Side::Solid })
    }

    /// One sample of what a surface emits and reflects straight from the lamps, and its matte reflectance.
    pub fn without_bounces(&self, hit: &Hit, direction: Vec3A, random: &mut Random) -> (Vec3A, Vec3A) {
        let point = self.world.point_hit(hit);
        let finish = Finish::new(&point, -direction, false);
        if point.placed.material.unlit {
            return (emission(&point) + finish.albedo / self.scene().look.exposure, Vec3A::ZERO);
        }
        let lamps = self.lamps.pick_several(point.position, finish.normal, random).into_iter();
        let lit: Vec3A = lamps.map(|lamp| self.lamp_light(lamp, &point, point.departure(direction), &finish)).sum();
        (emission(&point) + lit, finish.diffuse)
    }

    /// One sample of the light that reaches `origin` from `direction`, which has unit length.
    pub fn arriving(&self, origin: Vec3A, direction: Vec3A, gaze: Gaze, random: &mut Random) -> Arrival {
        let density = if let Gaze::Gather { density } = gaze { Some(density) } else { None };
        self.follow(Path::new(origin, direction, Vec3A::ONE, density, gaze), random)
    }

    fn follow(&self, mut path: Path, random: &mut Random) -> Arrival {
        let mut arrival =
            Arrival { radiance: Vec3A::ZERO, as_is: Vec3A::ZERO, distance_m: f32::INFINITY, is_inside: false };
        for bounce in 0..=MOST_BOUNCES {
            let hit = if path.gaze == Gaze::Camera { self.world.seen(path.ray) } else { self.world.hit(path.ray) };
            let Some(hit) = hit else {
                self.add_surroundings(&path, &mut arrival);
                break;
            };
            if bounce == 0 {
                (arrival.distance_m, arrival.is_inside) = (hit.distance_m, self.world.side(&hit) == Side::Solid);
            }
            if !self.meet(&self.world.point_hit(&hit), hit.distance_m, &mut path, &mut arrival, random) {
                break;
            }
            // Russian roulette. Paths outlive their share, because the dimmest places are lit by late bounces alone.
            let survival = (1.5 * path.carried.max_element()).min(1.0);
            if random.f32() >= survival {
                break;
            }
            path.carried /= survival;
        }
        // One overflow would spread over a whole lightmap.
        Arrival { radiance: if arrival.radiance.is_finite() { arrival.radiance } else { Vec3A::ZERO }, ..arrival }
    }

    /// Aims at glowing surfaces, the sky's peaks and pools of light, to go with one `Gaze::Gather` ray. `density` is
    /// that of such rays. `add` gets directions and radiances that add to that ray's, without counting as samples.
    pub fn aim_at_sources(
        &self,
        origin: Vec3A,
        density: impl Fn(Vec3A) -> f32,
        random: &mut Random,
        mut add: impl FnMut(Vec3A, Vec3A),
    ) {
        self.aim_at_glow(origin, &density, random, &mut add);
        if let Some((direction, radiance)) = self.aim_at_pools(origin, &density, random) {
            add(direction, radiance);
        }
    }

    fn aim_at_glow(
        &self,
        origin: Vec3A,
        density: impl Fn(Vec3A) -> f32,
        random: &mut Random,
        mut add: impl FnMut(Vec3A, Vec3A),
    ) {
        let aims = [self.emitters.aim(&self.world, origin, random), self.surroundings.aim(origin, random)];
        for Aim { ray, radiance, density: aimed } in aims.into_iter().flatten() {
            let by_chance = density(ray.direction);
            let radiance = radiance * (share(aimed, by_chance) * by_chance / aimed);
            if strength(radiance) > 0.0 {
                add(ray.direction, radiance * passed_along(&self.world, ray));
            }
        }
    }

    fn aim_at_pools(
        &self,
        origin: Vec3A,
        density: &dyn Fn(Vec3A) -> f32,
        random: &mut Random,
    ) -> Option<(Vec3A, Vec3A)> {
        let (direction, point) = self.pools.aim(&self.world, origin, |direction| density(direction) > 0.0, random)?;
        let mut path = Path { is_aimed: true, ..Path::new(origin, direction, Vec3A::ONE, None, Gaze::Matte) };
        // What the point emits is aimed at already.
        let reflected = self.reflect(&point, &Finish::new(&point, -direction, false), &mut path, random);
        let (by_chance, aimed) = (density(direction), self.pools.density(origin, &point));
        let radiance = (reflected + self.follow(path, random).radiance) * share(aimed, by_chance) * by_chance / aimed;
        radiance.is_finite().then_some((direction, radiance))
    }

    fn add_surroundings(&self, path: &Path, arrival: &mut Arrival) {
        let scene = self.scene();
        if path.gaze != Gaze::Camera {
            let (radiance, aimed) = self.surroundings.towards(path.ray.direction);
            arrival.radiance += path.seen(radiance, aimed);
        } else if scene.sky.as_ref().is_some_and(|sky| sky.visible) {
            arrival.radiance += path.carried * self.surroundings.sky(path.ray.direction);
        } else {
            arrival.as_is += path.carried * Vec3A::from(scene.look.background);
        }
    }

    /// Adds the light that a surface sends back along the path, and sends the path on. False if it ends here.
    fn meet(
        &self,
        point: &Point,
        distance_m: f32,
        path: &mut Path,
        arrival: &mut Arrival,
        random: &mut Random,
    ) -> bool {
        let (direction, is_glossy) = (path.ray.direction, matches!(path.gaze, Gaze::Glossy | Gaze::Camera));
        let (emitted, finish) = (emission(point), Finish::new(point, -direction, is_glossy));
        if emitted != Vec3A::ZERO {
            let aimed = self.emitters.density(&self.world, point, direction, path.behind_m + distance_m);
            arrival.radiance += path.seen(emitted, aimed);
        }

        let passing = match strength(finish.passed) {
            passed if passed > 0.0 && finish.coverage > 0.0 => passed.clamp(0.1, 0.9),
            passed => f32::from(passed > 0.0),
        };
        if passing > 0.0 && random.f32() < passing {
            path.ray.origin = point.flipped().departure(Vec3A::ZERO);
            path.behind_m += distance_m;
            path.carried *= finish.passed / passing;
            return true;
        }
        path.carried *= finish.coverage / (1.0 - passing);
        if point.placed.material.unlit && is_glossy {
            match path.gaze {
                Gaze::Camera => arrival.as_is += path.carried * finish.albedo,
                _ => arrival.radiance += path.carried * finish.albedo / self.scene().look.exposure,
            }
            return false;
        }

        // Pools are not aimed at through glass.
        if let Some(density) = path.density.filter(|_| !path.is_aimed && path.behind_m == 0.0) {
            path.carried *= share(density, self.pools.density(path.ray.origin, point));
        }
        arrival.radiance += self.reflect(point, &finish, path, random);
        path.carried != Vec3A::ZERO
    }

    /// Turns the path at a surface, and returns what reaches the viewer of the light that is aimed at from there.
    fn reflect(&self, point: &Point, finish: &Finish, path: &mut Path, random: &mut Random) -> Vec3A {
        let origin = point.departure(path.ray.direction);
        let lamp = self.lamps.pick(point.position, finish.normal, random);
        let mut radiance = lamp.map_or(Vec3A::ZERO, |lamp| self.lamp_light(lamp, point, origin, finish));
        let density = |direction| finish.towards(direction).1;
        let add = |direction, arriving| {
            let (reflected, density) = finish.towards(direction);
            radiance += arriving * reflected / density;
        };
        match path.is_aimed {
            true => self.aim_at_glow(origin, density, random, add),
            false => self.aim_at_sources(origin, density, random, add),
        }
        radiance *= path.carried;

        let (onward, is_mirrored) = finish.scatter(random);
        let (reflected, density) = finish.towards(onward);
        let carried = if density > 0.0 { path.carried * reflected / density } else { Vec3A::ZERO };
        let gaze = if is_mirrored { Gaze::Glossy } else { Gaze::Matte };
        *path = Path { is_aimed: path.is_aimed, ..Path::new(origin, onward, carried, Some(density), gaze) };
        radiance
    }

    fn lamp_light(&self, (light, incident): Lamp, point: &Point, origin: Vec3A, finish: &Finish) -> Vec3A {
        let shadow = light.shadow.filter(|_| self.scene().objects[point.object].receives_shadows);
        let ray = |near_m| Ray { origin, direction: incident.to_light, reach_m: incident.distance_m - near_m };
        let is_shadowed = shadow.is_some_and(|shadow| self.world.is_shadowed(ray(shadow.near_m), shadow.caster_layers));
        if is_shadowed { Vec3A::ZERO } else { finish.towards(incident.to_light).0 * incident.illuminance }
    }
}
