//! Per-frame decisions, as plain data: what is visible, which lights shine, and which shadow tiles are stale.

mod atlas;
mod bvh;
mod detail;
mod draws;
mod lights;
mod objects;
mod projection;
mod shadows;
mod sizing;
mod tile;
mod view;
mod volume;

use std::ops::Range;

use anyhow::{Result, ensure};
use glam::{Mat4, UVec2, Vec3A, Vec4};

pub use self::{
    atlas::Square,
    detail::MeshDetail,
    draws::{Draw, Draws},
    projection::ShadowKind,
    shadows::filter_radius_texels,
    view::{Eye, Fov, NEAR_M, rigid},
};
use self::{draws::Batcher, lights::Lights, objects::Objects, shadows::Shadows, volume::Sight};
use crate::{
    config::Config,
    scene::{AlphaMode, LightKind, MAX_LIGHTS, MAX_SUNS, Pose, Scene},
    shader_data::{self, BIN_SLICES, BIN_TILES, Frame, Patch, ShadowMap},
};

/// All that the passes of one frame need to know.
#[derive(Default)]
pub struct Plan {
    pub frame: Frame,
    pub lights: Vec<shader_data::Light>,
    pub shadow_maps: Vec<ShadowMap>,
    /// The objects whose transform has changed, and their new ones.
    pub moved: Vec<usize>,
    pub moved_to: Vec<shader_data::Object>,
    pub draws: Draws,
    /// Opaque and masked draws, near to far.
    pub solid: Range<usize>,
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
    pub clear: bool,
    pub tile_from_world: Mat4,
    /// Casters nearer than the near plane are flattened onto it, not cut off.
    pub clamp_depth: bool,
    pub draws: Range<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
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
    shadows: Shadows,
    batcher: Batcher,
    blended: Vec<(f32, usize)>,
    reference: bool,
    detail_error_px: f32,
    plan: Plan,
}

impl Planner {
    pub fn new(scene: &Scene, meshes: Vec<MeshDetail>, config: &Config) -> Result<Self> {
        let lights = scene.lights.len();
        let suns = scene.lights.iter().filter(|light| light.kind == LightKind::Sun).count();
        ensure!(lights <= MAX_LIGHTS, "the scene has {lights} lights and the limit is {MAX_LIGHTS}; remove some");
        ensure!(suns <= MAX_SUNS, "the scene has {suns} suns and the limit is {MAX_SUNS}; remove some");
        let rest = Pose::at_rest(scene);
        Ok(Self {
            objects: Objects::new(scene, &rest, meshes),
            lights: Lights::new(scene, &rest),
            shadows: Shadows::new(scene, config),
            batcher: Batcher::default(),
            blended: Vec::new(),
            reference: config.debug.reference,
            detail_error_px: if config.debug.reference { 0.0 } else { config.image.detail_error_px },
            plan: Plan::default(),
        })
    }

    /// Every object's transform before the first frame.
    pub fn initial_objects(&self) -> Vec<shader_data::Object> {
        self.objects.all().iter().map(objects::Placed::for_shaders).collect()
    }

    pub fn atlas_texels(&self) -> u32 {
        self.shadows.atlas_texels()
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
        self.plan_meshes(scene, &sight, eyes, size_px);
        self.shadows.begin_frame(scene, pose, &sight, &self.objects);
        let (shadows, objects) = (&mut self.shadows, &self.objects);
        self.lights.plan(scene, pose, &sight, &mut self.plan, |light, plan| shadows.plan(light, &sight, objects, plan));
        self.plan.stats.faded_lights = self.shadows.faded_lights();
        self.describe_frame(scene, &sight, eyes, size_px);
        &self.plan
    }

    fn plan_meshes(&mut self, scene: &Scene, sight: &Sight, eyes: &[Eye], size_px: UVec2) {
        let px_per_m_at_one_m =
            eyes.iter().map(|eye| (size_px.as_vec2() / eye.fov.span().abs()).max_element()).fold(0.0, f32::max);
        let error_per_m = self.detail_error_px / px_per_m_at_one_m;
        let error_m = |object: &objects::Placed| error_per_m * object.bounds.distance_squared(sight.head).sqrt();

        self.objects.for_each(
            |bounds| sight.sees_box(bounds),
            |index, object| {
                let distance_m = object.bounds.centre().distance(sight.head);
                if scene.materials[scene.meshes[object.mesh].material].alpha == AlphaMode::Blend {
                    self.blended.push((distance_m, index));
                } else {
                    // By the far side, so that walls and floors come after what stands before them.
                    let order_m = distance_m + object.bounds.half_size().length();
                    self.batcher.add_for_eyes(&self.objects, index, error_m(object), order_m);
                }
            },
        );
        self.plan.solid = self.batcher.finish(&self.objects, &mut self.plan.draws);
        self.plan.draws.list[self.plan.solid.clone()].sort_by(|a, b| a.order_m.total_cmp(&b.order_m));

        self.blended.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        for (_, index) in self.blended.drain(..) {
            self.batcher.add_for_eyes(&self.objects, index, error_m(&self.objects.all()[index]), 0.0);
        }
        self.plan.blended = self.batcher.finish_in_order(&self.objects, &mut self.plan.draws);
        self.plan.stats.visible_objects = self.plan.draws.instances.len();
    }

    fn describe_frame(&mut self, scene: &Scene, sight: &Sight, eyes: &[Eye], size_px: UVec2) {
        let frame = &mut self.plan.frame;
        // Tiles start on multiples of 8 pixels, so that few waves straddle two.
        let tile_px = size_px.map(|side| side.div_ceil(BIN_TILES).next_multiple_of(8)).as_vec2();
        frame.tiles_per_px = tile_px.recip();
        for (index, eye) in eyes.iter().enumerate() {
            frame.clip_from_world[index] = eye.clip_from_world();
            frame.eye_from_world[index] = eye.world_from_eye.inverse().into();
            frame.eye_position[index] = eye.world_from_eye.translation.extend(1.0);
            frame.eye_tiles[index] = Vec4::from((eye.fov.top_left(), eye.fov.span() * tile_px / size_px.as_vec2()));
        }
        frame.head_position = sight.head.into();
        frame.ambient = scene.look.ambient * scene.look.exposure;
        frame.atlas_texels = self.shadows.atlas_texels() as f32;
        frame.uv_per_texel = frame.atlas_texels.recip();

        // The slices span the distances at which there are both lights and surfaces.
        let (mut near_m, mut far_m) = (f32::MAX, 0f32);
        for light in &self.plan.lights {
            let distance_m = sight.head.distance(Vec3A::from(light.position));
            let range_m = light.inverse_range_m2.sqrt().recip();
            // Depth is shorter than distance away from the eye's axis.
            (near_m, far_m) = (near_m.min(0.5 * (distance_m - range_m)), far_m.max(distance_m + range_m));
        }
        let far_m = far_m.min(self.objects.farthest_m(sight.head)).max(1.0);
        let near_m = near_m.clamp(0.4, 0.5 * far_m);
        frame.slices_per_octave = BIN_SLICES as f32 / (far_m / near_m).log2();
        frame.slice_at_one_m = -near_m.log2() * frame.slices_per_octave;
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
