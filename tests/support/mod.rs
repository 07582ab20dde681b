//! What the headset's tests and the window's share.
#![allow(dead_code, reason = "each test binary uses a part")]

pub mod inspector;
pub mod landmarks;
pub mod program;
pub mod project;
pub mod screen;
pub mod stats;
pub mod validation;

use std::time::{Duration, Instant};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Colours come out as the scene gives them, and frames are cheap.
pub const PLAIN_SETTINGS: [&str; 4] =
    ["image.tonemap=none", "image.dither=false", "shadows.atlas_size=512", "window.size=[200,150]"];

/// Polls until `attempt` succeeds. Its error says what is still amiss.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let started = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(amiss) => assert!(started.elapsed() < PATIENCE, "still, after {PATIENCE:?}: {amiss}"),
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(|| if holds() { Ok(()) } else { Err(format!("waiting until {what}")) })
}

#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
    }
}
