//! What the shadow cache saves. `fast_path` shows that it never goes stale.

use std::rc::Rc;

use glam::{Vec3, vec3};
use vrlab::{config::Config, plan::Eye, scene::Scene};

use crate::harness::*;

const PEBBLE: usize = 1;
/// Long enough for a caster that has stopped to count as still.
const SETTLING_FRAMES: usize = 3;

/// A small caster and a large one under a light of each kind.
fn yard() -> Scene {
    let mut scene = Scene::default();
    scene.floor(10.0);
    scene.object(cube(0.3), chalk(), at(1.0, 0.6, 0.5));
    scene.object(cube(0.8), material(tint(0), 0.0, 0.6), at(-0.5, 0.9, -0.3));
    for ((_, kind), from) in KINDS.into_iter().zip([vec3(-2.0, 3.0, -1.0), vec3(2.0, 3.0, -1.5), vec3(0.2, 2.0, -2.0)])
    {
        scene.light_towards(kind, from, Vec3::ZERO);
    }
    scene.look.exposure = 0.4;
    scene
}

fn eyes() -> [Eye; 2] {
    headset(aim(vec3(0.3, 3.0, 2.2), Vec3::ZERO))
}

/// Draws and texels.
fn shadow_work(rig: &mut Rig) -> (usize, usize) {
    rig.submit(&eyes());
    let stats = rig.renderer.stats();
    (stats.shadow_draws, stats.shadow_texels)
}

#[test]
fn a_still_scene_draws_no_shadows() {
    let scene = yard();
    for config in [plain(), Config::default()] {
        let mut rig = Rig::new(&scene, &config);
        assert!(shadow_work(&mut rig).0 >= 3);
        assert_eq!(shadow_work(&mut rig), (0, 0));

        rig.pose.place_object(PEBBLE, Some(at(1.0, 0.6, 0.8)));
        assert_ne!(shadow_work(&mut rig), (0, 0));
        (0..SETTLING_FRAMES).for_each(|_| rig.submit(&eyes()));
        // An animation places its objects in every frame, also while they rest.
        rig.pose.place_object(PEBBLE, Some(at(1.0, 0.6, 0.8)));
        assert_eq!(shadow_work(&mut rig), (0, 0));
    }
}

#[test]
fn a_moving_caster_costs_only_the_texels_around_it() {
    let scene = yard();
    let mut rig = Rig::new(&scene, &plain());
    let (_, all_texels) = shadow_work(&mut rig);
    for frame in 1..=6 {
        rig.pose.place_object(PEBBLE, Some(at(1.0, 0.6, 0.5 + 0.05 * frame as f32)));
        let (_, texels) = shadow_work(&mut rig);
        // In the first frame it may be taken out of the cache.
        assert!(frame == 1 || (1..all_texels / 50).contains(&texels), "{texels} of {all_texels} in frame {frame}");
    }
    rig.check_shadows("moved", &eyes(), 0..3);
}

#[test]
fn the_reference_caches_nothing() {
    let scene = yard();
    let mut rig = Rig::new(&scene, &reference(&plain()));
    let first = shadow_work(&mut rig);
    assert!(first.0 > 0 && shadow_work(&mut rig) == first);
}

#[test]
fn a_scene_loaded_again_looks_the_same_and_takes_no_more_memory() {
    let (first, mut second) = (yard(), yard());
    second.object(sphere(0.5, 32), chalk(), at(0.0, 2.0, 0.0));
    second.lights.swap_remove(0);
    let validated = Rc::new(ValidatedGpu::open());
    let [before, between, after] = [&first, &second, &first].map(|scene| {
        let mut rig = Rig::on(validated.clone(), scene, &plain(), SIZE_PX, 2).unwrap();
        rig.check_shadows("loaded", &eyes(), 0..2);
        (rig.draw(&eyes()), validated.gpu.reserved_bytes())
    });
    assert!(after.0 == before.0 && between.0 != before.0);
    assert!(after.1 <= before.1, "memory grew from {} to {} bytes", before.1, after.1);
}

#[test]
fn a_light_that_comes_back_has_lost_the_shadow_of_what_left_meanwhile() {
    let scene = yard();
    let mut rig = Rig::new(&scene, &plain());
    let home = rig.pose.lights()[0];
    rig.submit(&eyes());
    // Out of view and out of range, so that its tiles are not touched.
    rig.pose.place_light(0, Some(at(0.0, 0.0, 500.0)));
    rig.pose.place_object(PEBBLE, None);
    rig.submit(&eyes());
    rig.pose.place_light(0, home);

    let mut fresh = Rig::new(&scene, &reference(&plain()));
    fresh.pose = rig.pose.clone();
    assert_alike("back", &rig.draw(&eyes()), &fresh.draw(&eyes()), Tolerance::ONE_LEVEL);
}
