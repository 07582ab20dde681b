//! Times a scene's walk on this GPU at two scales, and prints it as a load for `vrlab governor`.

use std::path::Path;

use anyhow::{Result, bail};
use glam::UVec2;
use vrlab::{app::Studio, config::Config, display::Offscreen, scene::Scene};

const SIZE_PX: UVec2 = UVec2::new(1080, 1200);
const SCALES: [f32; 2] = [0.8, 1.2];
const FRAMES: u32 = 900;
/// The load is stretched so that its median frame takes this long at scale 1.
const MEDIAN_MS: f32 = 8.0;

fn main() -> Result<()> {
    let [_, scene] = &std::env::args().collect::<Vec<_>>()[..] else { bail!("usage: record_load SCENE >LOAD.csv") };
    let scene = Scene::load(Path::new(scene))?;
    let [small_ms, large_ms] = [walk(&scene, SCALES[0])?, walk(&scene, SCALES[1])?];
    let [small, large] = SCALES.map(|scale| scale * scale);
    let solve = |(small_ms, large_ms): (f32, f32)| {
        // Noise must not make either part negative.
        let pixel_ms = ((large_ms - small_ms) / (large - small)).clamp(0.0, large_ms / large);
        [large_ms - pixel_ms * large, pixel_ms]
    };
    let load: Vec<_> = small_ms.into_iter().zip(large_ms).map(solve).collect();
    let mut totals_ms: Vec<_> = load.iter().map(|[fixed_ms, pixel_ms]| fixed_ms + pixel_ms).collect();
    let median_ms = *totals_ms.select_nth_unstable_by(load.len() / 2, f32::total_cmp).1;
    eprintln!("the median frame took {median_ms:.2} ms at scale 1");
    println!("fixed_ms,pixel_ms");
    for [fixed_ms, pixel_ms] in load.iter().map(|parts| parts.map(|ms| ms * MEDIAN_MS / median_ms)) {
        println!("{fixed_ms:.3},{pixel_ms:.3}");
    }
    Ok(())
}

/// The GPU time of each frame, after the first has filled the shadow cache.
fn walk(scene: &Scene, scale: f32) -> Result<Vec<f32>> {
    let display = Offscreen::open((SIZE_PX.as_vec2() * scale).round().as_uvec2(), 2)?;
    let mut studio = Studio::new(display, scene, &Config::default())?;
    Ok(studio.time([0].into_iter().chain(0..FRAMES).map(|frame| f64::from(frame) / 90.0))?.split_off(1))
}
