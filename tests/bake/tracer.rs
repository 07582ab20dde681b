//! The light along single rays.

use std::{f32::consts::PI, sync::Arc};

use glam::{Vec3, Vec3A, vec3a};
use vrlab::{
    bake::{Gaze, Tracer, random},
    scene::{AlphaMode, Cube, Filter, Image, Map, Scene, Sky},
};

use crate::{FURNACE, IN_FURNACE, assert_within, files::png_of, scene};

const FLOOR: &str = "{ type = 'plane', size = 20, material = 'white' }";

fn mean_along(scene: &Scene, origin: Vec3A, direction: Vec3A, gaze: Gaze, paths: u32) -> Vec3A {
    let (tracer, random) = (Tracer::for_baking(scene).unwrap(), &mut random(1, 2));
    (0..paths).map(|_| tracer.arriving(origin, direction, gaze, random).radiance).sum::<Vec3A>() / paths as f32
}

/// The radiance of the floor at `x`.
fn floor_at(scene: &Scene, x: f32) -> Vec3A {
    mean_along(scene, vec3a(x, 0.1, 0.0), Vec3A::NEG_Y, Gaze::Matte, 20_000)
}

#[test]
fn a_furnace_glows_with_the_sum_of_all_bounces() {
    for gaze in [Gaze::Matte, Gaze::Glossy, Gaze::Camera] {
        assert_within(0.02, mean_along(&scene(FURNACE), Vec3A::Y, Vec3A::X, gaze, 20_000), IN_FURNACE);
    }
}

#[test]
fn polished_white_metal_vanishes_in_even_light() {
    let keys = "ambient = 2\nshapes = [{ type = 'sphere', material = 'steel' }]
        materials.steel = { color = 1, metallic = 1, roughness = 0.15 }";
    assert_within(
        0.01,
        mean_along(&scene(keys), vec3a(0.3, 2.0, 0.0), Vec3A::NEG_Y, Gaze::Glossy, 5000),
        Vec3A::splat(2.0),
    );
}

#[test]
fn many_lights_add_up_with_their_falloff_and_cones() {
    let scene = scene(&format!(
        "shapes = [{FLOOR}]\nlights = [
            {{ type = 'point', intensity = 10, range = 4, position = [-10, 2, 0], repeat = {{ count = 200, step = [0.1, 0, 0] }} }},
            {{ type = 'spot', intensity = 900, color = [1, 0, 0], range = 1e5, inner_angle = 10, outer_angle = 60, position = [1, 1, 0], rotation = [-90, 0, 0] }},
            {{ type = 'sun', intensity = 100, color = [0, 0, 1], rotation = [-30, 0, 0] }}]"
    ));
    let from_point = |index: u8| {
        let distance_m = (0.1 * f32::from(index) - 10.0).hypot(2.0);
        10.0 * (1.0 - (distance_m / 4.0).powi(4)).max(0.0).powi(2) * 2.0 / distance_m.powi(3)
    };
    let cosine = |degrees: f32| degrees.to_radians().cos();
    let from_spot =
        900.0 / 2.0 * cosine(45.0) * ((cosine(45.0) - cosine(60.0)) / (cosine(10.0) - cosine(60.0))).powi(2);
    let lux = (0..200).map(from_point).sum::<f32>() + vec3a(from_spot, 0.0, 50.0);
    assert_within(0.03, floor_at(&scene, 0.0), lux * 0.5 / PI);
}

#[test]
fn what_moves_is_left_out_and_the_switches_of_shadows_hold() {
    let sunlit = |roof: &str, sun: &str| {
        let scene = scene(&format!(
            "shapes = [{FLOOR}, {{ type = 'plane', size = 0.1, position = [0, 3, 0], {roof} }}]
            lights = [{{ type = 'sun', intensity = 6.2832, rotation = [-90, 0, 0], {sun} }}]"
        ));
        (floor_at(&scene, 0.0).x * 10.0).round() / 10.0
    };
    let spin = "spin = { axis = [0, 1, 0], period = 3 }";
    assert_eq!(sunlit("layers = 2", "caster_layers = 2"), 0.0);
    assert_eq!(sunlit("layers = 2", "caster_layers = 1"), 1.0);
    assert_eq!(sunlit("layers = 1", "shadows = false"), 1.0);
    assert_eq!(sunlit("shadows = false", "shadows = true"), 1.0);
    assert_eq!(sunlit(spin, "shadows = true"), 1.0);
    assert_eq!(sunlit("shadows = false", spin), 0.0);
}

/// Red and opaque where u is below a half; elsewhere mid grey, and a hole if it is masked.
fn halves(scene: &mut Scene) -> Option<Map> {
    let image = image::RgbaImage::from_fn(2, 1, |x, _| [[255, 0, 0, 255], [188, 188, 188, 51]][x as usize].into());
    scene.images.push(Image::new("halves".into(), png_of(&image).into()).unwrap());
    let mut map = Map::new(scene.images.len() - 1);
    map.sampler.magnify = Filter::Nearest;
    Some(map)
}

#[test]
fn a_texture_colours_the_bounce() {
    let mut scene = scene(&format!("ambient = 2\nshapes = [{FLOOR}]"));
    let floor = scene.meshes[0].material;
    scene.materials[floor].base_color_map = halves(&mut scene);
    assert_within(0.02, floor_at(&scene, -1.0), Vec3A::X);
    assert_within(0.02, floor_at(&scene, 1.0), Vec3A::splat(0.503));
}

#[test]
fn light_passes_the_holes_of_a_mask_and_what_blending_leaves_open() {
    let mut scene = scene(&format!(
        "shapes = [{FLOOR}, {{ type = 'plane', size = 2, position = [0, 1, 0], material = 'roof' }}]
        lights = [{{ type = 'sun', intensity = 6.2832, rotation = [-90, 0, 0] }}]
        materials.roof = {{ color = 0, specular = 'none' }}"
    ));
    let roof = scene.meshes[scene.objects[1].mesh].material;
    scene.materials[roof].base_color_map = halves(&mut scene);
    let from_above = |scene: &Scene, x| mean_along(scene, vec3a(x, 2.0, 0.0), Vec3A::NEG_Y, Gaze::Matte, 10_000);

    scene.materials[roof].alpha = AlphaMode::Mask { cutoff: 0.5 };
    assert_eq!(floor_at(&scene, -0.5), Vec3A::ZERO);
    assert_within(0.01, from_above(&scene, 0.5), Vec3A::ONE);

    scene.materials[roof].alpha = AlphaMode::Blend;
    assert_within(0.01, floor_at(&scene, -0.5), Vec3A::ONE);
    assert_within(0.02, from_above(&scene, 0.5), Vec3A::splat(0.8));
}

#[test]
fn a_tiny_lamp_even_behind_glass_and_a_tiny_sun_in_the_sky_light_without_noise() {
    let lamp = scene(&format!(
        "shapes = [{FLOOR}, {{ type = 'plane', size = [0.01, 1, -0.04], position = [0, 2, 0], material = 'lamp' }}]
        materials.lamp = {{ color = 0, specular = 'none', emissive = 1e4, double_sided = true }}"
    ));
    let glance = |scene: &Scene| mean_along(scene, Vec3A::Y, Vec3A::NEG_Y, Gaze::Matte, 2000);
    assert_within(0.01, glance(&lamp), Vec3A::splat(1e4 * 0.01 * 0.04 / 4.0 * 0.5 / PI));

    let mut behind_glass = scene(&format!(
        "shapes = [{FLOOR}, {{ type = 'plane', size = [0.01, 1, -0.04], position = [0, 2, 0], material = 'lamp' }},
            {{ type = 'box', size = [1, 0.1, 1], position = [0, 1.5, 0], material = 'glass' }}]
        materials.lamp = {{ color = 0, specular = 'none', emissive = 1e4, double_sided = true }}
        materials.glass = {{ color = 0, specular = 'none' }}"
    ));
    let glass = &mut behind_glass.materials[behind_glass.meshes[behind_glass.objects[2].mesh].material];
    (glass.alpha, glass.base_color.w) = (AlphaMode::Blend, 0.25);
    assert_within(0.01, glance(&behind_glass), 0.75 * 0.75 * glance(&lamp));

    // One texel in the middle of the top face, on a sky of 1.
    let (mut day, side) = (scene(&format!("shapes = [{FLOOR}]")), 64);
    let mut texels = vec![Vec3::ONE; 6 * side * side];
    texels[(2 * side + side / 2) * side + side / 2] = Vec3::splat(1e4);
    day.sky =
        Some(Sky { cube: Arc::new(Cube { side_px: side as u32, texels }), scale: Vec3::splat(3.0), visible: true });
    assert_within(0.01, glance(&day), Vec3A::splat(3.0 * 0.5 * (1.0 + 1e4 * (2.0 / side as f32).powi(2) / PI)));
}

#[test]
fn the_inside_of_a_solid_is_told_from_a_room_whatever_the_sides() {
    let scene = scene(
        "shapes = [
            { type = 'box', size = 8, material = 'sheet' },
            { type = 'box', position = [2, 0, 0], material = 'sheet' },
            { type = 'box', position = [-2, 0, 0], material = 'white' }]",
    );
    let tracer = Tracer::for_baking(&scene).unwrap();
    let is_inside = |x| tracer.arriving(Vec3A::X * x, Vec3A::Y, Gaze::Matte, &mut random(0, 0)).is_inside;
    assert_eq!([-2.0, 0.0, 2.0].map(is_inside), [true, false, true]);
}
