//! The times that noise does not explain: jumps of the load, bursts, spikes and hitches.

const BURST_MEMORY_S: f32 = 5.0;
/// A lone frame up to this share over the forecast is cheap to make room for. Beyond it is a hitch.
const LARGEST_SPIKE: f32 = 0.3;
const SPIKE_MEMORY_S: f32 = 30.0;
/// More hitches than this in about a second are the load.
const MOST_HITCHES: f32 = 5.0;

#[derive(Default)]
pub struct Surprises {
    /// The share by which the last time was off, until the next shows whether that lasts.
    pub pending: Option<f32>,
    /// Whether the last upward one did.
    lasted: bool,
    /// These three fade with time. The spike is the largest, as a share of the cost.
    pub bursts: f32,
    hitches: f32,
    pub spike: f32,
}

impl Surprises {
    pub fn fade(&mut self, period_s: f32) {
        self.bursts *= 1.0 - period_s / BURST_MEMORY_S;
        self.hitches *= 1.0 - period_s;
        self.spike *= 1.0 - period_s / SPIKE_MEMORY_S;
    }

    /// The pending share, if it is likelier a jump than a hitch: the last few seconds had a jump and no hitch since,
    /// and the cost has not doubled.
    pub fn likely_jump(&self) -> Option<f32> {
        self.pending.filter(|share| (0.0..1.0).contains(share) && self.lasted && self.bursts > 0.1)
    }

    /// Notes a surprise, and says whether the load has really jumped.
    pub fn confirms(&mut self, share: f32) -> bool {
        let is_up = share > 0.0;
        let is_second = self.pending.take().is_some_and(|first| (first > 0.0) == is_up);
        self.hitches += f32::from(is_up && !is_second);
        if is_second || is_up && self.hitches > MOST_HITCHES {
            self.bursts += f32::from(is_up);
            self.lasted |= is_up;
        } else {
            self.pending = Some(share);
        }
        self.pending.is_none()
    }

    /// Notes an ordinary time.
    pub fn dismiss(&mut self) {
        if let Some(share) = self.pending.take().filter(|&share| share > 0.0) {
            self.lasted = false;
            self.spike = self.spike.max(if share < LARGEST_SPIKE { share } else { 0.0 });
        }
    }
}
