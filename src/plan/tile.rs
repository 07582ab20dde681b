//! Remembers what one tile of the atlas holds, and plans the least work that brings it up to date.
//!
//! Static casters go into the cache. Where a mover was or now is, the atlas is restored from the cache and the movers
//! there are drawn again. A light that is moving has no use for a cache: it draws straight into the atlas, and only
//! the casters whose shadows are in view.

use std::ops::Range;

use glam::{IVec2, Mat4, UVec2, Vec3, Vec3A};

use super::{
    Plan, Square, TileJob,
    draws::Batcher,
    objects::{Objects, Placed},
    projection::{Lens, Projection},
    volume::{Sector, Sides, Sight},
};
use crate::{
    scene::{Aabb, Hull, SMALLEST_ROOM_M},
    shader_data::{PATCH_TEXELS, Patch},
};

/// A tile that is drawn ahead of need takes at most this many frames.
const BANDS: u32 = 32;

/// Within a tile: the first texel, and the one past the last.
type Rect = [IVec2; 2];

#[derive(Clone, Copy)]
struct Footprint {
    object: usize,
    moved_at: u64,
    rect: Rect,
}

/// What a tile needs to know of its light in this frame.
pub struct Casting<'a> {
    pub objects: &'a Objects,
    pub sight: &'a Sight,
    pub reach: Option<Sector>,
    pub bias: f32,
    pub layers: u32,
    /// The movers that the light may reach, by rising number.
    pub movers: &'a [usize],
    pub light_moved: bool,
    pub simplify: bool,
    /// Draws every caster in every frame.
    pub reference: bool,
}

pub struct Tile {
    pub square: Square,
    drawn: Option<(Projection, Sides)>,
    /// In how many rows, from the first, the atlas and the cache hold the casters of `drawn`.
    cached_rows: u32,
    /// By rising object number.
    footprints: Vec<Footprint>,
    seen_clock: Option<u64>,
}

/// Lists that are reused from tile to tile.
#[derive(Default)]
pub struct Scratch {
    batcher: Batcher,
    footprints: Vec<Footprint>,
    dirty: Vec<Rect>,
}

impl Tile {
    pub fn new(square: Square) -> Self {
        Self { square, drawn: None, cached_rows: 0, footprints: Vec::new(), seen_clock: None }
    }

    pub fn is_cached(&self) -> bool {
        self.cached_rows == self.square.side_texels
    }

    /// A static caster has left `bounds`. The light may be elsewhere by now, and yet come back to what was drawn.
    pub fn forget(&mut self, bounds: &Aabb, range_m: f32) {
        let held_it = self.drawn.is_some_and(|(drawn, sides)| {
            sides.touch_box(bounds) && bounds.distance_squared(drawn.world_from_camera.translation) <= range_m * range_m
        });
        if held_it {
            self.cached_rows = 0;
        }
    }

    /// Adds the static casters to one more band of a tile that is not in use yet, and to at least `share` of its rows.
    pub fn draw_band(
        &mut self,
        share: f32,
        projection: &Projection,
        casting: &Casting,
        scratch: &mut Scratch,
        plan: &mut Plan,
    ) {
        if self.drawn.is_some_and(|(drawn, _)| drawn != *projection) {
            self.cached_rows = 0;
        }
        let side = self.square.side_texels;
        let due_rows = ((share * side as f32) as u32).clamp((self.cached_rows + side / BANDS).min(side), side);
        let work = Work::new(projection, casting, self.cached_rows..due_rows.next_multiple_of(2), false);
        work.add_static_casters(&mut scratch.batcher);
        let job = work.job(&mut scratch.batcher, true, plan);
        plan.cache_jobs.push(job);
        // The depth ranges at the end of the last band read into this one.
        let first_row = work.rows.start.saturating_sub(projection.border_texels.next_multiple_of(2));
        self.refresh(&[UVec2::new(0, first_row).as_ivec2(), UVec2::new(side, work.rows.end).as_ivec2()], &work, plan);
        (self.drawn, self.cached_rows) = (Some((*projection, Sides::new(&work.tile_from_world))), work.rows.end);
    }

    pub fn update(&mut self, projection: &Projection, casting: &Casting, scratch: &mut Scratch, plan: &mut Plan) {
        let unmoved = self.drawn.is_some_and(|(drawn, _)| drawn == *projection);
        let valid = unmoved && self.is_cached();
        if valid && self.seen_clock == Some(casting.objects.clock) {
            return;
        }
        let skip_cache = casting.reference || (casting.light_moved && !unmoved);
        let work = Work::new(projection, casting, 0..self.square.side_texels, skip_cache);
        if !valid {
            (self.drawn, self.cached_rows) = (Some((*projection, work.sides)), 0);
            self.footprints.clear();
        }
        self.seen_clock = Some(casting.objects.clock);
        self.track_movers(&work, scratch);

        let whole = [IVec2::ZERO, IVec2::splat(self.square.side_texels as i32)];
        let Scratch { batcher, dirty, .. } = scratch;
        if !valid || dirty.iter().map(patch_count).sum::<i32>() >= patch_count(&whole) {
            dirty.clear();
            dirty.push(whole);
        }
        if dirty.is_empty() {
            return;
        }
        if !valid {
            work.add_static_casters(batcher);
            if !skip_cache {
                self.cached_rows = work.rows.end;
                let job = work.job(batcher, true, plan);
                plan.cache_jobs.push(job);
            }
        }
        // Drawing a mover again outside the restored part changes nothing, so no scissor is needed.
        for footprint in self.footprints.iter().filter(|mover| dirty.iter().any(|rect| overlap(rect, &mover.rect))) {
            work.add_caster(batcher, footprint.object);
        }
        let job = work.job(batcher, skip_cache, plan);
        plan.atlas_jobs.push(job);
        dirty.iter().for_each(|rect| self.refresh(rect, &work, plan));
    }

    /// Brings the footprints up to date, and lists where they have changed.
    fn track_movers(&mut self, work: &Work, scratch: &mut Scratch) {
        let Scratch { footprints: now, dirty, .. } = scratch;
        now.clear();
        dirty.clear();
        let mut before = self.footprints.iter().peekable();
        for &index in work.casting.movers {
            let object = &work.casting.objects.all()[index];
            if !work.reaches(&object.bounds) {
                continue;
            }
            while let Some(gone) = before.next_if(|old| old.object < index) {
                dirty.push(gone.rect);
            }
            let old = before.next_if(|old| old.object == index);
            if let Some(unchanged) = old.filter(|old| old.moved_at == object.moved_at) {
                now.push(*unchanged);
                continue;
            }
            let rect = work.footprint(object);
            now.push(Footprint { object: index, moved_at: object.moved_at, rect });
            match old.map(|old| old.rect) {
                Some(old) if overlap(&old, &rect) => dirty.push([old[0].min(rect[0]), old[1].max(rect[1])]),
                old => dirty.extend(old.into_iter().chain([rect])),
            }
        }
        dirty.extend(before.map(|gone| gone.rect));
        std::mem::swap(&mut self.footprints, now);
    }

    /// Has that part of the atlas restored, unless the cache is skipped, and its depth ranges found again.
    fn refresh(&self, rect: &Rect, work: &Work, plan: &mut Plan) {
        plan.stats.shadow_texels += (rect[1] - rect[0]).element_product() as usize;
        let patches = if work.skip_cache { &mut plan.cleared } else { &mut plan.restored };
        let [low, high] = rect.map(|corner| self.square.origin_texels + corner.as_uvec2());
        for y in (low.y..high.y).step_by(PATCH_TEXELS as usize) {
            patches.extend((low.x..high.x).step_by(PATCH_TEXELS as usize).map(|x| {
                let origin_texels = UVec2::new(x, y);
                Patch { origin_texels, size_texels: (high - origin_texels).min(UVec2::splat(PATCH_TEXELS)) }
            }));
        }
    }
}

struct Work<'a> {
    projection: &'a Projection,
    casting: &'a Casting<'a>,
    tile_from_world: Mat4,
    rows: Range<u32>,
    /// Of those rows.
    sides: Sides,
    skip_cache: bool,
}

impl<'a> Work<'a> {
    fn new(projection: &'a Projection, casting: &'a Casting<'a>, rows: Range<u32>, skip_cache: bool) -> Self {
        let (tile_from_world, side) = (projection.tile_from_world(), projection.square.side_texels as f32);
        let rows_from_tile = Mat4::from_scale(Vec3::new(1.0, side / rows.len() as f32, 1.0))
            * Mat4::from_translation(Vec3::Y * (1.0 - (rows.start + rows.end) as f32 / side));
        let sides = Sides::new(&(rows_from_tile * tile_from_world));
        Self { projection, casting, tile_from_world, rows, sides, skip_cache }
    }

    fn reaches(&self, bounds: &Aabb) -> bool {
        // A caster out of range shadows nothing lit, but it could still darken the filter's rim.
        // The reference therefore leaves it out too.
        (self.casting.reference || self.sides.touch_box(bounds))
            && self.casting.reach.is_none_or(|reach| reach.in_range(bounds) && self.matters_now(bounds, reach.apex))
    }

    fn matters_now(&self, bounds: &Aabb, light: Vec3A) -> bool {
        let farthest_m = || bounds.centre().distance(light) + bounds.half_size().length();
        !self.skip_cache
            || self.casting.sight.sees_shadow_of(
                bounds,
                light,
                farthest_m() * self.projection.spread_per_m(self.casting.bias),
            )
    }

    /// With even corners, and wide enough to hold every depth range that reads the mover.
    fn footprint(&self, object: &Placed) -> Rect {
        let tile_from_object = self.tile_from_world * Mat4::from(object.world_from_object.unwrap_or_default());
        let [low, high] =
            self.projection.footprint(&tile_from_object, &self.casting.objects.meshes[object.mesh].bounds);
        let (margin, side) = (self.projection.border_texels as i32 + 1, self.projection.square.side_texels as i32);
        [((low - margin) & !1).max(IVec2::ZERO), ((high + margin + 1) & !1).min(IVec2::splat(side))]
    }

    fn add_caster(&self, batcher: &mut Batcher, index: usize) {
        let Placed { bounds, mesh, double_sided, .. } = &self.casting.objects.all()[index];
        let error_m = if self.casting.simplify { self.projection.caster_error_m(bounds) } else { 0.0 };
        let order_m =
            bounds.centre().distance(self.projection.world_from_camera.translation) + bounds.half_size().length();
        let two_sided = match self.casting.objects.meshes[*mesh].hull {
            // A single plane blocks light from both sides, but a solid's far side is always hidden by its near one.
            Hull::Open => true,
            Hull::Solid => self.casting.reference || !self.projection.is_outside(bounds),
            // What no one can stand in is seen through its near side, which must then let light in as well.
            Hull::InsideOut => *double_sided || (bounds.max - bounds.min).cmpge(SMALLEST_ROOM_M).all(),
        };
        batcher.add_caster(self.casting.objects, index, error_m, order_m, two_sided);
    }

    fn add_static_casters(&self, batcher: &mut Batcher) {
        self.casting.objects.for_each_static(
            |bounds| self.reaches(bounds),
            |index, object| {
                if object.caster_layers & self.casting.layers != 0 {
                    self.add_caster(batcher, index);
                }
            },
        );
    }

    fn job(&self, batcher: &mut Batcher, clear: bool, plan: &mut Plan) -> TileJob {
        let draws = batcher.finish_near_to_far(self.casting.objects, &mut plan.draws);
        plan.stats.shadow_draws += draws.len();
        let clamp_depth = matches!(self.projection.lens, Lens::Orthographic { .. });
        let (square, rows) = (self.projection.square, self.rows.clone());
        TileJob { square, rows, clear, tile_from_world: self.tile_from_world, clamp_depth, draws }
    }
}

fn overlap(a: &Rect, b: &Rect) -> bool {
    (a[0].cmplt(b[1]) & b[0].cmplt(a[1])).all()
}

fn patch_count(rect: &Rect) -> i32 {
    ((rect[1] - rect[0] + (PATCH_TEXELS as i32 - 1)) / PATCH_TEXELS as i32).element_product()
}
