mod against_valve;
mod pacing;
mod predictive;
mod reports;
mod valve;

use std::collections::VecDeque;

use super::*;
use crate::config::Config;

const SIZE: UVec2 = UVec2::new(1512, 1680);
const RATES_HZ: [f32; 4] = [72.0, 90.0, 120.0, 144.0];

fn settings() -> config::Governor {
    Config::default().governor
}

fn observation(gpu_ms: Option<f32>, scale: f32, budget_ms: f32) -> Observation {
    let (foveation, missed, low_resource) = (Foveation::Off, false, false);
    let timing = gpu_ms.map(|gpu_ms| Timing { gpu_ms, scale, foveation });
    Observation { timing, budget_ms, missed, low_resource, foveation }
}

/// Of mean 0 and standard deviation 1.
fn normal(rng: &mut fastrand::Rng) -> f32 {
    (0..12).map(|_| rng.f32()).sum::<f32>() - 6.0
}

/// What a frame costs, in shares of the refresh period.
#[derive(Clone, Copy, Default)]
struct Work {
    fixed: f32,
    pixel: f32,
    /// The standard deviation of both, as a share of them.
    noise: f32,
    /// GPU time that no timestamp sees.
    unseen: f32,
    is_cpu_bound: bool,
    /// Takes the place of the measured time.
    reported_ms: Option<Option<f32>>,
    has_dashboard: bool,
}

fn work(fixed: f32, pixel: f32) -> Work {
    Work { fixed, pixel, ..Work::default() }
}

/// A governor in a closed loop with a GPU and a compositor. Times come back two frames late.
struct Headset {
    governor: Governor,
    hz: f32,
    /// After a miss, the runtime holds half rate for a second, and says so by its period.
    throttles: bool,
    foveation: Foveation,
    /// What pixels cost with low and with high foveation, as shares.
    foveated: [f32; 2],
    pacing: Pacing,
    timings: VecDeque<Option<Timing>>,
    time_ns: i64,
    slow_frames: u32,
    rng: fastrand::Rng,
}

#[derive(Clone, Copy, Debug)]
struct Drawn {
    choice: Choice,
    is_late: bool,
}

impl Headset {
    fn new(settings: &config::Governor, hz: f32) -> Self {
        Self {
            governor: Governor::new(settings, SIZE),
            hz,
            throttles: false,
            foveation: Foveation::Off,
            foveated: [0.8, 0.65],
            pacing: Pacing::default(),
            timings: [None; 2].into(),
            time_ns: 0,
            slow_frames: 0,
            rng: fastrand::Rng::with_seed(hz as u64),
        }
    }

    fn draw(&mut self, work: Work) -> Drawn {
        let (period_ns, is_slow) = ((1e9 / self.hz) as i64, self.slow_frames > 0);
        self.time_ns += period_ns << u32::from(is_slow);
        let told_period_ns = period_ns << u32::from(is_slow && self.throttles);
        let (budget_ms, missed) = self.pacing.update(self.time_ns, told_period_ns, Some(self.hz));
        let (timing, foveation) = (self.timings.pop_front().flatten(), self.foveation);
        let choice = self.governor.update(&Observation {
            timing,
            budget_ms,
            missed,
            low_resource: work.has_dashboard,
            foveation,
        });

        let Choice { scale, foveation, .. } = choice;
        let saving = [1.0, self.foveated[0], self.foveated[1]][foveation as usize];
        let share = (work.fixed + work.pixel * saving * scale * scale) * (work.noise * normal(&mut self.rng)).exp();
        let gpu_ms = work.reported_ms.unwrap_or(Some(share * budget_ms));
        self.timings.push_back(gpu_ms.map(|gpu_ms| Timing { gpu_ms, scale, foveation }));
        let is_late = share + work.unseen > 1.0 || work.is_cpu_bound;
        let penalty_frames = if self.throttles { (self.hz / 2.0) as u32 } else { 1 };
        self.slow_frames = if is_late { penalty_frames } else { self.slow_frames.saturating_sub(1) };
        Drawn { choice, is_late }
    }

    /// As many frames as the display has in so long.
    fn run(&mut self, seconds: f32, work: Work) -> Vec<Drawn> {
        (0..(seconds * self.hz) as usize).map(|_| self.draw(work)).collect()
    }

    fn settle(&mut self, seconds: f32, work: Work) -> f32 {
        scales(&self.run(seconds, work)).pop().unwrap()
    }
}

fn scales(frames: &[Drawn]) -> Vec<f32> {
    frames.iter().map(|frame| frame.choice.scale).collect()
}

fn late(frames: &[Drawn]) -> usize {
    frames.iter().filter(|frame| frame.is_late).count()
}
