//! Missed frames that our GPU times do not explain.
//!
//! The cause may be GPU work that timestamps cannot see, such as the compositor's or an encoder's, and then fewer
//! pixels help. Or it is the CPU or a frame rate limit, and they do not. Only a trial tells which.

use super::Observation;

/// A miss is judged this many frames late, when the times of the frames around it are in.
const DELAY_FRAMES: u32 = 3;
/// Misses count for about this long, and more than so many take a step.
const STRIKE_MEMORY_S: f32 = 1.5;
const MOST_STRIKES: f32 = 2.5;
/// What a step leaves of the frame's cost.
const STEP: f32 = 0.85;
/// The same, when a limit under test has only just grown too far.
const STEP_BACK: f32 = 0.96;
/// Runtimes go on throttling for a while, so the lowest scale gets this long to help.
const TRIAL_S: f32 = 2.0;
/// So long without a miss, and they have stopped.
const QUIET_S: f32 = 1.0;
/// How long a limit that helps is kept before it is tested, and how long after a futile trial the next begins.
/// Each doubles when it proves too short.
const FIRST_PATIENCE_S: f32 = 4.0;
const FIRST_EXCUSE_S: f32 = 30.0;
const LONGEST_PATIENCE_S: f32 = 64.0;
/// A limit under test grows by this share a second, for each second that the test has run.
const RELAXING: f32 = 0.03;

#[derive(Default)]
pub struct Unseen {
    /// A bit for each of the last frames, the newest lowest.
    missed: u8,
    over_budget: u8,
    strikes: f32,
    quiet_s: f32,
    limit: Option<Limit>,
    /// For so long yet, misses are put down to something else.
    excused_s: f32,
    futile_trials: i32,
}

#[derive(Clone, Copy)]
struct Limit {
    gpu_ms: f32,
    age_s: f32,
    patience_s: f32,
    /// How long frames have gone on missing at the lowest scale.
    trial_s: f32,
}

impl Unseen {
    /// Returns the most that a frame should cost. `expected_ms` is what one costs now.
    pub fn update(&mut self, seen: &Observation, ours_ms: f32, expected_ms: f32, is_lowest: bool) -> f32 {
        let period_s = seen.budget_ms / 1e3;
        let is_struck = self.judge(seen, ours_ms, period_s);
        if let Some(limit) = &mut self.limit {
            limit.age_s += period_s;
            limit.trial_s = if is_lowest && self.quiet_s < QUIET_S { limit.trial_s + period_s } else { 0.0 };
            limit.gpu_ms *= 1.0 + RELAXING * (limit.age_s - limit.patience_s).max(0.0) * period_s;
        }
        self.limit = match self.limit {
            Some(limit) if is_struck && limit.trial_s > TRIAL_S => {
                self.excused_s = FIRST_EXCUSE_S * 2f32.powi(self.futile_trials);
                self.futile_trials += 1;
                None
            }
            Some(limit) if is_struck => {
                let (step, doubling) = if limit.age_s > limit.patience_s { (STEP_BACK, 2.0) } else { (STEP, 1.0) };
                let patience_s = LONGEST_PATIENCE_S.min(doubling * limit.patience_s);
                Some(Limit { gpu_ms: step * expected_ms, age_s: 0.0, patience_s, ..limit })
            }
            None if is_struck => {
                Some(Limit { gpu_ms: STEP * expected_ms, age_s: 0.0, patience_s: FIRST_PATIENCE_S, trial_s: 0.0 })
            }
            limit => limit.filter(|limit| limit.gpu_ms < ours_ms || limit.age_s < limit.patience_s),
        };
        self.limit.map_or(f32::INFINITY, |limit| limit.gpu_ms)
    }

    /// Whether there have just been too many misses without an explanation.
    fn judge(&mut self, seen: &Observation, ours_ms: f32, period_s: f32) -> bool {
        self.missed = self.missed << 1 | u8::from(seen.missed && !seen.low_resource);
        self.over_budget = self.over_budget << 1 | u8::from(seen.timing.is_some_and(|timing| timing.gpu_ms > ours_ms));
        let is_unexplained = self.missed >> DELAY_FRAMES & 1 == 1 && self.over_budget == 0;
        self.quiet_s = if is_unexplained { 0.0 } else { self.quiet_s + period_s };
        self.excused_s = if self.quiet_s < QUIET_S { self.excused_s - period_s } else { 0.0 };
        self.strikes *= 1.0 - period_s / STRIKE_MEMORY_S;
        self.strikes += f32::from(is_unexplained && self.excused_s <= 0.0);
        let is_struck = self.strikes > MOST_STRIKES;
        if is_struck {
            // The misses that wait to be judged came before this step.
            (self.strikes, self.missed) = (0.0, 0);
        }
        is_struck
    }
}
