//! Gathers objects that share a mesh and a detail level into instanced draws.

use std::ops::Range;

use super::{detail::choose, objects::Objects};

/// For the eyes, a draw takes instances only from one shell of distance, so that draws can go near to far.
const SHELLS_PER_OCTAVE: f32 = 4.0;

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
    pub two_sided: bool,
    pub receives_shadows: bool,
    /// How far its largest instance strays from the full mesh.
    pub error_m: f32,
    /// That of its first instance.
    order_m: f32,
}

/// All that the instances of one draw have in common, packed so that it sorts quickly.
#[derive(Clone, Copy, PartialEq)]
struct Kind(u64);

impl Kind {
    const MIRRORED: u64 = 1;
    const TWO_SIDED: u64 = 2;
    const RECEIVES: u64 = 4;
    const CASTER: u64 = 8;

    fn new(mesh: usize, level: usize, flags: [(u64, bool); 3], shell: u32) -> Self {
        let flags: u64 = flags.iter().map(|&(flag, on)| flag * u64::from(on)).sum();
        Self((mesh as u64) << 14 | u64::from(shell) << 8 | (level as u64) << 4 | flags)
    }

    fn mesh(self) -> usize {
        (self.0 >> 14) as usize
    }

    fn level(self) -> usize {
        (self.0 >> 4 & 15) as usize
    }

    fn is(self, flag: u64) -> bool {
        self.0 & flag != 0
    }
}

/// `error_m` is how far the drawn surface may stray, in the world. `order_m` is a distance, and never negative.
/// Each way to finish appends its draws, and returns their place in the list.
#[derive(Default)]
pub struct Batcher {
    /// Each with its order and its object.
    waiting: Vec<(Kind, f32, u32)>,
}

impl Batcher {
    pub fn add_for_eyes(&mut self, objects: &Objects, index: usize, error_m: f32, order_m: f32) {
        let object = &objects.all()[index];
        let level = choose(&objects.meshes[object.mesh].for_eyes, error_m / object.scale);
        let shell = ((order_m.log2() * SHELLS_PER_OCTAVE) as u32).min(63);
        let flags = [
            (Kind::MIRRORED, object.mirrored),
            (Kind::TWO_SIDED, object.double_sided),
            (Kind::RECEIVES, object.receives_shadows),
        ];
        self.waiting.push((Kind::new(object.mesh, level, flags, shell), order_m, index as u32));
    }

    pub fn add_caster(&mut self, objects: &Objects, index: usize, error_m: f32, order_m: f32, two_sided: bool) {
        let object = &objects.all()[index];
        let level = choose(&objects.meshes[object.mesh].for_shadows, error_m / object.scale);
        let flags =
            [(Kind::MIRRORED, object.mirrored && !two_sided), (Kind::TWO_SIDED, two_sided), (Kind::CASTER, true)];
        self.waiting.push((Kind::new(object.mesh, level, flags, 0), order_m, index as u32));
    }

    /// Instances stay together, so the order is rough.
    pub fn finish_near_to_far(&mut self, objects: &Objects, draws: &mut Draws) -> Range<usize> {
        // The bits of floats that are not negative sort as the floats do.
        self.waiting.sort_unstable_by_key(|(kind, order_m, _)| kind.0 << 24 | u64::from(order_m.to_bits() >> 8));
        let added = self.finish(objects, draws);
        draws.list[added.clone()].sort_unstable_by_key(|draw| (draw.order_m.to_bits(), draw.instances.start));
        added
    }

    /// In exact order.
    pub fn finish_far_to_near(&mut self, objects: &Objects, draws: &mut Draws) -> Range<usize> {
        self.waiting.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.2.cmp(&b.2)));
        self.finish(objects, draws)
    }

    fn finish(&mut self, objects: &Objects, draws: &mut Draws) -> Range<usize> {
        let first_draw = draws.list.len();
        for batch in self.waiting.chunk_by(|a, b| a.0 == b.0) {
            let (kind, order_m, _) = batch[0];
            let mesh = &objects.meshes[kind.mesh()];
            let levels = if kind.is(Kind::CASTER) { &mesh.for_shadows } else { &mesh.for_eyes };
            let scale = batch.iter().map(|&(_, _, object)| objects.all()[object as usize].scale).fold(0.0, f32::max);
            let first_instance = draws.instances.len() as u32;
            draws.instances.extend(batch.iter().map(|&(_, _, object)| object));
            draws.list.push(Draw {
                mesh: kind.mesh(),
                indices: levels[kind.level()].indices.clone(),
                instances: first_instance..draws.instances.len() as u32,
                mirrored: kind.is(Kind::MIRRORED),
                two_sided: kind.is(Kind::TWO_SIDED),
                receives_shadows: kind.is(Kind::RECEIVES),
                error_m: levels[kind.level()].error_m * scale,
                order_m,
            });
        }
        self.waiting.clear();
        first_draw..draws.list.len()
    }
}
