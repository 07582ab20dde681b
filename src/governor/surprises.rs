//! The times that noise does not explain: jumps and ramps of the load, bursts, spikes and hitches.

use super::cost::Cost;

/// A rise of three frames is over before a drop can land, so only a fourth makes it the load.
const FRAMES_UP: u32 = 4;
const FRAMES_DOWN: u32 = 2;
/// For so long, a rise is expected to be like the last.
const RISE_MEMORY_S: f32 = 10.0;
const BURST_MEMORY_S: f32 = 5.0;
/// A rise that goes on by more than this share a frame is forecast, and so is no burst.
const MOST_BURST_GROWTH: f32 = 0.03;
/// The share of the budget that is worth keeping free for a lone spike. More frequent ones are worth more.
const HEADROOM: f32 = 0.24;
const HEADROOM_MEMORY_S: f32 = 45.0;
/// The growth, as a share a frame, that shows a ramp. After a jump, less does.
const RAMP_GROWTH: f32 = 0.01;
const RAMP_GROWTH_AFTER_JUMP: f32 = 0.005;
/// Headroom cannot catch a ramp whose first frames add more than this share of the budget.
const STEEPEST_RAMP: f32 = 0.45;
/// How long spikes count as fixed cost, once one has missed at the lowest scale.
const FUTILE_S: f32 = 30.0;

/// What a frame may cost, and the least area that it may have.
#[derive(Clone, Copy)]
pub struct Limits {
    pub ours_ms: f32,
    pub least_area: f32,
}

impl Limits {
    fn can_fit(self, cost: &Cost) -> bool {
        cost.ms_at(self.least_area) < self.ours_ms
    }
}

/// A surprise that is not yet known to last.
struct Jump {
    /// If it does.
    cost: Cost,
    frames: u32,
    /// By what share its first time was off the forecast, and the most by which any was over.
    share: f32,
    extra_ms: f32,
    longest_ms: f32,
}

struct Rise {
    age_s: f32,
    /// 0 if it lasted.
    hitch_frames: u32,
}

#[derive(Default)]
pub struct Surprises {
    pending: Option<Jump>,
    last_rise: Option<Rise>,
    futile_s: f32,
    /// These three fade with time. The headroom is for what comes quicker than a drop.
    pub bursts: f32,
    pub headroom_ms: f32,
    spikes_ms: f32,
}

impl Surprises {
    pub fn fade(&mut self, period_s: f32) {
        self.last_rise.take_if(|rise| {
            rise.age_s += period_s;
            rise.age_s > RISE_MEMORY_S
        });
        self.futile_s -= period_s;
        self.bursts *= 1.0 - period_s / BURST_MEMORY_S;
        self.headroom_ms *= 1.0 - period_s / HEADROOM_MEMORY_S;
        self.spikes_ms *= 1.0 - period_s;
    }

    pub fn is_rise_pending(&self) -> bool {
        self.pending.as_ref().is_some_and(|jump| jump.share > 0.0)
    }

    pub fn forget_pending(&mut self) {
        self.pending = None;
    }

    /// The cost after a pending rise, once that has outlasted the last hitch. One frame is enough only if the last
    /// rise lasted, and the cost has not doubled.
    pub fn likely_cost(&self) -> Option<&Cost> {
        let jump = self.pending.as_ref()?;
        let doubted_frames = self.last_rise.as_ref().map_or(1, |rise| rise.hitch_frames);
        (jump.share > 0.0 && jump.frames > doubted_frames.max(u32::from(jump.share >= 1.0))).then_some(&jump.cost)
    }

    /// Gives a frame's time to the cost, or keeps it apart until it is known to last.
    pub fn learn(&mut self, cost: &mut Cost, gpu_ms: f32, area: f32, limits: Limits) {
        cost.advance(area);
        let extra_ms = gpu_ms - cost.ms_at(area);
        if let Some(mut jump) = self.pending.take() {
            let is_up = jump.share > 0.0;
            jump.cost.advance(area);
            if (extra_ms > 0.0) == is_up && (gpu_ms - jump.cost.ms_at(area)).abs() < extra_ms.abs() {
                jump.cost.follow(gpu_ms);
                jump.frames += 1;
                (jump.extra_ms, jump.longest_ms) = (jump.extra_ms.max(extra_ms), jump.longest_ms.max(gpu_ms));
                match (is_up, jump.frames) {
                    (true, FRAMES_UP) => {
                        self.note_lasting(&jump, limits);
                        *cost = jump.cost;
                    }
                    (false, FRAMES_DOWN) => *cost = jump.cost,
                    _ => self.pending = Some(jump),
                }
                return;
            } else if is_up {
                self.note_spike(&jump, cost, area, limits);
            }
        }
        if cost.is_surprise(gpu_ms) {
            let share = extra_ms / cost.ms_at(area);
            self.pending = Some(Jump { cost: cost.after_jump(gpu_ms), frames: 1, share, extra_ms, longest_ms: gpu_ms });
        } else {
            cost.correct(gpu_ms);
            if cost.growth() > RAMP_GROWTH {
                self.note_ramp(cost, gpu_ms, limits);
            }
        }
    }

    fn note_lasting(&mut self, jump: &Jump, limits: Limits) {
        self.last_rise = Some(Rise { age_s: 0.0, hitch_frames: 0 });
        self.bursts += f32::from(jump.cost.growth() < MOST_BURST_GROWTH && limits.can_fit(&jump.cost));
        if jump.cost.growth() > RAMP_GROWTH_AFTER_JUMP && jump.extra_ms < STEEPEST_RAMP * limits.ours_ms {
            self.note_ramp(&jump.cost, jump.longest_ms, limits);
        }
    }

    /// A head turn that starts from a full budget misses before it is seen, and more turns will follow.
    fn note_ramp(&mut self, cost: &Cost, gpu_ms: f32, limits: Limits) {
        if gpu_ms > limits.ours_ms && limits.can_fit(cost) {
            self.headroom_ms = self.headroom_ms.max(HEADROOM * limits.ours_ms);
        }
    }

    fn note_spike(&mut self, spike: &Jump, cost: &Cost, area: f32, Limits { ours_ms, least_area }: Limits) {
        self.last_rise = Some(Rise { age_s: 0.0, hitch_frames: spike.frames });
        let least_ms = cost.ms_at(least_area);
        let room_ms = ours_ms - least_ms;
        // Only a trial tells whether a spike shrinks with the pixels.
        let may_shrink_to_fit = spike.share * least_ms < room_ms && self.futile_s <= 0.0;
        if spike.extra_ms > room_ms && area < 1.05 * least_area {
            (self.headroom_ms, self.futile_s) = (0.0, FUTILE_S);
        } else if spike.extra_ms <= room_ms || may_shrink_to_fit {
            self.spikes_ms += spike.extra_ms;
            let per_s = self.spikes_ms / spike.extra_ms;
            if spike.extra_ms < HEADROOM * ours_ms * per_s {
                self.headroom_ms = self.headroom_ms.max(spike.extra_ms.min(room_ms));
            }
        }
    }
}
