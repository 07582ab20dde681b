//! Whether a mesh is closed, and which way it faces.

use glam::{Vec3, Vec3A};
use meshopt::VertexDataAdapter;

use super::{Aabb, Mesh};

/// A smaller mesh that faces inwards is taken for an outline.
pub const SMALLEST_ROOM_M: Vec3A = Vec3A::new(1.0, 1.9, 1.0);

/// What an opaque mesh encloses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hull {
    /// Nothing that can be relied on.
    Open,
    /// Closed, and faces outwards.
    Solid,
    /// Closed, and faces inwards: a room, a cartoon's outline, or a mistake.
    InsideOut,
}

impl Mesh {
    pub fn hull(&self) -> Hull {
        let snapped = snapped_positions(self, &Aabb::around(self.positions.iter().copied()));
        hull(&meshopt::generate_shadow_indices(self.triangle_indices().as_flattened(), &adapter(&snapped)), &snapped)
    }
}

pub fn adapter(positions: &[Vec3]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0).expect("the stride divides the data")
}

/// The simplifier joins only equal positions, and the two sides of a seam often differ by rounding.
pub fn snapped_positions(mesh: &Mesh, bounds: &Aabb) -> Vec<Vec3> {
    let step_m = (bounds.half_size().max_element() / (1 << 20) as f32).max(f32::MIN_POSITIVE);
    let corner = Vec3::from(bounds.min);
    mesh.positions.iter().map(|&position| ((position - corner) / step_m + 0.3).floor() * step_m).collect()
}

/// A mesh is closed if each edge is run as often one way as the other.
pub fn hull(welded: &[u32], positions: &[Vec3]) -> Hull {
    let triangles = welded.as_chunks::<3>().0;
    let edges = triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).filter(|(from, to)| from != to);
    let (mut rising, falling): (Vec<_>, Vec<_>) = edges.partition(|(from, to)| from < to);
    let mut falling: Vec<_> = falling.into_iter().map(|(from, to)| (to, from)).collect();
    rising.sort_unstable();
    falling.sort_unstable();
    let volume = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize].as_dvec3());
        a.dot(b.cross(c))
    };
    match (rising == falling).then(|| triangles.iter().map(volume).sum::<f64>()) {
        Some(volume) if volume > 0.0 => Hull::Solid,
        Some(volume) if volume < 0.0 => Hull::InsideOut,
        _ => Hull::Open,
    }
}
