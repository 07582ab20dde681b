//! The mirror window, on an X server of its own.

use glam::Vec3;
use image::RgbImage;

use crate::{
    layer::{self, View},
    rig::{self, Compositor::Null},
    run::{Run, Setup},
    support::{
        eventually,
        landmarks::{self, SCENE},
        program::Program,
        screen::Screen,
        wait_until,
    },
};

/// The window has the picture's own size. The eyes are canted, so one cannot pass for the other.
fn assert_mirrors(settings: &[&str], shown: impl Fn(RgbImage, [View; 2]) -> Vec<(RgbImage, View)>) {
    layer::script(|script| (script.capture, script.canted_and_asymmetric) = (true, true));
    let screen = Screen::start();
    // At the lowest scale most of the image is magenta, and it begins right beside the guard band.
    let mut run = Run::start(Setup { settings, screen: Some(&screen), load: &[(30.0, 1)], ..Setup::default() });
    run.draw(10);
    layer::script(|script| script.shift_m = Vec3::X * 0.2);
    let window = screen.window();
    eventually(|| {
        let layer = run.draw_one();
        shown(screen.picture(window), layer.views).into_iter().try_for_each(|(picture, view)| {
            assert!(picture.pixels().all(|rgb| rgb[0].min(rgb[2]) <= rgb[1].saturating_add(8)), "magenta shows");
            landmarks::check(&picture, view.world_from_eye(), view.fov)
        })
    });
    run.finish();
}

#[test]
fn the_mirror_shows_the_left_eye_and_nothing_from_outside_its_rectangle() {
    rig::with(Null, || assert_mirrors(&["window.size=[96,108]"], |picture, [left, _]| vec![(picture, left)]));
}

#[test]
fn the_mirror_shows_the_right_eye() {
    let settings = ["window.mirror=right", "window.size=[96,108]", "headset.swapchain_per_eye=true"];
    rig::with(Null, || assert_mirrors(&settings, |picture, [_, right]| vec![(picture, right)]));
}

#[test]
fn the_mirror_shows_both_eyes() {
    let both = |picture, views| landmarks::halves(&picture).into_iter().zip(views).collect();
    rig::with(Null, || assert_mirrors(&["window.mirror=both", "window.size=[192,108]"], both));
}

#[test]
fn a_mirror_that_is_stuck_in_the_window_system_holds_up_no_frame() {
    rig::with(Null, || {
        let screen = Screen::start();
        let mut run = Run::start(Setup { screen: Some(&screen), ..Setup::default() });
        run.step(0);
        let window = screen.window();
        // The first picture makes the mirror ask the server for a swapchain. Unlike an acquire, that has no time limit,
        // so a headset that ever waited for the mirror would stop for good.
        screen.frozen(|| run.draw(40));
        wait_until("the mirror has caught up", || {
            run.draw(1);
            shows_scene(&screen, window)
        });
        run.finish();
    });
}

fn shows_scene(screen: &Screen, window: u32) -> bool {
    screen.picture(window).pixels().any(|rgb| rgb.0 == [255, 0, 0])
}

#[test]
fn nothing_that_befalls_the_mirror_stops_the_headset_and_closing_it_ends_the_run() {
    rig::with(Null, || {
        let screen = Screen::start();
        let mut program = Program::start(screen.host(&mut Program::command(&[SCENE, "--xr", "--stats", "stats.csv"])));
        let window = screen.window();
        let await_mirror = || wait_until("the mirror shows the scene", || shows_scene(&screen, window));
        await_mirror();

        // Presents stall, and then acquires. These are far more frames than there are images to run out of.
        screen.frozen(|| program.await_frames(40));
        screen.unfocus();
        program.await_frames(10);
        screen.set_minimised(window, true);
        program.await_frames(10);
        screen.set_minimised(window, false);
        screen.resize(window, 1, 1);
        let before = program.await_frames(20);
        screen.resize(window, 300, 200);
        await_mirror();
        assert_eq!(program.await_frames(5).objects_created, before.objects_created);

        screen.close(window);
        assert!(!program.ends_with(0).contains("warning"));
    });
}
