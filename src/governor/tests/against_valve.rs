//! Both policies on the kinds of load that `docs/governor.md` describes.

use super::*;

const FRAMES: usize = 10_800;

fn noisy(rng: &mut fastrand::Rng, noise: f32, cost_ms: &dyn Fn(usize) -> [f32; 2]) -> Load {
    let frame = |frame| {
        let factor = (noise * normal(rng)).exp();
        cost_ms(frame).map(|ms| ms * factor)
    };
    Load((0..FRAMES).map(frame).collect())
}

fn loads(seed: u64) -> [Load; 7] {
    let rng = &mut fastrand::Rng::with_seed(seed);
    let mut drift = |width: i32| {
        let kernel: Vec<_> =
            (-3 * width..=3 * width).map(|at| (-0.5 * (at as f32 / width as f32).powi(2)).exp()).collect();
        let length = kernel.iter().map(|weight| weight * weight).sum::<f32>().sqrt();
        let noise: Vec<_> = (1..FRAMES + kernel.len()).map(|_| normal(rng)).collect();
        Vec::from_iter(
            noise.windows(kernel.len()).map(|near| near.iter().zip(&kernel).map(|(a, b)| a * b).sum::<f32>() / length),
        )
    };
    let (quick, slow) = (drift(10), drift(25));
    let (mut rooms, mut bursts) = (Vec::new(), vec![5.0; 100]);
    while rooms.len().min(bursts.len()) < FRAMES {
        rooms.extend(vec![3.5 + 6.5 * rng.f32(); rng.usize(90..450)]);
        bursts.extend([vec![8.0 + 2.0 * rng.f32(); rng.usize(8..25)], vec![5.0; rng.usize(20..60)]].concat());
    }
    let hitches: Vec<_> = (0..FRAMES).map(|_| if rng.f32() < 0.004 { 12.0 } else { 0.0 }).collect();
    [
        noisy(rng, 0.02, &|_| [1.5, 6.0]),
        noisy(rng, 0.10, &|_| [1.5, 6.0]),
        noisy(rng, 0.03, &|frame| [1.5, 5.5 * (0.3 * quick[frame]).exp()]),
        noisy(rng, 0.03, &|frame| [1.5, rooms[frame]]),
        noisy(rng, 0.03, &|frame| [1.5, bursts[frame]]),
        noisy(rng, 0.03, &|frame| [1.5 + hitches[frame], 5.5]),
        noisy(rng, 0.04, &|frame| [6.5 * (0.12 * slow[frame]).exp(), 2.0]),
    ]
}

#[test]
fn predictive_has_a_tenth_of_the_misses_with_a_tenth_more_pixels_and_half_the_travel() {
    const SEEDS: usize = 5;
    let loads: Vec<_> = (0..SEEDS as u64).map(loads).collect();
    let [ours, valves] = [Policy::Predictive, Policy::Valve].map(|policy| {
        let mut of_kinds = [glam::DVec3::ZERO; 7];
        for (kind, load) in loads.iter().flat_map(|kinds| kinds.iter().enumerate()) {
            let trace = Trace::simulate(&config::Governor { policy, ..settings() }, load);
            let Score { pixels, travel, .. } = trace.score();
            of_kinds[kind] += glam::DVec3::new(trace.avoidable_misses(load, 0.8) as f64, pixels, travel) / SEEDS as f64;
        }
        of_kinds
    });
    let [misses, pixels, travel] = (ours.iter().sum::<glam::DVec3>() / valves.iter().sum::<glam::DVec3>()).to_array();
    assert!(misses <= 0.1 && pixels >= 1.1 && travel <= 0.5, "{misses}, {pixels}, {travel}");
    assert!(ours.iter().zip(valves).all(|(ours, valves)| ours.x <= valves.x + 15.0), "{ours:?}\n{valves:?}");
}

/// The avoidable misses and the pixels of `predictive`, then of `valve`.
fn compare(noise: f32, cost_ms: impl Fn(usize) -> [f32; 2]) -> [(usize, f64); 2] {
    let rng = &mut fastrand::Rng::with_seed(1);
    let load = noisy(rng, noise, &cost_ms);
    [Policy::Predictive, Policy::Valve].map(|policy| {
        let trace = Trace::simulate(&config::Governor { policy, ..settings() }, &load);
        (trace.avoidable_misses(&load, 0.8), trace.score().pixels)
    })
}

/// Twenty turns to the heavy view and back, of so many frames each.
fn turns(frames: f32, cheap_ms: f32, heavy_ms: f32) -> impl Fn(usize) -> [f32; 2] {
    move |frame| {
        let phase = (frame % 540) as f32;
        let turned = ((phase - 270.0).min(540.0 - phase) / frames).clamp(0.0, 1.0);
        [1.5, cheap_ms + (heavy_ms - cheap_ms) * turned]
    }
}

#[test]
fn a_head_turn_from_a_cheap_view_is_forecast_at_any_speed() {
    for frames in [8.0, 15.0, 30.0, 60.0] {
        for noise in [0.0, 0.03] {
            let [ours, valves] = compare(noise, turns(frames, 2.0, 12.0));
            let is_as_good = ours.0 <= valves.0 / 4 + 5 && ours.1 > 0.97 * valves.1;
            assert!(is_as_good, "{frames} frames, noise {noise}: {ours:?}, {valves:?}");
        }
    }
}

#[test]
fn head_turns_that_start_from_a_full_budget_get_headroom() {
    for (frames, cheap_ms, heavy_ms) in [(12.0, 4.0, 9.0), (10.0, 5.0, 8.0), (15.0, 4.5, 10.0)] {
        let [ours, valves] = compare(0.03, turns(frames, cheap_ms, heavy_ms));
        assert!(ours.0 <= valves.0 + 15 && ours.1 > valves.1, "{frames} frames: {ours:?}, {valves:?}");
    }
}

#[test]
fn hitches_that_no_scale_would_fit_cost_no_more_pixels_than_under_valve() {
    for (frames, every) in [(2, 90), (2, 180), (3, 180), (10, 180), (1, 10)] {
        for noise in [0.0, 0.03] {
            let [ours, valves] = compare(noise, |frame| [if frame % every < frames { 13.5 } else { 1.5 }, 5.5]);
            assert!(ours.0 == 0 && ours.1 > valves.1, "{frames} in {every}, noise {noise}: {ours:?}, {valves:?}");
        }
    }
}

#[test]
fn wild_times_far_under_the_budget_leave_the_scale_high() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let times_ms: Vec<_> = (0..FRAMES).map(|_| if rng.bool() { 1.2 } else { 3.0 + 7.0 * rng.f32().powi(4) }).collect();
    let [ours, _] = compare(0.0, |frame| [times_ms[frame], 0.0]);
    assert!(ours.0 == 0 && ours.1 > 1.3, "{ours:?}");
}

#[test]
fn spikes_that_recur_are_made_room_for() {
    for (frames, every) in [(1, 10), (1, 16), (1, 20), (1, 45), (2, 30)] {
        for (spike_ms, noise) in [([5.5, 5.0], 0.0), ([5.5, 5.0], 0.03), ([1.5, 8.0], 0.03)] {
            let [ours, _] = compare(noise, |frame| if frame % every < frames { spike_ms } else { [1.5, 5.0] });
            assert!(ours.0 <= 20 && ours.1 > 0.9, "{spike_ms:?} for {frames} in {every}, noise {noise}: {ours:?}");
        }
    }
}
