//! Skins and morph targets. A glTF file's animation is held to a still mesh that is shaped here, from the same numbers.

use std::f32::consts::TAU;

use glam::{Mat4, Quat, Vec2, Vec3, Vec4, vec3};
use serde_json::json;
use vrlab::{
    config::Config,
    plan::Eye,
    scene::{Mesh, Scene},
};

use crate::{
    files::{Folder, Gltf, png},
    harness::*,
};

/// More than one set of four, of each.
const JOINTS: usize = 6;
const TARGETS: usize = 5;
const PERIOD_S: f32 = 4.0;
/// The floor comes after it.
const FIGURE: usize = 0;

fn eyes() -> [Eye; 2] {
    headset(aim(vec3(0.3, 2.6, 1.8), vec3(0.0, 0.4, 0.0)))
}

/// A ball that a chain of joints bends and stretches, and that targets dent.
#[derive(Clone, Copy)]
struct Figure {
    skinned: bool,
    morphed: bool,
    has_normals: bool,
    /// −1 mirrors the skeleton.
    side: f32,
}

const FULL: Figure = Figure { skinned: true, morphed: true, has_normals: true, side: 1.0 };

fn ball() -> Mesh {
    let mut mesh = sphere(0.45, 10);
    mesh.positions.iter_mut().for_each(|position| position.y += 0.8);
    let around = |uv: &Vec2| Vec4::new((uv.x * TAU).cos(), 0.0, -(uv.x * TAU).sin(), 1.0);
    Mesh { tangents: mesh.uvs[0].iter().map(around).collect(), ..mesh }
}

/// Every joint has a share in every vertex, and the shares add up to two.
fn influences(position: Vec3) -> [f32; JOINTS] {
    let near: [f32; JOINTS] =
        std::array::from_fn(|joint| (-(5.0 * position.x + 2.5 - joint as f32).powi(2) / 4.0).exp());
    near.map(|weight| 2.0 * weight / near.iter().sum::<f32>())
}

/// Scale, rotation and translation relative to the previous joint. `share` runs from 0 to 1 in a period.
fn joint_parts(joint: usize, share: f32) -> (Vec3, Quat, Vec3) {
    let scale = Vec3::ONE + share * vec3(0.1, -0.15, 0.05);
    let translation = if joint == 0 { vec3(-0.5, 0.8, -0.7 * share) } else { vec3(0.2 + 0.1 * share, 0.0, 0.0) };
    (scale, Quat::from_axis_angle(vec3(0.6, 0.0, 0.8), 0.25 * share), translation)
}

fn joint_from_bind(joint: usize) -> Mat4 {
    Mat4::from_translation(vec3(0.5 - 0.2 * joint as f32, -0.8, 0.0))
}

/// For position, normal and tangent. Each target leaves part of the ball alone.
fn offsets(target: usize, normal: Vec3) -> [Vec3; 3] {
    let axis = Quat::from_rotation_y(target as f32) * vec3(0.8, 0.6, 0.0);
    [0.15 * axis, -0.2 * axis, 0.3 * Vec3::Y].map(|offset| offset * normal.dot(axis).max(0.0))
}

fn morph_weight(target: usize, share: f32) -> f32 {
    0.2 + share * [1.0, -0.8, 0.5, 0.0, 1.6][target]
}

impl Figure {
    fn gltf(self) -> Gltf {
        let (mut gltf, ball) = (Gltf::square(), ball());
        let indices = json!({"componentType": 5125, "type": "SCALAR", "count": ball.indices.len()});
        gltf.primitive()["indices"] = gltf.accessor(bytemuck::cast_slice(&ball.indices), indices).into();
        gltf.attribute::<3>("POSITION", bytemuck::cast_slice(&ball.positions));
        gltf.json["materials"][0]["pbrMetallicRoughness"] = json!({"metallicFactor": 0, "roughnessFactor": 0.8});
        if self.has_normals {
            gltf.attribute::<3>("NORMAL", bytemuck::cast_slice(&ball.normals));
            gltf.attribute::<4>("TANGENT", bytemuck::cast_slice(&ball.tangents));
            gltf.attribute::<2>("TEXCOORD_0", bytemuck::cast_slice(&ball.uvs[0]));
            gltf.json["materials"][0]["normalTexture"]["index"] = gltf.texture(&png(1, 1, [160, 150, 248, 255])).into();
        }
        if self.skinned {
            self.add_skin(&mut gltf, &ball);
        }
        if self.morphed {
            add_targets(&mut gltf, &ball);
        }
        gltf
    }

    fn add_skin(self, gltf: &mut Gltf, ball: &Mesh) {
        for set in 0..2 {
            let joints: [usize; 4] = std::array::from_fn(|slot| 4 * set + slot);
            let weights =
                |&position: &Vec3| joints.map(|joint| influences(position).get(joint).copied().unwrap_or(0.0));
            gltf.attribute(&format!("JOINTS_{set}"), &vec![joints.map(|joint| joint as f32); ball.positions.len()]);
            gltf.attribute(&format!("WEIGHTS_{set}"), &Vec::from_iter(ball.positions.iter().map(weights)));
        }
        let mut parent = gltf.push("nodes", json!({"scale": [self.side, 1, 1]}));
        let joints: [usize; JOINTS] = std::array::from_fn(|joint| {
            let (keys, times_s) = ([0.0, 1.0].map(|share| joint_parts(joint, share)), [0.0, PERIOD_S]);
            let node = gltf.push("nodes", json!({"translation": keys[0].2}));
            gltf.json["nodes"][std::mem::replace(&mut parent, node)]["children"] = json!([node]);
            gltf.animate((node, "scale"), "LINEAR", &times_s, &keys.map(|key| key.0.to_array()));
            gltf.animate((node, "rotation"), "LINEAR", &times_s, &keys.map(|key| key.1.to_array()));
            gltf.animate((node, "translation"), "LINEAR", &times_s, &keys.map(|key| key.2.to_array()));
            node
        });
        let matrices: [Mat4; JOINTS] = std::array::from_fn(joint_from_bind);
        let layout = json!({"componentType": 5126, "type": "MAT4", "count": JOINTS});
        let matrices = gltf.accessor(bytemuck::cast_slice(&matrices), layout);
        let skin = gltf.push("skins", json!({"joints": joints, "inverseBindMatrices": matrices}));
        gltf.json["nodes"][0] = json!({"mesh": 0, "skin": skin, "translation": [50, 0, 0]});
    }

    /// By the formulas of the glTF specification.
    fn shape_at(self, time_s: f32) -> Mesh {
        let (mut mesh, share) = (ball(), (time_s / PERIOD_S).fract());
        let mut world_from_joint = Mat4::from_scale(vec3(self.side, 1.0, 1.0));
        let joints: [Mat4; JOINTS] = std::array::from_fn(|joint| {
            let (scale, rotation, translation) = joint_parts(joint, share);
            world_from_joint *= Mat4::from_scale_rotation_translation(scale, rotation, translation);
            world_from_joint * joint_from_bind(joint)
        });
        for ((position, normal), tangent) in mesh.positions.iter_mut().zip(&mut mesh.normals).zip(&mut mesh.tangents) {
            let blend: Mat4 =
                joints.iter().zip(influences(*position)).map(|(&joint, weight)| joint * weight / 2.0).sum();
            let blend = if self.skinned { blend } else { Mat4::IDENTITY };
            let [shift, tilt, twist] = [0, 1, 2].map(|part| {
                let targets = 0..if self.morphed { TARGETS } else { 0 };
                targets.map(|target| offsets(target, *normal)[part] * morph_weight(target, share)).sum::<Vec3>()
            });
            *position = blend.transform_point3(*position + shift);
            *normal = blend.inverse().transpose().transform_vector3(*normal + tilt).normalize();
            *tangent = blend.transform_vector3(tangent.truncate() + twist).normalize().extend(self.side);
        }
        if self.side < 0.0 {
            mesh.indices.reverse();
        }
        if self.has_normals { mesh } else { faceted(&mesh) }
    }

    /// Loads the figure from a file, and draws it at each of the times.
    fn check(self, label: &str, config: &Config, times_s: &[f32]) {
        let scene = staged(self.gltf().load());
        let mut rig = Rig::new(&scene, config);
        for &time_s in times_s {
            rig.pose.animate(&scene, time_s.into());
            assert_shows_still(&format!("{label} at {time_s} s"), &mut rig, &scene, config, self.shape_at(time_s));
        }
    }
}

fn add_targets(gltf: &mut Gltf, ball: &Mesh) {
    let target = |target: usize| {
        let [position, normal, tangent] = [0, 1, 2].map(|part| {
            gltf.floats(&Vec::from_iter(ball.normals.iter().map(|&normal| offsets(target, normal)[part].to_array())))
        });
        json!({"POSITION": position, "NORMAL": normal, "TANGENT": tangent})
    };
    gltf.primitive()["targets"] = (0..TARGETS).map(target).collect();
    let keys = [0.0, 1.0].map(|share| std::array::from_fn::<_, TARGETS, _>(|target| [morph_weight(target, share)]));
    gltf.animate((0, "weights"), "LINEAR", &[0.0, PERIOD_S], keys.as_flattened());
}

fn faceted(mesh: &Mesh) -> Mesh {
    let normals = mesh.triangles().flat_map(|[a, b, c]| [(b - a).cross(c - a).normalize_or(Vec3::Y); 3]).collect();
    let indices = (0..mesh.indices.len() as u32).collect();
    Mesh { positions: mesh.triangles().flatten().collect(), normals, indices, ..Mesh::default() }
}

/// On a floor, under a light of each kind in place of the default daylight.
fn staged(mut scene: Scene) -> Scene {
    scene.lights.clear();
    scene.sky = None;
    scene.floor(10.0);
    for ((_, kind), from) in KINDS.into_iter().zip([vec3(-2.0, 3.0, 1.0), vec3(2.0, 3.0, 0.5), vec3(0.2, 2.0, -1.5)]) {
        scene.light_towards(kind, from, Vec3::ZERO);
    }
    (scene.look.exposure, scene.look.ambient) = (0.4, Vec3::ZERO);
    scene
}

fn with_still_figure(scene: &Scene, shape: Mesh) -> Scene {
    let mut still = scene.clone();
    let figure = &mut still.meshes[scene.objects[FIGURE].mesh];
    *figure = Mesh { material: figure.material, ..shape };
    still
}

/// The still figure gets a new renderer without shortcuts, so nothing in its picture can be stale or culled.
#[track_caller]
fn assert_shows_still(label: &str, rig: &mut Rig, scene: &Scene, config: &Config, shape: Mesh) {
    let still = with_still_figure(scene, shape);
    let expected = Rig::new(&still, &reference(config)).draw(&eyes());
    let actual = rig.draw(&eyes());
    assert_alike(label, &actual, &expected, Tolerance { mean: 0.01, region: 1.0, region_px: 6 });
}

#[test]
fn a_figure_and_its_shadows_are_where_a_ray_caster_has_them() {
    let scene = staged(FULL.gltf().load());
    let mut rig = Rig::new(&scene, &plain());
    for time_s in [0.5, 3.5] {
        rig.pose.animate(&scene, time_s.into());
        let expected = expect_at_rest(&with_still_figure(&scene, FULL.shape_at(time_s)), &eyes(), SIZE_PX);
        expected.assert_met(&format!("{time_s} s"), &rig.draw(&eyes()), Tolerance::SOFT_SHADOWS);
        (0..KINDS.len()).for_each(|light| expected.assert_shows_shadow_of(light));
    }
}

#[test]
fn a_skin_and_targets_work_alone_and_together() {
    FULL.check("both", &plain(), &[3.9, 1.0, 4.0]);
    Figure { morphed: false, ..FULL }.check("skin", &plain(), &[0.0, 3.0]);
    Figure { skinned: false, ..FULL }.check("targets", &plain(), &[1.0, 3.9]);
}

#[test]
fn missing_normals_stay_flat_and_a_skeleton_may_be_mirrored() {
    Figure { has_normals: false, ..FULL }.check("flat", &plain(), &[3.0]);
    Figure { side: -1.0, ..FULL }.check("mirrored", &plain(), &[3.0]);
    Figure { has_normals: false, side: -1.0, ..FULL }.check("flat and mirrored", &plain(), &[3.0]);
}

#[test]
fn a_scene_files_copies_are_deformed_once_and_only_while_they_change() {
    let folder = Folder::new();
    folder.write("figure.glb", FULL.gltf().glb());
    let text = "version = 1\n[[models]]\nfile = 'figure.glb'\nposition = [-0.7, 0, 0]\nrotation = [0, 70, 0]\n\
                scale = [0.6, 1, 0.8]\nrepeat = { count = 2, step = [1.4, 0, 0] }";
    let scene = staged(Scene::load(&folder.write("scene.toml", text)).unwrap());
    let mut rig = Rig::new(&scene, &plain());
    let mut work_at = |time_s| {
        rig.pose.animate(&scene, time_s);
        rig.submit(&eyes());
        (rig.renderer.stats().deformed_meshes, rig.renderer.stats().shadow_draws > 0)
    };
    assert_eq!([1.0, 1.0, 3.0].map(&mut work_at), [(1, true), (0, false), (1, true)]);
    assert_shows_still("copies", &mut rig, &scene, &plain(), FULL.shape_at(3.0));
}

#[test]
fn several_meshes_each_take_their_own_posture() {
    let figures = [FULL, Figure { side: -1.0, has_normals: false, ..FULL }, Figure { skinned: false, ..FULL }];
    let (folder, mut text) = (Folder::new(), "version = 1\n".to_owned());
    for (index, figure) in figures.iter().enumerate() {
        folder.write(&format!("{index}.glb"), figure.gltf().glb());
        text += &format!("[[models]]\nfile = '{index}.glb'\nscale = 0.6\nposition = [{}, 0, 0]\n", index as f32 - 1.0);
    }
    let scene = staged(Scene::load(&folder.write("scene.toml", text)).unwrap());
    let mut still = scene.clone();
    for (mesh, figure) in still.meshes.iter_mut().zip(figures) {
        *mesh = Mesh { material: mesh.material, ..figure.shape_at(3.0) };
    }
    let mut rig = Rig::new(&scene, &plain());
    rig.pose.animate(&scene, 3.0);
    assert_shows_still("three", &mut rig, &still, &plain(), FULL.shape_at(3.0));
}
