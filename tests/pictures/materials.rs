//! Each part of glTF's material, against the oracle.

use std::f32::consts::PI;

use fastrand::Rng;
use glam::{Affine2, Affine3A, Vec2, Vec3, Vec4, vec2, vec3, vec4};
use vrlab::{
    config::Tonemap,
    plan::Eye,
    scene::{AlphaMode, Filter, Map, Material, Mesh, Sampler, Scene, Wrap},
};

use crate::harness::*;

/// GPUs filter textures with weights of as few as 8 bits.
const FILTERED: Tolerance = Tolerance { mean: 0.8, region: 3.0, region_px: 3 };

/// A low light, which shows up a wrong normal or roughness.
fn studio() -> Scene {
    let mut scene = Scene::default();
    scene.light_towards(POINT, vec3(1.5, 2.2, -1.8), Vec3::ZERO);
    without_shadows(scene)
}

fn eyes() -> [Eye; 2] {
    headset(aim(vec3(0.1, 1.9, 0.6), Vec3::ZERO))
}

#[track_caller]
fn check(scene: &Scene) {
    let mut rig = Rig::new(scene, &plain());
    rig.expect(&eyes()).assert_met("picture", &rig.draw(&eyes()), FILTERED);
}

/// Four by four texels whose channels are unrelated.
fn noise(scene: &mut Scene, seed: u64) -> Option<Map> {
    let mut rng = Rng::with_seed(seed);
    Some(scene.map(4, |_, _| [(); 4].map(|()| rng.u8(60..))))
}

fn bumps(scene: &mut Scene) -> Option<Map> {
    let mut rng = Rng::with_seed(1);
    Some(scene.map(4, |_, _| [rng.u8(60..200), rng.u8(60..200), 230, 255]))
}

/// Lays a square metre or so in each quarter of the view.
fn lay_out(scene: &mut Scene, materials: [Material; 4]) {
    for (cell, material) in cells(2, 1.3).zip(materials) {
        scene.object(plane(1.2, 1.2), material, Affine3A::from_translation(cell));
    }
}

#[test]
fn maps_multiply_their_factors() {
    let mut scene = studio();
    let plastic = material(tint(3), 0.0, 0.6);
    let materials = [
        Material { base_color_map: noise(&mut scene, 1), ..plastic.clone() },
        Material { metallic_roughness_map: noise(&mut scene, 2), ..material(tint(0), 0.9, 0.8) },
        Material { emissive_map: noise(&mut scene, 3), emissive: 0.5 * tint(2), ..plastic.clone() },
        // Occlusion darkens only ambient light.
        Material { occlusion_map: noise(&mut scene, 4), ..plastic },
    ];
    lay_out(&mut scene, materials);
    check(&scene);
}

#[test]
fn one_image_can_be_both_colour_and_data() {
    let mut scene = studio();
    let map = noise(&mut scene, 1);
    let material = Material { base_color_map: map, metallic_roughness_map: map, ..Material::default() };
    scene.object(plane(2.5, 2.5), material, at(0.0, 0.0, 0.0));
    check(&scene);
}

#[test]
fn occlusion_darkens_ambient_light_by_its_strength() {
    let mut scene = Scene::default();
    scene.look.ambient = Vec3::splat(0.6);
    let occlusion_map = noise(&mut scene, 1);
    let occluded = |occlusion_strength| Material { occlusion_map, occlusion_strength, ..chalk() };
    lay_out(&mut scene, [0.0, 0.3, 0.7, 1.0].map(occluded));
    let mut rig = Rig::sized(&scene, &plain(), SIZE_PX / 2);
    let fitted = Tolerance { mean: 3.0, region: 8.0, region_px: 3 };
    rig.expect(&eyes()).assert_met("picture", &rig.draw(&eyes()), fitted);
}

#[test]
fn normal_maps_follow_scale_handedness_and_turning() {
    let mut scene = studio();
    let normal_map = bumps(&mut scene);
    let cases = [(1.0, 1.0, 0.0), (0.4, 1.0, 0.0), (1.0, -1.0, 0.0), (1.5, 1.0, 1.2)];
    for (cell, (normal_scale, handedness, turn_rad)) in cells(2, 1.3).zip(cases) {
        let mesh = Mesh { tangents: vec![Vec3::X.extend(handedness); 4], ..plane(1.1, 1.1) };
        let material = Material { normal_map, normal_scale, ..material(tint(1), 0.0, 0.5) };
        scene.object(mesh, material, Affine3A::from_translation(cell) * Affine3A::from_rotation_y(turn_rad));
    }
    check(&scene);
}

#[test]
fn mirrored_and_stretched_nodes_keep_their_faces_and_normals() {
    let mut scene = studio();
    let bumpy = Material { normal_map: bumps(&mut scene), ..chalk() };
    let tile = scene.object(plane(1.2, 1.2), bumpy, at(-0.65, 0.0, 0.65));
    scene.copy(tile, at(0.65, 0.0, 0.65) * Affine3A::from_scale(vec3(-1.0, 1.0, 1.0)));
    let stretched = Affine3A::from_rotation_z(0.4) * Affine3A::from_scale(vec3(1.5, 0.5, 1.2));
    let ball = scene.object(sphere(0.4, 16), material(tint(4), 0.0, 0.4), at(-0.65, 0.2, -0.6) * stretched);
    scene.copy(ball, at(0.65, 0.2, -0.6) * Affine3A::from_scale(vec3(-1.0, 1.0, 1.0)) * stretched);
    check(&scene);
}

#[test]
fn only_double_sided_materials_show_their_backs() {
    let mut scene = studio();
    scene.look.background = vec3(0.1, 0.0, 0.2);
    let both = Material { double_sided: true, ..chalk() };
    let bumpy = Material { normal_map: bumps(&mut scene), ..both.clone() };
    let (over, mirrored) = (Affine3A::from_rotation_x(PI), Affine3A::from_scale(vec3(1.0, -1.0, 1.0)));
    let cases = [(chalk(), over), (both.clone(), over), (bumpy, over), (both, mirrored)];
    for (cell, (material, flip)) in cells(2, 1.3).zip(cases) {
        scene.object(plane(1.2, 1.2), material, Affine3A::from_translation(cell) * flip);
    }
    check(&scene);
}

#[test]
fn each_map_has_its_own_uv_set_and_transform() {
    let mut scene = studio();
    let turned = Affine2::from_scale_angle_translation(vec2(1.4, 0.8), 0.5, vec2(0.3, -0.2));
    let second = |map: Map| Map { uv_set: 1, ..map };
    let material = Material {
        base_color_map: noise(&mut scene, 1).map(|map| Map { texture_from_uv: turned, ..map }),
        emissive_map: noise(&mut scene, 2).map(second),
        metallic_roughness_map: noise(&mut scene, 3)
            .map(|map| Map { texture_from_uv: turned.inverse(), ..second(map) }),
        emissive: Vec3::splat(0.3),
        ..Material::default()
    };
    let mut mesh = plane(2.6, 2.6);
    mesh.uvs[1] = mesh.uvs[0].iter().map(|uv| uv.perp() * 0.7).collect();
    scene.object(mesh, material, at(0.0, 0.0, 0.0));
    check(&scene);
}

#[test]
fn samplers_wrap_and_magnify_as_told() {
    let mut scene = studio();
    let map = noise(&mut scene, 1).unwrap();
    let sampled = |(magnify, wrap, span)| {
        let texture_from_uv = Affine2::from_scale_angle_translation(Vec2::splat(span), 0.0, Vec2::splat(-0.55));
        Material { base_color_map: Some(Map { sampler: Sampler { magnify, wrap }, texture_from_uv, ..map }), ..chalk() }
    };
    let cases = [
        (Filter::Linear, [Wrap::Repeat, Wrap::Mirror], 2.0),
        (Filter::Linear, [Wrap::Mirror, Wrap::Clamp], 2.0),
        (Filter::Linear, [Wrap::Clamp, Wrap::Repeat], 2.0),
        (Filter::Nearest, [Wrap::Repeat; 2], 1.0),
    ];
    lay_out(&mut scene, cases.map(sampled));
    check(&scene);
}

#[test]
fn vertex_colours_tint_the_base_colour() {
    let mut scene = studio();
    let colors = (0..4).map(|corner| tint(corner).extend(1.0)).collect();
    let material = Material { base_color_map: noise(&mut scene, 1), ..chalk() };
    scene.object(Mesh { colors, ..plane(2.6, 2.6) }, material, at(0.0, 0.0, 0.0));
    check(&scene);
}

#[test]
fn unlit_materials_ignore_light_exposure_and_tone_map() {
    let mut scene = studio();
    scene.look.exposure = 3.0;
    let textured = Material { base_color_map: noise(&mut scene, 1), ..unlit(tint(1).extend(1.0)) };
    lay_out(&mut scene, [textured, unlit(Vec4::ONE), unlit(vec4(0.5, 0.1, 0.0, 1.0)), chalk()]);
    let mut rig = Rig::new(&scene, &plain_with(|config| config.image.tonemap = Tonemap::Reinhard));
    rig.expect(&eyes()).assert_met("picture", &rig.draw(&eyes()), FILTERED);
}

#[test]
fn masks_cut_at_their_cutoff() {
    let mut scene = studio();
    scene.object(plane(5.0, 5.0), glowing(vec3(0.0, 0.0, 0.3)), at(0.0, -0.2, 0.0));
    let base_color_map = noise(&mut scene, 5);
    let masked = |(alpha, factor): (AlphaMode, f32)| Material {
        alpha,
        base_color_map,
        base_color: tint(0).extend(factor),
        ..chalk()
    };
    let mask = |cutoff| AlphaMode::Mask { cutoff };
    lay_out(&mut scene, [(mask(0.5), 1.0), (mask(0.7), 1.0), (mask(0.3), 0.5), (AlphaMode::Opaque, 0.1)].map(masked));
    for msaa in [1, 4] {
        let mut rig = Rig::new(&scene, &plain_with(|config| config.image.msaa = msaa));
        let specks = Tolerance { region: 6.0, region_px: 8, ..FILTERED };
        rig.expect(&eyes()).assert_met(&format!("{msaa} samples"), &rig.draw(&eyes()), specks);
    }
}

#[test]
fn blended_surfaces_are_lit_tone_mapped_and_sorted() {
    let mut scene = studio();
    scene.look.exposure = 4.0;
    scene.look.background = vec3(0.2, 0.1, 0.0);
    let glass = |index, alpha| Material { alpha: AlphaMode::Blend, base_color: tint(index).extend(alpha), ..chalk() };
    // Neither this order nor its reverse is back to front.
    let middle = scene.object(plane(1.4, 1.4), glass(0, 0.5), at(0.2, 0.3, 0.0));
    scene.object(plane(0.9, 0.9), glass(1, 0.3), at(-0.1, 0.7, 0.2));
    let colors = [0.0, 1.0, 0.3, 0.8].map(|alpha| Vec3::ONE.extend(alpha)).to_vec();
    scene.object(Mesh { colors, ..plane(2.4, 2.0) }, glass(2, 0.9), at(0.0, -0.1, 0.0));
    scene.object(cube(0.4), chalk(), at(0.4, 0.4, 0.1));

    let mut rig = Rig::new(&scene, &plain_with(|config| config.image.tonemap = Tonemap::Reinhard));
    // Each layer rounds once more.
    rig.expect(&eyes()).assert_met("three layers", &rig.draw(&eyes()), FILTERED);
    rig.pose.place_object(middle, Some(at(0.3, 1.1, 0.3) * Affine3A::from_scale(Vec3::splat(0.4))));
    rig.expect(&eyes()).assert_met("the middle one on top", &rig.draw(&eyes()), FILTERED);
}
