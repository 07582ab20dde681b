//! The time that animations play at.

use std::time::Instant;

/// A longer step between display times says that they are wrong.
const LONGEST_STEP_NS: i64 = 1_000_000_000;

#[derive(Default)]
pub struct Clock {
    time_s: f64,
    last: Option<(Instant, Option<i64>)>,
}

impl Clock {
    /// Of the last frame.
    pub fn time_s(&self) -> f64 {
        self.time_s
    }

    /// The first frame is at zero. Display times are smoother than the wall's clock, so they lead while they are sane.
    pub fn advance(&mut self, display_time_ns: Option<i64>) -> f64 {
        let now = Instant::now();
        if let Some((then, last_ns)) = self.last.replace((now, display_time_ns)) {
            let step_ns = display_time_ns.zip(last_ns).and_then(|(now_ns, last_ns)| now_ns.checked_sub(last_ns));
            let step_ns = step_ns.filter(|step_ns| (1..=LONGEST_STEP_NS).contains(step_ns));
            self.time_s += step_ns.map_or((now - then).as_secs_f64(), |step_ns| step_ns as f64 * 1e-9);
        }
        self.time_s
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_sane_display_times_and_steps_over_absurd_ones() {
        let (mut clock, started) = (Clock::default(), Instant::now());
        assert_eq!(clock.advance(Some(7_000_000_000)), 0.0);
        assert_eq!(clock.advance(Some(7_500_000_000)), 0.5);
        for absurd_ns in [i64::MIN, i64::MAX, -1, 0, 1 << 50] {
            let time_s = clock.advance(Some(absurd_ns));
            assert!((0.5..=0.5 + started.elapsed().as_secs_f64()).contains(&time_s));
        }
    }
}
