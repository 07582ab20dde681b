//! Typed arrays: interleaved, quantized or sparse. All bounds are checked on opening, so reading cannot fail.

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use glam::{Mat4, Vec4};

use super::document::Document;
use super::{DAMAGED, json, require};

/// An accessor without a buffer view is all zeros, and no bytes bound its count.
const MAX_IMPLIED_COUNT: usize = 1 << 22;

#[derive(Clone, Copy, PartialEq)]
pub enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => bail!("componentType {code} does not exist; {DAMAGED}"),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The value that a normalized component stores for 1.
    fn one(self) -> f32 {
        match self {
            Self::I8 => 127.0,
            Self::U8 => 255.0,
            Self::I16 => 32767.0,
            Self::U16 => 65535.0,
            Self::U32 | Self::F32 => 1.0,
        }
    }

    fn bits(self, bytes: &[u8]) -> u32 {
        match self.size() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    fn value(self, bytes: &[u8]) -> f32 {
        let bits = self.bits(bytes);
        match self {
            Self::F32 => f32::from_bits(bits),
            Self::I8 => f32::from(bits as i8),
            Self::I16 => f32::from(bits as i16),
            Self::U8 | Self::U16 | Self::U32 => bits as f32,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Format {
    pub component: Component,
    /// Components in an element.
    pub width: usize,
    pub normalized: bool,
}

impl Format {
    pub fn size(self) -> usize {
        self.width * self.component.size()
    }
}

pub struct Accessor<'a> {
    pub count: usize,
    pub format: Format,
    bytes: Cow<'a, [u8]>,
    stride: usize,
    /// The elements that are replaced, rising, and what replaces them.
    sparse: (Vec<u32>, &'a [u8]),
}

impl<'a> Accessor<'a> {
    /// `widths` are the element sizes that make sense to the caller.
    pub fn open(document: &'a Document, index: usize, widths: &[usize]) -> Result<Self> {
        let accessor = document.root.accessors.at("accessors", index)?;
        Self::from_json(document, accessor, widths).with_context(|| format!("accessors[{index}]"))
    }

    pub fn packed(bytes: Cow<'a, [u8]>, format: Format) -> Self {
        Self { count: bytes.len() / format.size(), format, bytes, stride: format.size(), sparse: Default::default() }
    }

    fn from_json(document: &'a Document, accessor: &json::Accessor, widths: &[usize]) -> Result<Self> {
        let shapes = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let &(_, width) = shapes
            .iter()
            .find(|(shape, width)| *shape == accessor.shape && widths.contains(width))
            .with_context(|| format!("type {} does not suit its use; {DAMAGED}", accessor.shape))?;
        let component = Component::from_code(accessor.component_type)?;
        let (format, count) = (Format { component, width, normalized: accessor.normalized }, accessor.count);
        let (bytes, stride) = match accessor.buffer_view {
            Some(view) => {
                let bytes = document.view(view)?;
                let stride = document.root.buffer_views[view].byte_stride.max(format.size());
                (elements(bytes, accessor.byte_offset, count, stride, format)?, stride)
            }
            None => {
                require!(count <= MAX_IMPLIED_COUNT, "{count} elements have no buffer view");
                (&[0; 64][..], 0)
            }
        };
        let sparse = accessor.sparse.as_ref().map(|sparse| open_sparse(document, sparse, format)).transpose()?;
        Ok(Self { count, format, bytes: bytes.into(), stride, sparse: sparse.unwrap_or_default() })
    }

    fn element(&self, index: usize) -> &[u8] {
        match self.sparse.0.binary_search(&(index as u32)) {
            Ok(slot) => &self.sparse.1[slot * self.format.size()..],
            Err(_) => &self.bytes[index * self.stride..],
        }
    }

    /// Overwrites as many of `numbers` as an element has components.
    fn read<const N: usize>(&self, index: usize, mut numbers: [f32; N]) -> [f32; N] {
        let Format { component, width, normalized } = self.format;
        let is_fraction = normalized && component != Component::F32;
        for (number, bytes) in numbers.iter_mut().zip(self.element(index).chunks(component.size()).take(width)) {
            let value = component.value(bytes);
            *number = if is_fraction { (value / component.one()).max(-1.0) } else { value };
        }
        numbers
    }

    /// Missing components read as in (0, 0, 0, 1).
    pub fn vec4(&self, index: usize) -> Vec4 {
        self.read(index, Vec4::W.to_array()).into()
    }

    pub fn mat4(&self, index: usize) -> Mat4 {
        Mat4::from_cols_array(&self.read(index, [0.0; 16]))
    }

    pub fn integers(&self) -> Vec<u32> {
        (0..self.count).map(|index| self.format.component.bits(self.element(index))).collect()
    }
}

/// The bytes from the first element's start to the last one's end.
fn elements(view: &[u8], offset: usize, count: usize, stride: usize, format: Format) -> Result<&[u8]> {
    let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(format.size()));
    view.get(offset..offset.saturating_add(length))
        .with_context(|| format!("{count} elements do not fit in a buffer view of {} bytes; {DAMAGED}", view.len()))
}

fn open_sparse<'a>(document: &'a Document, sparse: &json::Sparse, format: Format) -> Result<(Vec<u32>, &'a [u8])> {
    let part = |part: &json::SparsePart, format: Format| {
        elements(document.view(part.buffer_view)?, part.byte_offset, sparse.count, format.size(), format)
    };
    let index_format =
        Format { component: Component::from_code(sparse.indices.component_type)?, width: 1, normalized: false };
    let indices = Accessor::packed(part(&sparse.indices, index_format)?.into(), index_format);
    document.allowance.spend(indices.count, size_of::<u32>())?;
    let indices = indices.integers();
    require!(indices.is_sorted(), "the sparse indices do not rise");
    Ok((indices, part(&sparse.values, format)?))
}
