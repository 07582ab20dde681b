use super::*;

const BUDGET_MS: f32 = 10.0;

fn valve() -> config::Governor {
    config::Governor { policy: Policy::Valve, ..settings() }
}

fn frame(gpu_ms: f32) -> Observation {
    observation(Some(gpu_ms), 1.0, BUDGET_MS)
}

/// The level after each observation. The default ladder starts at level 5 of 9.
fn levels(observations: impl IntoIterator<Item = Observation>) -> Vec<usize> {
    let mut governor = Governor::new(&valve(), SIZE);
    observations.into_iter().map(|seen| governor.update(&seen).level).collect()
}

#[test]
fn the_default_ladder_has_15_percent_more_pixels_a_level() {
    let mut governor = Governor::new(&valve(), SIZE);
    let first = governor.update(&frame(8.0));
    assert_eq!(first.level, 5);
    assert!((first.scale - 0.8 * 1.15 * 1.15).abs() < 1e-5);
    assert!((governor.levels.top_scale - 0.8 * 1.15_f32.powi(4)).abs() < 1e-5);
}

#[test]
fn off_holds_scale_1_unless_that_is_too_large() {
    let off = config::Governor { policy: Policy::Off, ..settings() };
    let mut governor = Governor::new(&off, SIZE);
    assert!([50.0; 10].into_iter().chain([1.0; 30]).all(|ms| governor.update(&frame(ms)).scale == 1.0));
    assert_eq!(Governor::new(&off, UVec2::new(8192, 4000)).levels.top_scale, 0.5);
}

#[test]
fn overload_drops_two_levels_every_third_frame() {
    assert_eq!(levels([9.1; 12].map(frame)), [5, 5, 3, 3, 3, 1, 1, 1, 0, 0, 0, 0]);
}

#[test]
fn level_2_drops_to_1() {
    let up_one_then_down = [6.9; 5].into_iter().chain([9.1; 9]).map(frame);
    assert_eq!(levels(up_one_then_down), [5, 5, 5, 5, 6, 6, 6, 4, 4, 4, 2, 2, 2, 1]);
}

#[test]
fn a_steady_load_between_the_thresholds_changes_nothing() {
    assert_eq!(levels([7.1; 20].map(frame)), [5; 20]);
    assert_eq!(levels([8.9; 20].map(frame)), [5; 20]);
}

#[test]
fn a_rising_load_drops_before_it_is_over() {
    assert_eq!(levels([8.0, 8.0, 8.0, 8.6].map(frame)), [5, 5, 5, 3]);
    assert_eq!(levels([8.0, 8.0, 8.6].map(frame)), [5; 3], "too soon after a change");
    assert_eq!(levels([7.2, 7.2, 7.2, 8.4].map(frame)), [5; 4], "not high enough");
    assert_eq!(levels([7.2, 7.2, 7.2, 8.4, 8.6].map(frame)), [5, 5, 5, 5, 3], "the trend over two frames");
    assert_eq!(levels([7.2, 7.2, 8.4, 8.6].map(frame)), [5; 4], "too soon for that trend");
}

#[test]
fn misses_drop_the_level_whatever_the_gpu_time() {
    for gpu_ms in [Some(1.0), None] {
        assert_eq!(
            levels([Observation { missed: true, ..observation(gpu_ms, 1.0, BUDGET_MS) }; 6]),
            [5, 5, 3, 3, 3, 1]
        );
    }
}

#[test]
fn unusable_times_never_raise_the_level() {
    for gpu_ms in [None, Some(0.0), Some(-1.0), Some(f32::NAN)] {
        let every_third_unusable = [frame(1.0), frame(1.0), observation(gpu_ms, 1.0, BUDGET_MS)].repeat(10);
        assert_eq!(levels(every_third_unusable), [5; 30], "{gpu_ms:?}");
    }
}

#[test]
fn low_resource_lowers_the_thresholds_and_forbids_raising() {
    let dashboard = |gpu_ms| Observation { low_resource: true, ..frame(gpu_ms) };
    assert_eq!(levels([6.8; 3].map(dashboard)), [5, 5, 3]);
    assert_eq!(levels([1.0; 20].map(dashboard)), [5; 20]);
}

#[test]
fn any_timings_keep_the_scale_in_range_and_changes_apart() {
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let min_scale = 0.1 + rng.f32();
        let (max_scale, step_percent) = (min_scale + rng.f32(), 1.0 + 50.0 * rng.f32());
        let config = config::Governor { min_scale, max_scale, step_percent, max_size: rng.u32(64..5000), ..valve() };
        let mut governor = Governor::new(&config, SIZE);
        assert!(
            governor.levels.top_scale <= max_scale
                && governor.levels.top_scale * 1680.0 < config.max_size as f32 + 0.01
        );

        let mut age = 0;
        for _ in 0..500 {
            let times_ms = [None, Some(f32::NAN), Some(f32::INFINITY), Some(12.0 * rng.f32())];
            let gpu_ms = times_ms[rng.usize(..40).min(3)];
            let (missed, low_resource) = (rng.u8(..30) == 0, rng.u8(..10) == 0);
            let before = governor.levels.current;
            let Choice { scale, level, .. } =
                governor.update(&Observation { missed, low_resource, ..observation(gpu_ms, 1.0, BUDGET_MS) });
            assert!(
                (min_scale.min(governor.levels.top_scale)..=governor.levels.top_scale).contains(&scale),
                "seed {seed}"
            );
            age += 1;
            match level as isize - before as isize {
                0 => continue,
                1 => assert!(age >= 5 && !missed && !low_resource, "seed {seed}"),
                change => assert!(age >= 3 && (-2..0).contains(&change), "seed {seed}"),
            }
            age = 0;
        }
    }
}

#[test]
fn a_constant_load_settles_within_the_budget() {
    for seed in 0..100 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (fixed_ms, pixel_ms) = (2.0 * rng.f32(), 1.0 + 9.0 * rng.f32());
        let cost_ms = |scale: f32| fixed_ms + pixel_ms * scale * scale;
        let mut governor = Governor::new(&valve(), SIZE);
        // A frame's time is known two frames later.
        let mut scales = vec![governor.update(&observation(None, 1.0, BUDGET_MS)).scale; 2];
        for index in 0..200 {
            scales.push(governor.update(&frame(cost_ms(scales[index]))).scale);
        }
        let settled = scales[200];
        assert!(scales[100..].iter().all(|&scale| scale == settled), "seed {seed}");
        assert!(
            cost_ms(settled) <= 9.0 && (cost_ms(settled) >= 7.0 || settled == governor.levels.top_scale),
            "seed {seed}"
        );
    }
}

#[test]
fn a_pin_steps_no_lower_than_level_0_nor_higher_than_the_images_have_room_for() {
    let mut governor = Governor::new(&config::Governor { policy: Policy::Off, ..settings() }, SIZE);
    for (step, last) in [(-1, 0), (1, 4)] {
        (0..20).for_each(|_| governor.levels.step(step));
        assert_eq!(governor.update(&frame(1.0)).level, last);
    }
    assert_eq!(governor.levels.top_scale, 1.0);
}
