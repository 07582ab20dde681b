//! Keys, mouse, resizing and minimising.

use std::time::Duration;

use glam::{Affine3A, EulerRot, Quat, Vec3};

use crate::{
    Desk,
    support::{
        landmarks::{SCENE, START},
        stats::Row,
    },
};

const AT_START: Affine3A = Affine3A { translation: glam::Vec3A::from_array(START.to_array()), ..Affine3A::IDENTITY };

impl Desk {
    /// Frames follow one another until the head has stood still for several.
    fn await_rest(&mut self) -> Row {
        loop {
            let (before, after) = (self.program.await_frames(1), self.program.await_frames(6));
            if before.head() == after.head() {
                return after;
            }
        }
    }

    /// Holds a key until the head has moved, and returns the direction that it went in.
    fn walk(&mut self, key: &str) -> Vec3 {
        let from = self.await_rest().head();
        self.screen.act(&format!("keydown {key}"));
        self.program.await_row(|row| row.head().distance(from) > 0.05);
        self.screen.act(&format!("keyup {key}"));
        (self.await_rest().head() - from).normalize()
    }
}

#[test]
fn each_key_moves_its_way_and_home_returns() {
    let mut desk = Desk::open(SCENE);
    desk.await_view_from(AT_START);
    let keys = [("w", -Vec3::Z), ("s", Vec3::Z), ("a", -Vec3::X), ("d", Vec3::X), ("e", Vec3::Y), ("q", -Vec3::Y)];
    for (key, direction) in keys {
        let walked = desk.walk(key);
        assert!(walked.abs_diff_eq(direction, 1e-3), "{key} went {walked}");
    }
    desk.screen.act("key Home");
    desk.program.await_row(|row| row.head() == START);
    desk.screen.act("key Escape");
    desk.program.ends_with(0);
}

#[test]
fn dragging_turns_the_view_and_walking_follows_the_heading() {
    let mut desk = Desk::open(SCENE);
    // Only the part with the button down counts: 40 pixels to the right and 20 up.
    desk.screen.act("mousemove 10 100 mousemove 50 60 mousedown 1 mousemove 90 40 mouseup 1 mousemove 150 140");
    let turn = Quat::from_euler(EulerRot::YXZ, -0.12, 0.06, 0.0);
    desk.await_view_from(Affine3A::from_rotation_translation(turn, START));
    let walked = desk.walk("w");
    assert!(walked.abs_diff_eq(Quat::from_rotation_y(-0.12) * -Vec3::Z, 1e-3), "it went {walked}");
    desk.screen.close(desk.window);
    desk.program.ends_with(0);
}

#[test]
fn a_key_that_is_down_when_the_focus_goes_does_not_stick() {
    let mut desk = Desk::open(SCENE);
    desk.screen.act("keydown s");
    desk.program.await_row(|row| row.head().z > 0.05);
    desk.screen.unfocus();
    desk.await_rest();
    desk.program.press_ctrl_c();
    desk.program.ends_with(0);
}

#[test]
fn the_picture_follows_the_window_s_size_and_rests_while_minimised() {
    let mut desk = Desk::open(SCENE);
    for (width, height) in [(320, 120), (1, 1), (180, 200)] {
        desk.screen.resize(desk.window, width, height);
        desk.program.await_row(|row| (row.width, row.height) == (width, height));
        if width > 1 {
            desk.await_view_from(AT_START);
        }
    }
    let settled = desk.program.await_frames(2);
    assert_eq!(desk.program.await_frames(10).objects_created, settled.objects_created);

    desk.screen.set_minimised(desk.window, true);
    // That nothing happens can only be seen over some time. A slow machine makes this pass sooner, not fail.
    crate::support::wait_until("no more frames are drawn", || {
        let drawn = desk.program.rows().len();
        std::thread::sleep(Duration::from_millis(500));
        desk.program.rows().len() == drawn
    });
    desk.screen.set_minimised(desk.window, false);
    desk.program.await_frames(5);
    desk.await_view_from(AT_START);

    // Larger than the monitor, it is drawn smaller, in the same shape.
    desk.screen.resize(desk.window, 800, 200);
    desk.program.await_row(|row| (row.width, row.height) == (400, 100));
    desk.screen.set_minimised(desk.window, true);
    desk.screen.close(desk.window);
    desk.program.ends_with(0);
}

#[test]
fn an_untouched_view_follows_the_scene_s_head() {
    let folder = tempfile::tempdir().unwrap();
    let scene = folder.path().join("sliding.toml");
    let sliding = "[start]\nslide = { offset = [1, 0, 0], period = 3 }";
    std::fs::write(&scene, std::fs::read_to_string(SCENE).unwrap().replace("[start]", sliding)).unwrap();
    let mut desk = Desk::open(scene.to_str().unwrap());
    desk.program.await_row(|row| row.head().x.abs() > 0.3);

    desk.screen.act("keydown e");
    desk.program.await_row(|row| row.head().y > START.y + 0.01);
    desk.screen.act("keyup e");
    let rest = desk.await_rest();
    let later = desk.program.await_row(|row| row.time_s > rest.time_s + 0.5);
    assert_eq!(later.head(), rest.head());
    desk.program.press_ctrl_c();
    desk.program.ends_with(0);
}
