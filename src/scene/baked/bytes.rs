//! The pieces that a bake's file is made of. All are little-endian, as every system with a headset is.

use anyhow::{Context, Result, ensure};
use bytemuck::Pod;
use glam::Vec3;

const _: () = assert!(cfg!(target_endian = "little"));

/// Light keeps a float's exponent and the first eight bits of its fraction, so it needs no scale.
const DROPPED_BITS: u32 = 15;
/// Exposure may multiply it by 10⁹.
const MOST_LIGHT: f32 = 1e24;

pub struct Writer {
    pub bytes: Vec<u8>,
    /// Multiplies all light.
    pub light_scale: f32,
}

impl Writer {
    pub fn value<T: Pod>(&mut self, value: T) {
        self.bytes.extend_from_slice(bytemuck::bytes_of(&value));
    }

    pub fn count(&mut self, count: usize) {
        self.value(count as u32);
    }

    pub fn list<T: Pod>(&mut self, values: &[T]) {
        self.count(values.len());
        self.bytes.extend_from_slice(bytemuck::cast_slice(values));
    }

    pub fn light(&mut self, colors: &[Vec3]) {
        let pack = |value: f32| {
            let sane = if value > 0.0 { (value * self.light_scale).min(MOST_LIGHT) } else { 0.0 };
            ((sane.to_bits() + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS) as u16
        };
        self.list(&Vec::from_iter(colors.iter().map(|color| color.to_array().map(pack))));
    }
}

/// Allocates only for what the file really holds.
pub struct Reader<'a> {
    pub rest: &'a [u8],
    /// Divides all light.
    pub light_scale: f32,
}

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize, bytes_each: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count.saturating_mul(bytes_each)).context("a list runs past its end")
    }

    pub fn value<T: Pod>(&mut self) -> Result<T> {
        Ok(bytemuck::pod_read_unaligned(self.take(1, size_of::<T>())?))
    }

    pub fn count(&mut self, most: usize) -> Result<usize> {
        let count = self.value::<u32>()? as usize;
        ensure!(count <= most, "it counts {count} of something that has at most {most}");
        Ok(count)
    }

    pub fn list<T: Pod>(&mut self) -> Result<Vec<T>> {
        let count = self.count(usize::MAX)?;
        Ok(bytemuck::pod_collect_to_vec(self.take(count, size_of::<T>())?))
    }

    pub fn light(&mut self) -> Result<Vec<Vec3>> {
        let packed = self.list::<[u16; 3]>()?;
        let unpack = |bits: u16| f32::from_bits(u32::from(bits) << DROPPED_BITS).min(MOST_LIGHT) / self.light_scale;
        Ok(packed.into_iter().map(|color| color.map(unpack).into()).collect())
    }
}
