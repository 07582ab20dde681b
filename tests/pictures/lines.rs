//! Points and lines.

use glam::{Vec2, Vec3, Vec4, vec3};
use image::RgbImage;
use vrlab::{
    plan::Eye,
    scene::{AlphaMode, LightKind, Material, Mesh, Scene, Topology},
};

use crate::harness::*;

/// A metre of floor is 50 pixels, and the origin is the centre of pixel (86, 75).
fn eyes() -> [Eye; 2] {
    let min_m = -(SIZE_PX / 2).as_vec2() / 50.0 - Vec2::splat(0.01);
    eyes_over(vec3(0.0, 3.0, 0.0), min_m, min_m + SIZE_PX.as_vec2() / 50.0)
}

/// A metre apart on the x axis, and so in pixels 61 and 111.
fn pair(topology: Topology) -> Mesh {
    Mesh { topology, indices: vec![0, 1], positions: vec![Vec3::X * -0.5, Vec3::X * 0.5], ..Mesh::default() }
}

fn under_a_sun(mesh: Mesh, material: Material) -> RgbImage {
    let mut scene = Scene::default();
    scene.object(mesh, material, at(0.0, 0.0, 0.0));
    scene.light_towards(LightKind::Sun, vec3(1.0, 1.0, 0.0), Vec3::ZERO);
    Rig::new(&scene, &plain()).draw(&eyes())
}

#[test]
fn without_normals_they_show_their_colour_in_their_own_pixels() {
    for alpha in [AlphaMode::Opaque, AlphaMode::Mask { cutoff: 0.5 }, AlphaMode::Blend] {
        for (topology, counts) in [(Topology::Points, 2..=2), (Topology::Lines, 50..=51)] {
            let mesh = Mesh { colors: vec![Vec4::new(1.0, 1.0, 0.0, 1.0); 2], ..pair(topology) };
            let picture = under_a_sun(mesh, Material { alpha, ..material(vec3(0.0, 1.0, 1.0), 0.0, 1.0) });
            for eye in [0, 1].map(|eye| eye_of(&picture, eye)) {
                let drawn: Vec<_> = eye.enumerate_pixels().filter(|(_, _, pixel)| pixel.0 != [0; 3]).collect();
                let in_place =
                    drawn.iter().all(|&(x, y, pixel)| (61..=111).contains(&x) && y == 75 && pixel.0 == [0, 255, 0]);
                let holds = in_place && counts.contains(&drawn.len());
                assert_shows(&format!("{topology:?}"), &picture, holds, &format!("{} green pixels", drawn.len()));
            }
        }
    }
}

#[test]
fn with_normals_they_are_lit_like_a_surface() {
    let surface = under_a_sun(plane(2.0, 2.0), chalk());
    for (topology, pixel) in [(Topology::Points, (61, 75)), (Topology::Lines, (80, 75))] {
        let picture = under_a_sun(Mesh { normals: vec![Vec3::Y; 2], ..pair(topology) }, chalk());
        let holds = levels(picture[pixel]).abs_diff_eq(levels(surface[pixel]), 1.0);
        assert_shows(&format!("{topology:?}"), &picture, holds, &format!("as bright as {:?}", surface[pixel]));
    }
}

#[test]
fn they_cast_no_shadow() {
    let mut scene = Scene::default();
    scene.floor(6.0);
    scene.light_towards(LightKind::Sun, Vec3::Y, Vec3::ZERO);
    let bare = Rig::new(&scene, &plain()).draw(&eyes());
    // Above the eyes. Read as triangles, the indices would make a roof.
    for topology in [Topology::Points, Topology::Lines] {
        scene.object(Mesh { topology, ..plane(1.0, 1.0) }, chalk(), at(0.0, 4.0, 0.0));
    }
    assert!(Rig::new(&scene, &plain()).draw(&eyes()) == bare);
}
