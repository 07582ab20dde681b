//! Light without shadows, against the oracle.

use std::rc::Rc;

use glam::{Affine3A, UVec2, Vec2, Vec3, vec3};
use vrlab::{
    plan::{Eye, Fov},
    scene::{LightKind, MAX_LIGHTS, MAX_SUNS, Scene},
};

use crate::harness::*;

/// Dielectric, mixed and metal spheres, from glossy to rough.
fn gallery() -> Scene {
    let mut scene = Scene::default();
    scene.object(plane(9.0, 9.0), material(Vec3::splat(0.7), 0.0, 0.5), at(0.0, 0.0, 0.0));
    for (index, cell) in cells(3, 1.0).enumerate() {
        let material = material(0.9 * tint(index), [0.0, 0.5, 1.0][index / 3], [0.25, 0.5, 1.0][index % 3]);
        scene.object(sphere(0.42, 12), material, at(cell.x, 0.45, cell.z));
    }
    scene
}

fn gallery_eyes() -> [Eye; 2] {
    headset(aim(vec3(0.2, 2.2, 1.9), vec3(0.0, 0.3, 0.0)))
}

/// The light is nearly out of range at the floor, so the range's window shapes the picture.
fn check_gallery_under(kind: LightKind) {
    let mut scene = gallery();
    scene.light_towards(kind, vec3(-1.2, 2.4, 0.6), Vec3::ZERO);
    let scene = without_shadows(scene);
    Rig::new(&scene, &plain()).check("fast", &gallery_eyes());
    Rig::new(&scene, &reference(&plain())).check("reference", &gallery_eyes());
}

#[test]
fn a_point_light_falls_off_to_its_range() {
    check_gallery_under(LightKind::Point { range_m: 4.0 });
}

#[test]
fn a_spot_falls_off_to_its_cone() {
    check_gallery_under(LightKind::Spot { range_m: 4.5, inner_rad: 0.3, outer_rad: 0.7 });
}

#[test]
fn a_sun_lights_everything_alike() {
    check_gallery_under(LightKind::Sun);
}

#[test]
fn lights_add_up_and_an_absent_one_adds_nothing() {
    let mut scene = gallery();
    for index in 0..MAX_SUNS {
        scene.light(LightKind::Sun, 0.15 * tint(index), aim(vec3(index as f32 - 3.0, 3.0, 1.0), Vec3::ZERO));
    }
    let point = scene.light(POINT, 3.0 * tint(1), at(1.5, 1.5, 0.5));
    // A node's scale is no part of a light.
    let scaled = aim(vec3(-1.5, 2.0, 0.0), Vec3::ZERO) * Affine3A::from_scale(vec3(3.0, 0.5, 2.0));
    scene.light(SPOT, 6.0 * tint(2), scaled);
    let scene = without_shadows(scene);

    let mut rig = Rig::new(&scene, &plain());
    rig.check("all", &gallery_eyes());
    rig.pose.place_light(0, None);
    rig.pose.place_light(point, None);
    rig.check("two absent", &gallery_eyes());
}

#[test]
fn a_mirror_keeps_a_finite_highlight() {
    let mut scene = Scene::default();
    scene.object(plane(1.0, 1.0), material(tint(3), 1.0, 0.0), at(0.0, 0.0, 0.0));
    scene.light(LightKind::Sun, Vec3::splat(3e-5), down_from(Vec3::Y));
    // The highlight is a quarter of a degree wide.
    let eye = eye_over(Vec3::Y, Vec2::splat(-0.01), Vec2::splat(0.01));
    let scene = without_shadows(scene);
    let mut rig = Rig::new(&scene, &plain());
    // So narrow a lobe is near the limit of `f32`.
    rig.expect(&[eye; 2]).assert_met(
        "mirror",
        &rig.draw(&[eye; 2]),
        Tolerance { mean: 2.0, region: 8.0, region_px: 8 },
    );
}

#[test]
fn ambient_light_follows_the_albedo() {
    let mut scene = gallery();
    scene.look.ambient = vec3(0.7, 0.6, 0.5);
    let mut rig = Rig::sized(&scene, &plain(), SIZE_PX / 2);
    // The renderer fits a curve to the albedo. Nine levels are a tenth of the light in the brighter parts.
    let fitted = Tolerance { mean: 3.0, region: 9.0, region_px: 8 };
    rig.expect(&gallery_eyes()).assert_met("ambient", &rig.draw(&gallery_eyes()), fitted);
}

#[test]
fn one_eye_alone_is_lit_and_shadowed() {
    let mut scene = gallery();
    let light = scene.light_towards(SPOT, vec3(-2.0, 3.0, -1.0), Vec3::ZERO);
    let mut rig = Rig::on(Rc::new(ValidatedGpu::open()), &scene, &plain(), SIZE_PX, 1).unwrap();
    rig.check_shadows("mono", &gallery_eyes()[1..], [light]);
}

/// Bins made for a camera between the eyes would leave dark blocks at each eye's edge of the beam.
#[test]
fn a_torch_at_arms_length_is_whole_in_both_eyes() {
    let mut scene = Scene::default();
    scene.floor(4.0);
    let torch = LightKind::Spot { range_m: 0.6, inner_rad: 0.55, outer_rad: 0.7 };
    scene.light_towards(torch, vec3(0.0, 0.2, 0.0), Vec3::ZERO);
    let scene = without_shadows(scene);

    let mut rig = Rig::new(&scene, &plain());
    let eyes = headset(down_from(vec3(0.0, 0.3, 0.0)));
    rig.check("held level", &eyes);
    rig.pose.place_light(0, Some(aim(vec3(0.15, 0.2, 0.1), vec3(0.05, 0.0, 0.0))));
    rig.check("held aslant", &eyes);
    let wide = Fov { left: -2.2, right: 2.0, up: 1.2, down: -1.5 };
    rig.check("wide lenses", &headset(down_from(vec3(0.0, 0.2, 0.0))).map(|eye| Eye { fov: wide, ..eye }));
}

/// Small points and spots over a floor 16 m wide. Each makes a pool that its neighbours only overlap.
fn field_of_lights() -> Scene {
    let mut scene = Scene::default();
    scene.floor(17.0);
    for (index, cell) in cells(MAX_LIGHTS.isqrt(), 0.25).enumerate() {
        let spot = LightKind::Spot { range_m: 0.4, inner_rad: 0.6, outer_rad: 1.0 };
        let kind = if index % 3 == 0 { spot } else { LightKind::Point { range_m: 0.36 } };
        scene.light(kind, 0.06 * tint(index), down_from(cell + Vec3::Y * 0.18));
    }
    without_shadows(scene)
}

#[test]
fn the_most_lights_that_a_scene_may_have_all_shine() {
    let scene = field_of_lights();
    let mut rig = Rig::sized(&scene, &plain(), UVec2::splat(200));
    rig.check("from above", &eyes_over(vec3(1.0, 9.0, -2.0), Vec2::splat(-8.2), Vec2::splat(8.2)));
    assert_eq!(rig.renderer.stats().visible_lights, MAX_LIGHTS);
}

#[test]
fn one_light_more_is_refused() {
    let mut scene = field_of_lights();
    scene.light(POINT, Vec3::ONE, at(0.0, 1.0, 0.0));
    let refusal = Rig::on(Rc::new(ValidatedGpu::open()), &scene, &plain(), SIZE_PX, 2).err().expect("a refusal");
    let message = format!("{refusal:#}").replace(',', "");
    assert!(message.contains("4097") && message.contains("4096"), "{message}");
}
