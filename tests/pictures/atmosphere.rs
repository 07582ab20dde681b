//! Sky, its light, and fog, against integrals done here.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, Vec3, dvec3, vec3};
use image::{Rgb, Rgb32FImage};
use vrlab::config::Tonemap;

use crate::{harness::*, oracle::linear_from_levels};

const SKY_PX: u32 = 256;

/// Different along each axis, with a small bright sun.
fn radiance(towards: DVec3) -> DVec3 {
    let sun = if towards.dot(dvec3(0.6, 0.64, -0.48)) > 0.99 { 15.0 } else { 0.0 };
    0.25 + 0.2 * towards + sun
}

fn direction(x: u32, y: u32) -> DVec3 {
    let around = ((f64::from(x) + 0.5) / f64::from(SKY_PX) - 0.5) * TAU;
    let down = (f64::from(y) + 0.5) / f64::from(SKY_PX / 2) * PI;
    dvec3(down.sin() * around.cos(), down.cos(), down.sin() * around.sin())
}

fn with_sky(file: &str) -> Swatch {
    let swatch = Swatch::new();
    let picture = Rgb32FImage::from_fn(SKY_PX, SKY_PX / 2, |x, y| Rgb(radiance(direction(x, y)).as_vec3().into()));
    picture.save(swatch.folder().join(file)).unwrap();
    swatch
}

/// The sky's mean under a weight.
fn integrate(weight: impl Fn(DVec3) -> f64) -> DVec3 {
    let all = (0..SKY_PX / 2).flat_map(|y| (0..SKY_PX).map(move |x| direction(x, y)));
    let weighted = all.map(|towards| radiance(towards).extend(1.0) * weight(towards) * towards.x.hypot(towards.z));
    let sum: glam::DVec4 = weighted.sum();
    sum.truncate() / sum.w
}

const TOWARDS: [Vec3; 5] =
    [vec3(0.8, 0.0, 0.6), Vec3::NEG_X, vec3(0.0, 0.8, -0.6), vec3(0.36, -0.8, 0.48), Vec3::NEG_Z];

#[test]
fn the_sky_shows_in_each_direction_turned_and_tinted() {
    for file in ["sky.hdr", "sky.exr"] {
        let keys = format!("sky = {{file = '{file}', rotation = 90, exposure = 2, tint = [1, 0.5, 0.25]}}");
        for (seen, Vec3 { x, y, z }) in
            with_sky(file).see(&keys, TOWARDS.map(|to| (Vec3::ZERO, to))).into_iter().zip(TOWARDS)
        {
            // A quarter turn about +Y has brought +X round to −Z.
            assert_color(file, seen, radiance(vec3(-z, y, x).into()) * dvec3(2.0, 1.0, 0.5), 0.03);
        }
    }
}

#[test]
fn six_faces_are_upright_and_unmirrored() {
    let swatch = Swatch::new();
    for face in 0..6 {
        swatch.image(&format!("{face}.png"), [[[40 * face + 40, 0, 0, 255], [0; 4]], [[0; 4]; 2]]);
    }
    // Towards the top left quarter of each picture.
    let corners = [[2, 1, -1], [-2, 1, 1], [-1, 2, 1], [-1, -2, -1], [1, 1, 2], [-1, 1, -2]];
    let rays = corners.map(|corner| (Vec3::ZERO, glam::IVec3::from(corner).as_vec3()));
    let seen = swatch.see("sky.faces = ['0.png', '1.png', '2.png', '3.png', '4.png', '5.png']", rays);
    for (face, seen) in seen.into_iter().enumerate() {
        assert_color(&format!("face {face}"), seen, linear_from_levels(DVec3::X * (40.0 * face as f64 + 40.0)), 0.01);
    }
}

#[test]
fn the_sky_lights_matte_and_glossy_surfaces() {
    let normals = [vec3(0.6, 0.64, -0.48), vec3(0.8, 0.6, 0.0), vec3(0.0, -0.6, 0.8)];
    let on_ball = |keys: &str| {
        let scene = format!(
            "sky = {{file = 'sky.exr', exposure = 0.2}}\nshapes = [{{type = 'sphere', material = 'm'}}]\nmaterials.m = {{color = 1, {keys}}}"
        );
        with_sky("sky.exr")
            .see(&scene, normals.map(|normal| (normal, Vec3::ZERO)))
            .into_iter()
            .zip(normals.map(DVec3::from))
    };
    for (seen, normal) in on_ball("specular = 'none'") {
        assert_color("matte", seen, 0.2 * integrate(|towards| towards.dot(normal).max(0.0)), 0.05);
    }
    // Head on, white metal of roughness ½ returns 91.5% of the light under its lobe.
    for (seen, normal) in on_ball("metallic = 1, roughness = 0.5") {
        let ggx = |towards: DVec3| ((towards + normal).normalize().dot(normal).powi(2) * (0.0625 - 1.0) + 1.0).powi(-2);
        assert_color(
            "glossy",
            seen,
            0.2 * 0.915 * integrate(|towards| ggx(towards) * towards.dot(normal).max(0.0)),
            0.1,
        );
    }
}

const WALL: &str = "ambient = 0\nmaterials.red = {color = [1, 0, 0], unlit = true}\n\
                    shapes = [{type = 'box', size = [900, 900, 2], position = [0, 0, -1], material = 'red'}]";

#[test]
fn gradient_fog_follows_its_ramp() {
    let fog = "fog.gradient = {start = 10, end = 30, colors = [[0, 1, 0, 0], [0, 1, 0, 0.5], [0, 0, 1, 1]]}";
    let seen = Swatch::new().see(&format!("{WALL}\n{fog}"), [5.0, 15.0, 25.0, 60.0].map(|z| (Vec3::Z * z, Vec3::ZERO)));
    for (seen, expected) in
        seen.into_iter().zip([DVec3::X, dvec3(0.75, 0.25, 0.0), dvec3(0.25, 0.375, 0.375), DVec3::Z])
    {
        assert_color("ramp", seen, expected, 0.01);
    }
}

#[test]
fn height_fog_is_the_integral_of_its_density() {
    let fog = "fog.height = {color = [0, 0, 1], thickness = 0.4, falloff = 0.3, base = -1}";
    let rays =
        [(2.0, 2.0), (2.0, 9.0), (6.0, 0.0), (400.0, 0.0)].map(|(from, to)| (vec3(0.0, from, 8.0), Vec3::Y * to));
    for (seen, (from, to)) in Swatch::new().see(&format!("{WALL}\n{fog}"), rays).into_iter().zip(rays) {
        let density = |step| 0.4 * 0.3 * (-0.3 * (f64::from(from.lerp(to, (step as f32 + 0.5) / 1e4).y) + 1.0)).exp();
        let amount = (0..10_000).map(density).sum::<f64>() * f64::from(from.distance(to)) / 1e4;
        assert_color(&format!("from {from}"), seen, DVec3::X.lerp(DVec3::Z, amount), 0.02);
    }
}

#[test]
fn agx_keeps_grey_neutral_and_rolls_colours_off_to_white() {
    let mut swatch = Swatch::new();
    swatch.config.image.tonemap = Tonemap::Agx;
    let see = |emissive: &str| {
        let scene =
            format!("ambient = 0\nshapes = [{{type = 'box', material = 'm'}}]\nmaterials.m.emissive = {emissive}");
        swatch.see(&scene, [(Vec3::Z, Vec3::ZERO)])[0]
    };
    // AgX's pivot: 18% grey is encoded as a half.
    assert_color("grey", see("0.18"), DVec3::splat(0.5f64.powf(2.2)), 0.02);
    let (dim, bright) = (see("[0.5, 0, 0]"), see("[200, 0, 0]"));
    assert!(dim.y < 0.1 * dim.x && bright.y > 0.7 * bright.x, "{dim} {bright}");
}
