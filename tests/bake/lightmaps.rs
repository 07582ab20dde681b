//! Lightmaps, read as a GPU reads them.

use std::{
    collections::HashMap,
    f32::consts::{PI, TAU},
};

use glam::{Vec2, Vec3, Vec3A, vec3a};
use indicatif::ProgressBar;
use vrlab::{
    bake::{Effort, Quality, Tracer, lightmap::Plan},
    scene::{
        Pose, Scene,
        baked::{Lightmaps, Region},
        rays::{Ray, Rays},
    },
};

use crate::{FURNACE, IN_FURNACE, assert_within, scene};

fn bake(scene: &Scene, seed: u64) -> Lightmaps {
    let effort = Effort { finest_texel_m: 0.15, paths_a_texel: 24, ..Quality::Draft.effort() };
    let tracer = Tracer::for_baking(scene).unwrap();
    Plan::new(&tracer, &effort).bake(&tracer, seed, &ProgressBar::hidden())
}

fn bilinear(lightmaps: &Lightmaps, region: Region, uv: Vec2) -> Vec3A {
    let at = (region.offset + region.scale * uv) * lightmaps.size_px.as_vec2() - 0.5;
    let texel =
        |x: f32, y: f32| lightmaps.texels[(at.y + y) as usize * lightmaps.size_px.x as usize + (at.x + x) as usize];
    let row = |y| texel(0.0, y).lerp(texel(1.0, y), at.x.fract());
    row(0.0).lerp(row(1.0), at.y.fract()).into()
}

/// Gives the baked light at what a ray sees.
fn reader(scene: &Scene) -> impl Fn(Vec3A, Vec3A) -> Vec3A + use<> {
    let (rays, lightmaps) = (Rays::new(scene, Pose::at_rest(scene).objects()), bake(scene, 0));
    move |origin, direction| {
        let hit = rays.closest(Ray { origin, direction: direction.normalize(), reach_m: 99.0 }, |_| true).unwrap();
        let place = lightmaps.places[hit.object].unwrap();
        let unwrap = &lightmaps.unwraps[place.unwrap];
        let [a, b, c] = [0, 1, 2].map(|corner| unwrap.uvs[unwrap.indices[3 * hit.triangle + corner] as usize]);
        let uv = a + (b - a) * hit.barycentrics.x + (c - a) * hit.barycentrics.y;
        bilinear(&lightmaps, if hit.is_back { place.back } else { place.front }, uv)
    }
}

fn all_round() -> impl Iterator<Item = Vec3A> {
    let mut random = fastrand::Rng::with_seed(3);
    (0..5000).map(move |_| Vec3A::from([(); 3].map(|()| random.f32() - 0.5)))
}

#[test]
fn a_furnace_is_even_into_its_corners() {
    let light = reader(&scene(FURNACE));
    all_round().for_each(|direction| assert_within(0.06, light(Vec3A::Y, direction), IN_FURNACE));
    let mean = all_round().map(|direction| light(Vec3A::Y, direction)).sum::<Vec3A>() / all_round().count() as f32;
    assert_within(0.01, mean, IN_FURNACE);
}

#[test]
fn a_floor_gathers_the_form_factor_of_a_panel_and_none_of_the_sun() {
    let light = reader(&scene(
        "shapes = [{ type = 'plane', size = 8, material = 'white' },
            { type = 'plane', size = 2, position = [0, 2, 0], rotation = [180, 0, 0], material = 'panel' }]
        lights = [{ type = 'sun', intensity = 1000, rotation = [-60, 0, 0] }]
        materials.panel = { color = 0, specular = 'none', emissive = 10 }",
    ));
    // From a point to a parallel rectangle with one corner above it, in units of the height.
    let corner = |x: f32, y: f32| {
        let half = |x: f32, y: f32| x / x.hypot(1.0) * (y / x.hypot(1.0)).atan();
        (half(x, y) + half(y, x)) / TAU
    };
    for x in [0.0, 0.7, 1.5, 2.5] {
        let form_factor = 2.0 * (corner((1.0 - x) / 2.0, 0.5) + corner((1.0 + x) / 2.0, 0.5));
        assert_within(0.05, light(vec3a(x, 1.0, 0.0), Vec3A::NEG_Y), Vec3A::splat(10.0 * form_factor));
    }
}

#[test]
fn each_side_of_a_plane_has_its_own_light_even_when_mirrored() {
    for size in ["[2, 1, 2]", "[-2, 1, 2]", "[2, -1, 2]"] {
        let light = reader(&scene(&format!(
            "ambient = [1, 0, 0]
            shapes = [{{ type = 'plane', size = {size}, position = [0, 0.5, 0], material = 'sheet' }},
                {{ type = 'plane', size = 900, material = 'glow' }}]
            materials.glow = {{ color = 0, specular = 'none', emissive = [0, 1, 0], unlit = true }}"
        )));
        assert!(light(Vec3A::Y, Vec3A::NEG_Y).abs_diff_eq(Vec3A::X, 0.03));
        assert!(light(Vec3A::Y * 0.2, Vec3A::Y).abs_diff_eq(Vec3A::Y, 0.03));
    }
}

/// A closed room, turned against the texels of the ground that runs on under its walls.
fn hut(walls: &str, lighting: &str) -> Scene {
    scene(&format!(
        "{lighting}\ngroups = [{{ name = 'hut', rotation = [0, 25, 0] }}]
        shapes = [{{ type = 'plane', size = 5, material = 'white' }}, {walls}]"
    ))
}

fn walls_of(kind: &str, thickness_m: f32, material: &str) -> String {
    let common = format!("type = '{kind}', size = [2.4, {thickness_m}, 2.4], parent = 'hut', material = '{material}'");
    let wall = |turn: f32| {
        let Vec2 { x: z, y: x } = Vec2::from_angle(turn.to_radians());
        format!("{{ {common}, position = [{x}, 1, {z}], rotation = [-90, {turn}, 0] }}")
    };
    let roof = format!("{{ {common}, position = [0, 2, 0], rotation = [180, 0, 0] }}");
    format!("{roof}, {}", [0.0, 90.0, 180.0, 270.0].map(wall).join(", "))
}

fn all_walls() -> [String; 5] {
    [
        ("plane", 1.0, "white"),
        ("plane", 1.0, "sheet"),
        ("box", 0.03, "white"),
        ("box", 0.2, "sheet"),
        ("box", 0.4, "white"),
    ]
    .map(|(kind, thickness_m, material)| walls_of(kind, thickness_m, material))
}

#[test]
fn no_daylight_leaks_into_a_sealed_room_however_its_walls_are_made() {
    for walls in all_walls() {
        let light =
            reader(&hut(&walls, "ambient = 1\nlights = [{ type = 'sun', intensity = 9, rotation = [-50, 70, 0] }]"));
        assert!(light(vec3a(2.2, 1.0, 2.2), Vec3A::NEG_Y).x > 0.5);
        let brightest = all_round().map(|direction| light(Vec3A::Y, direction).x).fold(0.0, f32::max);
        assert!(brightest < 0.005, "{brightest} with {walls}");
    }
}

/// Each of the six runs on to the outer edge, where a texel has a way out that leads off its surface.
#[test]
fn boxes_that_overlap_at_the_corners_show_neither_the_light_nor_the_dark_outside() {
    for (thickness_m, ambient) in
        [0.02, 0.075, 0.1, 0.2].into_iter().flat_map(|thickness_m| [(thickness_m, 0), (thickness_m, 90)])
    {
        let slab = |axis: Vec3| {
            let (size, position) =
                (Vec3::splat(2.4) - axis.abs() * (2.4 - thickness_m), axis * (1.2 - thickness_m / 2.0));
            format!("{{ type = 'box', size = {size}, position = {position}, material = 'oven' }},")
        };
        let slabs: String = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(slab).collect();
        let light = reader(&scene(&format!(
            "ambient = {ambient}\nshapes = [{slabs}]\nmaterials.oven = {{ color = 0.2, emissive = 0.8, specular = 'none' }}"
        )));
        for edge in all_round().map(|point| Vec3A::select(point.abs().cmpgt(Vec3A::splat(0.2)), point.signum(), point))
        {
            assert_within(0.1, light(Vec3A::ZERO, edge * vec3a(1.0, 0.99, 0.98)), Vec3A::ONE);
        }
    }
}

/// In a sphere, light that has bounced falls evenly, wherever it first landed.
#[test]
fn the_pool_of_light_beside_a_lamp_lights_a_room_without_blotches() {
    let light = reader(&scene(
        "shapes = [{ type = 'sphere', size = 4, material = 'sheet' }]
        lights = [{ type = 'spot', intensity = 1e4, range = 99, inner_angle = 0, outer_angle = 3, rotation = [20, 30, 0] }]",
    ));
    let lumens = 1e4 * TAU * (1.0 - 3f32.to_radians().cos()) / 3.0;
    let expected = lumens / (4.0 * PI * 2.0 * 2.0) * 0.5 / (1.0 - 0.5) / PI;
    let errors: Vec<_> = all_round().map(|direction| light(Vec3A::ZERO, direction).x / expected - 1.0).collect();
    let [mean, mean_square] =
        [1, 2].map(|power| errors.iter().map(|error| error.powi(power)).sum::<f32>() / errors.len() as f32);
    assert!(mean.abs() < 0.03 && mean_square.sqrt() < 0.07, "off by {mean}, and by {} in places", mean_square.sqrt());
}

#[test]
fn light_is_continuous_across_the_seams_of_a_ball() {
    let scene = scene(
        "ambient = 1\nshapes = [{ type = 'sphere', size = 2, position = [3, 1, 0], material = 'white' },
            { type = 'plane', size = 12, material = 'black' }]
        materials.black = { color = 0.05, specular = 'none' }",
    );
    let (lightmaps, mesh) = (bake(&scene, 0), &scene.meshes[scene.objects[0].mesh]);
    let place = lightmaps.places[0].unwrap();
    let unwrap = &lightmaps.unwraps[place.unwrap];
    let (mut first_seen, mut steps) = (HashMap::new(), Vec::new());
    for &[a, b, c] in unwrap.indices.as_chunks::<3>().0 {
        for ends in [[a, b], [b, c], [c, a]].map(|ends| ends.map(|end| end as usize)) {
            let ([from, to], uv) = (
                ends.map(|end| mesh.positions[unwrap.sources[end] as usize]),
                unwrap.uvs[ends[0]].midpoint(unwrap.uvs[ends[1]]),
            );
            let other = *first_seen.entry(((from + to) * 1e4).round().as_ivec3()).or_insert(uv);
            let [here, there] = [uv, other].map(|uv| bilinear(&lightmaps, place.front, uv).x);
            steps.extend((other != uv).then_some((here - there).abs() / here));
        }
    }
    let mean = steps.iter().sum::<f32>() / steps.len() as f32;
    assert!(steps.len() > 40 && mean < 0.005, "{} seam edges jump by {mean}", steps.len());
}

#[test]
fn copies_share_an_unwrap_but_not_a_place_and_some_objects_get_none() {
    let scene = scene(
        "ambient = 1\nshapes = [
            { type = 'box', material = 'white', repeat = { count = 3, step = [2, 0, 0] } },
            { type = 'box', material = 'white', size = [6, 0.1, 1], position = [0, 3, 0] },
            { type = 'box', material = 'white', size = 0.05, position = [0, 2, 0] },
            { type = 'box', material = 'white', position = [0, 0, 3], spin = { axis = [0, 1, 0], period = 3 } },
            { type = 'plane', material = 'white', position = [0, 0, 9], repeat = { count = 1500, step = [1, 0, 0] } }]",
    );
    let places = bake(&scene, 0).places;
    assert!(places[4..].iter().all(Option::is_none));
    let [a, b, c, plank] = [0, 1, 2, 3].map(|object| places[object].unwrap());
    assert!(a.unwrap == b.unwrap && a.unwrap == c.unwrap && a.unwrap != plank.unwrap);
    for (one, other) in [(a, b), (a, c), (b, c), (a, plank), (b, plank), (c, plank)].map(|(p, q)| (p.front, q.front)) {
        let shared = (one.offset + one.scale).min(other.offset + other.scale) - one.offset.max(other.offset);
        assert!(shared.min_element() < 1e-6, "{one:?} overlaps {other:?}");
    }
}

#[test]
fn the_islands_of_a_second_uv_set_are_kept_if_they_are_usable() {
    let mut scene = scene("ambient = 1\nshapes = [{ type = 'plane', size = 3, material = 'white' }]");
    let mut aspect_with = |uv_of: fn(Vec3) -> Vec2| {
        scene.meshes[0].uvs[1] = scene.meshes[0].positions.iter().copied().map(uv_of).collect();
        let lightmaps = bake(&scene, 0);
        let (unwrap, to_px) = (&lightmaps.unwraps[0], lightmaps.size_px.as_vec2());
        let [a, b, c] = [0, 1, 2].map(|corner| unwrap.uvs[unwrap.indices[corner] as usize] * to_px);
        a.distance(b) / b.distance(c)
    };
    assert!((aspect_with(|at| Vec2::new(0.5 + at.x, 0.5 + 0.5 * at.z)) - 2.0).abs() < 0.15);
    assert!((aspect_with(|_| Vec2::ZERO) - 1.0).abs() < 0.1);
}

#[test]
fn a_seed_gives_the_same_lightmap_on_any_number_of_threads() {
    let scene = hut(&walls_of("plane", 1.0, "sheet"), "ambient = 1");
    let on = |threads, seed| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| bake(&scene, seed))
    };
    let (one, five) = (on(1, 7), on(5, 7));
    assert!(one.texels == five.texels && one.unwraps == five.unwraps && one.places == five.places);
    assert!(one.texels != on(1, 8).texels);
}

#[test]
fn masked_slivers_go_to_the_probes_but_a_masked_sheet_does_not() {
    let scene = scene(
        "ambient = 1\nmaterials.leaf.mode = 'mask'\nshapes = [
            { type = 'box', material = 'leaf', size = [9, 0.05, 0.05] },
            { type = 'box', material = 'white', size = [9, 0.05, 0.05], position = [0, 1, 0] },
            { type = 'plane', material = 'leaf', size = 3, position = [0, 2, 0] }]",
    );
    assert_eq!(Vec::from_iter(bake(&scene, 0).places.iter().map(Option::is_some)), [false, true, true]);
}
