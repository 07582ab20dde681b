//! BC7: 16 bytes for each block of 4×4 texels. `docs/textures.md` has the speed and error of the settings.

use block_compression::{
    BC7Settings, CompressionVariant::BC7, decode::decompress_blocks_as_rgba8, encode::compress_rgba8,
};
use glam::UVec2;
use rayon::prelude::*;

use super::{Encoding, Layout, MipChain};

pub const BLOCK_PX: u32 = 4;
pub const BLOCK_BYTES: usize = 16;
/// In 8-bit codes. Few blocks of a colour map are worse than this after the quick try, but a quarter of a normal map's.
const TOLERATED_RMS_ERROR: u32 = 4;

type Texels = [[u8; 4]; 16];

pub fn compress(chain: &MipChain) -> Vec<u8> {
    let layout = Layout { encoding: Encoding::Bc7, ..chain.layout };
    let mut compressed = vec![0; layout.total_bytes()];
    for (from, to) in chain.layout.levels().zip(layout.levels()) {
        let (texels, size_px) = (chain.bytes[from.bytes].as_chunks().0, from.size_px);
        let columns = size_px.x.div_ceil(BLOCK_PX);
        compressed[to.bytes].as_chunks_mut().0.par_iter_mut().enumerate().for_each(|(index, block)| {
            let corner_px = UVec2::new(index as u32 % columns, index as u32 / columns) * BLOCK_PX;
            *block = compress_block(&std::array::from_fn(|texel| {
                // A block that overhangs the edge repeats it, and so spends no precision on what is never seen.
                let at = (corner_px + UVec2::new(texel as u32 % BLOCK_PX, texel as u32 / BLOCK_PX)).min(size_px - 1);
                texels[(at.y * size_px.x + at.x) as usize]
            }));
        });
    }
    compressed
}

/// One line through colour space suits most blocks, and is found twenty times as fast as a split into two.
fn compress_block(texels: &Texels) -> [u8; BLOCK_BYTES] {
    let encode = |settings| {
        let mut block = [0; BLOCK_BYTES];
        compress_rgba8(BC7(settings), texels.as_flattened(), &mut block, BLOCK_PX, BLOCK_PX, 4 * BLOCK_PX);
        block
    };
    if texels.iter().any(|&[.., alpha]| alpha < u8::MAX) {
        return encode(BC7Settings::alpha_ultrafast());
    }
    let quick = encode(BC7Settings::opaque_ultra_fast());
    let errors = decompress_block(&quick).into_iter().flatten().zip(texels.as_flattened());
    let squared_error: u32 = errors.map(|(got, &wanted)| u32::from(got.abs_diff(wanted)).pow(2)).sum();
    let is_close = squared_error <= 3 * texels.len() as u32 * TOLERATED_RMS_ERROR.pow(2);
    if is_close { quick } else { encode(BC7Settings::opaque_very_fast()) }
}

pub(super) fn decompress_block(block: &[u8; BLOCK_BYTES]) -> Texels {
    let mut texels = Texels::default();
    // Decoding ignores the settings.
    decompress_blocks_as_rgba8(BC7(BC7Settings::alpha_fast()), BLOCK_PX, BLOCK_PX, block, texels.as_flattened_mut());
    texels
}
