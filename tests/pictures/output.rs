//! From radiance to the display: exposure, tone maps, dither and the hidden area.

use glam::{DVec3, Vec2, Vec3, Vec4, vec2, vec3};
use image::Rgb;
use vrlab::{
    config::Tonemap,
    plan::Eye,
    scene::{Material, Mesh, Scene},
};

use crate::{harness::*, oracle::linear_from_levels};

fn eyes() -> [Eye; 2] {
    eyes_over(Vec3::Y * 2.0, Vec2::splat(-2.0), Vec2::splat(2.0))
}

#[test]
fn each_tone_map_follows_its_curve_and_leaves_the_background_alone() {
    let mut scene = Scene::default();
    scene.look.exposure = 0.008;
    scene.look.background = vec3(0.9, 0.5, 0.02);
    // Patches from near black to twenty times white.
    for (index, cell) in cells(6, 0.6).enumerate() {
        let exposed = tint(index).powf(3.0) * 0.01 * 1.245f32.powi(index as i32);
        scene.object(plane(0.5, 0.5), glowing(exposed / scene.look.exposure), at(cell.x, 0.0, cell.z));
    }
    for tonemap in [Tonemap::Neutral, Tonemap::Reinhard, Tonemap::None] {
        Rig::new(&scene, &plain_with(|config| config.image.tonemap = tonemap)).check(&format!("{tonemap:?}"), &eyes());
    }
}

#[test]
fn dither_shows_a_shade_between_two_levels() {
    let mut scene = Scene::default();
    let shade = DVec3::new(6.35, 40.65, 200.35);
    scene.object(plane(5.0, 5.0), glowing(linear_from_levels(shade).as_vec3()), at(0.0, 0.0, 0.0));

    let banded = Rig::new(&scene, &plain()).draw(&eyes());
    assert_shows("off", &banded, banded.pixels().all(|&pixel| pixel == Rgb([6, 41, 200])), "one level throughout");

    let dithered = Rig::new(&scene, &plain_with(|config| config.image.dither = true)).draw(&eyes());
    let errors = || dithered.pixels().map(|&pixel| levels(pixel) - shade);
    let bias = errors().sum::<DVec3>() / errors().count() as f64;
    let noise = errors().map(|error| error.abs().max_element()).fold(0.0, f64::max);
    let claim = format!("the mean is off by {bias:.2} levels, and a pixel by up to {noise:.2}");
    assert_shows("on", &dithered, bias.abs().max_element() < 0.15 && noise < 2.0, &claim);
}

#[test]
fn each_eyes_hidden_area_is_left_unshaded() {
    let mut scene = Scene::default();
    let colors = (0..4).map(|corner| tint(corner).extend(1.0)).collect();
    scene.object(Mesh { colors, ..plane(9.0, 9.0) }, unlit(Vec4::ONE), at(0.0, 0.0, 0.0));
    // The eyes have unlike numbers of triangles, of both windings.
    let hidden_area = [
        vec![vec2(-1.1, 1.1), vec2(-1.1, 0.2), vec2(-0.3, 1.1)],
        vec![vec2(1.1, -1.1), vec2(1.1, 0.0), vec2(0.5, -1.1), vec2(1.1, 1.1), vec2(1.1, 0.4), vec2(0.2, 1.1)],
    ];
    for msaa in [1, 4] {
        let mut rig = Rig::new(&scene, &plain_with(|config| config.image.msaa = msaa));
        rig.hidden_area = hidden_area.clone();
        let picture = rig.draw(&eyes());
        for (index, (eye, triangles)) in eyes().into_iter().zip(&hidden_area).enumerate() {
            // The same picture comes of black triangles a metre ahead of that eye.
            let mut blinkered = scene.clone();
            let mesh = Mesh {
                indices: (0..triangles.len() as u32).collect(),
                positions: triangles.iter().map(|corner| corner.extend(-1.0)).collect(),
                normals: vec![Vec3::Z; triangles.len()],
                ..Mesh::default()
            };
            blinkered.object(mesh, Material { double_sided: true, ..unlit(Vec4::W) }, eye.world_from_eye);
            let (label, actual) = (format!("{msaa} samples, eye {index}"), eye_of(&picture, index as u32));
            expect_at_rest(&blinkered, &[eye], SIZE_PX).assert_met(&label, &actual, Tolerance::ROUNDING);
        }
    }
}
