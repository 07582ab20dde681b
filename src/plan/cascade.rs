//! Keeps one of a sun's maps around the head.
//!
//! A map that moves must be drawn anew, which is too much for one frame. So while the head nears its edge, the map's
//! successor is drawn into a spare tile, a band at a time.

use glam::{Affine3A, Mat3A, Vec3A};

use super::{
    Plan, Square,
    atlas::Atlas,
    projection::{Lens, Projection, reach_texels},
    tile::{Casting, Scratch, Tile},
};

/// A map is this much wider than its sphere.
const MARGIN: f32 = 0.3;
/// The part of that through which the head may drift. The rest is for the receiver's lift.
const SLACK: f32 = 0.25;
/// The share of the slack at which a successor is begun.
const DRIFT_TO_BEGIN: f32 = 0.5;
/// The successor lies beyond the head by this share of the drift, since a walk tends to go on.
const LEAD: f32 = 0.5;

#[derive(Default)]
pub struct Cascade {
    centre: Option<Vec3A>,
    successor: Option<Successor>,
}

struct Successor {
    centre: Vec3A,
    tile: Tile,
    begun_at_drift: f32,
}

/// The sphere that a cascade must hold in this frame.
pub struct Sphere {
    pub head: Vec3A,
    pub radius_m: f32,
    pub light_axes: Mat3A,
    pub border_texels: u32,
}

impl Cascade {
    /// Begins a successor to `tile` if it is time and the atlas has room, draws a band of it, and puts it in its place
    /// once it is whole.
    pub fn prepare(
        &mut self,
        sphere: &Sphere,
        tile: &mut Tile,
        atlas: &mut Atlas,
        casting: &Casting,
        scratch: &mut Scratch,
        plan: &mut Plan,
    ) {
        let Some(centre) = self.centre.filter(|_| tile.is_cached() && !casting.light_moved) else {
            return self.drop_successor(atlas);
        };
        let drift = sphere.drift_from(centre);
        if self.successor.as_ref().is_some_and(|next| sphere.drift_from(next.centre) > 1.0) {
            self.drop_successor(atlas);
        }
        if self.successor.is_none() && (DRIFT_TO_BEGIN..1.0).contains(&drift) {
            self.successor = atlas.allocate(tile.square.side_texels.ilog2()).map(|square| Successor {
                centre: sphere.head + LEAD * (sphere.head - centre),
                tile: Tile::new(square),
                begun_at_drift: drift,
            });
        }
        let Some(next) = &mut self.successor else { return };
        // At any speed, it is whole when the slack runs out.
        let due = (drift - next.begun_at_drift) / (1.0 - next.begun_at_drift);
        let projection = sphere.projection(next.centre, next.tile.square);
        next.tile.draw_band(due, &projection, casting, scratch, plan);
        if let Some(next) = self.successor.take_if(|next| next.tile.is_cached()) {
            self.centre = Some(next.centre);
            atlas.release(std::mem::replace(tile, next.tile).square);
        }
    }

    pub fn successor(&mut self) -> Option<&mut Tile> {
        self.successor.as_mut().map(|next| &mut next.tile)
    }

    pub fn borrowed_square(&self) -> Option<Square> {
        self.successor.as_ref().map(|next| next.tile.square)
    }

    pub fn drop_successor(&mut self, atlas: &mut Atlas) {
        if let Some(next) = self.successor.take() {
            atlas.release(next.tile.square);
        }
    }

    /// The map for this frame. If the head has left the slack, as by a teleport, it jumps there.
    pub fn follow(&mut self, sphere: &Sphere, square: Square) -> Projection {
        self.centre.take_if(|centre| sphere.drift_from(*centre) > 1.0);
        sphere.projection(*self.centre.get_or_insert(sphere.head), square)
    }
}

impl Sphere {
    /// As a share of the slack.
    fn drift_from(&self, centre: Vec3A) -> f32 {
        (self.light_axes.transpose() * (self.head - centre)).abs().max_element() / (self.radius_m * SLACK)
    }

    /// It moves only by whole texels, so nothing shimmers.
    fn projection(&self, centre: Vec3A, square: Square) -> Projection {
        let (axes, border_texels) = (self.light_axes, self.border_texels);
        let half_width_m = self.radius_m * (1.0 + MARGIN);
        let texel_m = half_width_m / reach_texels(square.side_texels, border_texels);
        let snapped = (axes.transpose() * centre / texel_m).round() * texel_m;
        let world_from_camera = Affine3A { matrix3: axes, translation: axes * (snapped + Vec3A::Z * half_width_m) };
        let lens = Lens::Orthographic { half_width_m, depth_m: 2.0 * half_width_m };
        Projection { world_from_camera, lens, square, border_texels }
    }
}
