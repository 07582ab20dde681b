//! What the Lab's users know: its flags, the pinned level, the quality bar and its keys. And why frames keep missing.

use glam::{UVec2, Vec2, Vec3};

use crate::{
    layer::{self, View},
    rig::{self, Compositor::Null},
    run::{Run, Setup, messages},
    support::{assert_says, eventually, landmarks::SCENE, program::Program, screen::Screen, wait_until},
};

/// Level 0 and the default ladder's nine.
const CELLS: usize = 10;

/// A letter for the colour of each cell, at a share of the bar's height. Its two greys are `.` and `,`.
fn bar(view: &View, down_share: f32) -> String {
    let picture = view.picture();
    let letter = |cell: usize| {
        // The layer's eyes are canted to either side of a head that faces −Z.
        let head_m = layer::state().script.shift_m;
        let on_bar_tan = Vec2::new(0.5 * (cell as f32 + 0.5) / CELLS as f32 - 0.25, 0.275 - 0.05 * down_share);
        let seen = view.local_from_eye.inverse().transform_point3(head_m + 1.5 * on_bar_tan.extend(-1.0));
        let share = (seen.truncate() / -seen.z - view.fov.top_left()) / view.fov.span();
        let pixel = (share * view.color.rect.size_px.as_vec2()).as_uvec2();
        let colors = [('R', [188, 0, 0]), ('Y', [188, 188, 0]), ('G', [0, 188, 0]), ('.', [48; 3]), (',', [39; 3])];
        let is_seen = |rgb: &[u8; 3]| rgb.iter().zip(picture[(pixel.x, pixel.y)].0).all(|(a, b)| a.abs_diff(b) <= 1);
        colors.iter().find(|(_, rgb)| is_seen(rgb)).map_or(' ', |(letter, _)| *letter)
    };
    (0..CELLS).map(letter).collect()
}

impl Run {
    /// Both eyes must agree.
    #[track_caller]
    fn next_bar(&mut self) -> String {
        let [left, right] = self.draw_one().views.map(|view| bar(&view, 0.55));
        assert_eq!(left, right);
        left.trim().into()
    }

    #[track_caller]
    fn await_bar(&mut self, wanted: &str) {
        eventually(|| Some(self.next_bar()).filter(|seen| seen != wanted).map_or(Ok(()), Err));
    }
}

fn capture(side_px: u32) {
    layer::script(|script| {
        (script.capture, script.canted_and_asymmetric) = (true, true);
        script.recommended_px = Some(UVec2::splat(side_px));
    });
}

#[test]
fn the_bar_follows_the_head_in_both_eyes_with_the_labs_colours() {
    rig::with(Null, || {
        capture(640);
        let settings = ["debug.quality_bar=true", "image.msaa=1"];
        let mut run = Run::start(Setup { settings: &settings, load: &[(7.0, 4), (30.0, 100)], ..Setup::default() });
        for view in &run.draw_one().views {
            assert_eq!([bar(view, 0.05), bar(view, 0.55)], ["RYYYYGGGGG", ".,.,.G.,.,"]);
        }
        // Close enough to the wall for that to hide the bar, if anything could.
        layer::script(|script| script.shift_m = Vec3::new(0.5, 0.2, -2.5));
        assert_eq!(run.next_bar(), ".,.,.G.,.,");
        run.await_bar(".,.R.,.,.,");
        run.await_bar("R,.,.,.,.,");
        run.finish();
    });
}

#[test]
fn shift_and_f1_to_f4_show_the_bar_and_pin_and_step_the_level_and_create_nothing() {
    rig::with(Null, || {
        capture(160);
        let screen = Screen::start();
        let settings = ["image.msaa=1"];
        let mut run = Run::start(Setup { settings: &settings, screen: Some(&screen), ..Setup::default() });
        assert_eq!(run.next_bar(), "");
        screen.window();
        // Without Shift, F3 must leave the level alone.
        screen.act("key F3 shift+F1");
        run.await_bar(".,.,.G.,.,");
        screen.act("key shift+F2");
        wait_until("it is pinned", || !run.next_bar().is_empty() && messages().contains("level 5 is pinned"));
        screen.act("key shift+F3 shift+F3 shift+F3 shift+F4");
        run.await_bar(".,.Y.,.,.,");
        // At this level the load leaves room, which the governor takes only once it may.
        assert!((0..10).all(|_| run.next_bar() == ".,.Y.,.,.,"));
        screen.act("key shift+F2");
        run.await_bar(".,.,.G.,.,");
        screen.act("key shift+F1");
        run.await_bar("");
        let rows = run.finish();
        assert!(rows.iter().all(|row| row.objects_created == rows[0].objects_created));
        assert!(rows.iter().any(|row| (row.scale - 0.92).abs() < 0.001));
    });
}

#[test]
fn a_pinned_level_outlasts_overload_idleness_and_missed_frames() {
    rig::with(Null, || {
        let settings = ["governor.pinned_level=3", "governor.policy=predictive"];
        let mut run = Run::start(Setup { settings: &settings, load: &[(30.0, 10), (1.0, 100)], ..Setup::default() });
        run.draw(25);
        layer::script(|script| script.skips_display_times = true);
        run.draw(10);
        assert!(run.finish().iter().all(|row| (row.scale - 0.92).abs() < 0.001));
    });
}

#[test]
fn the_labs_flags_set_the_scale_and_a_level_out_of_range_is_clamped() {
    rig::with(Null, || {
        for (flags, scale, says) in [
            ("-noaq -msaa 0", 1.0, "1x MSAA"),
            ("-noaq -aqoverride 99", 1.399, "the levels are 0 to 9; using 9"),
            ("-aqoverride -7 -aqminscale 0.5", 0.5, "using 0"),
            ("-aqoverride 9 -aqminscale 1 -aqfillratestep 21 -aqmaxres 165", 1.464, "using 5"),
        ] {
            let mut command = Program::command(&[SCENE, "--xr", "--frames", "3", "--stats", "stats.csv"]);
            let mut program = Program::start(command.args(["--set", "window.mirror=off"]).args(flags.split(' ')));
            assert_says(&program.ends_with(0), &[says]);
            let scales: Vec<_> = program.rows().iter().map(|row| row.scale).collect();
            assert!(scales.len() == 3 && scales.iter().all(|got| (got - scale).abs() < 0.001), "{flags}: {scales:?}");
        }
    });
}

#[test]
fn vrdebug_shows_the_bar_which_is_in_the_mirror_too() {
    rig::with(Null, || {
        let screen = Screen::start();
        let program = &mut Program::start(screen.host(&mut Program::command(&[SCENE, "--xr", "-vrdebug"])));
        let window = screen.window();
        // Once the scene is there, all else in the upper half of the middle column is its pale wall.
        let shows_scene = |with_bar: bool| {
            let picture = screen.picture(window);
            let has_dark_cell = (0..picture.height() / 2).any(|y| picture[(picture.width() / 2, y)][2] < 100);
            has_dark_cell == with_bar && picture.pixels().any(|rgb| rgb.0 == [255, 0, 0])
        };
        wait_until("the bar shows", || shows_scene(true));
        screen.act("key shift+F1");
        wait_until("the bar is gone", || shows_scene(false));
        screen.close(window);
        program.ends_with(0);
    });
}

/// Runs until the cause is told, and then for as long again.
fn assert_told_once(mut run: Run, phrases: &[&str]) {
    let mut frames = 0;
    wait_until("the cause is told", || {
        frames += run.draw(10).len();
        messages().contains("frames keep missing")
    });
    run.draw(frames);
    run.finish();
    assert_says(&messages(), phrases);
    assert_eq!(messages().matches("frames keep missing").count(), 1);
}

#[test]
fn missing_at_the_lowest_quality_names_a_pass_once() {
    rig::with(Null, || {
        let run = Run::start(Setup { settings: &["image.msaa=1"], load: &[(100.0, 1)], ..Setup::default() });
        assert_told_once(run, &["at the lowest quality: the GPU takes 64.0 ms of a frame's 10.0 ms", " pass; "]);
    });
}

#[test]
fn missing_with_an_idle_gpu_says_that_the_gpu_is_not_the_cause() {
    rig::with(Null, || {
        let mut run = Run::start(Setup { settings: &["image.msaa=1"], load: &[(1.0, 1)], ..Setup::default() });
        run.draw(2);
        layer::script(|script| script.skips_display_times = true);
        assert_told_once(run, &["GPU work is not the cause"]);
    });
}
