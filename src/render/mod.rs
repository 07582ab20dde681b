//! A scene on the GPU, and the passes of a frame.

mod baked;
mod bins;
mod forward;
mod geometry;
mod lettering;
mod materials;
mod overlay;
mod panel;
mod pipelines;
mod progress;
mod quality_bar;
mod rate_map;
mod shadow_atlas;
mod sidebar;
mod skin;
mod sky;
mod textures;
mod uploads;

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use glam::{UVec2, Vec2};

use self::{
    baked::BakedLight,
    bins::Bins,
    forward::Forward,
    geometry::Geometry,
    materials::Materials,
    pipelines::Workshop,
    shadow_atlas::{AtlasImages, ShadowAtlas},
    skin::{Skin, SkinBuffers},
    sky::SkyTexture,
    textures::Textures,
    uploads::Uploads,
};
pub use self::{
    panel::Panel,
    progress::Progress,
    quality_bar::{BarReading, QualityBar},
    sidebar::{Drawing, SidebarPainter},
};
use crate::{
    config::{Config, Foveation},
    gpu::{Bindings, Gpu, Image, Recorder},
    plan::{Eye, MeshDetail, Planner, Report, Stats},
    scene::{Pose, Scene},
};

/// What stays the same in all of a display's frames.
#[derive(Clone, Debug)]
pub struct TargetSpec {
    /// 8-bit sRGB.
    pub color_format: vk::Format,
    /// If the display wants depth. The frame is drawn in this format, and only `D32_SFLOAT` is precise far away.
    pub depth_format: Option<vk::Format>,
    /// The largest size that a frame may have.
    pub max_size_px: UVec2,
    /// One or two.
    pub eyes: u32,
}

/// Where one frame goes. The images have a layer for each eye. They arrive and are left in their attachment usage.
pub struct Target<'a> {
    pub color: &'a Image,
    pub depth: Option<&'a Image>,
    /// Drawn from the top left corner. Nothing outside it is touched.
    pub size_px: UVec2,
    pub eyes: &'a [Eye],
    /// For each eye, triangles that the lens hides, as corners on the plane one metre ahead of it.
    pub hidden_area: [&'a [Vec2]; 2],
}

/// Everything that one scene needs on the GPU. To show another, replace it whole.
pub struct Renderer {
    planner: Planner,
    uploads: Uploads,
    geometry: Geometry,
    materials: Materials,
    /// Absent where no mesh deforms.
    skin: Option<Skin>,
    shadow_atlas: ShadowAtlas,
    bins: Bins,
    forward: Forward,
    bindings: Bindings,
    _textures: Textures,
    _sky: SkyTexture,
    _baked: BakedLight,
}

impl Renderer {
    pub fn new(gpu: &Arc<Gpu>, scene: &Scene, config: &Config, spec: &TargetSpec) -> Result<Self> {
        Self::with_progress(gpu, scene, config, spec, &Progress::default())
    }

    pub fn with_progress(
        gpu: &Arc<Gpu>,
        scene: &Scene,
        config: &Config,
        spec: &TargetSpec,
        progress: &Progress,
    ) -> Result<Self> {
        let (materials, maps) = Materials::new(gpu, scene)?;
        let (textures, (meshes, indices)) =
            rayon::join(|| Textures::new(gpu, scene, &maps, config, progress), || MeshDetail::build(scene, config));
        let textures = textures?;
        let planner = Planner::new(scene, meshes, config)?;
        let geometry = Geometry::new(gpu, scene, &materials, &indices)?;
        let skin = SkinBuffers::new(gpu, scene, &geometry)?;
        let uploads = Uploads::new(gpu, &planner, spec.eyes)?;
        let sky = SkyTexture::new(gpu, scene)?;
        let baked = BakedLight::new(gpu, scene, &geometry)?;
        let atlas = AtlasImages::new(gpu, planner.atlas_texels())?;

        let mut resources = vec![geometry.binding(), materials.binding(), sky.binding()];
        resources.extend(textures.bindings().into_iter().chain(uploads.bindings()).chain(atlas.bindings()));
        resources.extend(skin.iter().flat_map(|skin| skin.bindings(&geometry)));
        resources.extend(baked.bindings());
        let bindings = Bindings::new(gpu, &resources)?;
        let workshop = Workshop::new(gpu, &bindings, scene, config, &materials, &planner);
        let (shadow_atlas, forward) =
            rayon::join(|| ShadowAtlas::new(&workshop, atlas), || Forward::new(&workshop, scene, config, spec));
        let (shadow_atlas, forward, bins) = (shadow_atlas?, forward?, Bins::new(&workshop)?);
        let skin = skin.map(|buffers| Skin::new(&workshop, buffers)).transpose()?;
        Ok(Self {
            planner,
            uploads,
            geometry,
            materials,
            skin,
            shadow_atlas,
            bins,
            forward,
            bindings,
            _textures: textures,
            _sky: sky,
            _baked: baked,
        })
    }

    /// Records one frame. It must be submitted: later frames build on its shadows.
    pub fn draw(&mut self, recorder: &mut Recorder, scene: &Scene, pose: &Pose, target: &Target) -> Result<()> {
        let plan = self.planner.plan(scene, pose, target.eyes, target.size_px);
        recorder.bind_resources(&self.bindings);
        recorder.pass("upload", |recorder| {
            self.forward.rate_map.iter_mut().try_for_each(|rates| rates.update(recorder, target))?;
            self.uploads.record(recorder, plan, target)
        })?;
        if let Some(skin) = &self.skin {
            recorder.pass("skin", |recorder| skin.record(recorder, &plan.deformed))?;
        }
        let meshes = geometry::Meshes { geometry: &self.geometry, materials: &self.materials, uploads: &self.uploads };
        recorder.pass("shadow atlas", |recorder| self.shadow_atlas.record(recorder, plan, &meshes));
        recorder.pass("light bins", |recorder| self.bins.record(recorder, plan, target.eyes.len()));
        self.forward.record(recorder, plan, &meshes, target);
        Ok(())
    }

    /// The foveation of the frames to come, unless the settings or the GPU rule it out.
    pub fn foveation(&mut self) -> Option<&mut Foveation> {
        self.forward.rate_map.as_mut().map(|rates| &mut rates.foveation)
    }

    /// Of the last frame.
    pub fn stats(&self) -> Stats {
        self.planner.last_plan().stats
    }

    /// Of the last frame, which had this scene and pose.
    pub fn report(&self, scene: &Scene, pose: &Pose) -> Report {
        self.planner.report(scene, pose)
    }

    /// The side of a light's shadow tiles in the last frame.
    pub fn tile_size_px(&self, light: usize) -> Option<u32> {
        self.planner.tile_size_px(light)
    }
}
