//! Starting: what opens, and what is said when something is missing.

use std::{collections::HashSet, fs, process::Command};

use crate::support::{
    assert_says, eventually,
    landmarks::SCENE,
    program::{BINARY, Program},
    screen::Screen,
};

const NO_RUNTIME: (&str, &str) = ("XR_RUNTIME_JSON", "/no/such/runtime.json");
const NO_DRIVER: (&str, &str) = ("VK_DRIVER_FILES", "/no/such/driver.json");

fn run(command: &mut Command, status: i32) -> String {
    Program::start(command.envs([NO_RUNTIME])).ends_with(status)
}

#[test]
fn without_a_runtime_it_says_why_and_opens_the_desktop_view() {
    let screen = Screen::start();
    let mut command = Program::command(&[SCENE, "--frames", "3", "--stats", "stats.csv"]);
    let mut program = Program::start(screen.host(&mut command).envs([NO_RUNTIME]));
    assert_says(&program.ends_with(0), &["no OpenXR runtime is set up; install SteamVR", "opening the desktop view"]);
    assert_eq!(program.rows().iter().map(|row| (row.frame, row.eyes)).collect::<Vec<_>>(), [(0, 1), (1, 1), (2, 1)]);

    let output = run(screen.host(&mut Program::command(&[SCENE, "--xr"])), 1);
    assert_says(&output, &["error: no OpenXR runtime is set up; install SteamVR"]);
}

#[test]
fn a_missing_driver_window_or_stats_folder_each_has_its_message() {
    let screen = Screen::start();
    let desktop = || Program::command(&[SCENE, "--desktop"]);
    let output = run(screen.host(&mut desktop()).envs([NO_DRIVER]), 1);
    assert_says(&output, &["error: no Vulkan driver was found; install"]);
    let output = run(desktop().env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"), 1);
    assert_says(&output, &["error: no window can be opened; start vrlab from a desktop"]);
    let output = run(screen.host(desktop().args(["--stats", "absent/stats.csv"])), 1);
    assert_says(&output, &["error: cannot write absent/stats.csv; give --stats"]);
}

#[test]
fn doctor_reports_every_fault_at_once() {
    let output = run(Program::command(&["doctor", "--config", "absent.toml"]).envs([NO_DRIVER]), 1);
    let faults = ["FAULT: absent.toml", "FAULT: no Vulkan driver", "FAULT: no OpenXR runtime", "3 of the checks"];
    assert_says(&output, &faults);
}

#[test]
fn settings_count_on_both_sides_of_a_command_but_the_run_s_options_on_neither() {
    let both = ["--set", "governor.min_scale=1.2", "doctor", "--set", "governor.max_scale=1.1"];
    assert_says(&run(&mut Program::command(&both), 2), &["min_scale must not be above max_scale"]);
    assert_says(&run(&mut Program::command(&["--config", "absent.toml", "doctor"]), 1), &["FAULT: absent.toml"]);
    for wrong in [&["--xr", "doctor"][..], &["doctor", "--xr"], &["--xr", "--desktop"], &["--frames", "0"]] {
        run(&mut Program::command(wrong), 2);
    }
}

#[test]
fn a_copied_binary_with_no_arguments_obeys_the_config_beside_it() {
    let (screen, folder) = (Screen::start(), tempfile::tempdir().unwrap());
    let binary = folder.path().join("vrlab");
    // A file that this process had open for writing could be busy in another test's child.
    assert!(Command::new("cp").arg(BINARY).arg(&binary).status().unwrap().success());

    // A ball on black. With one sample a pixel, its edge has no shades in between.
    for (name, color, msaa) in [("red", [1, 0, 0], 1), ("green", [0, 1, 0], 4)] {
        let scene = format!(
            "version = 1\nexposure = 1\nbackground = 0\nstart.position = [0, 0, 2]\n\
             materials.ball = {{ color = {color:?}, unlit = true }}\n[[shapes]]\ntype = 'sphere'\nmaterial = 'ball'"
        );
        fs::write(folder.path().join(format!("{name}.toml")), scene).unwrap();
        let config = format!(
            "scene = '{name}.toml'\nwindow.size = [100, 100]\n[image]\nmsaa = {msaa}\ntonemap = 'none'\ndither = false"
        );
        fs::write(folder.path().join("config.toml"), config).unwrap();

        let mut program = Program::start(screen.host(&mut Command::new(&binary)).envs([NO_RUNTIME]));
        let window = screen.window();
        let picture = eventually(|| {
            let picture = screen.picture(window);
            let middle = picture.get_pixel(50, 50).0;
            (middle == color.map(|on| on * 255)).then_some(picture).ok_or(format!("the middle is {middle:?}"))
        });
        let shades: HashSet<_> = picture.pixels().collect();
        assert_eq!(shades.len(), msaa + 1, "{shades:?}");
        screen.close(window);
        assert_says(&program.ends_with(0), &[folder.path().join("config.toml").to_str().unwrap()]);
        crate::support::wait_until("the window has gone", || screen.shown_windows().is_empty());
    }
}
