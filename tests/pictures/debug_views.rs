//! Each debug view must tell apart what it is meant to show.

use glam::{Vec2, Vec3, vec2, vec3};
use image::RgbImage;
use vrlab::{
    config::{Config, DebugView},
    scene::{AlphaMode, LightKind, Material, Scene},
};

use crate::harness::*;

fn viewing(view: DebugView) -> Config {
    plain_with(|config| config.debug.view = view)
}

/// Draws the floor's x from 0 to `width_m`, and requires each eye to show probes alike just where their classes are.
#[track_caller]
fn check_probes(scene: &Scene, config: &Config, head: Vec3, width_m: f32, probes: &[(f32, usize)]) {
    let picture = Rig::new(scene, config).draw(&eyes_over(head, vec2(0.0, -1.0), vec2(width_m, 1.0)));
    for eye in [0, 1].map(|eye| eye_of(&picture, eye)) {
        let color = |x_m: f32| levels(eye[((x_m / width_m * eye.width() as f32) as u32, eye.height() / 2)]);
        for (a, b) in probes.iter().flat_map(|a| probes.iter().map(move |b| (a, b))) {
            let difference = (color(a.0) - color(b.0)).abs().max_element();
            let holds = if a.1 == b.1 { difference <= 3.0 } else { difference >= 10.0 };
            assert_shows("view", &picture, holds, &format!("probes {a:?} and {b:?} differ by {difference}"));
        }
    }
}

/// The lights are too faint to see.
#[test]
fn the_lights_view_counts_the_lights_at_each_pixel() {
    let mut scene = Scene::default();
    scene.floor(100.0);
    let probes = [(2.0, 0), (6.0, 3), (10.0, 9), (14.0, 3)];
    for (x_m, count) in probes {
        (0..count)
            .for_each(|_| _ = scene.light(LightKind::Point { range_m: 0.6 }, Vec3::splat(1e-5), at(x_m, 0.3, 0.0)));
    }
    check_probes(&without_shadows(scene), &viewing(DebugView::Lights), vec3(8.0, 8.0, 0.0), 16.0, &probes);
}

#[test]
fn the_cascades_view_colours_each_cascade() {
    let mut scene = Scene::default();
    scene.floor(100.0);
    scene.light_towards(LightKind::Sun, Vec3::Y, Vec3::ZERO);
    let mut config = viewing(DebugView::Cascades);
    (config.shadows.cascades_m, config.shadows.sun_size) = (vec![4.0, 8.0, 14.0, 22.0], 256);
    let probes = [(0.5, 0), (2.0, 0), (5.5, 1), (10.0, 2), (17.0, 3), (29.0, 4)];
    check_probes(&scene, &config, Vec3::Y * 1.6, 30.0, &probes);
}

#[test]
fn the_overdraw_view_counts_the_surfaces_shaded_at_each_pixel() {
    let mut scene = Scene::default();
    let probes = [(1.0, 0), (3.0, 1), (5.0, 2), (7.0, 4), (9.0, 2)];
    for (x_m, count) in probes {
        for layer in 0..count {
            let glass = Material { alpha: AlphaMode::Blend, ..chalk() };
            scene.object(plane(1.5, 1.5), glass, at(x_m, 0.02 * layer as f32, 0.0));
        }
    }
    check_probes(&scene, &viewing(DebugView::Overdraw), vec3(5.0, 8.0, 0.0), 10.0, &probes);
}

/// The caster is behind the eyes and its shadow falls outside their view, so only the atlas can show it.
#[test]
fn the_atlas_view_shows_what_the_lights_see() {
    let mut scene = Scene::default();
    scene.floor(10.0);
    let caster = scene.object(cube(0.6), chalk(), at(1.0, 2.5, 0.0));
    scene.light_towards(SPOT, Vec3::Y * 4.0, Vec3::ZERO);
    let eyes = eyes_over(Vec3::Y, Vec2::splat(-0.5), Vec2::splat(0.5));
    for view in [DebugView::Off, DebugView::Atlas] {
        let mut rig = Rig::new(&scene, &viewing(view));
        let with_caster = rig.draw(&eyes);
        rig.pose.place_object(caster, None);
        let without = rig.draw(&eyes);
        for eye in 0..2 {
            let changed = count_unlike(&eye_of(&with_caster, eye), &eye_of(&without, eye));
            let holds = if view == DebugView::Atlas { changed > 20 } else { changed == 0 };
            assert_shows(&format!("{view:?}"), &with_caster, holds, &format!("the caster changes {changed} pixels"));
        }
    }
}

fn count_unlike(a: &RgbImage, b: &RgbImage) -> usize {
    differences(a, b).iter().filter(|&&levels| levels > 3.0).count()
}
