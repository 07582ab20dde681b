//! Mip chains by box filter, in linear light.

use std::sync::LazyLock;

use glam::{UVec2, Vec4};
use image::RgbaImage;

use super::{Encoding, Layout, MipChain};
use crate::scene::srgb::{LINEAR_FROM_CODE, srgb_from_linear};

/// A step is a fifth of an sRGB code near black, where the curve is steepest.
const LINEAR_STEPS: usize = 1 << 14;

static SRGB_FROM_LINEAR: LazyLock<[u8; LINEAR_STEPS + 1]> = LazyLock::new(|| {
    std::array::from_fn(|step| (srgb_from_linear(step as f32 / LINEAR_STEPS as f32) * 255.0).round() as u8)
});

pub fn chain(top: RgbaImage, srgb: bool) -> MipChain {
    if !srgb {
        let to_bytes = |mean: Vec4| (mean + 0.5).as_u8vec4().to_array();
        return chain_with(top, |texel| Vec4::from(texel.map(f32::from)), to_bytes);
    }
    let (linear, codes) = (&*LINEAR_FROM_CODE, &*SRGB_FROM_LINEAR);
    let decode = |code: u8| linear[usize::from(code)];
    let encode = |value: f32| codes[((value * LINEAR_STEPS as f32 + 0.5) as usize).min(LINEAR_STEPS)];
    chain_with(
        top,
        |[r, g, b, a]| Vec4::new(decode(r), decode(g), decode(b), a.into()),
        |mean| [encode(mean.x), encode(mean.y), encode(mean.z), (mean.w + 0.5) as u8],
    )
}

fn chain_with(top: RgbaImage, read: impl Fn([u8; 4]) -> Vec4, write: impl Fn(Vec4) -> [u8; 4]) -> MipChain {
    let layout = Layout { size_px: top.dimensions().into(), encoding: Encoding::Rgba8 };
    let mut bytes = top.into_raw();
    bytes.reserve_exact(layout.total_bytes() - bytes.len());
    for above in layout.levels().filter(|level| level.size_px != UVec2::ONE) {
        let below = halve(bytes[above.bytes].as_chunks().0, above.size_px, &read, &write);
        bytes.extend_from_slice(below.as_flattened());
    }
    MipChain { layout, bytes }
}

/// The next smaller level. Each of its texels is the mean of the area that it covers.
pub fn halve<A: Copy, B>(above: &[A], size_px: UVec2, read: impl Fn(A) -> Vec4, write: impl Fn(Vec4) -> B) -> Vec<B> {
    let width = size_px.x as usize;
    let [columns, rows] = size_px.to_array().map(|side| footprints(side as usize));
    let mut below = Vec::with_capacity(columns.len() * rows.len());
    let mut line = vec![Vec4::ZERO; width];
    for (first_row, weights) in &rows {
        line.fill(Vec4::ZERO);
        for (row, &weight) in above[first_row * width..].chunks(width).zip(weights) {
            line.iter_mut().zip(row).for_each(|(sum, &texel)| *sum += read(texel) * weight);
        }
        below.extend(columns.iter().map(|(first, weights)| {
            write(line[*first..].iter().zip(weights).map(|(texel, weight)| texel * weight).sum())
        }));
    }
    below
}

/// For each texel along a halved side, the first texel above that it covers, and the weights from there on.
fn footprints(side: usize) -> Vec<(usize, Vec<f32>)> {
    let half = (side / 2).max(1);
    let weights = |at: usize| match side {
        1 => vec![1.0],
        _ if side.is_multiple_of(2) => vec![0.5; 2],
        _ => [half - at, half, at + 1].map(|share| share as f32 / side as f32).into(),
    };
    (0..half).map(|at| (2 * at, weights(at))).collect()
}
