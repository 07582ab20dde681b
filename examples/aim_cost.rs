//! Measures what aiming a teleport adds to a frame's CPU time, and what building the ground adds to loading.
//!
//! A viewer teleports about the scene at random while it animates. Each frame's `Hands::update` is timed.

use std::time::Instant;

use anyhow::Context;
use glam::{Affine3A, EulerRot, Quat, Vec2, Vec3};
use vrlab::{
    app::{Ground, Hands, Viewer, World},
    config::Config,
    display::{Controller, Frame, Tracked},
    scene::{Pose, Scene},
};

const FRAMES: u32 = 20_000;
/// The stick is let go once in so many.
const FRAMES_AN_AIM: u32 = 50;

fn main() -> anyhow::Result<()> {
    let mut scene = Scene::load(std::env::args().nth(1).context("usage: aim_cost SCENE")?.as_ref())?;
    scene.add_props();
    let started = Instant::now();
    let ground = &mut Ground::new(&scene);
    println!("building the ground: {:.1} ms", started.elapsed().as_secs_f64() * 1e3);

    let (pose, controls) = (&mut Pose::at_rest(&scene), &Config::default().controls);
    let (mut hands, viewer, mut random) = (Hands::default(), &mut Viewer::new(1.6), fastrand::Rng::with_seed(1));
    let tracked = Tracked { room_from_head: Affine3A::from_translation(Vec3::Y * 1.6), ..Tracked::default() };
    let (mut times_ms, mut teleports) = (Vec::new(), 0);
    for frame in 0..FRAMES {
        let (time_s, aims) = (f64::from(frame) / 90.0, frame % FRAMES_AN_AIM > 0);
        let turn = Quat::from_euler(EulerRot::YXZ, std::f32::consts::TAU * random.f32(), 1.6 * random.f32() - 0.8, 0.0);
        let room_from_aim = Affine3A::from_rotation_translation(turn, Vec3::Y * 1.2 + turn * Vec3::new(0.2, 0.0, -0.2));
        let stick = Some(if aims { Vec2::Y } else { Vec2::ZERO });
        let controllers = [None, Some(Controller { room_from_aim, stick, ..Controller::default() })];
        pose.animate(&scene, time_s);
        viewer.update(&Frame { tracked: Some(tracked), ..Frame::default() }, &scene, pose, ground);
        let started = Instant::now();
        hands.update(controllers, &mut World { scene: &scene, ground, controls, time_s }, viewer, pose);
        times_ms.extend(aims.then(|| started.elapsed().as_secs_f64() * 1e3));
        teleports += u32::from(std::mem::take(&mut hands.ticks[1]));
    }
    times_ms.sort_by(f64::total_cmp);
    let [p50, p99] = [50, 99].map(|percent| times_ms[times_ms.len() * percent / 100]);
    let mean = times_ms.iter().sum::<f64>() / times_ms.len() as f64;
    println!("aiming: mean {mean:.4} ms, p50 {p50:.4} ms, p99 {p99:.4} ms a frame; {teleports} teleports landed");
    Ok(())
}
