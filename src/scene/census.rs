//! How much a scene holds and how far it reaches, with no animation playing.

use glam::{Affine3A, Vec3};

use super::{Aabb, Light, Scene};

impl Scene {
    /// Every copy counts, hidden ones too.
    pub fn triangle_count(&self) -> u64 {
        let drawn = self.objects.iter().map(|object| self.meshes[object.mesh].triangle_indices().len());
        drawn.chain(self.undrawn.iter().map(|undrawn| undrawn.triangles)).map(|count| count as u64).sum()
    }

    /// The lights that the file has.
    pub fn own_lights(&self) -> &[Light] {
        if self.has_default_sun { &[] } else { &self.lights }
    }

    /// The tight box around all vertices, those of hidden nodes included.
    pub fn bounds(&self) -> Aabb {
        let world_from_node = self.world_from_nodes();
        let around = |positions: &[Vec3], world_from_mesh: &Affine3A| {
            Aabb::around(positions.iter().map(|&position| world_from_mesh.transform_point3a(position.into())))
        };
        let undrawn = self.undrawn.iter().map(|undrawn| around(&undrawn.positions, &world_from_node[undrawn.node]));
        let mut bounds = undrawn.fold(Aabb::EMPTY, Aabb::union);
        for (object, loose) in self.objects.iter().zip(self.object_bounds(&world_from_node)) {
            // Most objects lie inside the box so far, and need no visit to their vertices.
            if bounds.union(loose) != bounds {
                bounds = bounds.union(around(&self.meshes[object.mesh].positions, &world_from_node[object.node]));
            }
        }
        bounds
    }

    /// A loose box in the world for each object.
    pub(super) fn object_bounds(&self, world_from_node: &[Affine3A]) -> Vec<Aabb> {
        let of_mesh: Vec<_> = self.meshes.iter().map(|mesh| Aabb::around(mesh.positions.iter().copied())).collect();
        self.objects.iter().map(|object| of_mesh[object.mesh].transformed(&world_from_node[object.node])).collect()
    }
}
