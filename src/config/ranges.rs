//! The values that each setting may take, as `config.toml` states them. NaN fails every comparison.

use super::Config;

pub const LARGEST_SCALE: f32 = 4.0;

/// The keys that the rule ties together, and the rule in words.
pub fn first_broken_rule(config: &Config) -> Option<(&'static [&'static str], &'static str)> {
    let Config { image, textures, shadows, governor, headset, controls, window, .. } = config;
    const TILE: &str = "must be a power of two from 64 to 8192";
    const SCALE: &str = "must be from 0.1 to 4";
    let is_tile = |size: u32| size.is_power_of_two() && (64..=8192).contains(&size);
    let is_scale = |scale: f32| (0.1..=LARGEST_SCALE).contains(&scale);
    let is_atlas = |size: u32| size.is_multiple_of(512) && (512..=16384).contains(&size);
    let are_cascades = |ends_m: &[f32]| {
        (1..=4).contains(&ends_m.len())
            && ends_m.iter().all(|end| end.is_finite() && *end > 0.0)
            && ends_m.is_sorted_by(|near, far| near < far)
    };
    let rules: &[(bool, &[&str], &str)] = &[
        ([1, 2, 4, 8].contains(&image.msaa), &["image.msaa"], "must be 1, 2, 4 or 8"),
        ((0.0..=100.0).contains(&image.detail_error_px), &["image.detail_error_px"], "must be from 0 to 100"),
        ((1..=16).contains(&textures.anisotropy), &["textures.anisotropy"], "must be from 1 to 16"),
        (is_atlas(shadows.atlas_size), &["shadows.atlas_size"], "must be a multiple of 512, up to 16384"),
        (is_tile(shadows.spot_size), &["shadows.spot_size"], TILE),
        (is_tile(shadows.point_size), &["shadows.point_size"], TILE),
        (is_tile(shadows.sun_size), &["shadows.sun_size"], TILE),
        (are_cascades(&shadows.cascades_m), &["shadows.cascades_m"], "must be one to four positive distances, rising"),
        (is_scale(governor.min_scale), &["governor.min_scale"], SCALE),
        (is_scale(governor.max_scale), &["governor.max_scale"], SCALE),
        (
            governor.min_scale <= governor.max_scale,
            &["governor.min_scale", "governor.max_scale"],
            "min_scale must not be above max_scale; set both",
        ),
        ((0.0..=5.0).contains(&governor.reserve_ms), &["governor.reserve_ms"], "must be from 0 to 5"),
        ((64..=16384).contains(&governor.max_size), &["governor.max_size"], "must be from 64 to 16384"),
        ((1.0..=100.0).contains(&governor.step_percent), &["governor.step_percent"], "must be from 1 to 100"),
        ((0.0..=3.0).contains(&headset.eye_height_m), &["headset.eye_height_m"], "must be from 0 to 3"),
        ((1.0..=100.0).contains(&controls.teleport_range_m), &["controls.teleport_range_m"], "must be from 1 to 100"),
        ((0.0..=180.0).contains(&controls.turn_deg), &["controls.turn_deg"], "must be from 0 to 180"),
        ((0.1..=10.0).contains(&controls.speed_m_per_s), &["controls.speed_m_per_s"], "must be from 0.1 to 10"),
        (
            window.size.iter().all(|side| (64..=16384).contains(side)),
            &["window.size"],
            "must be two numbers from 64 to 16384",
        ),
    ];
    rules.iter().find(|(holds, ..)| !holds).map(|&(_, keys, rule)| (keys, rule))
}
