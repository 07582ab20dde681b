//! What the shadow cache saves. `fast_path` shows that it never goes stale.

use std::rc::Rc;

use glam::{Vec3, vec3};
use vrlab::{
    config::Config,
    plan::Eye,
    scene::{Light, Motion, Scene},
};

use crate::{files::scene_file, harness::*};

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

#[test]
fn the_torch_takes_the_work_of_a_spot_that_is_animated_the_same_way() {
    let mut held = yard();
    held.add_props();
    let torch = held.props.as_ref().unwrap().torch.unwrap();
    let sliding = "position = [0, 2, 2], look_at = [0, 0, 0], slide = {offset = [1, 0, 0], period = 9}";
    let motion = scene_file(&format!("start = {{{sliding}}}")).motions.remove(0);
    let mut animated = yard();
    let node = animated.add_node(None, at(0.0, 2.0, 2.0));
    animated.motions.push(Motion { node, ..motion });
    animated.lights.push(Light { node, ..held.lights[torch].clone() });

    let [mut by_hand, mut by_itself] = [&held, &animated].map(|scene| Rig::new(scene, &Config::default()));
    for frame in 0..8 {
        by_itself.pose.animate(&animated, 0.1 * f64::from(frame));
        by_hand.pose.place_light(torch, by_itself.pose.lights()[torch]);
        assert_alike("torch", &by_hand.draw(&eyes()), &by_itself.draw(&eyes()), Tolerance::ONE_LEVEL);
        assert!(by_hand.renderer.stats().shadow_draws > 0);
        assert_eq!(by_hand.renderer.stats(), by_itself.renderer.stats());
    }
}
