//! What controllers bring into a scene: their own shapes, the teleport's arc, marks on lights, and the torch.
//!
//! They are ordinary objects and an ordinary spot, at the ends of the scene's lists. They are absent at rest.

use std::{f32::consts::FRAC_PI_2, ops::Range};

use glam::{Affine3A, Quat, Vec3};

use super::{Light, LightKind, MAX_LIGHTS, Material, Mesh, Object, Scene, Shadow, file::ShapeKind, shading};

pub const ARC_SEGMENTS: usize = 24;
const LIGHT_MARKS: usize = 24;
/// At exposure 1. It shows a white wall 3.6 m away at full brightness.
const TORCH_CD: f32 = 40.0;

/// Numbers of objects. Pairs are left and right. Rods and rings are 1 m across, with Y as their axis.
#[derive(Clone, Debug)]
pub struct Props {
    /// Each lies wholly behind its origin, so that it cannot shadow a torch there.
    pub controllers: Range<usize>,
    pub pointers: Range<usize>,
    /// Rods for an arc that has a landing place, and for one that has none.
    pub good_arc: Range<usize>,
    pub bad_arc: Range<usize>,
    pub landing_ring: usize,
    pub light_marks: Range<usize>,
    /// For the light that each hand holds or would pick up.
    pub chosen_marks: Range<usize>,
    pub torch_glow: usize,
    /// The number of a light. A scene that is at the limit has no room for it.
    pub torch: Option<usize>,
    own: Lengths,
}

#[derive(Clone, Debug)]
struct Lengths {
    nodes: usize,
    objects: usize,
    lights: usize,
    meshes: usize,
    materials: usize,
}

impl Scene {
    /// How many of the objects are not props.
    pub fn own_object_count(&self) -> usize {
        self.props.as_ref().map_or(self.objects.len(), |props| props.own.objects)
    }

    pub fn remove_props(&mut self) {
        let Some(Props { own, .. }) = self.props.take() else { return };
        self.nodes.truncate(own.nodes);
        self.objects.truncate(own.objects);
        self.lights.truncate(own.lights);
        self.meshes.truncate(own.meshes);
        self.materials.truncate(own.materials);
    }

    pub fn add_props(&mut self) {
        self.remove_props();
        let own = Lengths {
            nodes: self.nodes.len(),
            objects: self.objects.len(),
            lights: self.lights.len(),
            meshes: self.meshes.len(),
            materials: self.materials.len(),
        };
        let node = self.add_node(None, Affine3A::IDENTITY);
        let plastic = Material {
            base_color: Vec3::splat(0.25).extend(1.0),
            metallic: 0.0,
            roughness: 0.6,
            // Just enough to find it in the dark.
            emissive: Vec3::new(0.035, 0.045, 0.075) / self.look.exposure,
            ..Material::default()
        };
        let controllers = self.add_copies(node, controller(), plastic, 2);
        let mut glowing = |shape: ShapeKind, color: [f32; 3], count| {
            let material = Material { base_color: Vec3::from(color).extend(1.0), unlit: true, ..Material::default() };
            self.add_copies(node, shape.mesh(0), material, count)
        };
        let (cyan, red, yellow, white) = ([0.0, 0.8, 1.0], [1.0, 0.05, 0.02], [1.0, 0.7, 0.0], [1.0; 3]);
        self.props = Some(Props {
            controllers,
            pointers: glowing(ShapeKind::Cylinder, yellow, 2),
            good_arc: glowing(ShapeKind::Cylinder, cyan, ARC_SEGMENTS),
            bad_arc: glowing(ShapeKind::Cylinder, red, ARC_SEGMENTS),
            landing_ring: glowing(ShapeKind::Ring, cyan, 1).start,
            light_marks: glowing(ShapeKind::Ring, white, LIGHT_MARKS),
            chosen_marks: glowing(ShapeKind::Ring, yellow, 2),
            torch_glow: glowing(ShapeKind::Cylinder, white, 1).start,
            torch: self.add_torch(node),
            own,
        });
    }

    fn add_copies(&mut self, node: usize, mut mesh: Mesh, material: Material, count: usize) -> Range<usize> {
        let is_solid = !material.unlit;
        let object =
            Object { casts_shadows: is_solid, receives_shadows: is_solid, ..Object::new(node, self.meshes.len()) };
        mesh.material = self.materials.len();
        shading::complete(&mut mesh, None);
        self.materials.push(material);
        self.meshes.push(mesh);
        self.objects.extend(std::iter::repeat_n(object, count));
        self.objects.len() - count..self.objects.len()
    }

    fn add_torch(&mut self, node: usize) -> Option<usize> {
        (self.lights.len() < MAX_LIGHTS).then(|| {
            self.lights.push(Light {
                name: "torch".into(),
                node,
                kind: LightKind::Spot { range_m: 20.0, inner_rad: 14f32.to_radians(), outer_rad: 26f32.to_radians() },
                intensity: Vec3::new(1.0, 0.95, 0.85) * TORCH_CD / self.look.exposure,
                shadow: Some(Shadow::default()),
            });
            self.lights.len() - 1
        })
    }
}

/// A barrel along the line of aim, and a handle that slopes down from it as those of real controllers do.
fn controller() -> Mesh {
    let (level, sloping) = (Quat::from_rotation_x(FRAC_PI_2), Quat::from_rotation_x(FRAC_PI_2 + 0.65));
    let parts = [
        (ShapeKind::Cylinder, Vec3::new(0.044, 0.04, 0.044), level, Vec3::new(0.0, 0.0, 0.022)),
        (ShapeKind::Sphere, Vec3::new(0.044, 0.07, 0.044), level, Vec3::new(0.0, 0.0, 0.042)),
        (ShapeKind::Cylinder, Vec3::new(0.03, 0.1, 0.03), sloping, Vec3::new(0.0, -0.03, 0.085)),
        (ShapeKind::Sphere, Vec3::splat(0.03), sloping, Vec3::new(0.0, -0.0603, 0.1248)),
    ];
    let mut whole = Mesh::default();
    for (shape, size_m, turn, centre) in parts {
        let mut part = shape.mesh(0);
        part.transform_vertices(|_| Affine3A::from_scale_rotation_translation(size_m, turn, centre));
        whole.indices.extend(part.indices.iter().map(|index| index + whole.positions.len() as u32));
        whole.positions.append(&mut part.positions);
        whole.normals.append(&mut part.normals);
    }
    whole
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Pose;

    #[test]
    fn props_are_absent_at_rest_and_leave_no_trace() {
        let mut scene = Scene::demo();
        let (before, rest) = (format!("{scene:?}"), Pose::at_rest(&scene));
        scene.add_props();
        scene.add_props();
        let pose = Pose::at_rest(&scene);
        assert!(pose.objects().iter().flatten().eq(rest.objects().iter().flatten()));
        assert!(pose.lights().iter().flatten().eq(rest.lights().iter().flatten()));
        assert_eq!((pose.movers(), pose.lights().len()), (rest.movers(), rest.lights().len() + 1));
        scene.remove_props();
        assert!(format!("{scene:?}") == before);
    }

    #[test]
    fn the_torch_follows_the_exposure_and_keeps_to_the_limit() {
        let mut scene = Scene::default();
        for exposure in [1e-6, 1.0, 1e4] {
            scene.look.exposure = exposure;
            scene.add_props();
            assert!((scene.lights[0].intensity.x * exposure - TORCH_CD).abs() < 1e-3);
        }
        let light = scene.lights[0].clone();
        for (count, torch) in [(MAX_LIGHTS - 1, Some(MAX_LIGHTS - 1)), (MAX_LIGHTS, None)] {
            scene.remove_props();
            scene.lights = vec![light.clone(); count];
            scene.add_props();
            assert_eq!((scene.props.as_ref().unwrap().torch, scene.lights.len()), (torch, MAX_LIGHTS));
        }
    }

    #[test]
    fn a_controller_lies_behind_its_torch() {
        assert!(controller().positions.iter().all(|position| position.z > 0.0));
    }
}
