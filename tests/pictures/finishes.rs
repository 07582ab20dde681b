//! The materials beyond core glTF, from a scene file's keys to a pixel, against sums done here.

use std::f64::consts::PI;

use glam::{DVec3, Vec3, dvec3, vec3};

use crate::{harness::*, oracle::linear_from_levels};

const PAINT: DVec3 = dvec3(0.6, 0.3, 0.1);
const BEHIND: DVec3 = dvec3(0.1, 0.2, 0.4);
/// The sun and the eye are 60° from the normal, on opposite sides, so the half vector is the normal.
const COSINE: f64 = 0.5;
const MIRRORED: (Vec3, Vec3) = (vec3(0.0, 1.0, 1.732_051), Vec3::ZERO);
const SUN_LUX: f64 = 0.5;
const SUN: &str = "lights = [{type = 'sun', intensity = 0.5, rotation = [-30, 180, 0], shadows = false}]";

fn floor(light: &str, keys: &str) -> String {
    let color = if keys.contains("color = [0.6") { "" } else { "color = [0.6, 0.3, 0.1]" };
    format!(
        "background = [0.1, 0.2, 0.4]\n{light}\nshapes = [{{type = 'plane', size = 4, material = 'm'}}]\n\
         [materials.m]\n{color}\n{keys}"
    )
}

fn down_on(x: f32, z: f32) -> (Vec3, Vec3) {
    (vec3(x, 1.0, z), vec3(x, 0.0, z))
}

/// GGX's peak times Smith's visibility.
fn peak(roughness: f64) -> f64 {
    let alpha2 = roughness.powi(4);
    1.0 / (PI * alpha2) / (4.0 * COSINE * (COSINE * COSINE * (1.0 - alpha2) + alpha2).sqrt())
}

fn schlick(f0: DVec3, f90: f64) -> DVec3 {
    f0 + (f90 - f0) * (1.0 - COSINE).powi(5)
}

/// The diffuse and the specular radiance of a dielectric of roughness ½, as KHR_materials_specular mixes them.
fn dielectric(f0: DVec3, f90: f64) -> (DVec3, DVec3) {
    let fresnel = schlick(f0, f90);
    let lit = |brdf: DVec3| brdf * SUN_LUX * COSINE;
    (lit(PAINT / PI * (1.0 - fresnel.max_element())), lit(fresnel * peak(0.5)))
}

#[test]
fn layers_and_specular_modes_follow_their_formulas() {
    let sum = |(diffuse, specular): (DVec3, DVec3)| diffuse + specular;
    let plain = sum(dielectric(DVec3::splat(0.04), 1.0));
    let coat = 0.8 * schlick(DVec3::splat(0.04), 1.0);
    let reflectance = 0.1 + 0.4 * dvec3(0.0, 0.25, 0.5);
    let coloured =
        PAINT / PI * (1.0 - reflectance) * (1.0 - 0.5 * (1.0 - COSINE).powi(5)) + schlick(reflectance, 0.5) * peak(0.5);
    for (keys, expected) in [
        ("", plain),
        ("ior = 2", sum(dielectric(DVec3::splat(1.0 / 9.0), 1.0))),
        ("specular = 'none'", PAINT / PI * SUN_LUX * COSINE),
        ("specular_color = [0, 0.25, 0.5]\nreflectance = [0.1, 0.5]", coloured * SUN_LUX * COSINE),
        ("clearcoat = 0.8\nclearcoat_roughness = 0.35", plain * (1.0 - coat) + coat * peak(0.35) * SUN_LUX * COSINE),
    ] {
        assert_color(keys, Swatch::new().see(&floor(SUN, keys), [MIRRORED])[0], expected, 0.01);
    }
}

#[test]
fn each_blend_mode_mixes_with_what_is_behind() {
    let (diffuse, specular) = dielectric(DVec3::splat(0.04), 1.0);
    let clear = 1.0 - 0.5 * 0.5 * 0.5;
    let passed = PAINT * clear * (1.0 - schlick(DVec3::splat(0.04), 1.0));
    let veil = |mode: &str| format!("color = [0.6, 0.3, 0.1, 0.3]\nmode = '{mode}'");
    for (keys, expected) in [
        (veil("opaque"), diffuse + specular),
        (veil("mask"), BEHIND),
        (veil("blend"), 0.3 * (diffuse + specular) + 0.7 * BEHIND),
        (veil("glass"), 0.3 * diffuse + specular + 0.7 * BEHIND),
        (veil("additive"), 0.3 * (diffuse + specular) + BEHIND),
        ("transmission = 1".into(), (1.0 - clear) * diffuse + specular + passed * BEHIND),
    ] {
        assert_color(&keys, Swatch::new().see(&floor(SUN, &keys), [MIRRORED])[0], expected, 0.02);
    }
}

#[test]
fn occlusion_applies_to_each_kind_of_light_by_its_own_share() {
    let swatch = Swatch::new();
    swatch.image("closed.png", [[[0, 0, 0, 255]]]);
    let see = |light: &str, keys: &str| swatch.see(&floor(light, keys), [MIRRORED])[0];
    let (diffuse, specular) = dielectric(DVec3::splat(0.04), 1.0);
    let direct = "occlusion_map = 'closed.png'\nocclusion_direct_diffuse = 0.75\nocclusion_direct_specular = 0.25";
    assert_color("direct", see(SUN, direct), 0.25 * diffuse + 0.75 * specular, 0.01);

    let only_diffuse = see("ambient = 1", "reflection_strength = 0");
    assert_color("no reflection", only_diffuse, 0.96 * PAINT, 0.01);
    let reflected = see("ambient = 1", "") - only_diffuse;
    let indirect = "occlusion_map = 'closed.png'\nocclusion_indirect_diffuse = 0.9\nocclusion_indirect_specular = 0\n\
                    reflection_strength = 2";
    assert_color("indirect", see("ambient = 1", indirect), 0.096 * PAINT + 2.0 * reflected, 0.08);
}

#[test]
fn a_gloss_map_replaces_metalness_and_roughness() {
    let swatch = Swatch::new();
    swatch.image("gloss.png", [[[255, 0, 0, 102]]]);
    let [seen] = swatch.see(&floor(SUN, "gloss_map = 'gloss.png'"), [MIRRORED]);
    assert_color("metal", seen, schlick(PAINT, 1.0) * peak(0.6) * SUN_LUX * COSINE, 0.02);
}

const QUARTERS: [[[u8; 4]; 2]; 2] = [[[200, 0, 0, 255], [0, 200, 0, 255]], [[0, 0, 200, 255], [128, 128, 128, 255]]];

fn quarter(row: usize, column: usize) -> DVec3 {
    let [r, g, b, _] = QUARTERS[row][column].map(f64::from);
    linear_from_levels(dvec3(r, g, b))
}

#[test]
fn maps_land_where_tiling_offset_and_world_alignment_put_them() {
    let swatch = Swatch::new();
    swatch.image("quarters.png", QUARTERS);
    // The plane is 4 m wide, so without tiling this point has the UV (0.375, 0.125).
    for (keys, (row, column)) in [
        ("", (0, 0)),
        ("tiling = 2", (0, 1)),
        ("offset = [0, 0.5]", (1, 0)),
        ("world_aligned = {size = 2}", (0, 1)),
        ("world_aligned = {size = 2, position = [-1, 7, 1]}", (1, 0)),
    ] {
        let scene = floor("ambient = 0", &format!("unlit = true\ncolor_map = 'quarters.png'\n{keys}"));
        assert_color(keys, swatch.see(&scene, [down_on(-0.5, -1.5)])[0], PAINT * quarter(row, column), 0.01);
    }
}

#[test]
fn a_detail_map_multiplies_the_colour_where_its_mask_allows() {
    let swatch = Swatch::new();
    swatch.image("quarters.png", QUARTERS);
    swatch.image("dark.png", [[[90, 90, 90, 255]]]);
    let scene = floor("ambient = 0", "unlit = true\ndetail_color_map = 'dark.png'\ndetail_mask = 'quarters.png'");
    let [masked, shown] = swatch.see(&scene, [down_on(-1.0, -1.0), down_on(1.0, -1.0)]);
    let detail = linear_from_levels(DVec3::splat(90.0)) / linear_from_levels(DVec3::splat(128.0));
    assert_color("masked", masked, PAINT, 0.01);
    assert_color("shown", shown, PAINT * DVec3::ONE.lerp(detail, 200.0 / 255.0), 0.02);
}

#[test]
fn normal_maps_tilt_towards_the_top_of_the_picture_however_it_is_laid() {
    let swatch = Swatch::new();
    swatch.image("up.png", [[[128, 204, 230, 255]]]);
    // Tilted by 37° towards −Z, where the sun is.
    let facing_sun = (60f64.to_radians() - 0.6f64.atan2(0.804)).cos();
    for keys in ["normal_map = 'up.png'", "detail_normal_map = 'up.png'", "normal_map = 'up.png'\nworld_aligned = {}"] {
        let [seen] = swatch.see(&floor(SUN, &format!("specular = 'none'\n{keys}")), [down_on(0.3, 0.3)]);
        assert_color(keys, seen, PAINT / PI * SUN_LUX * facing_sun, 0.01);
    }
}

#[test]
fn a_lightmap_takes_the_place_of_ambient_light() {
    let swatch = Swatch::new();
    swatch.image("quarters.png", QUARTERS);
    let scene = floor("ambient = 5", "specular = 'none'\nlightmap = 'quarters.png'\nlightmap_intensity = 3");
    assert_color("baked", swatch.see(&scene, [down_on(1.0, 1.0)])[0], PAINT * quarter(1, 1) * 3.0, 0.01);
}

#[test]
fn a_scan_is_unlit_but_takes_shadows() {
    for light in ["type = 'sun', rotation = [-90, 0, 0]", "type = 'point', position = [0, 4, 0], range = 9"] {
        let scene = format!(
            "lights = [{{{light}, intensity = 100}}]\n\
             shapes = [{{type = 'plane', size = 6, material = 'scan'}}, {{type = 'box', position = [0, 2, 0]}}]\n\
             materials.scan = {{color = [0.6, 0.3, 0.1], shadow_color = [0.2, 0.5, 1]}}"
        );
        let [shaded, open] = Swatch::new().see(&scene, [down_on(0.0, 0.0), down_on(2.0, 0.0)]);
        assert_color(light, shaded, PAINT * dvec3(0.2, 0.5, 1.0), 0.01);
        assert_color(light, open, PAINT, 0.01);
    }
}

#[test]
fn unlit_emission_is_at_most_white_before_it_is_blended() {
    let scene = floor("ambient = 0", "unlit = true\nemissive = 100\ncolor = [0.6, 0.3, 0.1, 0.25]");
    assert_color("veil", Swatch::new().see(&scene, [MIRRORED])[0], 0.25 + 0.75 * BEHIND, 0.01);
}
