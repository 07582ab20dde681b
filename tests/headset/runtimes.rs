//! Runtimes that offer less than Monado, or say stranger things.

use ash::vk::Format;
use glam::{UVec2, Vec3};
use openxr::ViewStateFlags;

use crate::{
    layer::{self, Script},
    rig::{self, Compositor::Null},
    run::{Run, Setup, messages},
    support::{assert_says, eventually, landmarks::START},
};

#[test]
fn a_runtime_like_steamvr_at_its_worst() {
    rig::with(Null, || {
        // The layer always refuses OpenXR 1.1.
        layer::state().script = Script {
            capture: true,
            only_vulkan_enable2: true,
            formats: Some(vec![Format::B8G8R8A8_SRGB]),
            mask: Some(Vec::new()),
            recommended_px: Some(UVec2::new(4164, 4244)),
            wait_returns_at_once: true,
            canted_and_asymmetric: true,
            ..Script::default()
        };
        let settings = ["headset.max_memory_mib=2", "headset.submit_depth=true", "governor.policy=predictive"];
        let mut run = Run::start(Setup { settings: &settings, load: &[(1.0, 1)], ..Setup::default() });
        let mut layers = run.draw(3);
        layer::script(|script| script.doubles_period = true);
        layers.extend(run.draw(10));
        for layer in &layers {
            layer.assert_landmarks();
            assert!(layer.views[0].depth.is_none());
        }
        assert!(layers[12].width_px() < layers[0].width_px());

        let rows = run.finish();
        assert!(rows.iter().all(|row| row.budget_ms == Some(10.0) && row.missed == Some((row.frame >= 3).into())));
        let [swapchain] = &layer::state().record.swapchains.clone()[..] else { panic!("one swapchain is enough") };
        // Two eyes, with four samples of colour and depth and three swapchain images, at four bytes each.
        let bytes = swapchain.size_px.element_product() * 2 * (4 * 2 + 3) * 4;
        assert!((1 << 20..=2 << 20).contains(&bytes), "{swapchain:?}");
        assert_says(&messages(), &["recommends 4164x4244", "headset.submit_depth is ignored"]);
    });
}

#[test]
fn a_runtime_with_the_depth_extension_but_no_depth_format_gets_no_depth() {
    rig::with(Null, || {
        layer::script(|script| script.formats = Some(vec![Format::D16_UNORM, Format::B8G8R8A8_SRGB]));
        let mut run = Run::start(Setup { settings: &["headset.submit_depth=true"], ..Setup::default() });
        assert!(run.draw_one().views[0].depth.is_none());
        run.finish();
    });
}

#[test]
fn a_runtime_without_srgb_is_told_so() {
    rig::with(Null, || {
        layer::script(|script| script.formats = Some(vec![Format::R8G8B8A8_UNORM]));
        assert_says(&Run::start(Setup::default()).outcome().unwrap_err(), &["no 8-bit sRGB format; update it"]);
    });
}

#[test]
fn frames_without_valid_views_or_a_viewer_end_with_no_layer() {
    rig::with(Null, || {
        let (position, orientation) = (ViewStateFlags::POSITION_VALID, ViewStateFlags::ORIENTATION_VALID);
        let faults: [&dyn Fn(&mut Script); 5] = [
            &|script| script.cleared_view_flags = !0,
            &|script| script.cleared_view_flags = position.into_raw(),
            &|script| script.cleared_view_flags = orientation.into_raw(),
            &|script| script.shift_m = Vec3::NAN,
            &|script| script.should_not_render = true,
        ];
        // Valid is enough: they need not be tracked.
        let healthy = || Script {
            capture: true,
            cleared_view_flags: !(position | orientation).into_raw(),
            frames_allowed: Some(0),
            ..Script::default()
        };
        layer::state().script = healthy();
        let mut run = Run::start(Setup::default());
        for fault in faults {
            layer::script(fault);
            assert_eq!(Vec::from_iter(run.step(6).iter().map(Option::is_some)), [false; 6]);
            layer::state().script = healthy();
            run.draw_one().assert_landmarks();
        }
        assert!(run.finish().iter().all(|row| row.missed == Some(0)), "a gap is not a missed frame");
    });
}

#[test]
fn absurd_periods_change_neither_the_budget_nor_the_scale() {
    rig::with(Null, || {
        layer::script(|script| script.only_vulkan_enable2 = true);
        let mut run = Run::start(Setup::default());
        for period_ns in [None, Some(0), Some(-5), Some(1), Some(i64::MAX), None] {
            layer::script(|script| script.period_ns = period_ns);
            run.draw(4);
        }
        let rows = run.finish();
        assert!(rows.iter().all(|row| row.budget_ms == Some(10.0) && row.scale == rows[0].scale), "{rows:?}");
    });
}

/// Monado's head starts 1.6 m above its floor, and the setting says 1 m.
fn head_height_m(script: impl FnOnce(&mut Script)) -> f32 {
    layer::script(script);
    let mut run = Run::start(Setup { settings: &["headset.eye_height_m=1"], ..Setup::default() });
    run.draw(1);
    (run.finish()[0].head().y * 100.0).round() / 100.0
}

#[test]
fn the_floor_comes_from_local_floor_if_the_stage_is_lost() {
    rig::with(Null, || assert_eq!(head_height_m(|script| script.stage_is_lost = true), 1.6));
}

#[test]
fn the_floor_comes_from_the_setting_if_the_stage_is_lost_and_there_is_no_local_floor() {
    let script = |script: &mut Script| (script.stage_is_lost, script.only_vulkan_enable2) = (true, true);
    rig::with(Null, || assert_eq!(head_height_m(script), 1.0));
}

#[test]
fn the_floor_comes_from_the_setting_if_there_is_only_local() {
    rig::with(Null, || assert_eq!(head_height_m(|script| script.no_stage = true), 1.0));
}

#[test]
fn recentring_brings_the_viewer_back_to_the_start_and_keeps_the_floor() {
    rig::with(Null, || {
        let mut run = Run::start(Setup::default());
        let mut await_head = |position: Vec3, heading_deg: f32| {
            eventually(|| {
                run.draw(2);
                let row = run.rows().pop().ok_or("no rows")?;
                let is_there = row.head().abs_diff_eq(position, 1e-3) && (row.heading_deg - heading_deg).abs() < 0.1;
                if is_there { Ok(()) } else { Err(format!("{row:?}")) }
            })
        };
        await_head(START, 0.0);
        rig::command(&["input", "head.pos=1,1.2,-2", "head.rot=0,0.7071,0,0.7071"]);
        await_head(Vec3::new(1.0, 1.2, -2.0), 90.0);
        rig::command(&["ctl", "-c"]);
        await_head(START.with_y(1.2), 0.0);
        run.finish();
    });
}
