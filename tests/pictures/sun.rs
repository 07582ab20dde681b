//! The sun's cascades and its fixed area.

use fastrand::Rng;
use glam::{Affine3A, UVec2, Vec2, Vec3, vec2, vec3};
use vrlab::scene::{LightKind, Pose, Scene, Shadow};

use crate::harness::*;

#[test]
fn shadows_are_right_in_every_cascade_however_many_there_are() {
    let mut scene = Scene::default();
    scene.floor(200.0);
    // Each block hangs in front of a wall, and each pair is as large on the screen as the one before.
    for (index, distance_m) in [3.0, 8.0, 22.0, 55.0].into_iter().enumerate() {
        let turn = Affine3A::from_rotation_y(0.48 - 0.32 * index as f32);
        let place = at(0.0, 1.6, 0.0) * turn * Affine3A::from_scale(Vec3::splat(distance_m)) * at(0.0, 0.2, -1.0);
        scene.object(block(vec3(0.28, 0.36, 0.01)), material(tint(index), 0.0, 1.0), place);
        scene.object(block(vec3(0.18, 0.14, 0.01)), chalk(), place * at(0.0, 0.1, 0.16));
    }
    let sun = scene.light_towards(LightKind::Sun, vec3(0.0, 1.0, 1.0), Vec3::ZERO);
    let eyes = headset(at(0.0, 1.6, 0.0));
    for cascades_m in [vec![5.0, 12.6, 31.7, 80.0], vec![6.0, 25.0, 80.0], vec![10.0, 80.0]] {
        let label = format!("{} cascades", cascades_m.len());
        let config = plain_with(|config| config.shadows.cascades_m = cascades_m);
        Rig::new(&scene, &config).with_edges_within(3).check_shadows(&label, &eyes, [sun]);
    }
}

#[test]
fn a_caster_far_outside_a_cascade_still_shadows_it() {
    let mut scene = Scene::default();
    scene.floor(12.0);
    scene.object(cube(1.0), chalk(), at(100.0, 300.0, 0.0));
    let sun = scene.light_towards(LightKind::Sun, vec3(1.0, 3.0, 0.0), Vec3::ZERO);
    let config = plain_with(|config| config.shadows.cascades_m = vec![8.0]);
    Rig::new(&scene, &config).check_shadows("cloud", &headset(aim(vec3(0.0, 2.0, 1.5), Vec3::ZERO)), [sun]);
}

/// Texels are several pixels wide, so a map that slid by part of one would move every edge.
#[test]
fn shadows_stand_still_while_the_head_moves() {
    let mut scene = Scene::default();
    // Rough enough to look the same from every place of the head.
    scene.floor(8.0);
    scene.object(cube(0.6), chalk(), at(0.9, 3.0, 0.6) * Affine3A::from_rotation_y(0.5));
    let sun = scene.light_towards(LightKind::Sun, vec3(0.3, 1.0, 0.2), Vec3::ZERO);
    let mut rig = Rig::new(&scene, &plain_with(|config| config.shadows.sun_size = 256));
    let eyes_at = |head| eyes_over(head, Vec2::splat(-0.8), Vec2::splat(0.8));

    let start = vec3(-0.7, 1.5, -0.5);
    rig.expect(&eyes_at(start)).assert_shows_shadow_of(sun);
    let first = rig.draw(&eyes_at(start));
    for step in 1..=12 {
        let head = start + vec3(0.137, 0.021, 0.093) * step as f32;
        assert_alike(&format!("step {step}"), &rig.draw(&eyes_at(head)), &first, Tolerance::ONE_LEVEL);
    }
}

const WALK_TILE_TEXELS: u32 = 256;

/// Walks 8 m through scattered blocks, holding each frame to the reference's. Returns each frame's shadow work, in
/// tiles, from the second on.
fn walk(atlas_texels: u32, step_m: f32, mut meanwhile: impl FnMut(&mut Pose)) -> Vec<f32> {
    let (mut scene, mut rng) = (Scene::default(), Rng::with_seed(1));
    scene.floor(40.0);
    let first = scene.object(cube(0.4), chalk(), at(0.0, 0.5, 0.0));
    for _ in 0..200 {
        let place = random_point(&mut rng, vec3(-8.0, 0.3, -6.0), vec3(8.0, 1.0, 6.0));
        scene.copy(first, Affine3A::from_translation(place) * random_turn(&mut rng));
    }
    scene.light_towards(LightKind::Sun, vec3(0.3, 1.0, 0.5), Vec3::ZERO);
    let config = plain_with(|config| {
        let shadows = &mut config.shadows;
        (shadows.atlas_size, shadows.sun_size, shadows.cascades_m) =
            (atlas_texels, WALK_TILE_TEXELS, vec![4.0, 6.0, 9.0, 20.0]);
    });
    let mut rigs = [&config, &reference(&config)].map(|config| Rig::sized(&scene, config, UVec2::new(80, 70)));
    let frame = |step| {
        let head = vec3(-4.0 + step_m * step as f32, 2.0, 0.0);
        meanwhile(&mut rigs[0].pose);
        rigs[1].pose = rigs[0].pose.clone();
        let [fast, slow] = rigs.each_mut().map(|rig| rig.draw(&headset(aim(head, head + vec3(1.0, -2.0, 0.3)))));
        // The two centre their maps apart, so an edge may round to another texel.
        assert_alike(&format!("step {step}"), &fast, &slow, Tolerance::ROUNDING);
        rigs[0].renderer.stats().shadow_texels as f32 / WALK_TILE_TEXELS.pow(2) as f32
    };
    (0..(8.0 / step_m) as u32).map(frame).collect::<Vec<_>>().split_off(1)
}

#[test]
fn a_walk_redraws_the_cascades_a_little_in_each_frame() {
    let tiles = walk(2048, 0.04, |_| {});
    assert!(tiles.iter().sum::<f32>() > 12.0, "the cascades must move: {tiles:?}");
    assert!(tiles.iter().all(|&tiles| tiles < 0.3), "{tiles:?}");
}

#[test]
fn with_no_spare_tile_a_cascade_moves_at_once() {
    let tiles = walk(2 * WALK_TILE_TEXELS, 0.2, |_| {});
    assert!(tiles.contains(&1.0) && tiles.iter().all(|tiles| tiles.fract() == 0.0), "{tiles:?}");
}

#[test]
fn a_cascade_that_is_drawn_ahead_misses_no_change() {
    let (mut rng, mut frame) = (Rng::with_seed(2), 0);
    let tiles = walk(2048, 0.08, |pose| {
        frame += 1;
        // The first keeps moving, and now and then a still one goes.
        pose.place_object(1, Some(at(0.08 * frame as f32 - 3.0, 0.5, 0.0)));
        if frame % 9 == 0 {
            pose.place_object(rng.usize(2..200), None);
        }
    });
    assert!(tiles.iter().any(|tiles| (0.1..0.9).contains(tiles)), "{tiles:?}");
}

/// Steps slowly towards a block's shadow, which lies just beyond the first cascade's map. `change` comes when most of
/// that map's successor is drawn. Returns the shadow work of that frame, in tiles.
fn creep(cascades_m: &[f32], mut change: impl FnMut(&mut Pose)) -> f32 {
    let mut scene = Scene::default();
    scene.floor(20.0);
    scene.object(cube(0.1), chalk(), at(5.45, 0.3, 0.0));
    scene.light_towards(LightKind::Sun, Vec3::Y, Vec3::ZERO);
    let spot = LightKind::Spot { inner_rad: 0.3, outer_rad: 0.5, range_m: 5.0 };
    let spot = scene.light_towards(spot, vec3(5.0, 2.0, 0.0), vec3(5.5, 0.0, 0.0));
    let config = plain_with(|config| {
        let shadows = &mut config.shadows;
        (shadows.sun_size, shadows.spot_size) = (WALK_TILE_TEXELS, WALK_TILE_TEXELS);
        (shadows.atlas_size, shadows.cascades_m, shadows.adaptive) = (2 * WALK_TILE_TEXELS, cascades_m.into(), false);
    });
    let [mut fast, mut slow] = [&config, &reference(&config)].map(|config| Rig::new(&scene, config));
    let eyes_at = |x_m| eyes_over(vec3(x_m, 0.5, 0.0), vec2(5.0, -0.5), vec2(6.0, 0.5));
    let tiles = |rig: &Rig| rig.renderer.stats().shadow_texels as f32 / WALK_TILE_TEXELS.pow(2) as f32;
    fast.pose.place_light(spot, None);
    for x_m in [0.0].into_iter().chain([0.55; 26]) {
        fast.draw(&eyes_at(x_m));
    }
    assert!((0.01..0.1).contains(&tiles(&fast)), "a successor must be under way");

    change(&mut fast.pose);
    slow.pose = fast.pose.clone();
    fast.draw(&eyes_at(0.55));
    let at_the_change = tiles(&fast);
    fast.draw(&eyes_at(1.0));
    assert_alike("near the block", &fast.draw(&eyes_at(1.8)), &slow.draw(&eyes_at(1.8)), Tolerance::ROUNDING);
    at_the_change
}

#[test]
fn a_caster_that_only_the_successor_held_leaves_no_shadow() {
    let tiles = creep(&[4.0], |pose| pose.place_object(1, None));
    assert!(tiles < 0.1, "the map in use must not have held it: {tiles}");
}

#[test]
fn a_new_light_takes_the_successors_room_and_no_cascade_is_drawn_again() {
    let light_up = |pose: &mut Pose| pose.place_light(1, Some(aim(vec3(5.0, 2.0, 0.0), vec3(5.5, 0.0, 0.0))));
    assert_eq!(creep(&[4.0, 6.0, 9.0], light_up), 1.0);
}

/// A shadow's straight edge runs from the first cascade into the second, where it is softer.
#[test]
fn one_cascade_fades_into_the_next() {
    let mut scene = Scene::default();
    scene.floor(40.0);
    scene.object(plane(40.0, 4.0), chalk(), at(0.0, 3.0, -2.0));
    scene.light_towards(LightKind::Sun, Vec3::Y, Vec3::ZERO);
    let config = plain_with(|config| (config.shadows.sun_size, config.shadows.cascades_m) = (256, vec![5.0, 15.0]));
    let picture = Rig::new(&scene, &config).draw(&eyes_over(Vec3::Y, vec2(2.0, -0.4), vec2(6.5, 0.4)));

    let eye = eye_of(&picture, 0);
    let change = |from: u32, to: u32| {
        (0..eye.height()).map(|y| (linear(eye[(from, y)]).x - linear(eye[(to, y)]).x).abs()).fold(0.0, f64::max)
    };
    let in_all = change(0, eye.width() - 1);
    let at_once = (1..eye.width()).map(|x| change(x - 1, x)).fold(0.0, f64::max);
    let claim = format!("of a change of {in_all:.3} along the edge, {at_once:.3} comes in one pixel");
    assert_shows("edge", &picture, in_all > 0.08 && at_once < in_all / 4.0, &claim);
}

#[test]
fn a_fixed_area_shadows_only_what_is_in_it_wherever_the_viewer_is() {
    let mut scene = Scene::default();
    scene.floor(400.0);
    let inside = scene.object(cube(0.7), chalk(), at(-1.0, 1.0, 0.0));
    scene.copy(inside, at(2.0, 1.0, 0.0));
    let sun = scene.light_towards(LightKind::Sun, vec3(-1.0, 5.0, -3.0), vec3(-1.0, 0.0, 0.0));
    scene.lights[sun].shadow = Some(Shadow { fixed_area_m: Some([3.0, 12.0]), ..Shadow::default() });

    let mut rig = Rig::new(&scene, &plain());
    let (min_m, max_m) = (Vec2::new(-2.5, -2.5), Vec2::new(3.5, 2.5));
    rig.check_shadows("near", &eyes_over(vec3(0.5, 4.0, -1.0), min_m, max_m), [sun]);
    rig.check_shadows("beyond the last cascade", &eyes_over(vec3(0.5, 120.0, -1.0), min_m, max_m), [sun]);
    assert_eq!(rig.renderer.stats().shadow_draws, 0, "the map must not follow the viewer");
}
