//! The headset, on Monado, with both APIs' validation on.
//!
//! Each test starts `scripts/xr-rig` and runs itself again inside it, so it has a process and a runtime of its own.
//! Some then start the real program. The others run the library through `layer`, which watches both APIs and makes
//! Monado behave as other runtimes are known to. `row_N` names a test after a fault that users of other renderers met.
#![cfg(target_os = "linux")]

mod controllers;
mod editing;
mod frames;
mod governor;
mod inspector;
mod layer;
mod levels;
mod life_cycle;
mod mirror;
mod program;
mod rig;
mod run;
mod runtimes;
mod shortage;
mod soak;
#[path = "../support/mod.rs"]
mod support;
