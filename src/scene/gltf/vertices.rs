//! The vertices that a primitive uses. Exporters share one large accessor among primitives, so no others are read.

use anyhow::{Context, Result, bail};
use glam::Vec4;

use super::accessor::Accessor;
use super::document::Document;
use super::{DAMAGED, draco, json, require};
use crate::scene::Topology;

pub struct Vertices<'a> {
    document: &'a Document,
    primitive: &'a json::Primitive,
    draco: Option<draco::Decoded>,
    /// Where each vertex is in the file's accessors, rising.
    used: Vec<u32>,
}

impl<'a> Vertices<'a> {
    /// Also returns a list of triangles, lines or points that indexes these vertices.
    pub fn open(document: &'a Document, primitive: &'a json::Primitive) -> Result<(Self, Topology, Vec<u32>)> {
        let draco =
            primitive.extensions.draco.as_ref().map(|draco| draco::Decoded::new(document, draco)).transpose()?;
        let mut vertices = Self { document, primitive, draco, used: Vec::new() };
        let count = vertices.accessor("POSITION", &[3])?.map_or(0, |positions| positions.count);
        let mut indices = match (&vertices.draco, primitive.indices) {
            (Some(draco), _) => draco.indices(),
            (None, Some(accessor)) => {
                let accessor = Accessor::open(document, accessor, &[1])?;
                document.allowance.spend(accessor.count, size_of::<u32>())?;
                accessor.integers()
            }
            (None, None) => {
                document.allowance.spend(count, size_of::<u32>())?;
                (0..count as u32).collect()
            }
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
            bail!("index {index} is out of range for {count} vertices; {DAMAGED}");
        }
        vertices.used = renumber(&mut indices);
        // Draco returns a list even for a strip.
        let mode = primitive.mode.filter(|_| vertices.draco.is_none());
        let (topology, indices) = as_list(mode.unwrap_or(4), indices)?;
        Ok((vertices, topology, indices))
    }

    pub fn len(&self) -> usize {
        self.used.len()
    }

    /// One value for each vertex, or none if the primitive lacks the attribute.
    pub fn read<T>(&self, name: &str, widths: &[usize], convert: impl Fn(Vec4) -> T) -> Result<Vec<T>> {
        let read = || self.accessor(name, widths)?.map_or(Ok(Vec::new()), |accessor| self.gather(&accessor, convert));
        read().with_context(|| name.to_owned())
    }

    pub fn gather<T>(&self, accessor: &Accessor, convert: impl Fn(Vec4) -> T) -> Result<Vec<T>> {
        let needed = self.used.last().map_or(0, |&last| last as usize + 1);
        require!(needed <= accessor.count, "{} values are too few for {needed} vertices", accessor.count);
        self.document.allowance.spend(self.used.len(), size_of::<T>())?;
        Ok(self.used.iter().map(|&vertex| convert(accessor.vec4(vertex as usize))).collect())
    }

    fn accessor(&self, name: &str, widths: &[usize]) -> Result<Option<Accessor<'a>>> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(None) };
        let draco_id = self.primitive.extensions.draco.as_ref().and_then(|draco| draco.attributes.get(name));
        match self.draco.as_ref().zip(draco_id) {
            Some((draco, &id)) => {
                draco.attribute(id, widths, self.document.root.accessors.at("accessors", index)?.normalized)
            }
            None => Accessor::open(self.document, index, widths),
        }
        .map(Some)
    }
}

/// Closes the gaps between the indices, and returns what each new one was.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let (Some(&first), Some(&last)) = (indices.iter().min(), indices.iter().max()) else { return Vec::new() };
    let mut slots = vec![None; (last - first) as usize + 1];
    for &index in &*indices {
        slots[(index - first) as usize] = Some(0);
    }
    let mut used = Vec::new();
    for (index, slot) in (first..).zip(&mut slots).filter(|(_, slot)| slot.is_some()) {
        *slot = Some(used.len() as u32);
        used.push(index);
    }
    for index in indices {
        *index = slots[(*index - first) as usize].expect("every index was given a slot");
    }
    used
}

/// Unrolls loops, strips and fans.
fn as_list(mode: u32, mut indices: Vec<u32>) -> Result<(Topology, Vec<u32>)> {
    match mode {
        1 => indices.truncate(indices.len() / 2 * 2),
        2 if indices.len() > 2 => indices.push(indices[0]),
        4 => indices.truncate(indices.len() / 3 * 3),
        _ => {}
    }
    let strip = |(i, strip): (usize, &[u32])| [strip[0], strip[1 + i % 2], strip[2 - i % 2]];
    Ok(match mode {
        0 => (Topology::Points, indices),
        1 => (Topology::Lines, indices),
        2 | 3 => (Topology::Lines, indices.windows(2).flatten().copied().collect()),
        4 => (Topology::Triangles, indices),
        5 => (Topology::Triangles, indices.windows(3).enumerate().flat_map(strip).collect()),
        6 => (Topology::Triangles, indices.windows(3).flat_map(|fan| [fan[1], fan[2], indices[0]]).collect()),
        _ => bail!("mode {mode} does not exist; {DAMAGED}"),
    })
}
