//! Many shadowed lights: how tiles are sized, and what happens when they run out.

use std::rc::Rc;

use fastrand::Rng;
use glam::{Affine3A, UVec2, Vec2, Vec3, vec3};
use vrlab::{
    config::Config,
    plan::Eye,
    scene::{LightKind, Scene},
};

use crate::harness::*;

const SMALLEST_TILE_PX: u32 = 64;
const BOOTH_SPOT: LightKind = LightKind::Spot { range_m: 1.6, inner_rad: 0.45, outer_rad: 0.55 };
const BOOTH_POINT: LightKind = LightKind::Point { range_m: 1.1 };
/// Few texels cover a booth, so penumbrae are wider than the oracle allows for.
const COARSE: Tolerance = Tolerance { mean: 0.8, region: 6.0, region_px: 4 };

/// A square metre for each light, with a card under it that no other booth has in the same place.
/// The cards face down, so the eyes see through them to their shadows.
fn booths(count: usize, kind_of: impl Fn(usize) -> LightKind) -> Scene {
    let mut scene = Scene::default();
    let mut rng = Rng::with_seed(4);
    scene.floor(2.0 * side_of(count) as f32);
    for (index, cell) in cells(side_of(count), 1.0).take(count).enumerate() {
        scene.light(kind_of(index), 1.8 * tint(index), down_from(cell + Vec3::Y * 0.8));
        let card = cell + random_point(&mut rng, vec3(-0.06, 0.4, -0.06), vec3(0.06, 0.4, 0.06));
        let place = aim(card, card + Vec3::Z) * Affine3A::from_rotation_z(std::f32::consts::PI);
        if index == 0 {
            scene.object(plane(0.2, 0.2), chalk(), place)
        } else {
            scene.copy(1, place)
        };
    }
    scene
}

fn side_of(count: usize) -> usize {
    (count - 1).isqrt() + 1
}

/// A rig and eyes that give each booth 24 pixels a side.
fn survey<'a>(scene: &'a Scene, config: &Config) -> (Rig<'a>, [Eye; 2]) {
    let side = side_of(scene.lights.len());
    let half_m = Vec2::splat(side as f32 / 2.0);
    let eyes = eyes_over(vec3(0.3, 0.7 * side as f32, 0.2), -half_m, half_m);
    (Rig::sized(scene, config, UVec2::splat(24 * side as u32)), eyes)
}

/// Returns each light's tile size.
#[track_caller]
fn check_every_shadow(scene: &Scene, config: &Config) -> Vec<u32> {
    take_warnings();
    let (mut rig, eyes) = survey(scene, config);
    let (lights, expected) = (0..scene.lights.len(), rig.expect(&eyes));
    expected.assert_met("booths", &rig.draw(&eyes), COARSE);
    lights.clone().for_each(|light| expected.assert_shows_shadow_of(light));
    let stats = rig.renderer.stats();
    assert_eq!((stats.shadowed_lights, stats.faded_lights), (lights.len(), 0));
    assert_eq!(take_warnings(), [""; 0]);
    lights.map(|light| rig.renderer.tile_size_px(light).unwrap()).collect()
}

fn adaptive(atlas_size: u32) -> Config {
    plain_with(|config| (config.shadows.adaptive, config.shadows.atlas_size) = (true, atlas_size))
}

fn mixed(index: usize) -> LightKind {
    if index % 4 == 3 { BOOTH_POINT } else { BOOTH_SPOT }
}

#[test]
fn eighteen_spots_all_have_full_tiles() {
    assert_eq!(check_every_shadow(&booths(18, |_| BOOTH_SPOT), &plain()), [1024; 18]);
}

#[test]
fn each_of_256_lights_in_view_casts_its_own_shadow() {
    check_every_shadow(&booths(256, mixed), &plain_with(|config| config.shadows.adaptive = true));
}

/// Shaders read this many maps from another kind of buffer.
#[test]
fn each_of_256_point_lights_casts_its_own_shadow() {
    check_every_shadow(&booths(256, |_| BOOTH_POINT), &plain_with(|config| config.shadows.adaptive = true));
}

#[test]
fn a_full_atlas_shrinks_its_tiles_and_keeps_every_shadow() {
    let config = plain_with(|config| config.shadows.atlas_size = 512);
    assert_eq!(check_every_shadow(&booths(64, |_| BOOTH_SPOT), &config), [SMALLEST_TILE_PX; 64]);
}

#[test]
fn an_overfull_atlas_drops_the_same_few_shadows_and_says_so_once() {
    for count in [65, 72] {
        take_warnings();
        let scene = booths(count, |_| BOOTH_SPOT);
        let (mut rig, eyes) = survey(&scene, &adaptive(512));
        let losers = |rig: &Rig| (0..count).filter(|&light| rig.renderer.tile_size_px(light).is_none()).collect();
        let picture = rig.draw(&eyes);
        let first_losers: Vec<_> = losers(&rig);
        assert_eq!((first_losers.len(), rig.renderer.stats().faded_lights), (count - 64, count - 64));

        let mut as_drawn = scene.clone();
        first_losers.iter().for_each(|&light| as_drawn.lights[light].shadow = None);
        let eye_px = UVec2::new(picture.width() / 2, picture.height());
        expect_at_rest(&as_drawn, &eyes, eye_px).assert_met(&format!("{count} lights"), &picture, COARSE);

        let mut rng = Rng::with_seed(18);
        for frame in 0..12 {
            let sway = Affine3A::from_translation(random_point(&mut rng, Vec3::splat(-0.3), Vec3::splat(0.3)));
            rig.submit(&eyes.map(|eye| Eye { world_from_eye: sway * eye.world_from_eye, ..eye }));
            assert_eq!(losers(&rig), first_losers, "in frame {frame}");
        }
        let warnings = take_warnings();
        let names = |light: &usize| warnings[0].contains(&scene.lights[*light].name);
        assert!(warnings.len() == 1 && first_losers.iter().any(names), "{warnings:?} about {first_losers:?}");
    }
}

#[test]
fn a_shadow_that_loses_its_tiles_fades_out() {
    // Ten point lights fit. The one that comes late is the nearest.
    const LATE: usize = 10;
    let scene = booths(11, |_| BOOTH_POINT);
    let (mut rig, eyes) = survey(&scene, &adaptive(512));
    let place = rig.pose.lights()[LATE];
    rig.pose.place_light(LATE, None);
    rig.submit(&eyes);
    rig.pose.place_light(LATE, place);

    let mut frames = Vec::new();
    while rig.renderer.tile_size_px(LATE).is_none() {
        assert!(frames.len() < 100, "the late light never gets its tiles");
        frames.push(rig.draw(&eyes).pixels().map(|&pixel| linear(pixel).element_sum()).sum::<f64>());
    }
    // In the last frame the late light's shadow starts to fade in.
    frames.pop();
    let gains: Vec<_> = frames.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let in_all: f64 = gains.iter().sum();
    assert!(in_all > 1.0 && gains.iter().all(|gain| (0.0..in_all / 5.0).contains(gain)), "light gained: {gains:?}");
}

#[test]
fn no_shadow_past_256_is_lost_in_silence() {
    take_warnings();
    let scene = booths(257, |_| BOOTH_SPOT);
    let (mut rig, eyes) = survey(&scene, &plain_with(|config| config.shadows.adaptive = true));
    rig.submit(&eyes);
    let stats = rig.renderer.stats();
    assert!(stats.shadowed_lights >= 256 && stats.shadowed_lights + stats.faded_lights == 257, "{stats:?}");
    assert_eq!(take_warnings().len(), stats.faded_lights);
}

#[test]
fn tile_sizes_follow_distance_but_not_turning_or_swaying() {
    let scene = booths(81, mixed);
    let mut rig = Rig::sized(&scene, &adaptive(4096), UVec2::splat(256));
    let head = vec3(-3.0, 1.2, -3.0);
    let mut rng = Rng::with_seed(17);
    let mut sizes_px = vec![None; scene.lights.len()];
    for frame in 0..24 {
        let sway = random_point(&mut rng, Vec3::splat(-0.01), Vec3::splat(0.01));
        let turn = Affine3A::from_rotation_y(frame as f32 * 0.55) * Affine3A::from_rotation_x(-0.5);
        rig.submit(&headset(Affine3A::from_translation(head + sway) * turn));
        for (light, first_px) in sizes_px.iter_mut().enumerate() {
            if let Some(size_px) = rig.renderer.tile_size_px(light) {
                assert_eq!(size_px, *first_px.get_or_insert(size_px), "light {light} in frame {frame}");
            }
        }
    }
    let [near_px, far_px] = [10, 80].map(|spot| sizes_px[spot].expect("every light was seen"));
    assert!(near_px > far_px, "the near light has {near_px} px and the far one {far_px}");
}

#[test]
fn swaying_where_a_tile_changed_size_does_not_change_it_back() {
    const STEP_M: f32 = 0.05;
    let scene = booths(1, |_| BOOTH_SPOT);
    let mut rig = Rig::new(&scene, &adaptive(1024));
    let mut size_at = |step: u32| {
        rig.submit(&headset(down_from(Vec3::Y * (1.5 + STEP_M * step as f32))));
        rig.renderer.tile_size_px(0)
    };
    let near_px = size_at(0);
    let changed_at = (1..100).find(|&step| size_at(step) != near_px).expect("the tile shrinks with distance");
    let far_px = size_at(changed_at);
    for step in [changed_at - 1, changed_at + 1, changed_at - 2] {
        assert_eq!(size_at(step), far_px);
    }
}

#[test]
fn lights_that_reach_nothing_in_view_draw_nothing() {
    let scene = booths(16, mixed);
    let mut rig = Rig::new(&scene, &plain());
    rig.submit(&headset(aim(vec3(0.0, 1.0, 5.0), vec3(0.0, 1.0, 9.0))));
    let away = rig.renderer.stats();
    assert_eq!((away.visible_lights, away.shadow_draws, away.shadow_texels), (0, 0, 0));
    rig.submit(&headset(aim(vec3(0.0, 1.0, 5.0), Vec3::ZERO)));
    assert!(rig.renderer.stats().shadow_draws >= 16);
}

#[test]
fn the_default_atlas_and_its_cache_fit_in_512_mib() {
    let reserved_mib = |scene: &Scene| {
        let mut rig = Rig::on(Rc::new(ValidatedGpu::open()), scene, &Config::default(), SIZE_PX, 2).unwrap();
        // A cache is of use only once something moves.
        for height_m in [0.3, 0.4] {
            rig.pose.place_object(1, Some(at(0.0, height_m, 0.0)));
            rig.submit(&headset(down_from(vec3(0.0, 1.5, 0.0))));
        }
        rig.validated.gpu.reserved_bytes() >> 20
    };
    let scene = booths(256, |_| BOOTH_POINT);
    let shadows_mib = reserved_mib(&scene) - reserved_mib(&without_shadows(scene));
    assert!((64..=512).contains(&shadows_mib), "shadows take {shadows_mib} MiB");
}
