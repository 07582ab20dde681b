//! The scene as something to stand on and to bump into.

use glam::{Affine3A, Vec3A};

use crate::scene::{
    AlphaMode, Blending, Pose, Scene,
    rays::{Ray, Rays},
};

/// The highest step that one can take.
pub const STEP_M: f32 = 0.45;
/// How far a head stays from walls.
pub const BODY_RADIUS_M: f32 = 0.2;
/// The cosine of the steepest slope that one can stand on.
const LEAST_UPRIGHT: f32 = 0.7;
/// A point that was put on the floor must not fall through it by a rounding error.
const TOLERANCE_M: f32 = 1e-3;

/// The default has nothing in it.
pub struct Ground {
    rays: Rays,
    /// Where `rays` has each object.
    places: Vec<Option<Affine3A>>,
}

/// The ground at one pose.
pub struct Surfaces<'a> {
    ground: &'a Ground,
    scene: &'a Scene,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub point: Vec3A,
    /// On the side that the ray came from.
    pub normal: Vec3A,
}

impl Default for Ground {
    fn default() -> Self {
        Self::new(&Scene::default())
    }
}

impl Ground {
    pub fn new(scene: &Scene) -> Self {
        let places = Pose::at_rest(scene).objects()[..scene.own_object_count()].to_vec();
        Self { rays: Rays::new(scene, &places), places }
    }

    /// Catches up with what has moved, so a frame that does not ask pays nothing.
    pub fn at<'a>(&'a mut self, scene: &'a Scene, pose: &Pose) -> Surfaces<'a> {
        for &object in pose.movers() {
            let now = pose.objects()[object];
            if let Some(place) = self.places.get_mut(object).filter(|place| **place != now) {
                *place = now;
                self.rays.place(object, now);
            }
        }
        Surfaces { ground: self, scene }
    }
}

impl Surfaces<'_> {
    /// The first surface on the way, from either side.
    pub fn hit(&self, from: Vec3A, to: Vec3A) -> Option<Hit> {
        let (direction, length_m) = (to - from).normalize_and_length();
        // Each leg of a path reaches a little into the next, so that no surface slips between two.
        (length_m > 0.0).then(|| self.cast(from, direction, length_m + TOLERANCE_M))?
    }

    /// The first surface straight below, if it is near enough and one can stand on it.
    pub fn floor_within(&self, point: Vec3A, depth_m: f32) -> Option<Vec3A> {
        self.cast(point, Vec3A::NEG_Y, depth_m).filter(Hit::is_floor).map(|hit| hit.point)
    }

    /// The height of the first surface straight below, however far and steep.
    pub fn height_beneath(&self, point: Vec3A) -> Option<f32> {
        self.cast(point + Vec3A::Y * TOLERANCE_M, Vec3A::NEG_Y, f32::INFINITY).map(|hit| hit.point.y)
    }

    fn cast(&self, origin: Vec3A, direction: Vec3A, reach_m: f32) -> Option<Hit> {
        let Self { ground, scene } = self;
        let hit = ground.rays.closest(Ray { origin, direction, reach_m }, |hit| self.is_solid(hit.object))?;
        let (mesh, place) = (&scene.meshes[scene.objects[hit.object].mesh], ground.places[hit.object]?);
        let [a, b, c] = mesh.triangle_indices()[hit.triangle].map(|index| mesh.positions[index as usize]);
        let normal = place.transform_vector3(b - a).cross(place.transform_vector3(c - a));
        let normal = Vec3A::from(normal).normalize_or(-direction);
        Some(Hit { point: origin + direction * hit.distance_m, normal: normal * -normal.dot(direction).signum() })
    }

    /// A glow is not, and nor is a figure, which is seldom where its mesh rests.
    fn is_solid(&self, object: usize) -> bool {
        let mesh = &self.scene.meshes[self.scene.objects[object].mesh];
        let material = &self.scene.materials[mesh.material];
        let is_glow = material.alpha == AlphaMode::Blend && material.blending == Blending::Additive;
        !is_glow && mesh.deformation.as_ref().is_none_or(|deformation| deformation.joints.is_empty())
    }
}

impl Hit {
    pub fn is_floor(&self) -> bool {
        self.normal.y >= LEAST_UPRIGHT
    }
}
