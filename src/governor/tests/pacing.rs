use super::*;

const PERIOD_NS: i64 = 10_000_000;

#[test]
fn the_budget_is_the_refresh_period_or_else_the_smallest_plausible_one() {
    let mut pacing = Pacing::default();
    let budgets_ms = [20_000_000, PERIOD_NS, 0, -5, 1000, i64::MAX, 30_000_000].map(|ns| pacing.update(0, ns, None).0);
    assert_eq!(budgets_ms, [20.0, 10.0, 10.0, 10.0, 10.0, 10.0, 10.0]);
    let budgets_ms = [125.0, 50.0, 0.0, -90.0, f32::NAN].map(|hz| pacing.update(0, PERIOD_NS, Some(hz)).0);
    assert_eq!(budgets_ms, [8.0, 20.0, 10.0, 10.0, 10.0]);
}

#[test]
fn skipped_display_times_and_multiplied_periods_are_misses() {
    let mut pacing = Pacing::default();
    let missed = [100, 110, 122, 142, 152].map(|ms| pacing.update(ms * 1_000_000, PERIOD_NS, None).1);
    assert_eq!(missed, [false, false, false, true, false]);
    assert!(pacing.update(162_000_000, 2 * PERIOD_NS, None).1);
    pacing.reset();
    assert!(!pacing.update(900_000_000, PERIOD_NS, None).1);
}

#[test]
fn absurd_times_are_no_misses() {
    let mut pacing = Pacing::default();
    for time_ns in [PERIOD_NS, -3 * PERIOD_NS, -PERIOD_NS, i64::MIN, 9 * PERIOD_NS, i64::MAX, PERIOD_NS] {
        assert!(!pacing.update(time_ns, PERIOD_NS, None).1, "{time_ns}");
    }
    assert!(!pacing.update(2 * PERIOD_NS, i64::MAX, None).1);
}
