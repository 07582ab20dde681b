use super::*;
use crate::governor::cost::Cost;

fn headset() -> Headset {
    Headset::new(&config::Governor { reserve_ms: 0.0, ..settings() }, 90.0)
}

#[test]
fn the_fixed_part_is_learnt_from_changes_of_scale() {
    for (seed, fixed_ms) in [(1, 0.5), (2, 3.0), (3, 7.0)] {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut time_ms = |area: f32| (fixed_ms + (9.0 - fixed_ms) * area) * (1.0 + 0.02 * normal(&mut rng));
        let mut cost = Cost::new(time_ms(1.0), 1.0);
        for area in [1.0, 1.2, 0.9, 1.1].repeat(5).into_iter().flat_map(|area| [area; 20]) {
            cost.advance(area);
            cost.correct(time_ms(area));
        }
        assert!((cost.fixed_ms() - fixed_ms).abs() < 0.5, "{} for {fixed_ms}", cost.fixed_ms());
        assert!((cost.spread() - 0.02).abs() < 0.008, "{}", cost.spread());
    }
}

#[test]
fn a_steady_load_fills_the_budget_less_the_reserve_and_a_noisy_one_gets_a_margin() {
    let used = |reserve_ms, noise| {
        let mut headset = Headset::new(&config::Governor { reserve_ms, ..settings() }, 100.0);
        let frames = headset.run(30.0, Work { noise, ..work(0.15, 0.6) });
        assert!(late(&frames) <= 6, "{} late with noise {noise}", late(&frames));
        0.15 + 0.6 * frames.last().unwrap().choice.scale.powi(2)
    };
    assert!((0.88..0.97).contains(&used(0.0, 0.0)), "{}", used(0.0, 0.0));
    assert!((0.70..0.78).contains(&used(2.0, 0.0)), "{}", used(2.0, 0.0));
    assert!((0.65..0.78).contains(&used(0.0, 0.1)), "{}", used(0.0, 0.1));
}

#[test]
fn it_drops_in_one_step_and_rises_by_under_1_percent_a_frame() {
    let mut headset = headset();
    headset.run(5.0, work(0.1, 0.5));
    let heavy = headset.run(2.0, work(0.1, 0.9));
    assert_eq!(late(&heavy), 3);
    assert!(heavy[3].choice.scale < 0.8 * heavy[2].choice.scale);
    let light = scales(&headset.run(2.0, work(0.1, 0.3)));
    assert!(light.windows(2).all(|pair| (1.0..1.01).contains(&(pair[1] / pair[0]))) && light.last() == Some(&1.4));
    assert_eq!(late(&headset.run(2.0, work(0.1, 0.55))), 2, "jumps have lasted, so the first frame is believed");
}

#[test]
fn a_lone_hitch_moves_nothing_but_frequent_ones_are_the_load() {
    let usual = work(0.1, 0.5);
    for extra in [0.5, 1.0, 100.0] {
        let mut headset = headset();
        let settled = headset.settle(20.0, usual);
        for _ in 0..10 {
            headset.draw(work(0.1 + extra, 0.5));
            assert!(scales(&headset.run(1.0, usual)).iter().all(|&scale| scale >= settled), "{extra}");
        }
    }
    for every in [2, 3, 7] {
        let mut headset = headset();
        let frames: Vec<_> =
            (0..2000).map(|n| headset.draw(if n % every == 1 { work(0.5, 0.5) } else { usual })).collect();
        assert!(late(&frames[200..]) <= 10, "{} late with one in {every}", late(&frames[200..]));
    }
}

#[test]
fn a_hitch_of_a_few_frames_leaves_no_trace_and_the_next_moves_nothing() {
    for frames in [2, 3] {
        let (mut headset, usual) = (headset(), work(0.1, 0.5));
        let settled = headset.settle(20.0, usual);
        for shaken_frames in [3, 0, 0] {
            (0..frames).for_each(|_| _ = headset.draw(work(1.1, 0.5)));
            assert!(scales(&headset.run(2.0, usual))[shaken_frames..].iter().all(|&scale| scale >= settled));
        }
    }
}

#[test]
fn headroom_alone_does_not_count_as_not_keeping_up() {
    let mut headset = headset();
    (0..400).for_each(|n| _ = headset.draw(work(if n % 20 == 0 { 0.45 } else { 0.1 }, 0.5)));
    let heavy = headset.run(2.0, work(0.1, 1.1)).pop().unwrap().choice;
    assert_eq!((heavy.scale, heavy.level), (0.8, 1));
}

#[test]
fn a_dashboard_lowers_the_scale_and_holds_it_down_and_a_new_refresh_rate_is_met_at_once() {
    let (mut headset, usual) = (headset(), work(0.1, 0.5));
    let settled = headset.settle(10.0, usual);
    let lowered = headset.settle(1.0, Work { has_dashboard: true, ..usual });
    assert!(lowered < 0.9 * settled);
    assert!(headset.settle(5.0, Work { has_dashboard: true, ..work(0.0, 0.1) }) <= lowered);
    assert!(headset.settle(10.0, usual) > 0.97 * settled);
    headset.hz = 120.0;
    assert_eq!(late(&headset.run(2.0, work(0.1 * 120.0 / 90.0, 0.5 * 120.0 / 90.0))), 0);
}

#[test]
fn auto_spends_foveation_before_scale_and_gives_it_back_without_a_miss() {
    use Foveation::{High, Low, Off};
    // The second GPU gains nothing from it.
    for (foveated, least_scale) in [([0.8, 0.65], 0.98), ([1.0, 1.0], 0.8)] {
        let mut headset = Headset { foveation: Foveation::Auto, foveated, ..headset() };
        // The load swells and ebbs over a minute.
        let pixel = |frame: u32| 0.4 + 0.9 * (std::f32::consts::PI * frame as f32 / 5400.0).sin();
        let frames: Vec<_> =
            (0..5400).map(|frame| headset.draw(Work { noise: 0.01, ..work(0.1, pixel(frame)) })).collect();
        let mut steps: Vec<_> = frames.iter().map(|frame| frame.choice.foveation).collect();
        steps.dedup();
        assert_eq!((steps, late(&frames)), (vec![Off, Low, High, Low, Off], 0));
        assert!(frames.iter().all(|frame| frame.choice.scale > 0.9 || frame.choice.foveation == High));
        assert!(frames[2700].choice.scale >= least_scale, "{:?}", frames[2700]);
    }
    for policy in [Policy::Predictive, Policy::Valve, Policy::Off] {
        let mut headset = Headset { foveation: Low, ..Headset::new(&config::Governor { policy, ..settings() }, 90.0) };
        let frames = [2.0, 0.1].map(|pixel| headset.run(5.0, work(0.1, pixel))).concat();
        assert!(frames.iter().all(|frame| frame.choice.foveation == Low));
    }
}

#[test]
fn no_timings_take_the_scale_out_of_range_or_keep_it_from_recovering() {
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (min_scale, max_scale) = (0.1 + 0.8 * rng.f32(), 1.0 + 3.0 * rng.f32());
        let config = config::Governor { min_scale, max_scale, max_size: 16384, reserve_ms: 0.0, ..settings() };
        let mut headset = Headset { foveation: Foveation::Auto, ..Headset::new(&config, RATES_HZ[rng.usize(..4)]) };
        for _ in 0..100 {
            let odd_ms = [0.0, -1.0, f32::NAN, f32::INFINITY, f32::MAX, f32::MIN_POSITIVE, 1e-3, 1e3, 30.0 * rng.f32()];
            let reported_ms = Some(odd_ms.get(rng.usize(..=odd_ms.len())).copied());
            let odd = Work {
                reported_ms,
                is_cpu_bound: rng.u8(..8) == 0,
                has_dashboard: rng.u8(..8) == 0,
                ..Work::default()
            };
            for _ in 0..rng.usize(1..12) {
                assert!((min_scale..=max_scale).contains(&headset.draw(odd).choice.scale), "seed {seed}");
            }
        }
        let usual = Work { noise: 0.01, ..work(0.1, 0.7) };
        headset.run(60.0, usual);
        let frames = headset.run(1.0, usual);
        assert!(late(&frames) == 0 && frames[0].choice.scale > 0.9, "seed {seed}: {:?}", frames[0]);
    }
}
