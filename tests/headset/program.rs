//! The real program on plain Monado, with no layer of ours in between.

use std::{
    env,
    path::Path,
    time::{Duration, Instant},
};

use glam::{Affine3A, Quat, Vec3};
use vrlab::{
    display::xr::{self, Found, Loaders, Session},
    gpu::Buffer,
    plan::Fov,
};

use crate::{
    rig::{
        self,
        Compositor::{Null, Real},
    },
    support::{
        assert_says, eventually,
        landmarks::{self, SCENE, START},
        program::{Program, signal},
        screen::Screen,
        validation,
    },
};

/// The mirror would cover the compositor's window.
fn start(args: &[&str]) -> Program {
    Program::start(Program::command(&[SCENE, "--set", "window.mirror=off", "--stats", "stats.csv"]).args(args))
}

#[test]
fn both_eyes_show_the_scene_and_follow_the_head_until_ctrl_c() {
    rig::with(Real, || {
        let mut program = start(&["--xr"]);
        program.await_frames(1);
        // Monado's headset has 85 degrees across a screen of 65 by 70 mm, and 63 mm between the eyes.
        let right = 42.5f32.to_radians().tan();
        let fov = Fov { left: -right, right, up: right * 70.0 / 65.0, down: -right * 70.0 / 65.0 };
        for (position, turn) in [(START, Quat::IDENTITY), (Vec3::new(0.3, 1.4, 0.8), Quat::from_rotation_y(0.2))] {
            let ([x, y, z], [i, j, k, w]) = (position.to_array(), turn.to_array());
            rig::command(&["input", &format!("head.pos={x},{y},{z}"), &format!("head.rot={i},{j},{k},{w}")]);
            let eye_at = |x_m| Affine3A::from_rotation_translation(turn, position + turn * Vec3::X * x_m);
            eventually(|| {
                let mut eyes = rig::screenshot().into_iter().zip([-0.0315, 0.0315]);
                eyes.try_for_each(|(picture, x_m)| landmarks::check(&picture, eye_at(x_m), fov))
            });
        }
        assert!(
            program.has_loaded("libVkLayer_khronos_validation") && program.has_loaded("libXrApiLayer_core_validation")
        );
        assert!(!program.has_loaded("libopenxr_loader"), "the loader is linked in, so it cannot be missing");
        program.press_ctrl_c();
        program.ends_with(0);
    });
}

#[test]
fn it_ends_after_the_frames_that_were_asked_for() {
    rig::with(Null, || {
        let mut program = start(&["--xr", "--frames", "12"]);
        program.ends_with(0);
        let rows = program.rows();
        assert_eq!(rows.len(), 12);
        let is_measured = |row: &crate::support::stats::Row| row.gpu_ms > 0.0 && row.eyes == 2;
        assert!(rows.iter().all(|row| is_measured(row) && (row.budget_ms.unwrap() - 1e3 / 120.0).abs() < 0.01));
    });
}

#[test]
fn the_validation_layers_do_speak_up() {
    let plant_errors = || {
        let Found::System(system) = xr::find(&Loaders::system().unwrap()) else { panic!("Monado has a headset") };
        let no_such_form = openxr::FormFactor::from_raw(77);
        assert!(system.runtime.instance.system(no_such_form).is_err());
        let session = Session::open(system).unwrap();
        let buffer = Buffer::for_readback(&session.gpu, "written twice", 4).unwrap();
        session.gpu.run(|recorder| recorder.upload(&buffer, &[1u32]).and(recorder.upload(&buffer, &[2u32]))).unwrap();
    };
    if let Some((_, output)) = rig::outcome(Null, plant_errors) {
        assert_says(
            &validation::complaints(&output).join("\n"),
            &["VUID-XrSystemGetInfo", "SYNC-HAZARD-WRITE-AFTER-WRITE"],
        );
    }
}

#[test]
fn killing_the_runtime_ends_the_program_within_five_seconds() {
    rig::with(Null, || {
        // Without --xr: it must not take this for a reason to open the desktop view.
        let mut program = start(&[]);
        program.await_frames(5);
        signal("KILL", env::var("XR_RIG_SERVICE_PID").unwrap().parse().unwrap());
        let killed = Instant::now();
        assert_says(&program.ends_with(1), &["error: the OpenXR runtime has stopped"]);
        assert!(killed.elapsed() < Duration::from_secs(5));
    });
}

#[test]
fn a_runtime_that_is_not_running_has_its_own_message_and_is_taken_up_once_it_runs() {
    rig::with(Null, || {
        // Monado's socket is in this folder, so in an empty one the service seems not to run.
        let (screen, elsewhere) = (Screen::start(), tempfile::tempdir().unwrap());
        let start =
            |args| Program::start(screen.host(&mut Program::command(args)).env("XDG_RUNTIME_DIR", elsewhere.path()));
        assert_says(
            &start(&[SCENE, "--xr"]).ends_with(1),
            &["error: the OpenXR runtime is installed but did not start"],
        );

        let mut program = start(&[SCENE, "--stats", "stats.csv"]);
        program.await_row(|row| row.eyes == 1);
        let socket = Path::new(&env::var_os("XDG_RUNTIME_DIR").unwrap()).join("monado_comp_ipc");
        std::os::unix::fs::symlink(socket, elsewhere.path().join("monado_comp_ipc")).unwrap();
        program.await_row(|row| row.eyes == 2);
        program.press_ctrl_c();
        assert_says(&program.ends_with(0), &["warning: the OpenXR runtime is installed but did not start"]);
    });
}

#[test]
fn a_runtime_without_a_vulkan_driver_says_so() {
    rig::with(Null, || {
        let mut program =
            Program::start(Program::command(&[SCENE, "--xr"]).env("VK_DRIVER_FILES", "/no/such/driver.json"));
        assert_says(&program.ends_with(1), &["error: no Vulkan driver was found; install"]);
    });
}

#[test]
fn doctor_finds_everything_in_order() {
    rig::with(Null, || {
        let output = Program::start(&mut Program::command(&["doctor"])).ends_with(0);
        assert_says(&output, &["llvmpipe", "Monado", "XR_KHR_visibility_mask\n", "96x108 an eye", "R8G8B8A8_SRGB"]);
    });
}
