//! Baked light as it is drawn: from bakes made by hand, and from real ones of rooms whose light is known.

use glam::{Affine3A, DVec3, UVec2, UVec3, Vec2, Vec3, Vec4, vec2, vec3};
use image::RgbImage;
use indicatif::ProgressBar;
use vrlab::{
    bake::{self, Effort, Quality},
    plan::{Eye, Fov},
    scene::{Aabb, Cube, Material, Scene, Specular, baked::*},
};

use crate::{files::scene_file, harness::*};

fn baked(keys: &str) -> Scene {
    let mut scene = scene_file(&format!("exposure = 1\n{keys}"));
    let effort =
        Effort { texels: 4e3, paths_a_texel: 256, grid_cells: 400, paths_a_probe: 1024, ..Quality::Draft.effort() };
    let bake = bake::bake(&scene, &Effort { rays_a_reflected_texel: 1, ..effort }, 1, &ProgressBar::hidden()).unwrap();
    scene.attach(bake);
    scene
}

/// Six shapes of the material `wall` around a room of 4 by 3 by 4 m, in the group `room`. Their +Y faces inwards.
fn walls(shape: &str, thickness_m: f32) -> String {
    let sides = [
        ([0.0, -1.5, 0.0], [0, 0, 0], [4.0, 4.0]),
        ([0.0, 1.5, 0.0], [180, 0, 0], [4.0, 4.0]),
        ([0.0, 0.0, -2.0], [90, 0, 0], [4.0, 3.0]),
        ([0.0, 0.0, 2.0], [-90, 0, 0], [4.0, 3.0]),
        ([-2.0, 0.0, 0.0], [0, 0, -90], [3.0, 4.0]),
        ([2.0, 0.0, 0.0], [0, 0, 90], [3.0, 4.0]),
    ];
    let wall = |(position, rotation, [x, z]): ([f32; 3], [i32; 3], [f32; 2])| {
        let place = format!("parent = 'room', position = {position:?}, rotation = {rotation:?}");
        format!("{{type = '{shape}', material = 'wall', {place}, size = [{x}, {thickness_m}, {z}]}},")
    };
    sides.map(wall).concat()
}

fn mover(shape: &str, material: &str, position: Vec3) -> String {
    let motion = "spin = {axis = [0, 1, 0], period = 9}";
    format!(
        "{{type = '{shape}', material = '{material}', parent = 'room', position = {position}, size = 0.8, {motion}}},"
    )
}

const MOVERS: &str = "materials.white = {color = 1, specular = 'none'}
materials.chrome = {color = 1, metallic = 1, roughness = 0.1}";

fn see(rig: &mut Rig, from: Vec3, to: Vec3) -> DVec3 {
    let eye = Eye { world_from_eye: aim(from, to), fov: Fov::symmetric(0.01, SIZE_PX) };
    linear(rig.draw(&[eye; 2])[(SIZE_PX / 2).into()])
}

fn range(picture: &RgbImage) -> [DVec3; 2] {
    [DVec3::min, DVec3::max].map(|pick| picture.pixels().copied().map(linear).reduce(pick).unwrap())
}

#[test]
fn a_room_that_glows_all_over_shows_emission_over_one_less_reflectance_on_walls_and_on_what_moves() {
    let (emitted, reflectance) = (vec3(0.4, 0.25, 0.1), vec3(0.2, 0.5, 0.8));
    let movers = mover("sphere", "white", vec3(-0.7, 0.0, -1.0))
        + &mover("sphere", "chrome", vec3(0.7, 0.0, -1.0))
        + &mover("box", "white", vec3(1.58, -1.1, -1.58));
    let scene = baked(&format!(
        "ambient = 0\nstart.position = [0, 0, 1]\ngroups = [{{name = 'room'}}]\n{MOVERS}
        materials.wall = {{color = {reflectance}, emissive = {emitted}, specular = 'none'}}
        shapes = [{} {movers}]",
        walls("plane", 1.0)
    ));
    assert_eq!(scene.bake.as_ref().unwrap().lightmaps.places.iter().flatten().count(), 6);
    let expected = (emitted / (1.0 - reflectance)).as_dvec3();
    let mut rig = Rig::new(&scene, &plain_with(|config| config.image.msaa = 4));
    for to in [Vec3::NEG_Z, vec3(2.0, -1.5, -2.0), vec3(-2.0, 1.5, 2.0)] {
        let picture = rig.draw(&headset(aim(Vec3::Z, to)));
        let shares = range(&picture).map(|shown| shown / expected);
        let holds = shares.iter().all(|share| share.abs_diff_eq(DVec3::ONE, 0.05));
        assert_shows("furnace", &picture, holds, &format!("every pixel within 5%, but they span {shares:.3?}"));
    }
}

#[test]
fn a_sealed_room_under_a_sun_stays_dark_and_so_does_what_moves_along_its_walls() {
    let turn = Affine3A::from_rotation_y(25f32.to_radians());
    let inside = [vec3(1.58, -1.08, -1.58), vec3(-1.58, 1.08, -1.58), vec3(0.0, 0.0, -1.58)];
    let movers = mover("box", "white", inside[0])
        + &mover("sphere", "chrome", inside[1])
        + &mover("box", "chrome", inside[2])
        + &mover("box", "white", vec3(2.42, 0.0, 0.0));
    for (shape, thickness_m) in [("plane", 1.0), ("box", 0.02), ("box", 0.2)] {
        // The start, and so the reflection probe, is outside.
        let mut scene = baked(&format!(
            "ambient = 0.5\nstart.position = [0, 0, 9]\ngroups = [{{name = 'room', rotation = [0, 25, 0]}}]\n{MOVERS}
            lights = [{{type = 'sun', intensity = 30, rotation = [-50, 70, 0]}}]
            materials.wall = {{color = 0.8, roughness = 0.3, double_sided = true}}
            shapes = [{} {movers} {{type = 'plane', position = [0, -1.6, 0], size = 9}}]",
            walls(shape, thickness_m)
        ));
        // Where thin walls meet, the bias of a shadow map lets in a hairline of direct sun, with a bake or without.
        scene.lights.retain(|_| thickness_m == 0.2);
        let mut rig = Rig::new(&scene, &plain_with(|config| config.image.msaa = 4));
        for to in inside.into_iter().chain([Vec3::Z]) {
            let picture = rig.draw(&headset(turn * aim(vec3(0.3, 0.0, 0.5), to)));
            assert_shows("sealed-room", &picture, range(&picture)[1].max_element() < 0.002, "no light at all");
        }
        for to in [vec3(2.82, 0.0, 0.0), vec3(2.0, 0.0, 1.0)] {
            let [from, to] = [to + Vec3::X, to].map(|point| turn.transform_point3(point));
            assert!(see(&mut rig, from, to).min_element() > 0.3, "it is dark outside the {shape}es");
        }
    }
}

#[test]
fn a_mirror_floor_shows_the_wall_that_its_ray_meets_and_not_the_one_that_the_probe_sees_that_way() {
    let scene = baked(&format!(
        "ambient = 0\nstart.position = [0.5, 0, 1]\ngroups = [{{name = 'room'}}]\n{MOVERS}
        materials.wall = {{color = 0, emissive = 0.2, specular = 'none'}}
        materials.sign = {{color = 0, emissive = [0.5, 0.1, 0], specular = 'none'}}
        shapes = [{}
            {{type = 'plane', material = 'sign', position = [1.2, -0.7, -1.99], rotation = [90, 0, 0], size = 0.6}},
            {{type = 'plane', material = 'chrome', position = [0, -1.49, 0], size = 3.9}},
        ]",
        walls("plane", 1.0)
    ));
    let (mut rig, eye) = (Rig::new(&scene, &plain()), vec3(1.5, 0.2, 1.5));
    let (sign, wall) = (DVec3::new(0.5, 0.1, 0.0), DVec3::splat(0.2));
    for ([x, y], expected) in [([1.2, -0.7], sign), ([1.0, -0.9], sign), ([0.75, -0.7], wall), ([1.2, -0.25], wall)] {
        let mirrored = vec3(x, 2.0 * -1.49 - y, -1.99);
        assert_color(&format!("the wall at {x}, {y}"), see(&mut rig, eye, mirrored), expected, 0.05);
    }
}

fn matte() -> Material {
    let white = material(Vec3::ONE, 0.0, 1.0);
    Material { specular: Specular { strength: 0.0, ..white.specular }, ..white }
}

fn even_grid(light: Vec3) -> IrradianceGrid {
    let (cells, rooms) = (vec![Branch::Room(0)], vec![[[light; 6]; 8]]);
    IrradianceGrid { cell_m: 1.0, size: UVec3::ONE, cells, rooms, ..IrradianceGrid::default() }
}

#[test]
fn each_copy_and_each_side_shows_its_own_part_of_the_atlas_in_place_of_the_ambient_light() {
    let mut scene = Scene::default();
    (scene.look.ambient, scene.look.exposure) = (Vec3::splat(9.0), 0.5);
    let first = scene.object(plane(2.0, 2.0), Material { double_sided: true, ..matte() }, at(0.0, 0.0, 0.0));
    scene.copy(first, at(3.0, 0.0, 0.0) * Affine3A::from_scale(vec3(-1.0, 1.0, 1.0)));
    scene.copy(first, at(6.0, 0.0, 0.0));
    let mesh = &scene.meshes[0];
    let unwrap = Unwrap { sources: vec![0, 1, 2, 3], uvs: mesh.uvs[0].clone(), indices: mesh.indices.clone() };
    // Each row is one side, and fades from left to right.
    let row = |row: f32| Region { scale: vec2(0.5, 0.0), offset: vec2(0.25, (row + 0.5) / 4.0) };
    let places = [0.0, 2.0].map(|first| Some(Place { unwrap: 0, front: row(first), back: row(first + 1.0) })).into();
    let texels = (0..4).flat_map(|row| [tint(row), Vec3::ZERO]).collect();
    let lightmaps = Lightmaps { unwraps: vec![unwrap], places, size_px: UVec2::new(2, 4), texels };
    scene.attach(Bake { lightmaps, grid: even_grid(tint(4)), reflections: Vec::new() });

    let mut rig = Rig::new(&scene, &plain_with(|config| config.image.msaa = 4));
    let points =
        [(-0.5, 1.0, 0, 0.75), (0.5, -1.0, 1, 0.25), (3.5, 1.0, 2, 0.75), (3.0, -1.0, 3, 0.5), (6.0, 1.0, 4, 1.0)];
    for (x, above_m, row, share) in points {
        let shown = see(&mut rig, vec3(x, above_m, 1.0), Vec3::X * x);
        assert_color(&format!("row {row}"), shown, (0.5 * share * tint(row)).into(), 0.01);
    }
}

#[test]
fn the_grid_blends_its_corners_by_place_and_its_sides_by_the_normal_and_stops_at_a_split() {
    let mut scene = Scene::default();
    let ball = scene.object(sphere(0.1, 48), matte(), at(0.0, 0.0, 0.0));
    let light = |at: Vec3, face: usize| (0.1 + at / 4.0) * (1.0 - 0.15 * face as f32);
    let room = |x: f32| {
        std::array::from_fn(|corner| {
            std::array::from_fn(|face| light(2.0 * corner_in_cell(corner) + Vec3::X * x, face))
        })
    };
    // So many rooms that they fill more than one row of their texture.
    let mut rooms = vec![[[Vec3::splat(0.7); 6]; 8]; 700];
    (rooms[3], rooms[650]) = (room(0.0), room(2.0));
    let splits = vec![Split { plane: Vec4::new(0.0, 1.0, 0.0, -0.75), sides: [Branch::Room(650), Branch::Room(0)] }];
    let (cells, size) = (vec![Branch::Room(3), Branch::Split(0)], UVec3::new(2, 1, 1));
    let origin = vec3(-5.0, 1.0, 2.0);
    scene.attach(Bake { grid: IrradianceGrid { origin, cell_m: 2.0, size, cells, splits, rooms }, ..Bake::default() });

    let mut rig = Rig::new(&scene, &plain());
    for (point, normal) in [
        (vec3(0.5, 1.0, 1.5), Vec3::NEG_X),
        (vec3(1.5, 0.3, 0.5), vec3(0.6, -0.8, 0.0)),
        (vec3(3.0, 1.4, 1.0), vec3(0.0, 0.6, -0.8)),
        (vec3(3.0, 1.6, 1.0), Vec3::Z),
    ] {
        rig.pose.place_object(ball, Some(Affine3A::from_translation(origin + point - 0.1 * normal)));
        let looked_up = point + 0.04 * normal;
        let facing = |axis: usize| light(looked_up, 2 * axis + usize::from(normal[axis] < 0.0)) * normal[axis].powi(2);
        let expected = if point.y > 1.5 { Vec3::splat(0.7) } else { (0..3).map(facing).sum() };
        assert_color(
            &format!("{point}"),
            see(&mut rig, origin + point + normal, origin + point),
            expected.into(),
            0.01,
        );
    }
}

/// A pixel that shows the floor in one sample is shaded at its centre, which may lie far behind the wall.
#[test]
fn a_floor_that_runs_on_under_a_wall_takes_no_light_from_beyond_it() {
    let mut scene = Scene::default();
    scene.object(plane(4.0, 12.0), matte(), at(0.0, 0.0, -2.0));
    scene.object(block(vec3(40.0, 40.0, 0.02)), unlit(Vec4::W), at(0.0, 0.0, -4.0));
    let rooms = [Vec3::ONE, Vec3::ZERO].map(|light| [[light; 6]; 8]).into();
    let splits = vec![Split { plane: Vec4::new(0.0, 0.0, 1.0, -0.3), sides: [Branch::Room(0), Branch::Room(1)] }];
    let (origin, cells) = (Vec3::splat(-10.0), vec![Branch::Split(0)]);
    let grid = IrradianceGrid { origin, cell_m: 20.0, size: UVec3::ONE, cells, splits, rooms };
    scene.attach(Bake { grid, ..Bake::default() });

    let mut rig = Rig::new(&scene, &plain_with(|config| config.image.msaa = 4));
    for height_m in [0.2, 0.5, 1.6] {
        let picture = rig.draw(&headset(at(0.0, height_m, 0.0) * Affine3A::from_rotation_z(0.1)));
        assert_shows("under-a-wall", &picture, range(&picture)[1] == DVec3::ZERO, "no light at all");
    }
    assert!(
        see(&mut rig, vec3(0.0, 1.0, -5.0), vec3(0.0, 0.0, -5.0)).min_element() > 0.9,
        "it is dark beyond the wall"
    );
}

#[test]
fn reflections_fade_from_probe_to_probe_and_then_to_the_sky() {
    let mut scene = Scene::default();
    scene.look.ambient = 0.5 * tint(2);
    scene.object(plane(40.0, 4.0), material(Vec3::ONE, 1.0, 0.0), at(0.0, 0.0, 0.0));
    let probe = |color: Vec3, to_x: f32| {
        let bounds = Aabb::around([vec3(-1.0, 0.0, -2.0), vec3(to_x, 2.0, 2.0)]);
        let level = |side_px: u32| Cube { side_px, texels: vec![color; (6 * side_px * side_px) as usize] };
        Reflection {
            probe: ReflectionProbe { position: Vec3::Y, bounds, blend_m: 2.0 },
            levels: [16, 8, 4, 2, 1].map(level).into(),
        }
    };
    let reflections = vec![probe(0.5 * tint(0), 1.0), probe(0.5 * tint(1), 4.0)];
    scene.attach(Bake { grid: even_grid(Vec3::splat(0.3)), reflections, ..Bake::default() });

    let eye = eye_over(vec3(3.5, 20.0, 0.0), Vec2::new(0.0, -1.0), Vec2::new(7.0, 1.0));
    let picture = Rig::new(&scene, &plain()).draw(&[eye; 2]);
    for column in 0..SIZE_PX.x {
        let past = |from_x: f32| ((7.0 * (column as f32 + 0.5) / SIZE_PX.x as f32 - from_x) / 2.0).clamp(0.0, 1.0);
        let expected = 0.5 * tint(0).lerp(tint(1), past(1.0)).lerp(tint(2), past(4.0));
        assert_color(&format!("column {column}"), linear(picture[(column, SIZE_PX.y / 2)]), expected.into(), 0.01);
    }
}
