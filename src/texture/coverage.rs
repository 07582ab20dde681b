//! Keeps a masked surface as dense far away as it is close up.
//!
//! Averaging pulls alpha towards its mean, so thin leaves and wires would fall below the cutoff and vanish.

use super::MipChain;

/// Scales each smaller level's alpha, so that as nearly as can be the same share of it reaches `cutoff`.
pub fn keep(chain: &mut MipChain, cutoff: u8) {
    let mut top_share = None;
    for level in chain.layout.levels() {
        let texels = chain.bytes[level.bytes].as_chunks_mut::<4>().0;
        let mut reaching = [0usize; 256];
        texels.iter().for_each(|texel| reaching[usize::from(texel[3])] += 1);
        (1..256).rev().for_each(|alpha| reaching[alpha - 1] += reaching[alpha]);

        let share = |alpha: u8| reaching[usize::from(alpha)] as f32 / texels.len() as f32;
        let wanted = *top_share.get_or_insert(share(cutoff));
        // Of equally good thresholds, the one that changes least.
        let miss = |alpha: &u8| ((share(*alpha) - wanted).abs().to_bits(), alpha.abs_diff(cutoff));
        let threshold = (1..=u8::MAX).min_by_key(miss).unwrap_or(cutoff);
        for texel in texels.iter_mut().filter(|_| threshold != cutoff) {
            texel[3] = (u32::from(texel[3]) * u32::from(cutoff) / u32::from(threshold)).min(255) as u8;
        }
    }
}
