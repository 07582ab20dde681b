//! Casts rays at a scene's triangles. It knows geometry alone: a caller's filter says which hits count.

use std::time::Duration;

use glam::{Affine3A, Vec2, Vec3A};
use obvhs::{
    BvhBuildParams,
    bvh2::{Bvh2, builder::build_bvh2},
    cwbvh::{CwBvh, builder::build_cwbvh},
    ray::RayHit,
};
use rayon::prelude::*;

use super::{Aabb, Scene};

/// Each takes about 100 bytes. Beyond this, the largest sets of copies stay instances.
const MOST_MERGED_TRIANGLES: usize = 4_000_000;
/// Triangles overlap by this share of their size, so that rounding lets no ray through between two.
const OVERLAP: f32 = 1e-5;
/// The wide tree overlooks boxes that end within 0.0001 of a ray's origin, so its rays start this much earlier.
const RUN_UP: f32 = 2e-4;

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vec3A,
    /// Unit length.
    pub direction: Vec3A,
    /// May be infinite.
    pub reach_m: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub object: usize,
    /// Among its mesh's `triangle_indices`.
    pub triangle: usize,
    /// The weights of the triangle's second and third corners.
    pub barycentrics: Vec2,
    pub distance_m: f32,
    /// The side that a single-sided material does not show.
    pub is_back: bool,
}

/// Meshes are taken at rest. Lines and points are never hit.
pub struct Rays {
    /// In the world's space.
    merged: Shape,
    /// Empty for a mesh that no instance shows.
    shapes: Vec<Shape>,
    instances: Vec<Instance>,
    instance_of_object: Vec<Option<usize>>,
    tree: Bvh2,
}

struct Instance {
    object: usize,
    mesh: usize,
    object_from_world: Option<Affine3A>,
}

impl Rays {
    /// With a place for each object, as `Pose::objects` lists them. Quick to build, and any object can be placed anew.
    pub fn new(scene: &Scene, places: &[Option<Affine3A>]) -> Self {
        Self::build(scene, places, Shape::default(), (0..places.len()).collect())
    }

    /// Slower to build and quicker to cast at, as objects share one tree. They cannot be placed anew.
    pub fn fixed(scene: &Scene, places: &[Option<Affine3A>]) -> Self {
        let present = || (0..places.len()).filter(|&object| places[object].is_some());
        let mut triangles_of_mesh = vec![0; scene.meshes.len()];
        for mesh in present().map(|object| scene.objects[object].mesh) {
            triangles_of_mesh[mesh] += scene.meshes[mesh].triangle_indices().len();
        }
        let mut sizes = triangles_of_mesh.clone();
        sizes.sort_unstable();
        let mut total = 0;
        let too_many = sizes.into_iter().find(|size| {
            total += size;
            total > MOST_MERGED_TRIANGLES
        });
        let is_merged =
            |object: &usize| triangles_of_mesh[scene.objects[*object].mesh] < too_many.unwrap_or(usize::MAX);
        let (merged, instanced): (Vec<_>, Vec<_>) = present().partition(is_merged);
        let placed =
            |object: usize| triangles(scene, scene.objects[object].mesh, object, places[object].unwrap_or_default());
        let merged = Shape::new(merged.into_iter().flat_map(placed).collect(), BvhBuildParams::slow_build());
        Self::build(scene, places, merged, instanced)
    }

    fn build(scene: &Scene, places: &[Option<Affine3A>], merged: Shape, objects: Vec<usize>) -> Self {
        let mut is_shown = vec![false; scene.meshes.len()];
        objects.iter().for_each(|&object| is_shown[scene.objects[object].mesh] = true);
        let shape = |(mesh, is_shown)| match is_shown {
            true => Shape::new(triangles(scene, mesh, 0, Affine3A::IDENTITY).collect(), BvhBuildParams::fast_build()),
            false => Shape::default(),
        };
        let shapes: Vec<_> = is_shown.into_par_iter().enumerate().map(shape).collect();

        let (mut instances, mut boxes, mut instance_of_object) = (Vec::new(), Vec::new(), vec![None; places.len()]);
        for object in objects {
            let mesh = scene.objects[object].mesh;
            if !shapes[mesh].triangles.is_empty() {
                instance_of_object[object] = Some(instances.len());
                instances.push(Instance { object, mesh, object_from_world: places[object].and_then(inverse) });
                boxes.push(shapes[mesh].box_at(places[object].unwrap_or_default()));
            }
        }
        let mut tree = box_tree(&boxes);
        if !boxes.is_empty() {
            tree.init_primitives_to_nodes_if_uninit();
            tree.init_parents_if_uninit();
        }
        Self { merged, shapes, instances, instance_of_object, tree }
    }

    /// `None` takes the object away. It costs one walk up the tree, and allocates nothing.
    pub fn place(&mut self, object: usize, world_from_object: Option<Affine3A>) {
        let Some(index) = self.instance_of_object[object] else { return };
        let instance = &mut self.instances[index];
        instance.object_from_world = world_from_object.and_then(inverse);
        if let Some(place) = world_from_object {
            self.tree
                .resize_node(self.tree.primitives_to_nodes[index] as usize, self.shapes[instance.mesh].box_at(place));
        }
    }

    /// The nearest hit that `counts`, which is asked in no particular order.
    pub fn closest(&self, ray: Ray, counts: impl FnMut(&Hit) -> bool) -> Option<Hit> {
        self.cast::<false>(ray, counts)
    }

    pub fn any(&self, ray: Ray, counts: impl FnMut(&Hit) -> bool) -> bool {
        self.cast::<true>(ray, counts).is_some()
    }

    fn cast<const ANY: bool>(&self, mut ray: Ray, mut counts: impl FnMut(&Hit) -> bool) -> Option<Hit> {
        let mut found = self.merged.cast::<ANY>(ray, None, &mut counts);
        if self.instances.is_empty() || (ANY && found.is_some()) {
            return found;
        }
        ray.reach_m = found.map_or(ray.reach_m, |hit| hit.distance_m);
        let in_world = obvhs::ray::Ray::new(ray.origin, ray.direction, 0.0, ray.reach_m);
        let mut visit = |so_far: &obvhs::ray::Ray, leaf: usize| {
            let instance = &self.instances[self.tree.primitive_indices[leaf] as usize];
            let hit = instance.object_from_world.and_then(|object_from_world| {
                // The direction keeps the object's scale, so distances stay the world's.
                let origin = object_from_world.transform_point3a(ray.origin);
                let local = Ray { origin, direction: object_from_world.matrix3 * ray.direction, reach_m: so_far.tmax };
                self.shapes[instance.mesh].cast::<ANY>(local, Some(instance.object), &mut counts)
            });
            found = hit.or(found);
            hit.map_or(f32::INFINITY, |hit| hit.distance_m)
        };
        match ANY {
            true => self.tree.ray_traverse_miss(in_world, &mut visit),
            false => self.tree.ray_traverse(in_world, &mut RayHit::none(), &mut visit),
        };
        found
    }
}

/// A tree with one box in each leaf.
pub(crate) fn box_tree(boxes: &[obvhs::aabb::Aabb]) -> Bvh2 {
    let params = BvhBuildParams { max_prims_per_leaf: 1, ..BvhBuildParams::fast_build() };
    if boxes.is_empty() { Bvh2::default() } else { build_bvh2(boxes, params, &mut Duration::default()) }
}

/// An object that is scaled flat, as a plane may be, is given a little thickness.
fn inverse(mut place: Affine3A) -> Option<Affine3A> {
    for axis in 0..3 {
        if place.matrix3.col(axis) == Vec3A::ZERO {
            let across = place.matrix3.col((axis + 1) % 3).cross(place.matrix3.col((axis + 2) % 3));
            *place.matrix3.col_mut(axis) = across.normalize_or_zero() * 1e-5;
        }
    }
    Some(place.inverse()).filter(Affine3A::is_finite)
}

#[derive(Clone, Copy)]
struct Triangle {
    corner: Vec3A,
    edges: [Vec3A; 2],
    object: u32,
    index: u32,
    mirrored: bool,
}

fn triangles(scene: &Scene, mesh: usize, object: usize, place: Affine3A) -> impl Iterator<Item = Triangle> {
    let mirrored = place.matrix3.determinant() < 0.0;
    let triangles = scene.meshes[mesh].triangles().zip(0..).map(move |(corners, index)| {
        let [a, b, c] = corners.map(|corner| place.transform_point3a(corner.into()));
        Triangle { corner: a, edges: [b - a, c - a], object: object as u32, index, mirrored }
    });
    triangles.filter(|triangle| triangle.edges[0].cross(triangle.edges[1]) != Vec3A::ZERO)
}

impl Triangle {
    /// Möller and Trumbore's test. A ray in the triangle's plane gives NaN or infinity, and so fails it.
    #[inline(always)]
    fn hit(&self, ray: &Ray) -> Option<Hit> {
        let (across, from_corner) = (ray.direction.cross(self.edges[1]), ray.origin - self.corner);
        let (scale, turned) = (1.0 / self.edges[0].dot(across), from_corner.cross(self.edges[0]));
        let (u, v) = (from_corner.dot(across) * scale, ray.direction.dot(turned) * scale);
        let distance_m = self.edges[1].dot(turned) * scale;
        let is_within = (u >= -OVERLAP) & (v >= -OVERLAP) & (u + v <= 1.0 + OVERLAP);
        (is_within & (distance_m > 0.0) & (distance_m < ray.reach_m)).then(|| Hit {
            object: self.object as usize,
            triangle: self.index as usize,
            barycentrics: Vec2::new(u, v),
            distance_m,
            is_back: (scale < 0.0) != self.mirrored,
        })
    }

    fn bounds(&self) -> obvhs::aabb::Aabb {
        padded(Aabb::around([self.corner, self.corner + self.edges[0], self.corner + self.edges[1]]))
    }
}

/// Wide enough for the overlap, and for rounding in the test of the box.
fn padded(bounds: Aabb) -> obvhs::aabb::Aabb {
    let margin = (4.0 * OVERLAP * bounds.half_size() + 1e-6 * bounds.centre().abs()).max_element();
    obvhs::aabb::Aabb::new(bounds.min - margin, bounds.max + margin)
}

#[derive(Default)]
struct Shape {
    tree: CwBvh,
    /// In the order of the tree's leaves.
    triangles: Vec<Triangle>,
}

impl Shape {
    fn new(triangles: Vec<Triangle>, params: BvhBuildParams) -> Self {
        if triangles.is_empty() {
            return Self::default();
        }
        let boxes: Vec<_> = triangles.iter().map(Triangle::bounds).collect();
        let tree = build_cwbvh(&boxes, params, &mut Duration::default());
        Self { triangles: tree.primitive_indices.iter().map(|&index| triangles[index as usize]).collect(), tree }
    }

    fn box_at(&self, place: Affine3A) -> obvhs::aabb::Aabb {
        padded(Aabb { min: self.tree.total_aabb.min, max: self.tree.total_aabb.max }.transformed(&place))
    }

    fn cast<const ANY: bool>(
        &self,
        mut ray: Ray,
        object: Option<usize>,
        counts: &mut impl FnMut(&Hit) -> bool,
    ) -> Option<Hit> {
        if self.triangles.is_empty() {
            return None;
        }
        // The tree takes −0 for negative in one place and for positive in another. Adding zero makes it 0.
        let early =
            obvhs::ray::Ray::new(ray.origin - ray.direction * RUN_UP, ray.direction + 0.0, 0.0, ray.reach_m + RUN_UP);
        let mut found = None;
        let mut visit = |_: &obvhs::ray::Ray, leaf: usize| {
            let named = |hit: Hit| Hit { object: object.unwrap_or(hit.object), ..hit };
            let Some(hit) = self.triangles[leaf].hit(&ray).map(named).filter(&mut *counts) else {
                return f32::INFINITY;
            };
            (found, ray.reach_m) = (Some(hit), hit.distance_m);
            hit.distance_m + RUN_UP
        };
        match ANY {
            true => self.tree.ray_traverse_miss(early, &mut visit),
            false => self.tree.ray_traverse(early, &mut RayHit::none(), &mut visit),
        };
        found
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use glam::{DVec3, Quat, Vec3};

    use super::*;
    use crate::scene::{Mesh, Object, Topology};

    fn point(random: &mut Rng) -> Vec3 {
        Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0))
    }

    /// Stretched, and mirrored half of the time. One in eight is absent.
    fn place(random: &mut Rng) -> Option<Affine3A> {
        let (scale, turn) = (point(random), Quat::from_scaled_axis(3.0 * point(random)));
        let place = Affine3A::from_scale_rotation_translation(scale + scale.signum() * 0.3, turn, 3.0 * point(random));
        (random.u8(..8) > 0).then_some(place)
    }

    fn scene_of(meshes: Vec<Mesh>, objects: usize) -> Scene {
        let objects = (0..objects).map(|object| Object::new(0, object % meshes.len())).collect();
        Scene { meshes, objects, ..Scene::default() }
    }

    fn mesh(positions: Vec<Vec3>) -> Mesh {
        Mesh { indices: (0..positions.len() as u32).collect(), positions, ..Mesh::default() }
    }

    /// Distance, object, triangle and side, from each triangle's plane and edges in doubles.
    fn brute_force(scene: &Scene, places: &[Option<Affine3A>], ray: Ray) -> Vec<(f64, usize, usize, bool)> {
        let (origin, direction, mut hits) = (ray.origin.as_dvec3(), ray.direction.as_dvec3(), Vec::new());
        for (object, place) in places.iter().enumerate().filter_map(|(object, place)| Some((object, (*place)?))) {
            for (triangle, corners) in scene.meshes[scene.objects[object].mesh].triangles().enumerate() {
                let [a, b, c] = corners.map(|corner| place.transform_point3(corner).as_dvec3());
                let normal = (b - a).cross(c - a);
                let distance_m = normal.dot(a - origin) / normal.dot(direction);
                let is_left =
                    |(p, q): (DVec3, DVec3)| (q - p).cross(origin + direction * distance_m - p).dot(normal) >= 0.0;
                if (0.0..ray.reach_m.into()).contains(&distance_m) && [(a, b), (b, c), (c, a)].into_iter().all(is_left)
                {
                    let is_back = normal.dot(direction) * f64::from(place.matrix3.determinant()) > 0.0;
                    hits.push((distance_m, object, triangle, is_back));
                }
            }
        }
        hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        hits
    }

    fn compare(rays: &Rays, scene: &Scene, places: &[Option<Affine3A>], random: &mut Rng) {
        let mut hits = 0;
        for _ in 0..300 {
            let reach_m = if random.bool() { f32::INFINITY } else { 4.0 * random.f32() };
            let ray =
                Ray { origin: (3.0 * point(random)).into(), direction: point(random).normalize().into(), reach_m };
            let counts = |hit: &Hit| hit.triangle % 3 != 1;
            let expected = brute_force(scene, places, ray).into_iter().find(|hit| hit.2 % 3 != 1);
            let found = rays.closest(ray, counts);
            assert_eq!(rays.any(ray, counts), expected.is_some());
            assert_eq!(
                found.map(|hit| (hit.object, hit.triangle, hit.is_back)),
                expected.map(|hit| (hit.1, hit.2, hit.3))
            );
            let Some(Hit { object, triangle, barycentrics, distance_m, .. }) = found else { continue };
            let [a, b, c] = scene.meshes[scene.objects[object].mesh].triangles().nth(triangle).unwrap();
            let at = places[object].unwrap().transform_point3(a + (b - a) * barycentrics.x + (c - a) * barycentrics.y);
            assert!(at.distance((ray.origin + ray.direction * distance_m).into()) < 1e-3);
            hits += 1;
        }
        assert!(hits > 60, "only {hits} rays hit");
    }

    #[test]
    fn rays_hit_what_brute_force_hits_before_and_after_objects_move() {
        let random = &mut Rng::with_seed(1);
        let mut meshes = Vec::from([3, 30, 90, 6].map(|corners| mesh((0..corners).map(|_| point(random)).collect())));
        meshes[3].topology = Topology::Lines;
        let scene = scene_of(meshes, 60);
        let mut places: Vec<_> = scene.objects.iter().map(|_| place(random)).collect();
        compare(&Rays::fixed(&scene, &places), &scene, &places, random);
        let mut rays = Rays::new(&scene, &places);
        compare(&rays, &scene, &places, random);
        for object in (0..places.len()).filter(|object| object % 5 != 0) {
            places[object] = place(random);
            rays.place(object, places[object]);
        }
        compare(&rays, &scene, &places, random);
    }

    #[test]
    fn a_flattened_floor_is_hit_from_a_hair_above_and_along_its_diagonal() {
        let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [1.0, -1.0]];
        let scene = scene_of(vec![mesh(corners.map(|[x, z]| Vec3::new(x, 0.0, z)).into())], 1);
        let places = [Some(Affine3A::from_scale(Vec3::new(7.0, 0.0, 7.0)))];
        let random = &mut Rng::with_seed(2);
        for rays in [Rays::new(&scene, &places), Rays::fixed(&scene, &places)] {
            for height_m in [1e-5, 2.0].repeat(200) {
                let (target, direction) = (Vec3A::new(6.0, 0.0, 6.0) * random.f32(), point(random).with_y(-1.0));
                let direction = Vec3A::from(direction.normalize());
                let ray = Ray { origin: target - direction * height_m, direction, reach_m: 3.0 };
                assert!(rays.any(ray, |hit| !hit.is_back), "{ray:?}");
            }
            assert!(rays.any(Ray { origin: Vec3A::ONE, direction: -Vec3A::Y, reach_m: 3.0 }, |_| true));
        }
    }

    #[test]
    fn an_empty_scene_is_never_hit() {
        let ray = Ray { origin: Vec3A::ZERO, direction: Vec3A::X, reach_m: f32::INFINITY };
        assert!(!Rays::new(&Scene::default(), &[]).any(ray, |_| true));
        assert!(!Rays::fixed(&Scene::default(), &[]).any(ray, |_| true));
    }
}
