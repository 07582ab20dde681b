//! Where shadows fall, and what lights and objects can say about it.

use std::f32::consts::PI;

use fastrand::Rng;
use glam::{Affine3A, UVec2, Vec2, Vec3, vec2, vec3};
use image::RgbImage;
use vrlab::{
    config::ShadowFilter,
    plan::{Eye, Fov},
    scene::{AlphaMode, LightKind, Material, Mesh, Scene, Shadow},
};

use crate::harness::*;

const FILTERS: [ShadowFilter; 2] = [ShadowFilter::Gaussian3x3, ShadowFilter::Gaussian5x5];
/// About 12 cm of floor. Slanting light stretches a texel, and with it the penumbra and the bias.
const SLANTED_EDGE_PX: i32 = 4;

fn eyes() -> [Eye; 2] {
    headset(aim(vec3(0.3, 3.2, 2.0), Vec3::ZERO))
}

fn check_casters_under(kind: LightKind) {
    let mut scene = Scene::default();
    scene.floor(12.0);
    scene.object(cube(0.7), material(tint(0), 0.0, 0.7), at(-0.7, 0.35, 0.3) * Affine3A::from_rotation_y(0.5));
    scene.object(sphere(0.4, 24), material(tint(1), 0.0, 0.7), at(0.7, 0.9, -0.2));
    let light = scene.light_towards(kind, vec3(-2.0, 3.0, -1.5), Vec3::ZERO);

    let directions = [vec3(-2.0, 3.0, -1.5), vec3(0.0, 3.5, 0.0), vec3(3.0, 2.6, 0.5), vec3(0.5, 2.2, -2.5)];
    for filter in FILTERS {
        let config = plain_with(|config| (config.shadows.filter, config.shadows.point_size) = (filter, 1024));
        let mut rig = Rig::new(&scene, &config).with_edges_within(SLANTED_EDGE_PX);
        for (index, from) in directions.into_iter().enumerate() {
            rig.pose.place_light(light, Some(aim(from, Vec3::ZERO)));
            rig.check_shadows(&format!("{filter:?}, direction {index}"), &eyes(), [light]);
        }
    }
    Rig::new(&scene, &reference(&plain())).with_edges_within(SLANTED_EDGE_PX).check_shadows(
        "reference",
        &eyes(),
        [light],
    );
}

#[test]
fn a_point_lights_shadows_land_where_geometry_says() {
    check_casters_under(POINT);
}

#[test]
fn a_spots_shadows_land_where_geometry_says() {
    check_casters_under(SPOT);
}

#[test]
fn a_suns_shadows_land_where_geometry_says() {
    check_casters_under(LightKind::Sun);
}

#[test]
fn shadows_hold_from_a_table_top_to_a_stadium() {
    for scale in [0.15, 15.0] {
        let mut scene = Scene::default();
        scene.floor(12.0 * scale);
        scene.object(cube(0.8 * scale), chalk(), at(0.0, 0.8 * scale, 0.0));
        let range_m = 10.0 * scale;
        let spot = LightKind::Spot { range_m, inner_rad: 0.5, outer_rad: 0.7 };
        scene.light_towards(spot, vec3(-2.5, 3.0, -1.0) * scale, Vec3::ZERO);
        scene.light_towards(LightKind::Point { range_m }, vec3(2.0, 2.5, -1.0) * scale, Vec3::ZERO);
        scene.look.exposure = 0.5;
        let eyes = headset(aim(vec3(0.3, 3.2, 2.0) * scale, Vec3::ZERO));
        let mut rig = Rig::new(&scene, &plain()).with_edges_within(SLANTED_EDGE_PX);
        rig.check_shadows(&format!("scale {scale}"), &eyes, [0, 1]);
    }
}

#[test]
fn a_spot_as_wide_as_a_hemisphere_shadows_to_its_rim() {
    let mut scene = Scene::default();
    scene.floor(12.0);
    scene.object(cube(0.3), chalk(), at(-1.0, 0.4, 0.0));
    scene.object(block(vec3(0.8, 0.25, 0.1)), chalk(), at(0.6, 0.125, -1.6));
    let flood = LightKind::Spot { range_m: 10.0, inner_rad: 1.4, outer_rad: PI / 2.0 };
    let light = scene.light(flood, Vec3::splat(10.0), down_from(vec3(0.0, 0.9, 0.0)));
    Rig::new(&scene, &plain()).check_shadows("flood", &eyes(), [light]);
}

const ROOM: usize = 0;
const LAMP: Vec3 = vec3(0.0, 3.0, 0.0);

/// A closed shape around `LAMP`, a little off centre.
fn room(walls: Mesh, double_sided: bool) -> Scene {
    let mut scene = Scene::default();
    scene.object(walls, Material { double_sided, ..chalk() }, Affine3A::from_translation(LAMP - 0.2));
    scene
}

/// Faint lights before and after the one under test, so that its tiles lie among theirs.
fn add_neighbours(scene: &mut Scene, position: Vec3, caster_layers: u32) {
    for _ in 0..5 {
        let light = scene.light(POINT, Vec3::splat(1e-3), Affine3A::from_translation(position));
        scene.lights[light].shadow = Some(Shadow { caster_layers, ..Shadow::default() });
    }
}

/// Tiles are as small as they get, so that a fault one texel wide covers pixels.
fn check_turning_room(scene: &Scene, lamp: usize, eyes: &[Eye]) {
    let mut rng = Rng::with_seed(15);
    for filter in FILTERS {
        let config = plain_with(|config| (config.shadows.filter, config.shadows.point_size) = (filter, 64));
        let mut rig = Rig::new(scene, &config);
        for turn in 0..3 {
            rig.check(&format!("{filter:?}, turn {turn}"), eyes);
            let [of_lamp, of_room] = [(); 2].map(|()| Affine3A::from_translation(LAMP) * random_turn(&mut rng));
            rig.pose.place_light(lamp, Some(of_lamp));
            rig.pose.place_object(ROOM, Some(of_room * at(0.2, 0.2, 0.2)));
        }
    }
}

/// Back to back and very wide, so that they see most of a room.
fn eyes_in_room() -> [Eye; 2] {
    let fov = Fov { left: -3.0, right: 3.0, up: 3.0, down: -3.0 };
    [-1.0, 1.0].map(|way| Eye { world_from_eye: aim(LAMP, LAMP + way * vec3(1.0, 0.8, 0.9)), fov })
}

#[test]
fn a_point_light_has_no_seams_even_beside_tiles_that_are_all_shadow() {
    let mut scene = room(sphere(2.0, 16), true);
    // The neighbours are shut in a box that only they heed.
    let hideout = LAMP + Vec3::Y * 3.0;
    let shutter = scene.object(cube(0.2), chalk(), Affine3A::from_translation(hideout));
    scene.objects[shutter].layers = 2;
    add_neighbours(&mut scene, hideout, 2);
    let lamp = scene.light(POINT, Vec3::splat(8.0), Affine3A::from_translation(LAMP));
    add_neighbours(&mut scene, hideout, 2);
    check_turning_room(&scene, lamp, &eyes_in_room());
}

#[test]
fn a_point_light_stays_in_a_closed_room_even_beside_tiles_that_are_all_light() {
    // The lamp sees only the backs of the walls.
    let mut scene = room(cube(3.0), false);
    scene.object(plane(30.0, 30.0), glowing(Vec3::splat(0.02)), at(0.0, -0.5, 0.0));
    add_neighbours(&mut scene, vec3(0.0, 8.0, 0.0), 0);
    let lamp = scene.light(POINT, Vec3::splat(300.0), Affine3A::from_translation(LAMP));
    add_neighbours(&mut scene, vec3(0.0, 8.0, 0.0), 0);
    check_turning_room(&scene, lamp, &headset(aim(vec3(2.0, 9.0, 4.0), Vec3::ZERO)));
}

#[test]
fn an_inside_corner_has_no_dark_line() {
    let mut scene = room(cube(4.0), true);
    let lamp = scene.light(POINT, Vec3::splat(10.0), Affine3A::from_translation(LAMP));
    Rig::new(&scene, &plain()).check("default tiles", &headset(aim(LAMP - 1.5, LAMP - 2.2)));
    check_turning_room(&scene, lamp, &eyes_in_room());
}

#[test]
fn grazing_light_leaves_no_acne() {
    let mut scene = Scene::default();
    scene.floor(12.0);
    // Three degrees above the horizon, and as bright on the floor as a light overhead.
    let from = vec3(-6.0, 0.3, -2.0);
    for (_, kind) in KINDS {
        let light = scene.light_towards(kind, from, Vec3::ZERO);
        scene.lights[light].intensity *= 6.0;
    }
    for filter in FILTERS {
        let mut rig = Rig::new(&scene, &plain_with(|config| config.shadows.filter = filter));
        for_each_kind_alone(&mut rig, |rig, name, _| drop(rig.check(&format!("{filter:?}, {name}"), &eyes())));
    }
}

/// For a scene whose lights are `KINDS`.
fn for_each_kind_alone(rig: &mut Rig, mut test: impl FnMut(&mut Rig, &str, usize)) {
    let places = rig.pose.lights().to_vec();
    for (chosen, (name, _)) in KINDS.into_iter().enumerate() {
        for (light, place) in places.iter().enumerate() {
            rig.pose.place_light(light, place.filter(|_| light == chosen));
        }
        test(rig, name, chosen);
    }
}

/// A floor and a light of each kind at `from`.
fn floor_under_each_kind(from: Vec3, shadow: Shadow) -> Scene {
    let mut scene = Scene::default();
    scene.object(plane(12.0, 12.0), glowing(Vec3::splat(0.01)), at(0.0, 0.0, 0.0));
    for (_, kind) in KINDS {
        let light = scene.light_towards(kind, from, Vec3::ZERO);
        scene.lights[light].shadow = Some(shadow);
    }
    scene
}

/// A pixel is 2 mm, so the oracle allows a gap of 4 mm.
#[test]
fn a_resting_box_touches_its_shadow() {
    let mut scene = floor_under_each_kind(vec3(-3.0, 3.0, 0.0), Shadow::default());
    scene.object(cube(0.4), chalk(), at(-0.2, 0.2, 0.0));
    let eyes = eyes_over(vec3(0.2, 1.0, 0.0), vec2(-0.1, -0.1), vec2(0.1, 0.1));
    for filter in FILTERS {
        let config = plain_with(|config| config.shadows.filter = filter);
        for_each_kind_alone(&mut Rig::sized(&scene, &config, UVec2::splat(100)), |rig, name, light| {
            rig.check(&format!("{filter:?}, {name}"), &eyes).assert_shows_shadow_of(light);
        });
    }
}

#[test]
fn both_eyes_see_one_shadow_drawn_once() {
    let mut scene = floor_under_each_kind(vec3(0.5, 5.0, 0.3), Shadow { size_px: Some(256), ..Shadow::default() });
    scene.object(cube(0.5), chalk(), at(0.0, 2.5, 0.0) * Affine3A::from_rotation_y(0.4));
    let eyes = eyes_over(vec3(0.0, 2.0, 0.0), Vec2::splat(-1.0), Vec2::splat(1.0));
    let mut stereo = Rig::new(&scene, &plain());
    let mut mono = Rig::on(stereo.validated.clone(), &scene, &plain(), SIZE_PX, 1).unwrap();
    stereo.submit(&eyes);
    mono.submit(&eyes[..1]);
    let [stereo_stats, mono_stats] = [&stereo, &mono].map(|rig| rig.renderer.stats());
    assert!(mono_stats.shadow_draws > 0);
    assert_eq!(stereo_stats.shadow_draws, mono_stats.shadow_draws);

    for_each_kind_alone(&mut stereo, |rig, name, light| {
        rig.expect(&eyes).assert_shows_shadow_of(light);
        let picture = rig.draw(&eyes);
        assert_alike(name, &eye_of(&picture, 1), &eye_of(&picture, 0), Tolerance::ONE_LEVEL);
    });
}

/// How lit the floor is along a line that crosses the edge of a shadow at its middle, from 0 to 1.
fn edge_profile(picture: &RgbImage) -> Vec<f64> {
    let row: Vec<_> = (0..picture.width()).map(|x| linear(picture[(x, picture.height() / 2)]).x).collect();
    row.iter().map(|light| (light - row[0]) / (row[row.len() - 1] - row[0])).collect()
}

#[test]
fn a_penumbra_is_centred_smooth_and_as_wide_as_its_filter_and_tile_make_it() {
    const VIEW_M: f32 = 0.5;
    let penumbra_m = |filter, size_px| {
        let mut scene = Scene::default();
        scene.floor(4.0);
        scene.object(plane(2.0, 4.0), chalk(), at(-1.0, 2.0, 0.0));
        // The tile spans 4 m of the floor.
        let spot = LightKind::Spot { range_m: 30.0, inner_rad: 0.4, outer_rad: 0.5f32.atan() };
        let light = scene.light_towards(spot, Vec3::Y * 4.0, Vec3::ZERO);
        scene.lights[light].shadow = Some(Shadow { size_px: Some(size_px), ..Shadow::default() });
        let mut rig = Rig::new(&scene, &plain_with(|config| config.shadows.filter = filter));
        let picture = rig.draw(&eyes_over(Vec3::Y, Vec2::splat(-VIEW_M / 2.0), Vec2::splat(VIEW_M / 2.0)));
        assert_eq!(rig.renderer.tile_size_px(light), Some(1 << size_px.ilog2()));

        let profile = edge_profile(&eye_of(&picture, 0));
        let crossing_m = |level| profile.partition_point(|&lit| lit < level) as f32 / profile.len() as f32 * VIEW_M;
        let texels = |length_m: f32| length_m / (4.0 / (1 << size_px.ilog2()) as f32);
        let (label, shift) = (format!("{filter:?}, {size_px}"), texels(crossing_m(0.5) - VIEW_M / 2.0));
        let is_smooth = profile.windows(2).all(|pair| (-0.02..0.25).contains(&(pair[1] - pair[0])));
        assert_shows(&label, &picture, is_smooth, "the edge must rise steadily");
        assert_shows(&label, &picture, shift.abs() < 1.0, &format!("the edge is {shift} texels off"));
        let width_m = crossing_m(0.95) - crossing_m(0.05);
        println!("{label}: the penumbra is {} texels", texels(width_m));
        width_m
    };
    let [narrow, wide] = FILTERS.map(|filter| penumbra_m(filter, 128));
    let finer = penumbra_m(ShadowFilter::Gaussian3x3, 300);
    assert!((2.0..4.0).contains(&(narrow / (4.0 / 128.0))), "3x3 spans {narrow} m");
    assert!(wide > 1.15 * narrow, "5x5 spans {wide} m and 3x3 {narrow} m");
    assert!((1.7..2.3).contains(&(narrow / finer)), "twice the texels span {finer} m, from {narrow} m");
}

/// Three cards hang over the floor, the last upside down. `change` says how they or the lights differ.
fn check_cards(shadow: Shadow, change: impl FnOnce(&mut Scene, [usize; 3])) {
    let mut scene = floor_under_each_kind(vec3(0.3, 5.0, -2.5), shadow);
    let cards = [(-1.1, 0.0), (0.0, 0.0), (1.1, PI)].map(|(x, turn_rad)| {
        scene.object(plane(0.8, 1.0), chalk(), at(x, 0.9, -0.6) * Affine3A::from_rotation_x(turn_rad))
    });
    change(&mut scene, cards);
    let mut rig = Rig::new(&scene, &plain());
    for_each_kind_alone(&mut rig, |rig, name, light| rig.check_shadows(name, &eyes(), [light]));
}

fn material_of(scene: &mut Scene, object: usize) -> &mut Material {
    &mut scene.materials[scene.meshes[scene.objects[object].mesh].material]
}

#[test]
fn a_plane_blocks_light_from_both_sides_unless_it_blends() {
    check_cards(Shadow::default(), |scene, [_, glass, _]| material_of(scene, glass).alpha = AlphaMode::Blend);
}

#[test]
fn a_mask_cuts_its_shadow_too() {
    check_cards(Shadow::default(), |scene, cards| {
        let chequer = scene.map(2, |x, y| [255, 255, 255, if x == y { 255 } else { 0 }]);
        for (card, cutoff) in cards.into_iter().zip([0.35, 0.65, 0.35]) {
            let material = material_of(scene, card);
            (material.alpha, material.base_color_map) = (AlphaMode::Mask { cutoff }, Some(chequer));
        }
    });
}

#[test]
fn an_object_may_cast_or_receive_no_shadow() {
    check_cards(Shadow::default(), |scene, [ghost, ..]| {
        scene.objects[ghost].casts_shadows = false;
        let rug = scene.object(plane(0.9, 2.5), chalk(), at(0.0, 0.02, 0.0));
        (scene.objects[rug].receives_shadows, scene.objects[rug].casts_shadows) = (false, false);
    });
}

#[test]
fn a_light_heeds_only_its_caster_layers() {
    check_cards(Shadow { caster_layers: 0x8000_0002, ..Shadow::default() }, |scene, cards| {
        cards.into_iter().zip([0b101, 0b011, 1 << 31]).for_each(|(card, layers)| scene.objects[card].layers = layers);
    });
}

#[test]
fn a_near_plane_lets_light_out_of_its_own_bulb() {
    check_cards(Shadow { near_m: 0.4, ..Shadow::default() }, |scene, _| {
        scene.object(sphere(0.2, 6), chalk(), at(0.3, 5.0, -2.5));
    });
}

#[test]
fn more_bias_lets_light_under_a_low_caster() {
    let eyes = eyes_over(vec3(0.0, 0.1, 0.0), Vec2::splat(-0.1), Vec2::splat(0.1));
    for (bias, is_lit) in [(1.0, false), (30.0, true)] {
        let mut scene = floor_under_each_kind(vec3(-2.0, 3.0, 0.0), Shadow { bias, ..Shadow::default() });
        scene.object(plane(2.0, 2.0), chalk(), at(0.0, 0.12, 0.0));
        for_each_kind_alone(&mut Rig::new(&scene, &plain()), |rig, name, _| {
            let picture = rig.draw(&eyes);
            let holds = picture.pixels().all(|pixel| if is_lit { pixel[0] > 150 } else { pixel[0] < 30 });
            assert_shows(&format!("{name}, bias {bias}"), &picture, holds, &format!("lit must be {is_lit}"));
        });
    }
}

#[test]
fn a_hull_that_is_inside_out_lets_light_in_unless_it_is_a_room() {
    let brightness_within = |size_m: Vec3, double_sided: bool| {
        let (mut scene, mut hull) = (Scene::default(), block(size_m));
        hull.indices.reverse();
        hull.normals.iter_mut().for_each(|normal| *normal = -*normal);
        scene.object(hull, Material { double_sided, ..chalk() }, Affine3A::IDENTITY);
        scene.light_towards(LightKind::Sun, vec3(0.1, 0.1, 1.0), Vec3::ZERO);
        let picture = Rig::new(&scene, &plain()).draw(&headset(Affine3A::IDENTITY));
        picture[(SIZE_PX.x / 2, SIZE_PX.y / 2)][0]
    };
    assert!(brightness_within(Vec3::ONE, false) > 180);
    assert_eq!([brightness_within(Vec3::ONE, true), brightness_within(Vec3::splat(2.0), false)], [0, 0]);
}
