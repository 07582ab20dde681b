//! The real program's desktop view, in a real window on Xvfb.
#![cfg(target_os = "linux")]

mod controls;
mod editing;
mod inspector;
mod start;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use glam::{Affine3A, UVec2};
use support::{eventually, landmarks, program::Program, screen::Screen};
use vrlab::plan::Fov;

/// The program drops first, so that it never sees its screen go.
struct Desk {
    program: Program,
    screen: Screen,
    window: u32,
}

impl Desk {
    fn open(scene: &str) -> Self {
        Self::with(&[scene], Program::start)
    }

    fn with(args: &[&str], start: fn(&mut Command) -> Program) -> Self {
        Self::on(Screen::start(), args, start)
    }

    fn on(screen: Screen, args: &[&str], start: fn(&mut Command) -> Program) -> Self {
        let mut program = start(screen.host(Program::command(args).args(["--desktop", "--stats", "stats.csv"])));
        program.await_frames(1);
        Self { program, window: screen.window(), screen }
    }

    #[track_caller]
    fn await_view_from(&self, world_from_head: Affine3A) {
        eventually(|| {
            let picture = self.screen.picture(self.window);
            let fov = Fov::symmetric(70f32.to_radians(), UVec2::from(picture.dimensions()));
            landmarks::check(&picture, world_from_head, fov)
        })
    }
}
