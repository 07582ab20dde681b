//! The irradiance grid, and the automatic reflection probe.

use fastrand::Rng;
use glam::{EulerRot, Quat, Vec3, Vec3A, vec3};
use indicatif::ProgressBar;
use vrlab::{
    bake::{self, Effort, Quality, Tracer},
    scene::baked::IrradianceGrid,
};

use crate::{assert_within, scene};

fn grid(keys: &str, grid_cells: u32, paths_a_probe: u32) -> IrradianceGrid {
    let scene = scene(keys);
    let (tracer, effort) =
        (Tracer::for_baking(&scene).unwrap(), Effort { grid_cells, paths_a_probe, ..Quality::Draft.effort() });
    bake::grid::Plan::new(&tracer, &effort).bake(&tracer, 1, &ProgressBar::hidden())
}

fn signed(rng: &mut Rng) -> Vec3 {
    2.0 * vec3(rng.f32(), rng.f32(), rng.f32()) - 1.0
}

/// Six overlapping boxes around a cube of side 2.
fn slabs(material: &str, thickness_m: f32) -> String {
    let slab = |axis: Vec3| {
        let size = (2.0 + 2.0 * thickness_m) * (1.0 - axis.abs()) + thickness_m * axis.abs();
        let position = axis * (1.0 + thickness_m / 2.0);
        format!("{{type = 'box', parent = 'room', material = '{material}', position = {position}, size = {size}}},")
    };
    Vec3::AXES.into_iter().flat_map(|axis| [slab(axis), slab(-axis)]).collect()
}

#[test]
fn no_light_passes_a_wall_of_any_thickness_at_any_angle_and_none_is_lost_outside() {
    let shell = |shape: &str| format!("{{type = '{shape}', parent = 'room', material = 'sheet', size = 2}}");
    let rooms = [
        (shell("box"), 0.0, false),
        (slabs("white", 0.005), 0.005, false),
        (slabs("sheet", 0.05), 0.05, false),
        (slabs("white", 0.3), 0.3, false),
        (shell("sphere"), 0.0, true),
    ];
    let (rng, mut faults) = (&mut Rng::with_seed(9), Vec::new());
    for (round, &(ref shapes, thickness_m, is_round)) in (0..).zip(rooms.iter().cycle().take(4 * rooms.len())) {
        let degrees = [Vec3::ZERO, Vec3::Y, Vec3::ONE, Vec3::ONE][round / rooms.len()] * signed(rng) * 90.0;
        let turn =
            Quat::from_euler(EulerRot::YXZ, degrees.y.to_radians(), degrees.x.to_radians(), degrees.z.to_radians());
        let keys = format!("ambient = 1\ngroups = [{{name = 'room', rotation = {degrees}}}]\nshapes = [{shapes}]");
        let grid = grid(&keys, rng.u32(200..1200), 16);
        let (mut leaks, mut losses) = (0, 0);
        for _ in 0..4000 {
            // Most lie on a wall, and many in a corner.
            let on_box = (1.5 * signed(rng)).clamp(Vec3::NEG_ONE, Vec3::ONE);
            let inside = turn * if is_round { 0.99 * on_box.clamp_length_max(1.0) } else { on_box };
            let to_eye = (0.5 * signed(rng) - inside).normalize();
            leaks += usize::from(grid.gathered(inside, to_eye, to_eye) != Vec3::ZERO);

            let axis = on_box.abs().max_position();
            let outwards = if is_round { on_box.normalize() } else { Vec3::AXES[axis] * on_box[axis].signum() };
            let outside =
                if is_round { outwards } else { on_box + outwards * (1.0 + thickness_m - on_box[axis].abs()) };
            let to_eye = (outwards + 0.4 * signed(rng)).normalize();
            losses += usize::from(grid.gathered(turn * outside, turn * outwards, turn * to_eye).x < 0.55);
        }
        faults
            .extend((leaks + losses > 0).then(|| format!("room {round} at {degrees}: {leaks} leaks, {losses} losses")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn probes_tell_the_sky_from_the_ground_that_a_sun_lights() {
    let keys = "ambient = [0, 0, 1]
        lights = [{type = 'sun', intensity = 6.2832, color = [1, 0, 0], rotation = [-90, 0, 0]}]
        shapes = [{type = 'plane', size = 900, material = 'white'}, {type = 'box', size = 0.1, position = [3, 3, 3]}]";
    let grid = grid(keys, 200, 512);
    assert!(grid.cell_m < 2.0, "the ground has stretched the cells to {} m", grid.cell_m);
    let (sky, ground) = (Vec3A::Z, Vec3A::new(1.0, 0.0, 0.5));
    for position in [vec3(1.0, 0.01, 1.0), vec3(5.0, 2.0, 0.0), vec3(-30.0, 50.0, 0.0)] {
        for (normal, expected) in [(Vec3::Y, sky), (Vec3::NEG_Y, ground), (Vec3::NEG_X, sky.midpoint(ground))] {
            assert_within(0.02, Vec3A::from(grid.gathered(position, normal, Vec3::Y)) + 1.0, expected + 1.0);
        }
    }
}

#[test]
fn a_small_glowing_panel_lights_the_probes_by_its_solid_angle() {
    let keys = "materials.panel = {color = 0, specular = 'none', emissive = 100}
        shapes = [{type = 'plane', size = 0.1, material = 'panel'}, {type = 'box', size = 0.01, position = [2, 3, 2]}]";
    let grid = grid(keys, 400, 16);
    let probe = grid.origin + ((vec3(0.5, 2.0, 1.0) - grid.origin) / grid.cell_m).round() * grid.cell_m;
    let expected = 100.0 * 0.01 * probe.y.powi(2) / probe.length_squared().powi(2) / std::f32::consts::PI;
    assert_within(0.1, grid.gathered(probe, Vec3::NEG_Y, Vec3::ZERO).into(), Vec3A::splat(expected));
}

#[test]
fn the_automatic_probe_has_the_room_of_the_start_as_its_box_and_comes_after_the_scenes_own() {
    let scene = scene(
        "start = { position = [3, 1.6, 1] }
        reflection_probes = [{min = [0, 0, 0], max = [3, 3, 3]}, {min = [0, 0, 0], max = [1, 1, 1]}]
        shapes = [
            {type = 'box', size = [8, 3, 6], position = [1, 1.5, 0], material = 'sheet'},
            {type = 'box', size = [1, 0.8, 1], position = [2.5, 0.4, 0]},
            {type = 'box', size = 5, position = [20, 0, 0]},
        ]",
    );
    let plan = bake::reflections::Plan::new(&Tracer::for_baking(&scene).unwrap(), &Quality::Draft.effort());
    let [small, large, automatic] = plan.probes[..] else { panic!("{:?}", plan.probes) };
    assert_eq!([small.bounds.max.x, large.bounds.max.x], [1.0, 3.0]);
    crate::files::assert_near(automatic.bounds.min, [-3.0, 0.0, -3.0]);
    crate::files::assert_near(automatic.bounds.max, [5.0, 3.0, 3.0]);
    crate::files::assert_near(automatic.position, [1.0, 1.5, 0.0]);
}

#[test]
fn a_landscape_outside_leaves_a_room_its_texels_and_its_probes() {
    let room = format!("{} {{type = 'plane', size = 600, position = [0, -1.2, 0]}},", slabs("white", 0.2));
    let landscape = "{type = 'sphere', size = [90, 20, 50], position = [0, 0, -150], repeat = {count = 11, turn = 47}},
        {type = 'cone', size = [2, 7, 2], position = [0, 2, -40], repeat = {count = 30, turn = 12}}";
    let [alone, within] = ["", landscape].map(|more| {
        let scene =
            scene(&format!("start = {{position = [0, 0, 0]}}\ngroups = [{{name = 'room'}}]\nshapes = [{room} {more}]"));
        let effort =
            Effort { paths_a_texel: 1, paths_a_probe: 1, rays_a_reflected_texel: 1, ..Quality::Draft.effort() };
        let bake = bake::bake(&scene, &effort, 1, &ProgressBar::hidden()).unwrap();
        let wall_px = bake.lightmaps.places[0].unwrap().front.scale * bake.lightmaps.size_px.as_vec2();
        (wall_px.element_product(), bake.grid.cell_m)
    });
    assert!(within.0 > 0.5 * alone.0 && within.1 < 1.1 * alone.1, "{within:?} against {alone:?}");
}

#[test]
fn red_green_and_blue_lights_add_up_to_white_in_every_texel_of_a_reflection() {
    let sun = |color: Vec3| format!("{{type = 'sun', intensity = 3.1416, color = {color}, rotation = [-90, 0, 0]}}");
    let scene = scene(&format!(
        "start = {{position = [0, 1, 0]}}\nshapes = [{{type = 'plane', size = 9, material = 'white'}}]\nlights = [{}]",
        Vec3::AXES.map(sun).join(",")
    ));
    let effort = Effort { texels: 1e3, grid_cells: 9, rays_a_reflected_texel: 1, ..Quality::Draft.effort() };
    let bake = bake::bake(&scene, &effort, 1, &ProgressBar::hidden()).unwrap();
    let lit = Vec::from_iter(bake.reflections[0].levels[0].texels.iter().filter(|&&texel| texel != Vec3::ZERO));
    assert!(lit.len() > 10_000);
    lit.into_iter().for_each(|&texel| assert_within(0.01, texel.into(), Vec3A::splat(0.5)));
}
