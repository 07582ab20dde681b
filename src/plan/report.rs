//! What the last frame did with each light. It is worked out only when somebody asks.

use std::collections::HashMap;

use super::{Plan, Planner, Square, Stats};
use crate::scene::{LightKind, Pose, Scene};

#[derive(Default)]
pub struct Report {
    /// In the scene's order.
    pub lights: Vec<LightReport>,
    pub tiles: Vec<TileReport>,
    pub atlas_texels: u32,
    pub stats: Stats,
    /// For one eye.
    pub eye_work: DrawWork,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LightReport {
    pub in_view: bool,
    /// That of its costliest tile.
    pub shadow: ShadowState,
    pub tiles: u32,
    pub tile_side_texels: u32,
    pub work: DrawWork,
}

pub struct TileReport {
    pub light: usize,
    pub square: Square,
    pub state: ShadowState,
}

/// By rising claim to attention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ShadowState {
    /// The light casts none.
    #[default]
    None,
    /// Nothing in view reads it.
    Unused,
    Cached,
    /// The atlas has no room for it.
    Faded,
    /// Drawn again only around the casters that moved.
    Patched,
    Redrawn,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DrawWork {
    pub draws: usize,
    pub triangles: usize,
}

impl DrawWork {
    fn add(&mut self, plan: &Plan, draws: &std::ops::Range<usize>) {
        let draws = &plan.draws.list[draws.clone()];
        self.draws += draws.len();
        self.triangles += draws.iter().map(|draw| draw.indices.len() / 3 * draw.instances.len()).sum::<usize>();
    }
}

impl Planner {
    /// `scene` and `pose` are those of the last plan.
    pub fn report(&self, scene: &Scene, pose: &Pose) -> Report {
        let plan = &self.plan;
        let mut lights = vec![LightReport::default(); scene.lights.len()];
        for ((report, light), place) in lights.iter_mut().zip(&scene.lights).zip(pose.lights()) {
            if light.kind == LightKind::Sun && place.is_some() {
                (report.in_view, report.shadow) =
                    (true, light.shadow.map_or(ShadowState::None, |_| ShadowState::Cached));
            }
        }
        for (slot, &light) in (0..).zip(&plan.lights.sources) {
            lights[light].in_view = true;
            if slot < plan.frame.cube_shadows_end {
                lights[light].shadow = ShadowState::Cached;
            }
        }

        let mut jobs: HashMap<_, Vec<_>> = HashMap::new();
        for job in plan.cache_jobs.iter().chain(&plan.atlas_jobs) {
            jobs.entry(job.square.origin_texels).or_default().push(job);
        }
        let mut tiles = Vec::new();
        for (light, is_refused, squares) in self.shadows.holdings() {
            let report = &mut lights[light];
            let at_rest = if is_refused { ShadowState::Faded } else { report.shadow.max(ShadowState::Unused) };
            report.shadow = at_rest;
            for square in squares {
                let mut state = at_rest;
                for job in jobs.get(&square.origin_texels).into_iter().flatten() {
                    let is_whole = job.clear && job.rows == (0..square.side_texels);
                    state = state.max(if is_whole { ShadowState::Redrawn } else { ShadowState::Patched });
                    report.work.add(plan, &job.draws);
                }
                (report.tiles, report.tile_side_texels) = (report.tiles + 1, square.side_texels);
                report.shadow = report.shadow.max(state);
                tiles.push(TileReport { light, square, state });
            }
        }

        let mut eye_work = DrawWork::default();
        [&plan.masked, &plan.opaque, &plan.blended].into_iter().for_each(|draws| eye_work.add(plan, draws));
        Report { lights, tiles, atlas_texels: self.atlas_texels(), stats: plan.stats, eye_work }
    }
}
