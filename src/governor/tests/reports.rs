//! What users reported of other renderers' governors, at each common refresh rate.

use super::*;

#[test]
fn misses_alone_undo_supersampling_that_an_unseen_cost_makes_too_dear() {
    for (hz, throttles) in RATES_HZ.into_iter().flat_map(|hz| [(hz, false), (hz, true)]) {
        let mut headset = Headset { throttles, ..Headset::new(&settings(), hz) };
        let light = Work { noise: 0.01, ..work(0.1, 0.35) };
        assert_eq!(headset.settle(3.0, light), 1.4);
        // Scale 1.07 just fits.
        let burdened = Work { unseen: 0.5, ..light };
        assert!(late(&headset.run(2.0, burdened)) <= 30, "{hz} Hz");
        let later = headset.run(120.0, burdened);
        assert!(late(&later) * 200 < later.len(), "{} late at {hz} Hz", late(&later));
        let mean_scale = scales(&later).iter().sum::<f32>() / later.len() as f32;
        assert!(mean_scale > if throttles { 0.8 } else { 0.95 }, "{mean_scale} at {hz} Hz");
        assert_eq!(headset.settle(150.0, light), 1.4, "the cost has gone, at {hz} Hz");
    }
}

#[test]
fn a_noisy_load_seldom_turns_the_scale_round_and_never_moves_a_pinned_level() {
    for hz in RATES_HZ {
        // Among these are the loads that put scale 1, and Valve's thresholds, just at the limit.
        for pixel in [0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75] {
            let noisy = Work { noise: 0.05, ..work(0.12, pixel) };
            let mut headset = Headset::new(&settings(), hz);
            headset.run(5.0, noisy);
            let mut scales = scales(&headset.run(60.0, noisy));
            let (least, most) = scales.iter().fold((4f32, 0f32), |(least, most), &s| (least.min(s), most.max(s)));
            scales.dedup();
            let reversals = scales.windows(3).filter(|s| (s[0] < s[1]) != (s[1] < s[2])).count();
            assert!(reversals <= 30 && most / least < 1.1, "{reversals} reversals from {least} to {most} at {hz} Hz");
        }
        for policy in [Policy::Predictive, Policy::Valve, Policy::Off] {
            let mut headset = Headset::new(&config::Governor { policy, pinned_level: 3, ..settings() }, hz);
            headset.foveation = Foveation::Auto;
            let frames = [0.1, 3.0].map(|pixel| headset.run(5.0, Work { noise: 0.1, ..work(0.1, pixel) })).concat();
            assert!((frames[0].choice.scale - 0.92).abs() < 1e-5);
            assert!(frames.iter().all(|frame| frame.choice == frames[0].choice));
        }
    }
}

#[test]
fn the_scale_is_restored_when_a_trial_shows_that_the_cpu_is_the_limit() {
    for (hz, throttles) in RATES_HZ.into_iter().flat_map(|hz| [(hz, false), (hz, true)]) {
        let mut headset = Headset { throttles, ..Headset::new(&settings(), hz) };
        let cheap = Work { noise: 0.02, ..work(0.05, 0.2) };
        assert_eq!(headset.settle(3.0, cheap), 1.4);
        let bound = Work { is_cpu_bound: true, ..cheap };
        let trial = scales(&headset.run(5.0, bound));
        assert!(trial.contains(&0.8) && trial.last() == Some(&1.4), "{hz} Hz");
        let later = scales(&headset.run(240.0, bound));
        assert!(later.iter().filter(|&&scale| scale < 1.4).count() * 15 < later.len(), "{hz} Hz");
    }
}

#[test]
fn useless_times_never_raise_the_scale_and_a_heavy_scene_after_a_cheap_one_is_met_within_four_frames() {
    for hz in RATES_HZ {
        for reported_ms in [None, Some(0.0), Some(-1.0), Some(f32::NAN)] {
            let mut headset = Headset::new(&settings(), hz);
            let loading = Work { reported_ms: Some(reported_ms), ..work(0.0, 0.01) };
            assert!(scales(&headset.run(5.0, loading)).iter().all(|&scale| scale == 1.0));
            headset.run(3.0, work(0.1, 0.9));
            // Two good times are still on their way.
            let scales = scales(&headset.run(5.0, loading));
            assert!(scales[2..].iter().all(|&scale| scale == scales[1]));
        }
        let mut headset = Headset::new(&settings(), hz);
        assert_eq!(headset.settle(3.0, work(0.01, 0.02)), 1.4);
        let heavy = headset.run(5.0, Work { noise: 0.01, ..work(0.1, 0.9) });
        assert_eq!(late(&heavy[4..]), 0, "{hz} Hz");
        assert!(heavy.last().unwrap().choice.scale > 0.85);
    }
}
