//! Both policies on the seven kinds of load that `docs/governor.md` describes.

use super::*;

const FRAMES: usize = 10_800;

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
    let mut noisy = |noise: f32, cost_ms: &dyn Fn(usize) -> [f32; 2]| {
        let frame = |frame| {
            let factor = (noise * normal(rng)).exp();
            cost_ms(frame).map(|ms| ms * factor)
        };
        Load((0..FRAMES).map(frame).collect())
    };
    [
        noisy(0.02, &|_| [1.5, 6.0]),
        noisy(0.10, &|_| [1.5, 6.0]),
        noisy(0.03, &|frame| [1.5, 5.5 * (0.3 * quick[frame]).exp()]),
        noisy(0.03, &|frame| [1.5, rooms[frame]]),
        noisy(0.03, &|frame| [1.5, bursts[frame]]),
        noisy(0.03, &|frame| [1.5 + hitches[frame], 5.5]),
        noisy(0.04, &|frame| [6.5 * (0.12 * slow[frame]).exp(), 2.0]),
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
