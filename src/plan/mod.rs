//! Per-frame decisions, as plain data: what is visible, which lights shine, and which shadow tiles are stale.

mod atlas;
mod atmosphere;
mod bins;
mod bvh;
mod cascade;
mod deform;
mod detail;
mod draws;
mod foveation;
mod lights;
mod objects;
mod projection;
mod report;
mod shadows;
mod sizing;
mod tile;
mod view;
mod visible;
mod volume;

use std::ops::Range;

use anyhow::Result;
use glam::{Mat4, UVec2};

pub use self::{
    atlas::Square,
    bins::BinGrid,
    deform::{DeformJob, Deformed},
    detail::MeshDetail,
    draws::{Draw, Draws},
    foveation::Rings,
    lights::LightList,
    projection::ShadowKind,
    report::{DrawWork, LightReport, Report, ShadowState, TileReport},
    shadows::filter_radius_texels,
    view::{Eye, Fov, NEAR_M, rigid},
};
use self::{lights::Lights, objects::Objects, shadows::Shadows, visible::Visible, volume::Sight};
use crate::{
    config::Config,
    scene::{Pose, Scene},
    shader_data::{self, Frame, Patch, ShadowMap},
};

/// All that the passes of one frame need to know.
#[derive(Default)]
pub struct Plan {
    pub frame: Frame,
    pub lights: LightList,
    /// How many of the bins' tiles the image covers.
    pub bin_tiles: UVec2,
    pub shadow_maps: Vec<ShadowMap>,
    pub deformed: Deformed,
    /// The objects whose transform or shape has changed, and their transforms.
    pub moved: Vec<usize>,
    pub moved_to: Vec<shader_data::Object>,
    pub draws: Draws,
    /// Drawn into depth first and shaded later. Near to far.
    pub masked: Range<usize>,
    /// Near to far.
    pub opaque: Range<usize>,
    /// Far to near.
    pub blended: Range<usize>,
    /// Static casters, into the cache.
    pub cache_jobs: Vec<TileJob>,
    /// Copied from the cache to the atlas, before the atlas's jobs.
    pub restored: Vec<Patch>,
    pub atlas_jobs: Vec<TileJob>,
    /// The parts of the atlas that its jobs clear.
    pub cleared: Vec<Patch>,
    pub stats: Stats,
}

pub struct TileJob {
    pub square: Square,
    /// Of the square. The others are left as they are.
    pub rows: Range<u32>,
    pub clear: bool,
    pub tile_from_world: Mat4,
    /// Casters nearer than the near plane are flattened onto it, not cut off.
    pub clamp_depth: bool,
    pub draws: Range<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    pub deformed_meshes: usize,
    pub visible_objects: usize,
    pub visible_lights: usize,
    /// Visible lights whose shadows are shown.
    pub shadowed_lights: usize,
    /// Lights, visible or not, that the atlas has no room for.
    pub faded_lights: usize,
    pub shadow_draws: usize,
    /// How much of the atlas was rewritten.
    pub shadow_texels: usize,
}

pub struct Planner {
    objects: Objects,
    lights: Lights,
    bins: BinGrid,
    shadows: Shadows,
    visible: Visible,
    reference: bool,
    plan: Plan,
}

impl Planner {
    pub fn new(scene: &Scene, meshes: Vec<MeshDetail>, config: &Config) -> Result<Self> {
        scene.check_lights()?;
        let rest = Pose::at_rest(scene);
        let objects = Objects::new(scene, &rest, meshes);
        let visible = Visible::new(&objects, config);
        Ok(Self {
            objects,
            lights: Lights::new(scene, &rest),
            bins: BinGrid::new(scene),
            shadows: Shadows::new(scene, config),
            visible,
            reference: config.debug.reference,
            plan: Plan {
                frame: Frame { atmosphere: atmosphere::describe(scene), ..Frame::default() },
                ..Plan::default()
            },
        })
    }

    /// Every object's transform before the first frame.
    pub fn initial_objects(&self) -> Vec<shader_data::Object> {
        self.objects.all().iter().map(objects::Placed::for_shaders).collect()
    }

    pub fn atlas_texels(&self) -> u32 {
        self.shadows.atlas_texels()
    }

    /// The most that one frame can list.
    pub fn shadow_map_count(&self) -> usize {
        self.shadows.map_count()
    }

    pub fn bin_grid(&self) -> BinGrid {
        self.bins
    }

    pub fn tile_size_px(&self, light: usize) -> Option<u32> {
        self.shadows.tile_size_px(light)
    }

    pub fn last_plan(&self) -> &Plan {
        &self.plan
    }

    /// The next call assumes that this plan has been carried out.
    pub fn plan(&mut self, scene: &Scene, pose: &Pose, eyes: &[Eye], size_px: UVec2) -> &Plan {
        self.plan.clear();
        let sight = Sight::new(eyes, self.reference);
        self.objects.update(pose, &mut self.plan);
        self.visible.plan(&self.objects, &sight, eyes, size_px, &mut self.plan);
        self.shadows.begin_frame(scene, pose, &sight, &self.objects);
        let (shadows, objects) = (&mut self.shadows, &self.objects);
        self.lights.plan(scene, pose, &sight, &mut self.plan, |light, plan| shadows.plan(light, &sight, objects, plan));
        self.plan.stats.faded_lights = self.shadows.faded_lights();
        self.bins.plan(eyes, size_px, sight.head, self.objects.farthest_m(sight.head), &mut self.plan);
        self.describe_frame(&sight, eyes);
        &self.plan
    }

    fn describe_frame(&mut self, sight: &Sight, eyes: &[Eye]) {
        let frame = &mut self.plan.frame;
        for (index, eye) in eyes.iter().enumerate() {
            frame.clip_from_world[index] = eye.clip_from_world();
            frame.eye_from_world[index] = eye.world_from_eye.inverse().into();
            frame.eye_position[index] = eye.world_from_eye.translation.extend(1.0);
        }
        frame.head_position = sight.head.into();
        frame.atlas_texels = self.shadows.atlas_texels() as f32;
        frame.uv_per_texel = frame.atlas_texels.recip();
    }
}

impl Plan {
    /// Keeps the lists' memory.
    fn clear(&mut self) {
        self.lights.clear();
        self.shadow_maps.clear();
        self.moved.clear();
        self.moved_to.clear();
        self.draws.list.clear();
        self.draws.instances.clear();
        self.cache_jobs.clear();
        self.restored.clear();
        self.atlas_jobs.clear();
        self.cleared.clear();
        self.stats = Stats::default();
    }
}
