//! Finds the objects that the eyes see, and an order for them in which few hidden pixels are shaded.
//!
//! Opaque objects get no depth pass: near to far, with the outer floors and walls last, measured faster.

use glam::{UVec2, Vec3A};

use super::{
    Eye, Plan,
    draws::Batcher,
    objects::{Objects, Placed},
    volume::Sight,
};
use crate::{
    config::Config,
    scene::{Aabb, AlphaMode},
};

/// On each side, the core leaves out one object in this many.
const ONE_OUTSIDE_IN: usize = 50;
/// Sorts after any real distance.
const BACKDROP_ORDER_M: f32 = 1e5;

pub struct Visible {
    /// Holds nearly all the objects' centres. Whatever lies wholly outside it and the head has nothing behind it.
    core: Aabb,
    detail_error_px: f32,
    masked: Batcher,
    opaque: Batcher,
    blended: Batcher,
}

impl Visible {
    pub fn new(objects: &Objects, config: &Config) -> Self {
        let present = objects.all().iter().filter(|object| !object.bounds.is_empty());
        Self {
            core: core_around(present.map(|object| object.bounds.centre()).collect()),
            detail_error_px: if config.debug.reference { 0.0 } else { config.image.detail_error_px },
            masked: Batcher::default(),
            opaque: Batcher::default(),
            blended: Batcher::default(),
        }
    }

    pub fn plan(&mut self, objects: &Objects, sight: &Sight, eyes: &[Eye], size_px: UVec2, plan: &mut Plan) {
        let px_per_m = |eye: &Eye| (size_px.as_vec2() / eye.fov.span().abs()).max_element();
        let error_per_m = self.detail_error_px / eyes.iter().map(px_per_m).fold(0.0, f32::max);
        let inside = self.core.union(Aabb::around([sight.head]));

        let add = |index: usize, object: &Placed| {
            let bounds = &object.bounds;
            let centre_m = bounds.centre().distance(sight.head);
            let is_backdrop = (bounds.min.cmpgt(inside.max) | bounds.max.cmplt(inside.min)).any();
            let (batcher, order_m) = match object.alpha {
                AlphaMode::Blend => (&mut self.blended, centre_m),
                AlphaMode::Mask { .. } => (&mut self.masked, centre_m),
                AlphaMode::Opaque if is_backdrop => (&mut self.opaque, BACKDROP_ORDER_M + centre_m),
                AlphaMode::Opaque => (&mut self.opaque, centre_m),
            };
            batcher.add_for_eyes(objects, index, error_per_m * bounds.distance_squared(sight.head).sqrt(), order_m);
        };
        objects.for_each(|bounds| sight.sees_box(bounds), add);

        plan.masked = self.masked.finish_near_to_far(objects, &mut plan.draws);
        plan.opaque = self.opaque.finish_near_to_far(objects, &mut plan.draws);
        plan.blended = self.blended.finish_far_to_near(objects, &mut plan.draws);
        plan.stats.visible_objects = plan.draws.instances.len();
    }
}

fn core_around(mut centres: Vec<Vec3A>) -> Aabb {
    let (mut core, outside) = (Aabb::EMPTY, centres.len() / ONE_OUTSIDE_IN);
    for axis in 0..if centres.is_empty() { 0 } else { 3 } {
        centres.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
        (core.min[axis], core.max[axis]) = (centres[outside][axis], centres[centres.len() - 1 - outside][axis]);
    }
    core
}
