//! Finding the floor beneath a point.

use glam::{Vec3A, Vec3Swizzles};

use crate::scene::{Aabb, Pose, Scene};

/// A point that was put on the floor must not fall through it by a rounding error.
const TOLERANCE_M: f32 = 1e-3;

/// The height of the highest surface straight below `point`.
pub fn floor_beneath(point: Vec3A, scene: &Scene, pose: &Pose) -> Option<f32> {
    let bounds: Vec<_> = scene.meshes.iter().map(|mesh| Aabb::around(mesh.positions.iter().copied())).collect();
    let placed = scene.objects.iter().zip(pose.objects()).filter_map(|(object, at)| Some((object.mesh, (*at)?)));
    let in_line = placed.filter(|(mesh, world_from_object)| {
        let Aabb { min, max } = bounds[*mesh].transformed(world_from_object);
        point.xz().cmpge(min.xz()).all() && point.xz().cmple(max.xz()).all()
    });
    let heights = in_line.flat_map(|(mesh, world_from_object)| {
        let mesh = &scene.meshes[mesh];
        let corner = move |index: u32| world_from_object.transform_point3a(mesh.positions[index as usize].into());
        mesh.triangle_indices().iter().filter_map(move |triangle| height_at(point, triangle.map(corner)))
    });
    heights.filter(|&height| height <= point.y + TOLERANCE_M).reduce(f32::max)
}

/// Where the vertical line through `point` meets a triangle. A wall's weights are not finite, so it never does.
fn height_at(point: Vec3A, corners: [Vec3A; 3]) -> Option<f32> {
    let [a, b, c] = corners.map(|corner| (corner - point).xz());
    let areas = Vec3A::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    let weights = areas / areas.element_sum();
    let is_inside = weights.is_finite() && weights.min_element() >= 0.0;
    is_inside.then(|| weights.dot(Vec3A::from_array(corners.map(|corner| corner.y))))
}
