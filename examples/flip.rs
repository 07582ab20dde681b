//! Prints the FLIP error between two pictures of one size: its mean, and that of the worst 32×32 block.

use anyhow::{Result, bail, ensure};
use nv_flip::{DEFAULT_PIXELS_PER_DEGREE, FlipImageRgb8};

const BLOCK_PX: usize = 32;

fn main() -> Result<()> {
    let [_, reference, test] = &std::env::args().collect::<Vec<_>>()[..] else { bail!("usage: flip REFERENCE TEST") };
    let (reference, test) = (image::open(reference)?.into_rgb8(), image::open(test)?.into_rgb8());
    ensure!(reference.dimensions() == test.dimensions(), "the pictures differ in size");
    let (width, height) = reference.dimensions();
    let [reference, test] = [reference, test].map(|picture| FlipImageRgb8::with_data(width, height, &picture));
    let errors = nv_flip::flip(reference, test, DEFAULT_PIXELS_PER_DEGREE).to_vec();

    let mean = |errors: &[f32]| errors.iter().copied().map(f64::from).sum::<f64>() / errors.len() as f64;
    let mut worst_block = 0f64;
    for band in errors.chunks(BLOCK_PX * width as usize) {
        for left in (0..width as usize).step_by(BLOCK_PX) {
            let rows = band.chunks(width as usize).flat_map(|row| row[left..].iter().take(BLOCK_PX));
            worst_block = worst_block.max(mean(&rows.copied().collect::<Vec<_>>()));
        }
    }
    println!("mean {:.4}, worst block {worst_block:.4}", mean(&errors));
    Ok(())
}
