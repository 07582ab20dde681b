//! How sessions begin, end and get lost.

use glam::{Affine3A, Vec3};
use openxr::{SessionState as State, sys::Result as Code};
use vrlab::app::Mode;

use crate::{
    layer::{self, Event, Script},
    rig::{self, Compositor::Null},
    run::{Run, Setup, messages},
    support::{assert_says, eventually, landmarks, screen::Screen, wait_until},
};

fn sessions() -> usize {
    layer::state().record.life.iter().filter(|&&call| call == "create session").count()
}

#[test]
fn quitting_asks_the_runtime_and_waits_for_its_answer() {
    rig::with(Null, || {
        let mut run = Run::start(Setup::default());
        run.draw(2);
        run.finish();
        let life = ["create session", "begin", "request exit", "end", "destroy session", "destroy instance"];
        assert_eq!(layer::state().record.life, life);
    });
}

#[test]
fn a_session_that_stops_can_start_again_and_the_runtime_can_end_the_run() {
    rig::with(Null, || {
        let mut run = Run::start(Setup::default());
        run.draw(2);
        layer::script(|script| script.events.extend([State::STOPPING, State::IDLE, State::READY].map(Event::State)));
        run.draw(3);
        layer::script(|script| script.events.extend([State::STOPPING, State::IDLE, State::EXITING].map(Event::State)));
        run.outcome().unwrap();
        let life = ["create session", "begin", "end", "begin", "end", "destroy session", "destroy instance"];
        assert_eq!(layer::state().record.life, life);
    });
}

#[test]
fn a_lost_session_is_made_anew() {
    rig::with(Null, || {
        layer::script(|script| script.capture = true);
        let mut run = Run::start(Setup::default());
        run.draw(2);
        layer::script(|script| script.events.push_back(Event::State(State::LOSS_PENDING)));
        run.draw(3).pop().unwrap().assert_landmarks();
        assert_eq!(sessions(), 2);

        // This time the headset is away for a while.
        layer::script(|script| {
            (script.next_wait_fails, script.no_headset, script.frames_allowed) =
                (Some(Code::ERROR_SESSION_LOST), true, Some(1));
        });
        wait_until("it waits for the headset", || messages().contains("waiting for it"));
        layer::script(|script| script.no_headset = false);
        run.draw_one().assert_landmarks();
        assert_eq!(sessions(), 3);
        assert!(run.finish().is_sorted_by(|earlier, later| earlier.time_s < later.time_s));
    });
}

#[test]
fn invalid_times_are_survived_and_if_they_last_the_session_is_made_anew() {
    rig::with(Null, || {
        let mut run = Run::start(Setup::default());
        run.draw(2);
        layer::script(|script| script.invalid_times = true);
        assert!(run.step(5).is_empty());
        layer::script(|script| script.invalid_times = false);
        run.draw(2);
        assert_eq!(sessions(), 1);

        layer::script(|script| script.invalid_times = true);
        run.draw(10);
        assert_eq!(sessions(), 2);
        run.finish();
    });
}

#[test]
fn a_runtime_that_loses_every_session_is_given_up() {
    rig::with(Null, || {
        let mut run = Run::start(Setup::default());
        for _ in 0..2 {
            layer::script(|script| script.next_wait_fails = Some(Code::ERROR_SESSION_LOST));
            run.step(1);
        }
        layer::script(|script| script.next_wait_fails = Some(Code::ERROR_SESSION_LOST));
        assert_says(&run.outcome().unwrap_err(), &["keeps dropping the session; check"]);
    });
}

fn failure_after(fault: impl FnOnce(&mut Script)) -> String {
    let mut run = Run::start(Setup { mode: Mode::Either, ..Setup::default() });
    run.draw(2);
    layer::script(fault);
    let failure = run.outcome().unwrap_err();
    assert_eq!(layer::state().record.life[2..], ["destroy session", "destroy instance"]);
    failure
}

#[test]
fn a_lost_runtime_ends_the_run_with_a_message() {
    let fault = |script: &mut Script| script.events.push_back(Event::InstanceLossPending);
    rig::with(Null, || assert_says(&failure_after(fault), &["the OpenXR runtime has stopped", "restart it"]));
}

#[test]
fn a_lost_device_ends_the_run_with_a_message() {
    let fault = |script: &mut Script| script.device_is_lost = true;
    rig::with(Null, || assert_says(&failure_after(fault), &["the GPU was lost", "start vrlab again"]));
}

#[test]
fn a_runtime_that_hangs_on_exit_is_left_behind_with_the_run_s_message_and_status() {
    let hang = || drop(failure_after(|script| (script.device_is_lost, script.hangs_on_destroy) = (true, true)));
    if let Some((status, output)) = rig::outcome(Null, hang) {
        assert_eq!(status, Some(1), "{output}");
        assert_says(&output, &["did not shut down", "the GPU was lost"]);
    }
}

#[test]
fn no_headset_has_its_own_message() {
    rig::with(Null, || {
        layer::script(|script| script.no_headset = true);
        assert_says(&Run::start(Setup::default()).outcome().unwrap_err(), &["found no headset; connect it"]);
    });
}

#[test]
fn a_headset_takes_over_from_the_desktop_view_and_hands_back_and_the_place_is_kept() {
    rig::with(Null, || {
        layer::script(|script| (script.no_headset, script.capture) = (true, true));
        let screen = Screen::start();
        let settings = ["window.mirror=off"];
        let mut run =
            Run::start(Setup { mode: Mode::Either, screen: Some(&screen), settings: &settings, ..Setup::default() });
        screen.window();
        assert_says(&messages(), &["found no headset; connect it", "opening the desktop view until a headset appears"]);
        screen.act("keydown s");
        wait_until("the viewer has moved", || run.rows().pop().is_some_and(|row| row.head().z > 0.2));
        screen.act("keyup s");
        wait_until("the viewer rests", || {
            run.rows().last_chunk::<6>().is_some_and(|rows| rows[0].head() == rows[5].head())
        });

        layer::script(|script| script.no_headset = false);
        let layer = run.draw_one();
        let place = run.rows().pop().unwrap().head();
        for view in &layer.views {
            let world_from_eye = Affine3A::from_translation(Vec3::Z * place.z) * view.world_from_eye();
            landmarks::check(&view.picture(), world_from_eye, view.fov).unwrap();
        }
        wait_until("the window is hidden", || screen.shown_windows().is_empty());

        layer::script(|script| script.shift_m = Vec3::X * 0.25);
        run.draw(3);
        layer::script(|script| {
            (script.next_wait_fails, script.no_headset, script.frames_allowed) =
                (Some(Code::ERROR_SESSION_LOST), true, None);
        });
        let window = screen.window();
        eventually(|| {
            let row = run.rows().pop().unwrap();
            let is_back = row.eyes == 1 && row.head().abs_diff_eq(place + Vec3::X * 0.25, 1e-3);
            if is_back { Ok(()) } else { Err(format!("{row:?}")) }
        });
        screen.close(window);
        run.outcome().unwrap();
    });
}

/// In a process of its own, where nothing else keeps the Vulkan loader in memory.
#[test]
fn a_gpu_that_is_turned_down_gives_its_error_and_no_crash() {
    struct TooOld;
    impl vrlab::gpu::Provider for TooOld {
        fn physical_device(&self, _: &ash::Instance) -> anyhow::Result<ash::vk::PhysicalDevice> {
            anyhow::bail!("too old")
        }
    }
    rig::with(Null, || assert_eq!(vrlab::gpu::Gpu::new(&TooOld, &[], &[]).err().unwrap().to_string(), "too old"));
}
