//! Rays against the scene's triangles.

use std::ops::Range;

use glam::{DAffine3, DVec2, DVec3, dvec3};
use vrlab::{
    plan::Eye,
    scene::{Pose, Scene},
};

/// Consecutive triangles that share a bounding sphere.
const CLUSTER_TRIANGLES: usize = 16;

pub struct Ray {
    pub origin: DVec3,
    /// Unit length.
    pub direction: DVec3,
}

impl Ray {
    /// `place` runs from 0 at the picture's top left to 1 at its bottom right.
    pub fn from_eye(eye: &Eye, place: DVec2) -> Self {
        let between = |from: f32, to: f32, share: f64| f64::from(from) * (1.0 - share) + f64::from(to) * share;
        let (x, y) = (between(eye.fov.left, eye.fov.right, place.x), between(eye.fov.up, eye.fov.down, place.y));
        let world_from_eye = eye.world_from_eye.as_daffine3();
        Self { origin: world_from_eye.translation, direction: (world_from_eye.matrix3 * dvec3(x, y, -1.0)).normalize() }
    }
}

pub struct Hit<'a> {
    pub object: usize,
    pub world_from_object: &'a DAffine3,
    pub vertices: [usize; 3],
    pub weights: DVec3,
    pub distance_m: f64,
    pub position: DVec3,
    pub is_front: bool,
}

pub struct Geometry {
    bodies: Vec<Body>,
}

struct Body {
    object: usize,
    world_from_object: DAffine3,
    bounds: Sphere,
    clusters: Vec<(Sphere, Vec<Triangle>)>,
}

#[derive(Clone)]
struct Triangle {
    vertices: [usize; 3],
    corners: [DVec3; 3],
}

struct Sphere {
    centre: DVec3,
    radius_squared: f64,
}

impl Geometry {
    pub fn new(scene: &Scene, pose: &Pose) -> Self {
        let body = |object: usize| {
            let world_from_object = pose.objects()[object]?.as_daffine3();
            let mesh = &scene.meshes[scene.objects[object].mesh];
            let triangle = |indices: &[u32; 3]| {
                let vertices = indices.map(|index| index as usize);
                let corners = vertices.map(|index| world_from_object.transform_point3(mesh.positions[index].into()));
                Triangle { vertices, corners }
            };
            let triangles: Vec<_> = mesh.indices.as_chunks().0.iter().map(triangle).collect();
            let clusters = triangles.chunks(CLUSTER_TRIANGLES).map(|part| (Sphere::around(part), part.to_vec()));
            Some(Body { object, world_from_object, bounds: Sphere::around(&triangles), clusters: clusters.collect() })
        };
        Self { bodies: (0..scene.objects.len()).filter_map(body).collect() }
    }

    /// Every hit on either side of a triangle, in no order.
    pub fn hits(&self, ray: &Ray, within_m: Range<f64>) -> impl Iterator<Item = Hit<'_>> {
        let hits = self.bodies.iter().filter(|body| body.bounds.meets(ray)).flat_map(move |body| {
            let clusters = body.clusters.iter().filter(|(bounds, _)| bounds.meets(ray));
            clusters.flat_map(|(_, triangles)| triangles).filter_map(move |triangle| body.hit(triangle, ray))
        });
        hits.filter(move |hit| within_m.contains(&hit.distance_m))
    }
}

impl Body {
    /// Möller and Trumbore's test.
    fn hit(&self, triangle: &Triangle, ray: &Ray) -> Option<Hit<'_>> {
        let [a, b, c] = triangle.corners;
        let normal = (b - a).cross(c - a);
        let facing = -ray.direction.dot(normal);
        let moment = (ray.origin - a).cross(ray.direction);
        let (u, v) = ((c - a).dot(moment) / facing, (a - b).dot(moment) / facing);
        let weights = dvec3(1.0 - u - v, u, v);
        (facing.abs() > 1e-14 && weights.min_element() >= -1e-12).then(|| {
            let distance_m = (ray.origin - a).dot(normal) / facing;
            let is_mirrored = self.world_from_object.matrix3.determinant() < 0.0;
            Hit {
                object: self.object,
                world_from_object: &self.world_from_object,
                vertices: triangle.vertices,
                weights,
                distance_m,
                position: ray.origin + distance_m * ray.direction,
                is_front: (facing > 0.0) != is_mirrored,
            }
        })
    }
}

impl Sphere {
    fn around(triangles: &[Triangle]) -> Self {
        let corners = || triangles.iter().flat_map(|triangle| triangle.corners);
        let centre = corners().sum::<DVec3>() / (3 * triangles.len()) as f64;
        Self { centre, radius_squared: corners().map(|corner| corner.distance_squared(centre)).fold(0.0, f64::max) }
    }

    fn meets(&self, ray: &Ray) -> bool {
        (self.centre - ray.origin).cross(ray.direction).length_squared() <= self.radius_squared
    }
}
