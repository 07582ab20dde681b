//! The frame budget and missed frames, from the compositor's timing.

use std::ops::RangeInclusive;

/// 250 Hz to 10 Hz. Runtimes have been seen to report zero, negative and day-long periods.
const PLAUSIBLE_PERIOD_MS: RangeInclusive<f32> = 4.0..=100.0;
/// Until the runtime has given anything plausible: 90 Hz.
const ASSUMED_PERIOD_MS: f32 = 1000.0 / 90.0;
/// Half way between one refresh and two, since predictions jitter.
const MISSED_REFRESHES: f32 = 1.5;
/// A longer period or step says that the clock is wrong, not that a frame was slow.
const ABSURD_MS: f32 = 10_000.0;

#[derive(Clone, Debug, Default)]
pub struct Pacing {
    smallest_period_ms: Option<f32>,
    last_display_time_ns: Option<i64>,
}

impl Pacing {
    /// Takes a frame's predictions, and returns the budget in milliseconds and whether a refresh was missed.
    ///
    /// The budget is never the current period: a runtime multiplies that for a slow application,
    /// which would then see no reason to speed up.
    pub fn update(&mut self, display_time_ns: i64, period_ns: i64, refresh_rate_hz: Option<f32>) -> (f32, bool) {
        let ms = |ns: i64| ns as f32 / 1e6;
        let plausible = |period_ms: f32| PLAUSIBLE_PERIOD_MS.contains(&period_ms).then_some(period_ms);
        self.smallest_period_ms = self.smallest_period_ms.into_iter().chain(plausible(ms(period_ns))).reduce(f32::min);
        let refresh_ms = refresh_rate_hz.and_then(|hz| plausible(1000.0 / hz));
        let budget_ms = refresh_ms.or(self.smallest_period_ms).unwrap_or(ASSUMED_PERIOD_MS);

        let display_time_ns = (display_time_ns > 0).then_some(display_time_ns);
        let last_ns = std::mem::replace(&mut self.last_display_time_ns, display_time_ns);
        let step_ns = display_time_ns.zip(last_ns).map_or(0, |(now, last)| now - last);
        let is_long = |ns: i64| (MISSED_REFRESHES * budget_ms..ABSURD_MS).contains(&ms(ns));
        (budget_ms, is_long(step_ns) || is_long(period_ns))
    }

    /// To be called when frames are not drawn, so that the gap does not count as a miss.
    pub fn reset(&mut self) {
        self.last_display_time_ns = None;
    }
}
