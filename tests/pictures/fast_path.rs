//! Culling, light bins, the shadow cache and smaller tiles against `debug.reference`, which has none of them.

use fastrand::Rng;
use glam::{Affine3A, UVec2, Vec3, vec3};
use image::RgbImage;
use nv_flip::{DEFAULT_PIXELS_PER_DEGREE, FlipImageRgb8};
use vrlab::{
    config::{Config, ShadowFilter, Tonemap},
    plan::Eye,
    scene::{AlphaMode, LightKind, Material, Pose, Scene, Shadow},
};

use crate::harness::*;

const ROOM_MIN: Vec3 = vec3(-4.0, 0.2, -4.0);
const ROOM_MAX: Vec3 = vec3(4.0, 2.0, 4.0);

/// Things of every kind that the planner treats differently, strewn over a floor, which is object 0.
fn jumble(rng: &mut Rng) -> Scene {
    let mut scene = Scene::default();
    scene.look.ambient = Vec3::splat(0.03);
    scene.look.background = vec3(0.0, 0.02, 0.05);
    scene.floor(40.0);
    let holes = Some(scene.map(4, |x, y| [255, 255, 255, if (x + y) % 2 == 0 { 255 } else { 0 }]));
    let leaf =
        Material { alpha: AlphaMode::Mask { cutoff: 0.5 }, base_color_map: holes, double_sided: true, ..chalk() };
    let glass = Material { alpha: AlphaMode::Blend, base_color: tint(2).extend(0.4), ..chalk() };
    let kinds = [
        (cube(0.6), material(tint(0), 0.0, 0.6)),
        (sphere(0.4, 24), material(tint(1), 0.5, 0.5)),
        (block(vec3(3.0, 0.15, 0.2)), chalk()),
        (plane(1.2, 1.2), leaf),
        (plane(0.8, 0.8), glass),
    ];
    for (mesh, material) in kinds {
        let first = scene.object(mesh, material, somewhere(rng));
        for copy in 1..7 {
            let scale = Affine3A::from_scale(vec3(if copy == 3 { -1.0 } else { 1.0 }, between(rng, 0.6, 1.5), 1.0));
            let object = scene.copy(first, somewhere(rng) * scale);
            scene.objects[object].layers = rng.u32(1..4);
            scene.objects[object].casts_shadows = copy != 5;
        }
    }

    scene.light(LightKind::Sun, Vec3::splat(0.8), aim(vec3(1.0, 2.0, 0.5), Vec3::ZERO));
    // More than one word of a bin holds.
    for index in 0..36 {
        let (range_m, outer_rad) = (between(rng, 1.5, if index < 8 { 8.0 } else { 3.0 }), between(rng, 0.2, 1.3));
        let spot = LightKind::Spot { range_m, inner_rad: 0.8 * outer_rad, outer_rad };
        let kind = if index % 3 == 0 { LightKind::Point { range_m } } else { spot };
        let light = scene.light(kind, 8.0 * tint(index), overhead(rng));
        scene.lights[light].shadow = (index < 8).then(|| Shadow { caster_layers: rng.u32(1..4), ..Shadow::default() });
    }
    scene
}

/// Lavapipe takes a centroid from the samples that pass the depth test, so with MSAA a silhouette depends on the order
/// of draws. Culling reorders instanced draws, but not single objects.
fn prevent_instancing(scene: &mut Scene) {
    scene.meshes = scene.objects.iter().map(|object| scene.meshes[object.mesh].clone()).collect();
    scene.objects.iter_mut().enumerate().for_each(|(index, object)| object.mesh = index);
}

fn somewhere(rng: &mut Rng) -> Affine3A {
    Affine3A::from_translation(random_point(rng, ROOM_MIN, ROOM_MAX)) * random_turn(rng)
}

fn overhead(rng: &mut Rng) -> Affine3A {
    let from = random_point(rng, ROOM_MIN, ROOM_MAX) + Vec3::Y;
    aim(from, from + random_point(rng, vec3(-1.0, -1.0, -1.0), vec3(1.0, -0.5, 1.0)))
}

/// An object or a light, which at random times starts, stops, jumps, leaves and comes back.
struct Actor {
    place: Affine3A,
    step: Option<Affine3A>,
    is_present: bool,
}

impl Actor {
    /// Returns whether anything has changed.
    fn advance(&mut self, rng: &mut Rng, new_place: fn(&mut Rng) -> Affine3A) -> bool {
        let stride = random_point(rng, Vec3::splat(-0.1), Vec3::splat(0.1));
        match (rng.u32(0..100), self.step) {
            (0..2, None) => self.step = Some(Affine3A::from_translation(stride) * Affine3A::from_rotation_y(stride.x)),
            (0..20, Some(_)) => self.step = None,
            (20, _) => self.place = new_place(rng),
            (21, _) => self.is_present = false,
            (22..32, _) if !self.is_present => self.is_present = true,
            (_, None) => return false,
            (_, Some(step)) => self.place *= step,
        }
        true
    }

    fn placed(&self) -> Option<Affine3A> {
        self.is_present.then_some(self.place)
    }
}

/// A random sequence of frames.
struct Play {
    rng: Rng,
    pose: Pose,
    objects: Vec<Actor>,
    lights: Vec<Actor>,
    head: Vec3,
    gaze: Vec3,
}

impl Play {
    fn new(scene: &Scene, rng: Rng) -> Self {
        let pose = Pose::at_rest(scene);
        let cast = |places: &[Option<Affine3A>]| {
            places.iter().flatten().map(|&place| Actor { place, step: None, is_present: true }).collect()
        };
        let (objects, lights) = (cast(pose.objects()), cast(pose.lights()));
        Self { rng, pose, objects, lights, head: vec3(0.0, 2.5, 3.0), gaze: Vec3::ZERO }
    }

    fn advance(&mut self) -> [Eye; 2] {
        let rng = &mut self.rng;
        for (object, actor) in self.objects.iter_mut().enumerate().skip(1) {
            if actor.advance(rng, somewhere) {
                self.pose.place_object(object, actor.placed());
            }
        }
        for (light, actor) in self.lights.iter_mut().enumerate() {
            if actor.advance(rng, overhead) {
                self.pose.place_light(light, actor.placed());
            }
        }
        // Looking away and back finds tiles that went stale while they were out of sight.
        match rng.u32(0..10) {
            0 => self.head = random_point(rng, ROOM_MIN, ROOM_MAX) + Vec3::Y * 0.8,
            1..4 => self.gaze = random_point(rng, ROOM_MIN, ROOM_MAX).with_y(0.0),
            4..8 => self.head += random_point(rng, Vec3::splat(-0.15), Vec3::splat(0.15)),
            _ => {}
        }
        random_headset(rng, aim(self.head, self.gaze))
    }
}

/// Runs one sequence through both renderers, and has `judge` compare the fast picture with the reference's.
fn play(seed: u64, frames: u32, config: &Config, size_px: UVec2, judge: impl Fn(&str, &RgbImage, &RgbImage)) {
    let mut rng = Rng::with_seed(seed);
    let mut scene = jumble(&mut rng);
    if config.image.msaa > 1 {
        prevent_instancing(&mut scene);
    }
    let mut play = Play::new(&scene, rng);
    let mut rigs = [config, &reference(config)].map(|config| Rig::sized(&scene, config, size_px));
    let mut saved = [false; 3];
    for frame in 0..frames {
        let eyes = play.advance();
        let [fast, slow] = rigs.each_mut().map(|rig| {
            rig.pose = play.pose.clone();
            rig.draw(&eyes)
        });
        judge(&format!("seed {seed}, frame {frame}"), &fast, &slow);

        let [fast, slow] = rigs.each_ref().map(|rig| rig.renderer.stats());
        saved[0] |= fast.visible_objects < slow.visible_objects;
        saved[1] |= fast.visible_lights < slow.visible_lights;
        saved[2] |= fast.shadow_texels < slow.shadow_texels / 2;
    }
    assert_eq!(saved, [true; 3], "the sequence must cull objects, cull lights and use the cache");
}

fn play_pinned(seeds: impl IntoIterator<Item = u64>, change: impl FnOnce(&mut Config)) {
    let mut config = plain_with(change);
    config.image.tonemap = Tonemap::Reinhard;
    let shadows = &mut config.shadows;
    (shadows.atlas_size, shadows.spot_size, shadows.point_size, shadows.sun_size) = (1536, 256, 128, 256);
    shadows.cascades_m = vec![3.0, 6.0, 12.0, 24.0];
    for seed in seeds {
        play(seed, 60, &config, UVec2::new(100, 90), |label, fast, slow| {
            assert_alike(label, fast, slow, Tolerance::ONE_LEVEL);
        });
    }
}

#[test]
fn with_tiles_pinned_every_frame_is_within_one_level() {
    play_pinned(1..=3, |_| {});
}

#[test]
fn with_multisampling_and_the_wide_filter_every_frame_is_within_one_level() {
    play_pinned([4], |config| (config.image.msaa, config.shadows.filter) = (4, ShadowFilter::Gaussian5x5));
}

#[test]
fn with_automatic_tiles_and_detail_the_difference_is_hard_to_see() {
    let mut config = Config::default();
    (config.image.dither, config.image.tonemap) = (false, Tonemap::Reinhard);
    play(5, 8, &config, UVec2::new(256, 288), |label, fast, slow| {
        let [of_fast, of_slow] = [fast, slow].map(|it| FlipImageRgb8::with_data(it.width(), it.height(), it));
        let flip = nv_flip::flip(of_slow, of_fast, DEFAULT_PIXELS_PER_DEGREE).to_vec();
        let errors = ErrorMap::from_raw(fast.width(), fast.height(), flip).unwrap();
        Tolerance { mean: 0.02, region: 0.15, region_px: 32 }.assert_kept(label, &errors, fast, slow);
    });
}
