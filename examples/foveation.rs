//! Compares each step of foveation with the scale that saves as much GPU time, by FLIP error.

use std::path::Path;

use anyhow::{Result, bail};
use glam::UVec2;
use image::{RgbImage, imageops};
use nv_flip::{DEFAULT_PIXELS_PER_DEGREE, FlipImageRgb8};
use rayon::prelude::*;
use vrlab::{
    app::Studio,
    config::{Config, Foveation},
    display::Offscreen,
    gpu::{Gpu, Standalone},
    scene::Scene,
};

const SIZE_PX: UVec2 = UVec2::new(1512, 1680);
const TIMED_FRAMES: u32 = 20;
const PICTURE_TIMES_S: [f64; 3] = [1.0, 4.0, 7.0];
const LOW_SCALE: f32 = 0.8;

struct Sample {
    scale: f32,
    foveation: Foveation,
    gpu_ms: f32,
    left_eyes: Vec<RgbImage>,
}

fn main() -> Result<()> {
    let [_, scene] = &std::env::args().collect::<Vec<_>>()[..] else { bail!("usage: foveation SCENE") };
    let (scene, gpu) = (Scene::load(Path::new(scene))?, Gpu::new(&Standalone, &[], &[])?);
    let sample = |scale: f32, foveation, frames: u32| -> Result<Sample> {
        let (mut config, size_px) = (Config::default(), (SIZE_PX.as_vec2() * scale).round().as_uvec2());
        config.image.foveation = foveation;
        let mut studio = Studio::new(Offscreen::on(gpu.clone(), size_px, 2)?, &scene, &config)?;
        let times_ms = studio.time((0..=frames).map(|frame| f64::from(frame) * 10.0 / f64::from(TIMED_FRAMES)))?;
        let left_eye = |time_s| {
            studio.draw_at(time_s, None)?;
            Ok(imageops::crop_imm(&studio.picture()?, 0, 0, size_px.x, size_px.y).to_image())
        };
        let left_eyes = PICTURE_TIMES_S.into_iter().map(left_eye).collect::<Result<_>>()?;
        Ok(Sample { scale, foveation, gpu_ms: times_ms[1..].iter().sum::<f32>() / frames as f32, left_eyes })
    };

    let mut samples = vec![sample(1.0, Foveation::Off, TIMED_FRAMES)?];
    let low_ms = sample(LOW_SCALE, Foveation::Off, TIMED_FRAMES)?.gpu_ms;
    let pixel_ms = (samples[0].gpu_ms - low_ms) / (1.0 - LOW_SCALE * LOW_SCALE);
    for foveation in [Foveation::Low, Foveation::High] {
        let foveated = sample(1.0, foveation, TIMED_FRAMES)?;
        let as_cheap = (1.0 - (samples[0].gpu_ms - foveated.gpu_ms) / pixel_ms).max(0.1).sqrt();
        samples.extend([foveated, sample(as_cheap, Foveation::Off, TIMED_FRAMES)?]);
    }
    let truth = sample(2.0, Foveation::Off, 0)?;
    let errors: Vec<_> = samples.par_iter().map(|sample| mean_flip(&truth, sample)).collect();
    for (Sample { scale, foveation, gpu_ms, .. }, error) in samples.iter().zip(errors) {
        println!("foveation {foveation:?}, scale {scale:.3}: {gpu_ms:.2} ms, FLIP {error:.4}");
    }
    Ok(())
}

/// Both are first filtered to the size of scale 1, as a compositor would.
fn mean_flip(truth: &Sample, sample: &Sample) -> f32 {
    let shown = |picture| {
        FlipImageRgb8::with_data(
            SIZE_PX.x,
            SIZE_PX.y,
            &imageops::resize(picture, SIZE_PX.x, SIZE_PX.y, imageops::Triangle),
        )
    };
    let error = |(truth, picture)| {
        let errors = nv_flip::flip(shown(truth), shown(picture), DEFAULT_PIXELS_PER_DEGREE).to_vec();
        (errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64) as f32
    };
    truth.left_eyes.par_iter().zip(&sample.left_eyes).map(error).sum::<f32>() / PICTURE_TIMES_S.len() as f32
}
