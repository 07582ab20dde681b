//! The policy that forecasts each frame's cost, and draws the largest area that will all but surely fit.

use std::collections::VecDeque;

use super::{
    Choice, LOW_RESOURCE, Ladder, Observation,
    cost::Cost,
    surprises::{Limits, Surprises},
    unseen::Unseen,
};
use crate::config::Foveation;

/// Of what the first scale costs, as a share of the budget.
const FIRST_GUESS: f32 = 0.8;
/// The margin over the forecast: a share of it, some of its standard deviations, and some frames of its growth.
/// Together they set the miss rate.
const MARGIN: f32 = 0.02;
const MARGIN_SPREADS: f32 = 2.5;
const MARGIN_FRAMES: f32 = 3.2;
/// Shares of the area, so that noise moves nothing: a drop goes further than it must, a rise stops short, and one
/// that would gain little does not start.
const DROP_EXTRA: f32 = 0.015;
const RISE_SHORT: f32 = 0.04;
const LEAST_RISE: f32 = 0.04;
const RISE_PER_S: f32 = 1.5;
/// The area rises only to what would have fitted for a while: longer with jitter, and with each burst after the first.
const HOLD_PER_JITTER_S: f32 = 5.0;
const LONGEST_JITTER_HOLD_S: f32 = 0.5;
const HOLD_PER_BURST_S: f32 = 1.5;
const LONGEST_HOLD_S: f32 = 10.0;

/// Foveation goes up a step below this share of scale 1's area, once the last step has had time to show.
const FOVEATE_BELOW: f32 = 0.9;
const FOVEATE_AFTER_S: f32 = 0.1;
/// It comes down a step when pixels could cost this much more at scale 1.
const UNFOVEATED_COST: f32 = 1.35;
const UNFOVEATE_AFTER_S: f32 = 2.0;

pub struct Predictive {
    reserve_ms: f32,
    area: f32,
    is_rising: bool,
    foveation: Foveation,
    foveated_at_s: f64,
    now_s: f64,
    cost: Option<Cost>,
    surprises: Surprises,
    /// When each was known and the area that would have fitted, rising: the first is the least within the hold.
    fitting: VecDeque<(f64, f32)>,
    unseen: Unseen,
}

impl Predictive {
    pub fn new(ladder: &Ladder, reserve_ms: f32) -> Self {
        Self {
            reserve_ms,
            area: full_area(ladder),
            is_rising: false,
            foveation: Foveation::Off,
            foveated_at_s: 0.0,
            now_s: 0.0,
            cost: None,
            surprises: Surprises::default(),
            // Ten seconds at 250 Hz.
            fitting: VecDeque::with_capacity(2560),
            unseen: Unseen::default(),
        }
    }

    pub fn update(&mut self, seen: &Observation, ladder: &Ladder) -> Choice {
        let period_s = seen.budget_ms / 1e3;
        self.now_s += f64::from(period_s);
        self.surprises.fade(period_s);
        if seen.foveation != Foveation::Auto {
            self.foveation = seen.foveation;
        }
        let ours_ms = (seen.budget_ms - self.reserve_ms).max(seen.budget_ms / 2.0);
        let ours_ms = ours_ms * if seen.low_resource { LOW_RESOURCE } else { 1.0 };
        // The first frame fills the shadow cache, so a guess is a better start than its time.
        let mut cost = self.cost.take().unwrap_or_else(|| Cost::new(FIRST_GUESS * ours_ms, self.area));
        let timing = seen.timing.filter(|timing| timing.gpu_ms > 0.0 && timing.foveation == self.foveation);
        let least_area = ladder.min_scale().powi(2);
        if let Some(timing) = timing {
            // A second is as hopeless as any longer time, and its square is finite.
            let gpu_ms = timing.gpu_ms.clamp(0.01, 1e3);
            self.surprises.learn(&mut cost, gpu_ms, timing.scale.powi(2), Limits { ours_ms, least_area });
        }

        let allowed_ms = self.unseen.update(seen, ours_ms, cost.ms_at(self.area), self.area <= least_area);
        let area_with =
            |cost: &Cost, headroom_ms| cost.area_for(self.fitting_ms(cost, ours_ms, headroom_ms).min(allowed_ms));
        let is_keeping_up = area_with(&cost, 0.0) >= least_area;
        let fitting_area = area_with(&cost, self.surprises.headroom_ms);
        // Waiting until a jump is sure would cost misses. This drop leaves no trace if it was a hitch after all.
        let likely_area =
            self.surprises.likely_cost().map_or(f32::MAX, |cost| area_with(cost, self.surprises.headroom_ms));
        let held_area = self.hold(fitting_area, cost.jitter());
        let is_informed = timing.is_some() && !seen.low_resource;
        if fitting_area < self.area {
            (self.area, self.is_rising) = (fitting_area * (1.0 - DROP_EXTRA), false);
        } else if is_informed {
            self.rise_towards(held_area * (1.0 - RISE_SHORT), period_s);
        }
        if is_informed && seen.foveation == Foveation::Auto {
            self.choose_foveation(&mut cost, fitting_area / full_area(ladder), held_area / full_area(ladder));
        }
        self.area = self.area.clamp(least_area, ladder.max_scale.powi(2));
        self.cost = Some(cost);

        let scale = self.area.min(likely_area).max(0.0).sqrt().clamp(ladder.min_scale(), ladder.max_scale);
        let level = if is_keeping_up { ladder.level_of(scale) } else { 0 };
        Choice { scale, foveation: self.foveation, level }
    }

    /// The largest forecast that fits with its margin.
    fn fitting_ms(&self, cost: &Cost, ours_ms: f32, headroom_ms: f32) -> f32 {
        // The worst of many bursts has their noise in it already.
        let in_hold = 1.0 + 0.35 * (self.surprises.bursts - 1.0).clamp(0.0, 4.0);
        let margin = 1.0 + MARGIN + MARGIN_FRAMES * cost.growth().max(0.0);
        let scatter = MARGIN_SPREADS * cost.spread() / in_hold;
        (ours_ms / (margin + scatter)).min((ours_ms - headroom_ms) / margin)
    }

    fn rise_towards(&mut self, area: f32, period_s: f32) {
        let is_worth_it = area > self.area * if self.is_rising { 1.0 } else { 1.0 + LEAST_RISE };
        self.is_rising = is_worth_it && !self.surprises.is_rise_pending();
        if self.is_rising {
            self.area = area.min(self.area * (1.0 + RISE_PER_S * period_s));
        }
    }

    /// The least area that has fitted lately.
    fn hold(&mut self, area: f32, jitter: f32) -> f32 {
        let jitter_s = LONGEST_JITTER_HOLD_S.min(HOLD_PER_JITTER_S * jitter);
        let hold_s = LONGEST_HOLD_S.min(jitter_s + HOLD_PER_BURST_S * (self.surprises.bursts - 1.0).max(0.0));
        while self.fitting.pop_back_if(|(_, earlier)| *earlier >= area).is_some() {}
        while self.fitting.pop_front_if(|(at_s, _)| self.now_s - *at_s > hold_s.into()).is_some() {}
        self.fitting.push_back((self.now_s, area));
        self.fitting[0].1
    }

    /// The areas are shares of that at scale 1.
    fn choose_foveation(&mut self, cost: &mut Cost, fitting_area: f32, held_area: f32) {
        let since_s = (self.now_s - self.foveated_at_s) as f32;
        self.foveation = match self.foveation {
            step @ (Foveation::Off | Foveation::Low) if fitting_area < FOVEATE_BELOW && since_s > FOVEATE_AFTER_S => {
                // Nothing is assumed of the saving: a load of vertices has none.
                cost.scale_pixel_cost(1.0);
                if step == Foveation::Off { Foveation::Low } else { Foveation::High }
            }
            step @ (Foveation::Low | Foveation::High) if held_area > UNFOVEATED_COST && since_s > UNFOVEATE_AFTER_S => {
                cost.scale_pixel_cost(UNFOVEATED_COST);
                self.area /= UNFOVEATED_COST;
                if step == Foveation::Low { Foveation::Off } else { Foveation::Low }
            }
            _ => return,
        };
        self.foveated_at_s = self.now_s;
        self.fitting.clear();
        self.surprises.forget_pending();
    }
}

/// That of scale 1, or the nearest in range.
fn full_area(ladder: &Ladder) -> f32 {
    1f32.clamp(ladder.min_scale(), ladder.max_scale).powi(2)
}
