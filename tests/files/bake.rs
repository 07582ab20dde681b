//! The file that `vrlab bake` leaves beside a scene. The bakes here are made by hand.

use std::{fs, path::PathBuf, process::Command};

use glam::{UVec2, UVec3, Vec2, Vec3, Vec4, vec3};
use serde_json::{Value, json};
use twox_hash::XxHash3_128;
use vrlab::{
    app::load_scene,
    config::{Config, files},
    scene::{Aabb, Cube, Scene, baked::*},
};

use crate::support::{Folder, assert_refused, assert_warned, png};

const SCENE: &str = "version = 1
ambient = 0.5
start.position = [0, 1.6, 3]
sky = {exposure = 2}
materials.wall = {color = 0.7, color_map = 'wall.png'}
materials.toy = {color = 0.2}
shapes = [
    {type = 'cone', material = 'toy', spin = {axis = [0, 1, 0], period = 2}},
    {type = 'box', material = 'wall', size = [8, 3, 0.2], rotation = [0, 30, 0]},
    {type = 'box', material = 'wall', position = [40, 0, 0]},
    {type = 'sphere', position = [1, 1, 1]},
]
lights = [
    {type = 'spot', intensity = 90, position = [0, 3, 1], look_at = [0, 0, 0]},
    {type = 'point', intensity = 7, range = 9, slide = {offset = [1, 0, 0], period = 1}},
]
reflection_probes = [{min = [-4, 0, -4], max = [4, 3, 4]}]
";

/// The first static object has a lightmap.
fn made_up(scene: &Scene) -> Bake {
    let object = scene.static_objects()[0];
    let mesh = &scene.meshes[scene.objects[object].mesh];
    let corners = 0..mesh.indices.len() as u32;
    let uvs = corners.clone().map(|corner| Vec2::splat(1.0 / (1 + corner) as f32)).collect();
    let mut places = vec![None; scene.objects.len()];
    let [front, back] = [0.0, 0.5].map(|offset| Region { scale: Vec2::splat(0.5), offset: Vec2::splat(offset) });
    places[object] = Some(Place { unwrap: 0, front, back });
    let light = |index: usize| vec3(1.0, 0.37, 0.01) * 10f32.powi(index as i32 - 6);
    let room = |first: usize| std::array::from_fn(|corner| std::array::from_fn(|face| light(first + corner + face)));
    let level =
        |side_px: u32| Cube { side_px, texels: vec![light(side_px as usize); (6 * side_px * side_px) as usize] };
    let probe = ReflectionProbe { position: Vec3::Y, bounds: Aabb::around([Vec3::ZERO, Vec3::ONE]), blend_m: 0.3 };
    Bake {
        lightmaps: Lightmaps {
            unwraps: vec![Unwrap { sources: mesh.indices.clone(), uvs, indices: corners.collect() }],
            places,
            size_px: UVec2::new(8, 2),
            texels: (0..16).map(light).collect(),
        },
        grid: IrradianceGrid {
            origin: vec3(-1.0, 2.0, 3.0),
            cell_m: 0.7,
            size: UVec3::new(2, 1, 1),
            cells: vec![Branch::Room(1), Branch::Split(0)],
            splits: vec![Split { plane: Vec4::new(1.0, 0.0, 0.0, -0.5), sides: [Branch::Room(0), Branch::Room(1)] }],
            rooms: vec![room(0), room(2)],
        },
        reflections: vec![Reflection { probe, levels: [16, 8, 4, 2, 1].map(level).into() }],
    }
}

struct Baked {
    folder: Folder,
    scene_file: PathBuf,
    file: PathBuf,
    scene: Scene,
}

impl Baked {
    fn new(text: &str) -> Self {
        let folder = Folder::new();
        folder.write("wall.png", png(2, 2, [200; 4]));
        let scene_file = folder.write("hall.toml", text);
        let (scene, file) = (Scene::load(&scene_file).unwrap(), folder.0.path().join("hall.toml.bake"));
        made_up(&scene).write(&scene, &path_beside(&scene_file)).unwrap();
        Self { folder, scene_file, file, scene }
    }

    fn shown(&self) -> Scene {
        load_scene(Some(&self.scene_file), &Config::default()).unwrap()
    }

    fn edited(&self, from: &str, to: &str) -> Scene {
        assert!(SCENE.contains(from), "{from}");
        self.folder.write("hall.toml", SCENE.replacen(from, to, 1));
        self.shown()
    }

    fn read(&self, bytes: &[u8]) -> anyhow::Result<Option<Bake>> {
        fs::write(&self.file, bytes).unwrap();
        Bake::read(&self.scene, &self.file)
    }
}

fn all_light(bake: &Bake) -> Vec<Vec3> {
    let reflected = bake.reflections.iter().flat_map(|reflection| &reflection.levels).flat_map(|level| &level.texels);
    bake.lightmaps
        .texels
        .iter()
        .chain(bake.grid.rooms.as_flattened().as_flattened())
        .chain(reflected)
        .copied()
        .collect()
}

#[track_caller]
fn assert_light(read: &Bake, written: &Bake, factor: f32) {
    let (read, written) = (all_light(read), all_light(written));
    assert_eq!(read.len(), written.len());
    for (read, written) in read.into_iter().zip(written) {
        assert!((read / (written * factor)).abs_diff_eq(Vec3::ONE, 0.002), "{written} came back as {read}");
    }
}

#[test]
fn a_bake_comes_back_as_it_was_written_and_only_its_own_objects_are_cut_apart() {
    let baked = Baked::new(SCENE);
    let (written, shown) = (made_up(&baked.scene), baked.shown());
    let read = shown.bake.as_ref().unwrap();
    assert_light(read, &written, 1.0);
    let layout = |Bake { lightmaps, grid, reflections }: &Bake| {
        let cells = (grid.origin, grid.cell_m, grid.size, grid.cells.clone(), grid.splits.clone());
        (lightmaps.unwraps.clone(), lightmaps.places.clone(), lightmaps.size_px, cells, reflections[0].probe)
    };
    assert_eq!(layout(read), layout(&written));

    let [wall, copy] = [1, 2].map(|object| &shown.meshes[shown.objects[object].mesh]);
    assert_eq!([wall.lightmap_uvs.len(), wall.normals.len(), copy.lightmap_uvs.len()], [36, 36, 0]);
    assert!(wall.triangles().eq(copy.triangles()));
}

#[test]
fn what_changes_the_light_makes_it_stale_and_is_named() {
    let baked = Baked::new(SCENE);
    let edits = [
        ("[40, 0, 0]", "[40.001, 0, 0]", "geometry"),
        ("[0, 30, 0]", "[0, 30.01, 0]", "geometry"),
        ("'sphere'", "'ring'", "geometry"),
        ("'sphere'", "'sphere', shadows = false", "geometry"),
        ("[1, 1, 1]", "[1, 1, 1], spin = {axis = [0, 1, 0], period = 2}", "geometry and materials"),
        ("color = 0.7", "color = 0.71", "materials"),
        ("color = 0.7", "color = 0.7, emissive = 0.01", "materials"),
        ("color = 0.7", "color = 0.7, double_sided = true", "materials"),
        ("intensity = 90", "intensity = 91", "lights"),
        ("intensity = 90", "intensity = 90, range = 5", "lights"),
        ("intensity = 90", "intensity = 90, shadows = false", "lights"),
        ("look_at = [0, 0, 0]", "look_at = [0.01, 0, 0]", "lights"),
        ("ambient = 0.5", "ambient = 0.6", "sky or ambient light"),
        ("exposure = 2", "exposure = 2.1", "sky or ambient light"),
        ("max = [4, 3, 4]", "max = [4, 3, 5]", "reflection probes"),
    ];
    for (from, to, what) in edits {
        let shown = baked.edited(from, to);
        assert!(shown.bake.is_none() && shown.meshes.iter().all(|mesh| mesh.lightmap_uvs.is_empty()), "{to}");
        assert_warned(&shown, &["hall.toml.bake is stale", &format!("other {what}, so"), "run `vrlab bake` on"]);
    }
    baked.folder.write("wall.png", png(2, 2, [201; 4]));
    assert_warned(&baked.edited("version", "version"), &["stale", "other materials"]);
}

#[test]
fn exposure_fog_the_start_and_what_moves_do_not_count() {
    let baked = Baked::new(SCENE);
    let edits = [
        // These two change the spot's range, which follows the exposure.
        ("ambient", "exposure = 3\nambient"),
        ("[0, 1.6, 3]", "[30, 1, 9]"),
        ("ambient", "fog.height = {thickness = 2}\nbackground = 1\nambient"),
        ("color = 0.2", "color = 0.9"),
        ("intensity = 7", "intensity = 70"),
        ("shapes = [", "shapes = [{type = 'ring', slide = {offset = [1, 0, 0], period = 1}},"),
    ];
    for (index, (from, to)) in edits.into_iter().enumerate() {
        let shown = baked.edited(from, to);
        assert!(shown.bake.is_some(), "{to}: {:?}", shown.warnings);
        assert!(index > 1 || shown.lights[0].kind != baked.scene.lights[0].kind, "{to} leaves the range");
        let wall = &shown.objects[shown.static_objects()[0]];
        assert!(!shown.meshes[wall.mesh].lightmap_uvs.is_empty(), "{to}");
    }
}

#[test]
fn under_the_default_sun_the_bake_follows_the_exposure_as_the_sun_does() {
    let baked = Baked::new("version = 1\nexposure = 2\nshapes = [{type = 'box'}]");
    baked.folder.write("hall.toml", "version = 1\nexposure = 8\nshapes = [{type = 'box'}]");
    assert_light(&baked.shown().bake.unwrap(), &made_up(&baked.scene), 0.25);
}

#[test]
fn another_systems_rounding_does_not_count_but_a_moved_vertex_does() {
    let (baked, mut rng) = (Baked::new(SCENE), fastrand::Rng::with_seed(3));
    let mut scene = baked.scene.clone();
    let mut blur = |value: f32| value * (1.0 + 4.0 * f32::EPSILON * (rng.f32() - 0.5));
    let vertices = scene.meshes.iter_mut().flat_map(|mesh| mesh.positions.iter_mut().chain(&mut mesh.normals));
    vertices.for_each(|vector| *vector = Vec3::from(vector.to_array().map(&mut blur)));
    for node in &mut scene.nodes {
        node.parent_from_node = glam::Affine3A::from_cols_array(&node.parent_from_node.to_cols_array().map(&mut blur));
    }
    assert!(Bake::read(&scene, &baked.file).unwrap().is_some());
    scene.meshes[2].positions[500].x += 0.001;
    assert_refused(Bake::read(&scene, &baked.file), &["stale", "geometry"]);
}

#[test]
fn a_damaged_file_or_another_version_is_named() {
    let baked = Baked::new(SCENE);
    let bytes = fs::read(&baked.file).unwrap();
    for at in (0..12).chain((16..bytes.len()).step_by(397)).chain([bytes.len() - 1]) {
        let mut flipped = bytes.clone();
        flipped[at] ^= 4;
        assert_refused(baked.read(&flipped), &["hall.toml.bake is damaged"]);
        assert_refused(baked.read(&bytes[..at]), &["hall.toml.bake is damaged"]);
    }
    assert_warned(&baked.shown(), &["hall.toml.bake is damaged", "no baked light is shown", "run `vrlab bake` on"]);
    let versioned = |version: u32| [&bytes[..12], &version.to_le_bytes(), &bytes[16..]].concat();
    assert_refused(baked.read(&versioned(0)), &["older vrlab"]);
    assert_refused(baked.read(&versioned(77)), &["newer vrlab", "format 77"]);
}

#[test]
fn nonsense_under_a_right_checksum_is_refused_or_harmless() {
    let baked = Baked::new("version = 1\nambient = 1\nshapes = [{type = 'plane'}]");
    let bytes = fs::read(&baked.file).unwrap();
    let (mut refused, body) = (0, &bytes[..bytes.len() - 16]);
    // Past these there is only the light of the reflection probe.
    for (at, value) in (16..1400).step_by(4).flat_map(|at| [0, 2, 1 << 30, u32::MAX - 1].map(|value| (at, value))) {
        let body = [&body[..at], &value.to_le_bytes(), &body[at + 4..]].concat();
        let Ok(Some(bake)) = baked.read(&[&body[..], &XxHash3_128::oneshot(&body).to_le_bytes()].concat()) else {
            refused += 1;
            continue;
        };
        assert!(all_light(&bake).iter().all(|light| light.is_finite() && light.min_element() >= 0.0));
        assert!([-9.0, 0.0, 9.0].iter().all(|&x| bake.grid.gathered(Vec3::splat(x), Vec3::Y, Vec3::Y).is_finite()));
        let mut scene = baked.scene.clone();
        scene.attach(bake);
        assert_eq!(scene.meshes[0].triangles().count(), 2);
    }
    assert!(refused > 300, "{refused}");
}

#[test]
fn a_bake_replaces_the_file_whole_or_not_at_all() {
    let baked = Baked::new(SCENE);
    let before = fs::read(&baked.file).unwrap();
    let interrupted = files::replace(&baked.file, |file| {
        std::io::Write::write_all(file, b"half")?;
        assert_eq!(fs::read(&baked.file).unwrap(), before);
        Err(std::io::ErrorKind::StorageFull.into())
    });
    assert!(interrupted.is_err());
    assert_refused(Bake::default().write(&baked.scene, &baked.file), &["not fit"]);
    assert_eq!(fs::read(&baked.file).unwrap(), before);
    assert_eq!(fs::read_dir(&baked.folder.0).unwrap().count(), 3);
    assert_refused(made_up(&baked.scene).write(&baked.scene, &baked.file.join("a.bake")), &["cannot write"]);
}

#[test]
fn a_viewer_watches_for_a_bake_that_is_not_there_yet() {
    let baked = Baked::new(SCENE);
    fs::remove_file(&baked.file).unwrap();
    let (shown, stamps) = files::stamp_reads(|| baked.shown());
    assert!(shown.bake.is_none() && shown.warnings.is_empty() && stamps.now() == stamps);
    made_up(&baked.scene).write(&baked.scene, &baked.file).unwrap();
    assert!(stamps.now() != stamps);
}

#[test]
fn check_reports_the_bake() {
    let baked = Baked::new(SCENE);
    let report = || {
        let output =
            Command::new(env!("CARGO_BIN_EXE_vrlab")).args(["check", "--json"]).arg(&baked.scene_file).output();
        serde_json::from_slice::<Value>(&output.unwrap().stdout).unwrap()
    };
    let expected =
        json!({"lightmap_size": [8, 2], "lightmapped_objects": 1, "grid_cells": [2, 1, 1], "reflection_probes": 1});
    assert_eq!(report()["bake"], expected);
    baked.edited("color = 0.7", "color = 0.1");
    let stale = report();
    assert!(stale["bake"].is_null() && stale["warnings"][0].as_str().unwrap().contains("stale"));
}

#[test]
fn a_reflection_probe_needs_a_box_with_its_position_inside() {
    let folder = Folder::new();
    let load =
        |probes: &str| Scene::load(&folder.write("a.toml", format!("version = 1\nreflection_probes = [{probes}]")));
    let good = "{min = [0, 0, 0], max = [2, 4, 6]},";
    assert_eq!(load(good).unwrap().reflection_probes[0].position, vec3(1.0, 2.0, 3.0));
    assert_refused(load("{min = [0, 0, 0], max = [2, 0, 6]}"), &["reflection_probes[0].max", "above `min`"]);
    assert_refused(load("{min = [0, 0, 0], max = [1, 1, 1], position = [2, 0, 0]}"), &["position", "between"]);
    assert_refused(load(&good.repeat(16)), &["reflection_probes[15]", "at most 15"]);
}
