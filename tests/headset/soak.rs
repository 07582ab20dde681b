//! The real program through all that a long day brings, over and over. `VRLAB_SOAK_MINUTES` makes the day longer.

use std::{
    process::Command,
    time::{Duration, Instant},
};

use crate::{
    rig::{self, Compositor::Slow},
    support::{
        program::Program,
        project::{BLUE, GREEN, Project, png, scene},
        validation, wait_until,
    },
};

/// Allocators and drivers fill their pools in the first rounds.
const WARM_UP_ROUNDS: usize = 2;
const LEAST_ROUNDS: usize = 4;
const HOST_SLACK_KIB: u64 = 24 << 10;

struct Day {
    project: Project,
    program: Program,
}

impl Day {
    /// Saves a file, and waits until vrlab has said this once more.
    #[track_caller]
    fn save(&mut self, name: &str, contents: impl AsRef<[u8]>, answer: &str) {
        let count = |program: &Program| program.output().matches(answer).count();
        let before = count(&self.program);
        self.project.save_by_rename(name, contents);
        wait_until(&format!("it has said {answer:?}"), || count(&self.program) > before);
        self.program.await_frames(1);
    }

    fn round(&mut self, number: usize) {
        self.save("square.png", png([GREEN, BLUE][number % 2]), "loaded scene.toml");
        self.save("scene.toml", scene([0.0; 3], "backgrund = 1"), "scene.toml:5");
        self.save("scene.toml", scene([0.0, 1.5, 0.0], ""), "loaded scene.toml");
        self.save("config.toml", "image.msaa = 3", "must be 1, 2, 4 or 8");
        // Another policy takes a new session.
        let valve = "governor.policy = 'valve'\ndebug.quality_bar = true";
        self.save("config.toml", config("starter.toml", valve), "headset: ");
        self.save("config.toml", config("scene.toml", ""), "headset: ");

        // Another program takes the headset, and gives it back.
        let mut other = Program::command(&["--xr", "--frames", "2", "--set", "window.mirror=off"]);
        start_without_layers(other.arg(self.project.path("scene.toml"))).ends_with(0);
        for (pixel_ms, scale) in [(1, 1.4), (200, 0.8)] {
            self.save("load.csv", format!("fixed_ms,pixel_ms\n0,{pixel_ms}"), "loaded scene.toml");
            // A slow machine misses frames, which holds the scale down until that proves futile.
            self.program.await_row(|row| row.scale == scale && row.low_resource == Some(0));
        }
    }
}

fn config(scene: &str, more: &str) -> String {
    format!("scene = '{scene}'\nwindow.mirror = 'off'\ndebug.load = 'load.csv'\nimage.msaa = 1\n{more}")
}

/// The GPU's and the host's memory after each round, in KiB.
fn soak(start: fn(&mut Command) -> Program) -> (Vec<u64>, Vec<u64>) {
    let minutes = std::env::var("VRLAB_SOAK_MINUTES").map_or(0, |text| text.parse().expect("whole minutes"));
    let (started, project) = (Instant::now(), Project::new());
    project.save("starter.toml", include_str!("../../scenes/starter.toml"));
    project.save("load.csv", "fixed_ms,pixel_ms\n0,200");
    project.save("config.toml", config("scene.toml", ""));
    let mut command = Program::command(&["--xr", "--stats", "stats.csv", "--config"]);
    // With a heap for each thread, glibc would keep tens of freed megabytes for each core.
    let mut program = start(command.arg(project.path("config.toml")).env("MALLOC_ARENA_MAX", "1"));
    program.await_frames(1);

    let (mut day, mut gpu_kib, mut host_kib) = (Day { project, program }, Vec::new(), Vec::new());
    while host_kib.len() < LEAST_ROUNDS || started.elapsed() < Duration::from_secs(60 * minutes) {
        day.round(host_kib.len());
        gpu_kib.push(day.program.await_frames(4).gpu_memory_kib);
        host_kib.push(day.program.heap_kib());
    }
    let frames = day.program.await_frames(1).frame;
    println!("{} rounds, {frames} frames\nGPU KiB: {gpu_kib:?}\nhost KiB: {host_kib:?}", host_kib.len());
    day.program.press_ctrl_c();
    day.program.ends_with(0);
    (gpu_kib, host_kib)
}

fn start_without_layers(command: &mut Command) -> Program {
    Program::start_unvalidated(
        validation::ENVIRONMENT.iter().fold(command, |command, (name, _)| command.env_remove(name)),
    )
}

#[test]
fn validation_stays_silent_and_gpu_memory_flat() {
    rig::with(Slow, || {
        let (gpu_kib, _) = soak(Program::start);
        assert!(gpu_kib.iter().all(|&kib| kib == gpu_kib[0]));
    });
}

/// Debian 12's validation layer never frees its record of a command buffer, which comes to over a megabyte a round.
#[test]
fn host_memory_stays_flat() {
    rig::with(Slow, || {
        let (_, host_kib) = soak(start_without_layers);
        assert!(host_kib[host_kib.len() - 1] < host_kib[WARM_UP_ROUNDS - 1] + HOST_SLACK_KIB);
    });
}
