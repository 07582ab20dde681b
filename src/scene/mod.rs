//! The world as plain data. Units are metres, +Y is up, and things face −Z, as in glTF.

pub mod baked;
mod bounds;
mod census;
mod deformation;
mod draft;
mod exposure;
mod file;
mod fog;
mod gltf;
pub mod hull;
mod image_file;
mod keys;
mod ktx2;
mod light;
mod limits;
mod material;
mod mesh;
mod motion;
mod pose;
mod props;
pub mod rays;
mod shading;
mod sky;
pub mod srgb;
mod start;
mod survey;
mod values;

pub use bounds::Aabb;
pub use deformation::{BindVertex, Deformation, Extents, Influence, Joint, Offset, Posture};
#[cfg(test)]
pub(crate) use file::SceneFile;
pub use file::{LightName, scene_file_around};
pub use fog::{Fog, GradientFog, HeightFog, MAX_FOG_COLORS};
pub use hull::{Hull, SMALLEST_ROOM_M};
pub use image_file::Image;
pub use light::{Incident, Light, LightKind, MAX_LIGHTS, MAX_SUNS, Shadow};
pub use material::{
    AlphaMode, Blending, Clearcoat, Detail, Filter, Map, Material, Sampler, Specular, SpecularMode, WorldAligned, Wrap,
};
pub use mesh::{Mesh, Topology};
pub use motion::{Interpolation, Motion, Track};
pub use pose::Pose;
pub use props::{ARC_SEGMENTS, Props};
pub use sky::{BLURRED_LEVELS, Cube, Sky};

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{Affine3A, EulerRot, Quat, Vec3};

use crate::config::toml_file::TomlFile;
use motion::Playing;

/// How far the eyes of someone standing are above the floor.
pub const EYE_HEIGHT_M: f32 = 1.6;

/// Everything that a scene file describes. A loaded scene has only valid indices and finite numbers.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    pub objects: Vec<Object>,
    pub lights: Vec<Light>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    /// The node that the viewer starts at. Without one, the origin.
    pub head: Option<usize>,
    pub cameras: Vec<Camera>,
    /// Only while a headset shows the scene.
    pub props: Option<Props>,
    pub look: Look,
    /// Its light adds to the look's ambient light.
    pub sky: Option<Sky>,
    pub fog: Fog,
    /// Those that the file asks for. They show once they are baked.
    pub reflection_probes: Vec<baked::ReflectionProbe>,
    /// Set by `attach`. It takes the place of the sky's and the ambient light.
    pub bake: Option<Arc<baked::Bake>>,
    /// At most one for each node.
    pub motions: Vec<Motion>,
    pub undrawn: Vec<Undrawn>,
    /// The file has no lights, and the only one here was added to show it by.
    pub has_default_sun: bool,
    /// The file gives no exposure.
    pub has_open_exposure: bool,
    /// The lights whose range follows the exposure, in rising order.
    pub unranged_lights: Vec<usize>,
    pub warnings: Vec<String>,
    /// What loading chose where the file left it open, and the key that would set it.
    pub notes: Vec<String>,
}

impl Scene {
    /// Reads a scene file if the name ends in `.toml`, and otherwise glTF or GLB.
    pub fn load(path: &Path) -> Result<Self> {
        let draft = if Self::is_scene_file(path) {
            file::import(path, &TomlFile::read(path)?)?
        } else {
            gltf::import(path, None, &Playing::All)?
        };
        let scene = draft.finish().with_context(|| path.display().to_string())?;
        scene.notes.iter().for_each(|note| log::info!("{note}"));
        Ok(scene)
    }

    pub fn is_scene_file(path: &Path) -> bool {
        path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("toml"))
    }

    pub fn demo() -> Self {
        let source = TomlFile::parse("demo.toml".into(), include_str!("../../scenes/demo.toml").into());
        let loaded = source.and_then(|source| file::import(Path::new(""), &source)?.finish());
        let mut scene = loaded.expect("the embedded demo is valid");
        match baked::Bake::decode(&scene, include_bytes!("../../scenes/demo.toml.bake")) {
            Ok(bake) => scene.attach(bake),
            Err(fault) => scene.warnings.push(format!("the demo's bake {fault}; scenes/demo.toml says how to make it")),
        }
        scene
    }

    /// With no animation playing.
    pub fn world_from_nodes(&self) -> Vec<Affine3A> {
        let mut world_from_node: Vec<Affine3A> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let world_from_parent = node.parent.map_or(Affine3A::IDENTITY, |parent| world_from_node[parent]);
            world_from_node.push(world_from_parent * node.parent_from_node);
        }
        world_from_node
    }

    /// For each node, whether it or one above it has a motion.
    fn animated_nodes(&self) -> Vec<bool> {
        let mut is_animated = vec![false; self.nodes.len()];
        self.motions.iter().for_each(|motion| is_animated[motion.node] = true);
        for (index, node) in self.nodes.iter().enumerate() {
            is_animated[index] |= node.parent.is_some_and(|parent| is_animated[parent]);
        }
        is_animated
    }

    /// Zero if the object casts no shadow.
    pub fn caster_layers(&self, object: &Object) -> u32 {
        let mesh = &self.meshes[object.mesh];
        let blocks_light =
            mesh.topology == Topology::Triangles && self.materials[mesh.material].alpha != AlphaMode::Blend;
        if object.casts_shadows && blocks_light { object.layers } else { 0 }
    }

    pub fn add_node(&mut self, parent: Option<usize>, parent_from_node: Affine3A) -> usize {
        self.nodes.push(Node { parent, parent_from_node });
        self.nodes.len() - 1
    }
}

/// Turns −Z towards `direction`, without roll.
fn aim(direction: Vec3) -> Quat {
    let Vec3 { x, y, z } = direction;
    // Subtracting from zero avoids −0, which would turn a vertical direction half way round.
    Quat::from_euler(EulerRot::YXZ, (0.0 - x).atan2(0.0 - z), y.atan2(x.hypot(z)), 0.0)
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub parent: Option<usize>,
    pub parent_from_node: Affine3A,
}

/// A place that a button takes the viewer to.
#[derive(Clone, Debug)]
pub struct Camera {
    pub name: String,
    pub node: usize,
}

/// One placed copy of a mesh.
#[derive(Clone, Debug)]
pub struct Object {
    pub node: usize,
    pub mesh: usize,
    pub casts_shadows: bool,
    pub receives_shadows: bool,
    /// Bit mask. The object shadows a light whose `caster_layers` shares a bit with it.
    pub layers: u32,
}

impl Object {
    pub fn new(node: usize, mesh: usize) -> Self {
        Self { node, mesh, casts_shadows: true, receives_shadows: true, layers: 1 }
    }
}

/// A hidden mesh, or too few vertices for a triangle or a line: part of the scene's bounds and counts, but never drawn.
#[derive(Clone, Debug)]
pub struct Undrawn {
    pub node: usize,
    pub positions: Arc<[Vec3]>,
    pub triangles: usize,
}

#[derive(Clone, Debug)]
pub struct Look {
    /// Multiplies radiance before tone mapping.
    pub exposure: f32,
    /// Uniform radiance from all directions, in cd/m².
    pub ambient: Vec3,
    /// Linear colour, written as it is.
    pub background: Vec3,
}

impl Default for Look {
    fn default() -> Self {
        Self { exposure: 1.0, ambient: Vec3::ZERO, background: Vec3::ZERO }
    }
}
