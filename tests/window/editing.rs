//! Saving files while the scene shows.

use std::{fs, process::Command};

use glam::Vec3;
use image::RgbImage;

use crate::{
    Desk,
    support::{
        assert_says, eventually,
        program::Program,
        project::{BLACK, BLUE, GREEN, Project, RED, buffer, has_panel, is_colored, model, png, scene},
        wait_until,
    },
};

const START: [f32; 3] = [0.0, 1.5, 0.0];

impl Desk {
    fn of(project: &Project, start: fn(&mut Command) -> Program) -> Self {
        let [scene, config] = ["scene.toml", "config.toml"].map(|name| project.path(name).display().to_string());
        let desk = Self::with(&[&scene, "--config", &config], start);
        desk.await_color(RED);
        desk
    }

    #[track_caller]
    fn await_picture(&self, wanted: impl Fn(&RgbImage) -> bool) -> RgbImage {
        eventually(|| Some(self.screen.picture(self.window)).filter(&wanted).ok_or_else(|| self.program.output()))
    }

    #[track_caller]
    fn await_color(&self, color: [u8; 3]) -> RgbImage {
        self.await_picture(|picture| is_colored(picture, color) && !has_panel(picture))
    }

    #[track_caller]
    fn await_error(&self, phrase: &str, over: [u8; 3]) {
        wait_until(phrase, || self.program.output().lines().any(|l| l.starts_with("error: ") && l.contains(phrase)));
        self.await_picture(|picture| is_colored(picture, over) && has_panel(picture));
    }

    fn close(mut self) -> String {
        self.screen.close(self.window);
        self.program.ends_with(0)
    }
}

#[test]
fn saving_any_file_applies_and_leaves_the_viewer_in_place() {
    let project = Project::new();
    let mut desk = Desk::of(&project, Program::start);
    project.save("square.png", png([0, 255, 255]));
    desk.await_color([0, 255, 255]);
    project.save_by_rename("square.gltf", model([1.0, 1.0, 0.0]));
    desk.await_color(GREEN);
    project.save_by_rename("scene.toml", scene([1.0, 1.0, 0.0], "background = [0, 0, 1]"));
    project.save("square.bin", buffer(0.1));
    desk.await_color(BLUE);
    project.save("config.toml", "debug.view = 'overdraw'");
    desk.await_color(BLACK);

    assert!(desk.program.rows().iter().all(|row| row.head() == Vec3::from(START)));
    desk.screen.act("key Home");
    desk.program.await_row(|row| row.head() == Vec3::new(1.0, 1.0, 0.0));
    assert!(!desk.close().contains("error"));
}

#[test]
fn a_broken_file_keeps_the_picture_and_shows_its_error_until_it_is_mended() {
    let project = Project::new();
    let mut desk = Desk::of(&project, Program::start);
    // The last is found only when its texels are decoded.
    let faults = [
        ("scene.toml", scene(START, "backgrund = 1").into_bytes(), "scene.toml:5"),
        ("config.toml", "image.msaa = 3".into(), "image.msaa"),
        ("square.gltf", model([1.0; 3]).as_bytes()[..90].into(), "the JSON cannot be read"),
        ("square.png", png(GREEN)[..60].into(), "cannot be decoded"),
    ];
    for (name, broken, phrase) in faults {
        let sound = fs::read(project.path(name)).unwrap();
        project.save(name, broken);
        desk.await_error(phrase, RED);
        assert_eq!(desk.program.await_frames(4).objects_created, desk.program.await_frames(2).objects_created);
        project.save(name, sound);
        desk.await_color(RED);
    }
    fs::remove_file(project.path("square.png")).unwrap();
    desk.await_error("square.png does not exist", RED);
    project.save("square.png", png(GREEN));
    desk.await_color(GREEN);
    desk.close();
}

#[test]
fn a_dropped_file_opens_at_its_start_and_a_then_b_then_a_gives_the_picture_of_a() {
    let project = Project::new();
    let lit = "lights = [{ type = 'point', intensity = 3, position = [0, 2, -1], range = 5, shadow_size = 64 }]\n\
               shapes = [{ type = 'box', position = [0, 0.5, -2] }, { type = 'plane', size = 6 }]";
    project.save("scene.toml", scene(START, lit));
    project.save("other.toml", "version = 1\nbackground = [0, 0, 1]\nstart.position = [4, 1, 0]");
    let mut desk = Desk::of(&project, Program::start);
    let first = desk.await_color(RED);

    desk.screen.drop_file(desk.window, &project.path("square.bin"));
    desk.await_error("not a glTF file", RED);
    desk.screen.drop_file(desk.window, &project.path("other.toml"));
    desk.await_color(BLUE);
    desk.program.await_row(|row| row.head() == Vec3::new(4.0, 1.0, 0.0));
    project.save("other.toml", "version = 1\nbackground = [0, 1, 0]");
    desk.await_color(GREEN);
    desk.screen.drop_file(desk.window, &project.path("scene.toml"));
    assert!(desk.await_color(RED) == first);
    assert_says(&desk.close(), &["loaded other.toml in"]);
}

#[test]
fn after_100_reloads_memory_is_where_it_began() {
    let project = Project::new();
    // A megabyte that every load reads and keeps, so that a leak would stand out.
    let heavy = |color| [png(color), vec![0; 1 << 20]].concat();
    // With a heap for each thread, glibc would keep tens of freed megabytes for each core.
    let mut desk = Desk::of(&project, |command| Program::start_unvalidated(command.env("MALLOC_ARENA_MAX", "1")));
    let mut reload = |times: usize| {
        for color in [GREEN, BLUE].into_iter().cycle().take(times) {
            project.save_by_rename("square.png", heavy(color));
            desk.await_color(color);
        }
        (desk.program.await_frames(8).gpu_memory_kib, desk.program.heap_kib())
    };
    // Allocators and drivers fill their pools in the first few.
    let (gpu_before_kib, host_before_kib) = reload(10);
    let (gpu_after_kib, host_after_kib) = reload(100);
    println!("GPU: {gpu_before_kib} to {gpu_after_kib} KiB; host: {host_before_kib} to {host_after_kib} KiB");
    assert_eq!(gpu_after_kib, gpu_before_kib);
    assert!(host_after_kib < host_before_kib + (16 << 10));
    desk.close();
}
