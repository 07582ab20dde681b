//! What the inspector is told of each light.

use glam::{Vec3, vec3};
use vrlab::{
    plan::{
        Report,
        ShadowState::{self, *},
    },
    scene::{LightKind, Scene},
};

use crate::harness::*;

fn report(rig: &mut Rig, scene: &Scene) -> Report {
    rig.submit(&headset(aim(vec3(0.3, 3.0, 2.2), Vec3::ZERO)));
    let report = rig.renderer.report(scene, &rig.pose);
    assert_eq!(report.lights.iter().map(|light| light.work.draws).sum::<usize>(), report.stats.shadow_draws);
    assert_eq!(report.lights.iter().filter(|light| light.in_view).count(), report.stats.visible_lights);
    report
}

fn states(report: &Report) -> Vec<ShadowState> {
    report.lights.iter().map(|light| light.shadow).collect()
}

#[test]
fn each_light_s_state_follows_what_moves() {
    let mut scene = Scene::default();
    scene.floor(10.0);
    let pebble = scene.object(cube(0.3), chalk(), at(1.0, 0.6, 0.5));
    let behind = scene.light(LightKind::Point { range_m: 1.0 }, Vec3::ONE, at(0.0, 3.0, 9.0));
    let spot = scene.light_towards(SPOT, vec3(2.0, 3.0, -1.5), Vec3::ZERO);
    let plain_point = scene.light_towards(POINT, Vec3::Y, Vec3::ZERO);
    scene.lights[plain_point].shadow = Option::None;
    scene.light_towards(LightKind::Sun, vec3(0.2, 2.0, -2.0), Vec3::ZERO);
    let config = plain_with(|config| {
        (config.shadows.spot_size, config.shadows.point_size, config.shadows.sun_size) = (256, 64, 128)
    });
    let mut rig = Rig::new(&scene, &config);

    let first = report(&mut rig, &scene);
    assert_eq!(states(&first), [Unused, Redrawn, None, Redrawn]);
    let facts = first.lights.iter().map(|light| (light.in_view, light.tiles, light.tile_side_texels));
    assert_eq!(Vec::from_iter(facts), [(false, 6, 64), (true, 1, 256), (true, 0, 0), (true, 4, 128)]);
    assert_eq!(first.tiles.iter().filter(|tile| tile.light == behind).count(), 6);
    // A cube and a plane.
    assert_eq!((first.lights[spot].work.triangles, first.eye_work.triangles), (12 + 2, 12 + 2));
    assert_eq!(states(&report(&mut rig, &scene)), [Unused, Cached, None, Cached]);

    let mut nudge = |z| {
        rig.pose.place_object(pebble, Some(at(1.0, 0.6, z)));
        report(&mut rig, &scene).lights[spot]
    };
    assert_eq!(nudge(0.6).shadow, Redrawn, "it leaves the cache");
    let patched = nudge(0.7);
    assert_eq!((patched.shadow, patched.work.triangles), (Patched, 12));

    rig.pose.place_light(spot, Some(aim(vec3(2.0, 3.0, -1.0), Vec3::ZERO)));
    assert_eq!(states(&report(&mut rig, &scene)), [Unused, Redrawn, None, Cached]);
}

#[test]
fn the_lights_that_a_full_atlas_refuses_are_faded() {
    let mut scene = Scene::default();
    scene.floor(10.0);
    for step in 0..12 {
        scene.light(POINT, Vec3::ONE, at(0.0, 1.0, -10.0 - step as f32));
    }
    // It has 64 of the smallest tiles, which is six for each of ten lights.
    let mut rig = Rig::new(&scene, &plain_with(|config| config.shadows.atlas_size = 512));
    let report = report(&mut rig, &scene);
    assert_eq!(Vec::from_iter((0..12).filter(|&light| report.lights[light].shadow == Faded)), [10, 11]);
    assert_eq!(report.tiles.len(), 60);
}
