//! Buffer views compressed by meshoptimizer.

use anyhow::{Result, anyhow, bail};
use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{DAMAGED, json};

/// The codec asserts what the extension demands of strides and counts, so only those cases reach it.
pub fn decode(view: &json::Meshopt, packed: &[u8]) -> Result<Vec<u8>> {
    let json::Meshopt { count, byte_stride: stride, .. } = *view;
    let decoded = match (view.mode.as_str(), stride) {
        ("TRIANGLES", 2) if count.is_multiple_of(3) => meshopt::decode_index_buffer::<u16>(packed, count).map(bytes),
        ("TRIANGLES", 4) if count.is_multiple_of(3) => meshopt::decode_index_buffer::<u32>(packed, count).map(bytes),
        ("INDICES", 2) => meshopt::decode_index_sequence::<u16>(packed, count).map(bytes),
        ("INDICES", 4) => meshopt::decode_index_sequence::<u32>(packed, count).map(bytes),
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => match VERTEX_DECODERS[stride / 4 - 1](packed, count) {
            Ok(words) => Ok(bytes(unfilter(words, view.filter.as_deref().unwrap_or("NONE"), stride)?)),
            Err(error) => Err(error),
        },
        (mode, _) => bail!("meshopt mode {mode} cannot have {count} elements of {stride} bytes; {DAMAGED}"),
    };
    decoded.map_err(|error| anyhow!("the meshopt data cannot be decoded ({error}); {DAMAGED}"))
}

fn unfilter(mut words: Vec<u32>, filter: &str, stride: usize) -> Result<Vec<u32>> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<i8>(cast_slice_mut(&mut words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<i16>(cast_slice_mut(&mut words)),
        _ => bail!("meshopt filter {filter} cannot have elements of {stride} bytes; {DAMAGED}"),
    }
    Ok(words)
}

fn bytes<T: Pod>(elements: Vec<T>) -> Vec<u8> {
    cast_slice(&elements).to_vec()
}

#[derive(Clone)]
struct Vertex<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Vertex<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn decode_vertices<const WORDS: usize>(packed: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
    Ok(meshopt::decode_vertex_buffer::<Vertex<WORDS>>(packed, count)?.iter().flat_map(|vertex| vertex.0).collect())
}

type VertexDecoder = fn(&[u8], usize) -> meshopt::Result<Vec<u32>>;

macro_rules! decoders {
    ($($words:literal)*) => { [$(decode_vertices::<$words>),*] };
}

/// The safe interface takes the stride from a type, so there is one decoder for each stride that is allowed.
const VERTEX_DECODERS: [VertexDecoder; 64] = decoders!(
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
    33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
);
