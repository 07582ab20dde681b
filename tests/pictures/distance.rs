//! What detail levels and mips must not do to things that are far away.

use fastrand::Rng;
use glam::{UVec2, Vec3, Vec4, vec3};
use vrlab::{
    plan::{Eye, Fov},
    scene::{AlphaMode, LightKind, Material, Scene},
};

use crate::harness::*;

#[test]
fn a_simplified_mesh_is_not_shadowed_by_its_finer_caster() {
    let mut scene = Scene::default();
    scene.object(sphere(1.0, 48), chalk(), at(0.0, 0.0, 0.0));
    let narrow = LightKind::Spot { range_m: 30.0, inner_rad: 0.4, outer_rad: 0.44 };
    scene.light_towards(narrow, vec3(0.3, 0.3, 3.0), Vec3::Z);
    let size_px = UVec2::splat(48);
    let eyes = Eye::set(at(0.0, 0.0, 8.0), Fov::symmetric(0.3, size_px), 2);
    let config = plain_with(|config| config.image.detail_error_px = 1.0);
    let draw = |scene: &Scene| Rig::sized(scene, &config, size_px).draw(&eyes);
    let (shadowed, open) = (draw(&scene), draw(&without_shadows(scene.clone())));
    assert_alike("ball", &shadowed, &open, Tolerance { mean: 0.2, region: 8.0, region_px: 4 });
}

#[test]
fn a_sparse_mask_covers_as_much_far_away_as_close_up() {
    const SHARE: f64 = 0.3;
    let (mut scene, mut rng) = (Scene::default(), Rng::with_seed(1));
    let specks = scene.map(512, |_, _| [255, 255, 255, if rng.f64() < SHARE { 255 } else { 0 }]);
    let veil = Material { base_color_map: Some(specks), alpha: AlphaMode::Mask { cutoff: 0.5 }, ..unlit(Vec4::ONE) };
    scene.object(plane(2.0, 2.0), veil, at(0.0, 0.0, 0.0));
    // Eight texels to a pixel, whose mean hardly ever reaches the cutoff.
    let size_px = UVec2::splat(64);
    let eyes = [Eye { world_from_eye: down_from(Vec3::Y), fov: Fov::symmetric(90f32.to_radians(), size_px) }; 2];
    let picture = Rig::sized(&scene, &plain_with(|config| config.textures.anisotropy = 1), size_px).draw(&eyes);
    let covered = picture.pixels().map(|&pixel| linear(pixel).x).sum::<f64>() / f64::from(2 * 64 * 64);
    assert_shows("veil", &picture, (covered - SHARE).abs() < 0.07, &format!("it covers {covered:.2}"));
}
