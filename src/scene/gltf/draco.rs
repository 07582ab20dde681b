//! Primitives compressed by Draco.

use anyhow::{Context, Result, anyhow, bail};
use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointIndex};

use super::accessor::{Accessor, Component, Format};
use super::document::Document;
use super::{DAMAGED, json, require};

pub struct Decoded(draco_core::Mesh);

impl Decoded {
    pub fn new(document: &Document, draco: &json::Draco) -> Result<Self> {
        /// The decoder's tables and our indices, roughly.
        const BYTES_A_FACE: usize = 48;
        let left_bytes = document.allowance.left_bytes() as u64;
        let faces = left_bytes / BYTES_A_FACE as u64;
        let limits =
            DecodeLimits::default().with_max_faces(faces).with_max_points(faces).with_max_decoded_bytes(left_bytes);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(document.view(draco.buffer_view)?).with_limits(limits), &mut mesh)
            .map_err(|error| anyhow!("the Draco data cannot be decoded ({error}); {DAMAGED}"))?;
        document.allowance.spend(mesh.num_faces(), 3 * size_of::<u32>())?;
        Ok(Self(mesh))
    }

    pub fn indices(&self) -> Vec<u32> {
        self.0.faces().as_flattened().iter().map(|point| point.0).collect()
    }

    /// `normalized` comes from the glTF accessor, as the extension prescribes.
    pub fn attribute(&self, id: u32, widths: &[usize], normalized: bool) -> Result<Accessor<'static>> {
        let missing = || format!("the Draco data lacks values for attribute {id}; {DAMAGED}");
        let attribute = self.0.attribute_by_unique_id(id).with_context(missing)?;
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            other => bail!("Draco attribute {id} has the type {other:?}; {DAMAGED}"),
        };
        let format = Format { component, width: attribute.num_components().into(), normalized };
        require!(widths.contains(&format.width), "Draco attribute {id} has {} components", format.width);
        let mut bytes = Vec::new();
        for point in 0..self.0.num_points() as u32 {
            let start = attribute.mapped_index(PointIndex(point)).0 as usize * attribute.byte_stride() as usize;
            bytes.extend(attribute.buffer().data().get(start..start + format.size()).with_context(missing)?);
        }
        Ok(Accessor::packed(bytes.into(), format))
    }
}
