//! Detail that is smaller than a pixel: edges, minified textures and highlights.

use std::f32::consts::TAU;

use glam::{Affine2, Affine3A, DVec3, UVec2, Vec2, Vec3, Vec4, vec2, vec3};
use image::{GenericImageView, Luma, RgbImage};
use vrlab::{
    config::Config,
    plan::Eye,
    scene::{AlphaMode, LightKind, Map, Material, Scene},
};

use crate::harness::*;

const SMALL_PX: UVec2 = UVec2::splat(48);
/// Samples along a pixel's side in a supersampled picture.
const FINE: u32 = 8;

/// They see a square of the floor 2 m wide, moved by a part of a pixel.
fn eyes(shift_px: Vec2) -> [Eye; 2] {
    let shift_m = 2.0 * shift_px / SMALL_PX.as_vec2();
    eyes_over(Vec3::Y * 6.0, shift_m - 1.0, shift_m + 1.0)
}

fn samples(msaa: u32) -> Config {
    plain_with(|config| config.image.msaa = msaa)
}

fn check_multisampling_smooths(scene: &Scene) {
    let eyes = eyes(Vec2::ZERO);
    let coverage = shrink(&expect_at_rest(scene, &eyes, SMALL_PX * FINE).picture(), FINE);
    let [jagged, smooth] = [1, 4].map(|msaa| Rig::sized(scene, &samples(msaa), SMALL_PX).draw(&eyes));
    assert_shows("1 sample", &jagged, jagged.iter().all(|level| [0, 255].contains(level)), "only black and white");
    let [of_jagged, of_smooth] = [&jagged, &smooth].map(|picture| mean_difference(picture, &coverage));
    let claim = format!("the error from true coverage goes from {of_jagged:.2} to {of_smooth:.2}");
    assert_shows("4 samples", &smooth, of_smooth < 0.55 * of_jagged, &claim);
}

#[test]
fn multisampling_smooths_a_triangles_edge() {
    let mut scene = Scene::default();
    scene.object(plane(1.3, 1.3), unlit(Vec4::ONE), Affine3A::from_rotation_y(0.3));
    check_multisampling_smooths(&scene);
}

#[test]
fn multisampling_smooths_a_masks_edge() {
    let mut scene = Scene::default();
    let base_color_map = Some(scene.map(4, |x, y| [255, 255, 255, if (x + 2 * y) % 3 == 0 { 255 } else { 40 }]));
    let leaf = Material { alpha: AlphaMode::Mask { cutoff: 0.5 }, base_color_map, ..unlit(Vec4::ONE) };
    scene.object(plane(3.0, 3.0), leaf, Affine3A::from_rotation_y(0.3));
    check_multisampling_smooths(&scene);
}

/// A sliver at the rim is shaded at its pixel's centre, which may lie far outside it.
#[test]
fn a_dense_spheres_rim_has_no_outliers_at_any_sample_count() {
    let mut scene = Scene::default();
    scene.look.background = Vec3::splat(0.1);
    let glossy = Material { emissive: Vec3::splat(0.1), ..material(Vec3::splat(0.5), 0.0, 0.4) };
    scene.object(sphere(0.8, 96), glossy, Affine3A::from_rotation_x(1.0));
    for from in [vec3(1.0, 1.0, 0.0), vec3(-1.0, -0.6, 0.5)] {
        scene.light(LightKind::Sun, Vec3::ONE, aim(from, Vec3::ZERO));
    }
    // From straight behind, it can light only normals that have been carried past the rim.
    scene.light(LightKind::Sun, Vec3::splat(20.0), aim(Vec3::NEG_Y, Vec3::ZERO));
    let (scene, eyes) = (without_shadows(scene), eyes(Vec2::ZERO));
    let fine = Rig::sized(&scene, &plain(), SMALL_PX * FINE).draw(&eyes);

    for (msaa, specular_aa) in [(1, false), (2, false), (4, false), (8, true)] {
        let config = plain_with(|config| (config.image.msaa, config.image.specular_aa) = (msaa, specular_aa));
        let picture = Rig::sized(&scene, &config, SMALL_PX).draw(&eyes);
        let outliers = ErrorMap::from_fn(picture.width(), picture.height(), |x, y| {
            let [left, top] = [(x, picture.width()), (y, picture.height())].map(|(at, end)| at.clamp(1, end - 2) - 1);
            let around = fine.view(left * FINE, top * FINE, 3 * FINE, 3 * FINE);
            let (low, high) = around.pixels().fold((255, 0), |(low, high), (.., it)| (it[0].min(low), it[0].max(high)));
            Luma([picture[(x, y)][0].abs_diff(picture[(x, y)][0].clamp(low, high)).into()])
        });
        let tolerance = Tolerance { mean: 0.05, region: 4.0, region_px: 1 };
        tolerance.assert_kept(&format!("{msaa} samples"), &outliers, &picture, &shrink(&fine, FINE));
    }
}

#[test]
fn a_minified_texture_averages_its_light() {
    let mut scene = Scene::default();
    // Not a power of two, and far finer than the pixels.
    let mut chequer = scene.map(200, |x, y| if (x / 2 + y / 2) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    chequer.texture_from_uv = Affine2::from_scale_angle_translation(Vec2::splat(3.3), 0.2, Vec2::ZERO);
    scene.object(plane(3.0, 3.0), Material { base_color_map: Some(chequer), ..unlit(Vec4::ONE) }, at(0.0, 0.0, 0.0));
    let picture = Rig::sized(&scene, &plain(), SMALL_PX).draw(&eyes(Vec2::ZERO));
    let half_of_white = RgbImage::from_pixel(picture.width(), picture.height(), [188; 3].into());
    assert_alike("chequer", &picture, &half_of_white, Tolerance { mean: 1.5, region: 4.0, region_px: 1 });
}

#[test]
fn anisotropy_keeps_stripes_that_are_squeezed_along_their_length() {
    let mut scene = Scene::default();
    let stripes = scene.map(64, |x, _| if x / 4 % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    // A pixel covers one texel across the stripes and eight along them.
    let squeezed = Map { texture_from_uv: Affine2::from_scale(vec2(0.75, 6.0)), ..stripes };
    scene.object(plane(2.0, 2.0), Material { base_color_map: Some(squeezed), ..unlit(Vec4::ONE) }, at(0.0, 0.0, 0.0));
    for (anisotropy, is_sharp) in [(1, false), (16, true)] {
        let config = plain_with(|config| config.textures.anisotropy = anisotropy);
        let picture = Rig::sized(&scene, &config, SMALL_PX).draw(&eyes(Vec2::ZERO));
        let contrast = picture.iter().max().unwrap() - picture.iter().min().unwrap();
        let claim = format!("the stripes differ by {contrast} levels");
        assert_shows(&format!("{anisotropy}x"), &picture, (contrast > 128) == is_sharp, &claim);
    }
}

/// Under a head that sways by parts of a pixel, it must cut both the flicker and the error of a glossy metal.
fn check_specular_aa_calms(mut scene: Scene) {
    scene.light(LightKind::Sun, Vec3::splat(0.05), aim(vec3(0.2, 1.0, 0.1), Vec3::ZERO));
    let scene = without_shadows(scene);
    let shifts_px = (0..8).map(|frame| (vec2(0.755, 0.570) * frame as f32).fract());
    let film = |config: &Config, size_px| {
        let mut rig = Rig::sized(&scene, config, size_px);
        let light_of = |picture: RgbImage| -> Vec<_> { picture.pixels().map(|&pixel| linear(pixel)).collect() };
        let frames = shifts_px.clone().map(|shift| shrink(&rig.draw(&eyes(shift)), size_px.x / SMALL_PX.x));
        frames.map(light_of).collect::<Vec<_>>()
    };
    let squared_distance = |a: &[DVec3], b: &[DVec3]| a.iter().zip(b).map(|(a, b)| a.distance_squared(*b)).sum::<f64>();

    let truth = film(&plain(), SMALL_PX * FINE);
    let [(flicker_off, error_off), (flicker_on, error_on)] = [false, true].map(|specular_aa| {
        let frames = film(&plain_with(|config| config.image.specular_aa = specular_aa), SMALL_PX);
        let flicker: f64 = frames.windows(2).map(|pair| squared_distance(&pair[0], &pair[1])).sum();
        (flicker, frames.iter().zip(&truth).map(|(frame, truth)| squared_distance(frame, truth)).sum::<f64>())
    });
    let (flicker, error) = (flicker_on / flicker_off, error_on / error_off);
    println!("flicker falls to {flicker:.3}, squared error to {error:.3}");
    assert!(flicker < 0.25 && error < 0.5, "flicker falls only to {flicker:.3}, and squared error to {error:.3}");
}

fn steel() -> Material {
    material(Vec3::splat(0.9), 1.0, 0.22)
}

/// Of a surface with six bumps a side.
fn bump_normal(uv: Vec2) -> Vec3 {
    (0.6 * (uv * 6.0 * TAU).map(f32::sin)).extend(1.0).normalize()
}

#[test]
fn specular_aa_calms_small_spheres() {
    let mut scene = Scene::default();
    for cell in cells(4, 0.47) {
        scene.object(sphere(0.22, 16), steel(), Affine3A::from_translation(cell));
    }
    check_specular_aa_calms(scene);
}

#[test]
fn specular_aa_calms_a_normal_map() {
    let mut scene = Scene::default();
    let normal_map = Some(scene.map(128, |x, y| {
        let normal = bump_normal((vec2(x as f32, y as f32) + 0.5) / 128.0);
        (normal * 127.5 + 128.0).extend(255.0).as_u8vec4().to_array()
    }));
    scene.object(plane(2.3, 2.3), Material { normal_map, ..steel() }, at(0.0, 0.0, 0.0));
    check_specular_aa_calms(scene);
}

#[test]
fn bumps_too_fine_to_see_still_spread_the_highlight() {
    let mut scene = Scene::default();
    let mut random = fastrand::Rng::with_seed(1);
    let mut slope = || (0..3).map(|_| random.f32() - 0.5).sum::<f32>() * 0.3;
    let normals = Vec::from_iter((0..384 * 384).map(|_| vec3(slope(), slope(), 1.0).normalize()));
    let texel = |x, y| (normals[(y * 384 + x) as usize] * 127.5 + 128.0).extend(255.0).as_u8vec4().to_array();
    let (normal_map, metallic_roughness_map) =
        (Some(scene.map(384, texel)), Some(scene.map(384, |_, _| [255, 77, 255, 255])));
    let material = Material { normal_map, metallic_roughness_map, roughness: 1.0, ..steel() };
    scene.object(plane(2.3, 2.3), material, at(0.0, 0.0, 0.0));
    scene.light(LightKind::Sun, Vec3::splat(0.05), aim(vec3(0.2, 1.0, 0.1), Vec3::ZERO));
    let scene = without_shadows(scene);

    let draw = |config: &Config, size_px| Rig::sized(&scene, config, size_px).draw(&eyes(Vec2::ZERO));
    let truth = shrink(&draw(&plain(), SMALL_PX * FINE), FINE);
    let [off, on] = [false, true].map(|on| {
        let picture = draw(&plain_with(|config| config.image.specular_aa = on), SMALL_PX);
        picture.pixels().zip(truth.pixels()).map(|(&a, &b)| linear(a).distance_squared(linear(b))).sum::<f64>()
    });
    assert_shows("fine bumps", &truth, on < 0.25 * off, &format!("the squared error falls to {:.3}", on / off));
}

#[test]
fn compressed_maps_of_odd_sizes_look_the_same_near_and_far() {
    for repeats in [1.0, 5.0] {
        let mut scene = Scene::default();
        let wave = |at: u32, period: f32| (127.5 + 120.0 * (at as f32 / period * TAU).sin()) as u8;
        let ramp = |level: u8| [level, 255 - level, 60, 127 + level / 2];
        let texture_from_uv = Affine2::from_scale(Vec2::splat(repeats));
        let color = Map { texture_from_uv, ..scene.map(61, |x, y| ramp(wave(x + y, 61.0))) };
        let occlusion = Map { texture_from_uv, ..scene.map(37, |_, y| [wave(y, 37.0); 4]) };
        let (base_color_map, occlusion_map) = (Some(color), Some(occlusion));
        let material = Material { base_color_map, occlusion_map, alpha: AlphaMode::Blend, ..chalk() };
        scene.object(plane(2.3, 2.3), material, at(0.0, 0.0, 0.0));
        scene.look.ambient = Vec3::ONE;
        let [exact, compressed] = [false, true].map(|compress| {
            let config = plain_with(|config| config.textures.compress = compress);
            Rig::sized(&scene, &config, SMALL_PX).draw(&eyes(Vec2::ZERO))
        });
        assert_ne!(exact, compressed);
        assert_alike(
            &format!("{repeats} times"),
            &compressed,
            &exact,
            Tolerance { mean: 3.0, region: 6.0, region_px: 8 },
        );
    }
}
