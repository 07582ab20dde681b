//! Gathers objects that share a mesh and a detail level into instanced draws.

use std::ops::Range;

use super::{detail::choose, objects::Objects};

#[derive(Default)]
pub struct Draws {
    pub list: Vec<Draw>,
    /// Object numbers.
    pub instances: Vec<u32>,
}

pub struct Draw {
    pub mesh: usize,
    pub indices: Range<u32>,
    pub instances: Range<u32>,
    pub mirrored: bool,
    pub receives_shadows: bool,
    /// That of its first instance.
    pub order_m: f32,
}

/// All that the instances of one draw have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Kind(u32);

impl Kind {
    const MIRRORED: u32 = 1;
    const RECEIVES: u32 = 2;
    const CASTER: u32 = 4;

    fn new(mesh: usize, level: usize, flags: u32) -> Self {
        Self((mesh as u32) << 7 | (level as u32) << 3 | flags)
    }

    fn mesh(self) -> usize {
        (self.0 >> 7) as usize
    }

    fn level(self) -> usize {
        (self.0 >> 3 & 15) as usize
    }

    fn is(self, flag: u32) -> bool {
        self.0 & flag != 0
    }
}

#[derive(Default)]
pub struct Batcher {
    /// Each with its order and its object.
    waiting: Vec<(Kind, f32, u32)>,
}

impl Batcher {
    /// `error_m` is how far the drawn surface may stray, in the world. `order_m` is not negative.
    pub fn add_for_eyes(&mut self, objects: &Objects, index: usize, error_m: f32, order_m: f32) {
        let object = &objects.all()[index];
        let level = choose(&objects.meshes[object.mesh].for_eyes, error_m / object.scale);
        let flags = u32::from(object.mirrored) * Kind::MIRRORED + u32::from(object.receives_shadows) * Kind::RECEIVES;
        self.waiting.push((Kind::new(object.mesh, level, flags), order_m, index as u32));
    }

    pub fn add_caster(&mut self, objects: &Objects, index: usize, error_m: f32) {
        let object = &objects.all()[index];
        let level = choose(&objects.meshes[object.mesh].for_shadows, error_m / object.scale);
        self.waiting.push((Kind::new(object.mesh, level, Kind::CASTER), 0.0, index as u32));
    }

    /// Appends as few draws as possible, and returns their place in the list.
    pub fn finish(&mut self, objects: &Objects, draws: &mut Draws) -> Range<usize> {
        // The bits of floats that are not negative sort as the floats do.
        self.waiting.sort_unstable_by_key(|(kind, order_m, _)| u64::from(kind.0) << 32 | u64::from(order_m.to_bits()));
        self.finish_in_order(objects, draws)
    }

    /// As `finish`, but keeps the order in which the objects were added.
    pub fn finish_in_order(&mut self, objects: &Objects, draws: &mut Draws) -> Range<usize> {
        let first_draw = draws.list.len();
        for batch in self.waiting.chunk_by(|a, b| a.0 == b.0) {
            let (kind, order_m, _) = batch[0];
            let mesh = &objects.meshes[kind.mesh()];
            let levels = if kind.is(Kind::CASTER) { &mesh.for_shadows } else { &mesh.for_eyes };
            let first_instance = draws.instances.len() as u32;
            draws.instances.extend(batch.iter().map(|&(_, _, object)| object));
            draws.list.push(Draw {
                mesh: kind.mesh(),
                indices: levels[kind.level()].indices.clone(),
                instances: first_instance..draws.instances.len() as u32,
                mirrored: kind.is(Kind::MIRRORED),
                receives_shadows: kind.is(Kind::RECEIVES),
                order_m,
            });
        }
        self.waiting.clear();
        first_draw..draws.list.len()
    }
}
