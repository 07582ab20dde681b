//! The governor, wired to the compositor. The layer's display has a budget of 10 ms.

use std::collections::BTreeSet;

use glam::Vec3;
use openxr::SessionState as State;
use vrlab::scene::Scene;

use crate::{
    layer::{self, Event},
    rig::{
        self,
        Compositor::{Null, Real},
    },
    run::{Run, Setup},
    support::{eventually, landmarks, stats::Row},
};

/// Down to the lowest of the nine levels, then up through all of them.
const DOWN_AND_UP: [(f32, usize); 2] = [(30.0, 10), (1.0, 1000)];
const FRAMES_TO_THE_TOP: usize = 65;
const LEVELS: usize = 9;
const PREDICTIVE: &str = "governor.policy=predictive";

fn scales(rows: &[Row]) -> Vec<f32> {
    let mut scales: Vec<_> = rows.iter().map(|row| (row.scale * 100.0).round() / 100.0).collect();
    scales.dedup();
    scales
}

#[test]
fn a_load_takes_the_scale_down_and_up_and_landmarks_stay_put_in_the_compositor() {
    rig::with(Real, || {
        let mut run = Run::start(Setup { load: &DOWN_AND_UP, ..Setup::default() });
        let mut widths_seen = BTreeSet::new();
        for _ in 0..FRAMES_TO_THE_TOP {
            if widths_seen.insert(run.draw_one().width_px()) {
                // A step aside tells this level's picture from the last one's. A level lasts at least three frames.
                let side = if widths_seen.len() % 2 == 0 { 0.15 } else { -0.15 };
                layer::script(|script| script.shift_m = Vec3::X * side);
                let layer = run.draw_one();
                eventually(|| {
                    let mut eyes = rig::screenshot().into_iter().zip(&layer.views);
                    eyes.try_for_each(|(picture, view)| landmarks::check(&picture, view.world_from_eye(), view.fov))
                });
            }
        }
        assert_eq!(widths_seen.len(), LEVELS);
        let rows = run.finish();
        assert_eq!(scales(&rows), [1.06, 0.92, 0.8, 0.86, 0.92, 0.99, 1.06, 1.13, 1.22, 1.3, 1.4]);
        assert!(rows.iter().all(|row| row.missed == Some(0) && row.budget_ms == Some(10.0)));
    });
}

#[test]
fn the_predictive_scale_follows_the_load_with_landmarks_in_place_and_nothing_created() {
    rig::with(Null, || {
        layer::script(|script| (script.capture, script.canted_and_asymmetric) = (true, true));
        let settings = [PREDICTIVE, "image.foveation=auto", "image.msaa=1"];
        let mut run = Run::start(Setup { settings: &settings, load: &[(6.0, 25), (11.0, 100)], ..Setup::default() });
        run.draw(40).iter().for_each(layer::Layer::assert_landmarks);
        assert_eq!(layer::state().record.costly_calls, [""; 0]);
        let rows = run.finish();
        assert!(rows[24].scale > 1.05 && scales(&rows[..25]).len() > 4, "{:?}", scales(&rows));
        // The budget, less the reserve, is 9.3 ms.
        assert!(rows[32..].iter().all(|row| (7.0..9.3).contains(&row.gpu_ms)), "{:?}", scales(&rows));
    });
}

#[test]
fn a_doubled_period_lowers_the_predictive_scale_until_that_proves_futile() {
    rig::with(Null, || {
        layer::script(|script| (script.recommended_px, script.doubles_period) = (Some(glam::UVec2::splat(40)), true));
        let settings = [PREDICTIVE, "image.msaa=1"];
        let mut run = Run::start(Setup { settings: &settings, load: &[(2.0, 1)], ..Setup::default() });
        run.draw(330);
        let rows = run.finish();
        assert_eq!([rows[100].scale, rows[329].scale], [0.8, 1.4]);
    });
}

#[test]
fn the_runtimes_counters_are_in_the_stats() {
    rig::with(Null, || {
        layer::script(|script| script.has_counters = true);
        let mut run = Run::start(Setup::default());
        run.draw(2);
        let rows = run.finish();
        assert_eq!(rows[0].runtime_counters, "app/gpu_frametime=5.25ms compositor/dropped_frame_count=3");
        assert_eq!(rows[1].runtime_counters, "");
    });
}

#[test]
fn skipped_display_times_alone_lower_the_scale() {
    rig::with(Null, || {
        let mut run = Run::start(Setup { load: &[(1.0, 1)], ..Setup::default() });
        let before = run.draw(10).pop().unwrap().width_px();
        layer::script(|script| script.skips_display_times = true);
        run.draw(15);
        layer::script(|script| script.skips_display_times = false);
        let after = run.draw(15);
        assert!(after[0].width_px() < before && after[0].width_px() < after[14].width_px());
        let rows = run.finish();
        assert!(rows.iter().all(|row| row.gpu_ms < 2.0 && row.missed == Some((10..25).contains(&row.frame).into())));
        assert_eq!(rows[24].scale, 0.8);
    });
}

#[test]
fn the_scale_falls_under_a_dashboard_and_recovers_after_any_order_of_focus_events() {
    rig::with(Null, || {
        use State as S;
        let mut run = Run::start(Setup::default());
        let focused_px = run.draw(8).pop().unwrap().width_px();
        let enter =
            |states: &[State]| layer::script(|script| script.events.extend(states.iter().map(|&s| Event::State(s))));
        let sequences: [(&[State], &[State]); 3] = [
            (&[S::VISIBLE], &[S::FOCUSED]),
            (&[S::VISIBLE, S::VISIBLE, S::FOCUSED, S::VISIBLE], &[S::FOCUSED, S::FOCUSED]),
            (&[S::SYNCHRONIZED, S::READY, S::VISIBLE], &[S::SYNCHRONIZED, S::FOCUSED]),
        ];
        for (away, back) in sequences {
            enter(away);
            assert!(run.draw(8).pop().unwrap().width_px() < focused_px);
            assert_eq!(run.rows().pop().unwrap().low_resource, Some(1));
            enter(back);
            assert_eq!(run.draw(16).pop().unwrap().width_px(), focused_px);
        }
        run.finish();
    });
}

#[test]
fn nothing_is_created_while_the_demo_is_looked_all_over_at_every_level() {
    rig::with(Null, || {
        let settings = ["image.msaa=1", "shadows.spot_size=64", "shadows.point_size=64", "shadows.sun_size=64"];
        layer::script(|script| script.recommended_px = Some(glam::UVec2::splat(40)));
        let mut run =
            Run::start(Setup { scene: Scene::demo(), settings: &settings, load: &DOWN_AND_UP, ..Setup::default() });
        let mut widths_seen = BTreeSet::new();
        // Ahead, left, behind, right, up and down.
        for turn in ["0,0,0,1", "0,.7071,0,.7071", "0,1,0,0", "0,-.7071,0,.7071", ".7071,0,0,.7071", "-.7071,0,0,.7071"]
        {
            rig::command(&["input", &format!("head.rot={turn}")]);
            widths_seen.extend(run.draw(FRAMES_TO_THE_TOP.div_ceil(6)).iter().map(layer::Layer::width_px));
        }
        assert_eq!(widths_seen.len(), LEVELS);
        assert_eq!(layer::state().record.costly_calls, [""; 0]);
        assert_eq!(layer::state().record.swapchains.len(), 1);
        let rows = run.finish();
        assert!(rows.iter().all(|row| row.objects_created == rows[0].objects_created));
        assert!(rows.iter().any(|row| (row.heading_deg - rows[0].heading_deg).abs() > 170.0));
        // Shutting down does wait for the queue, which shows that such calls are heard.
        assert!(layer::state().record.costly_calls.contains(&"vkQueueWaitIdle"));
    });
}
