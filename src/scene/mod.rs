//! The world as plain data. Units are metres, +Y is up, and things face −Z, as in glTF.

mod bounds;
mod light;
mod material;
mod mesh;
mod pose;

pub use bounds::Aabb;
pub use light::{Light, LightKind, MAX_LIGHTS, MAX_SUNS, Shadow};
pub use material::{AlphaMode, Filter, Image, Map, Material, Sampler, Wrap};
pub use mesh::Mesh;
pub use pose::Pose;

use glam::{Affine3A, Vec3};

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
    pub look: Look,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub parent: Option<usize>,
    pub parent_from_node: Affine3A,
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
