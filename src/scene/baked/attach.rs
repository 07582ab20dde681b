//! Putting a bake into its scene.

use std::{path::Path, sync::Arc};

use super::{Bake, Unwrap, path_beside};
use crate::scene::{Mesh, Scene, exposure};

impl Scene {
    /// Attaches the bake beside `scene_file`, if there is one. One that cannot be shown leaves a warning instead.
    pub fn load_bake(&mut self, scene_file: &Path) {
        match Bake::read(self, &path_beside(scene_file)) {
            Ok(Some(bake)) => self.attach(bake),
            Ok(None) => {}
            Err(fault) => self
                .warnings
                .push(format!("{fault:#}, so no baked light is shown; run `vrlab bake` on the scene again")),
        }
    }

    /// Each unwrap becomes a mesh, which is instanced and simplified like any other. Objects keep their numbers.
    pub fn attach(&mut self, bake: Bake) {
        let lightmaps = &bake.lightmaps;
        // Where every copy has a lightmap, the first unwrap takes the place of the mesh itself.
        let mut is_taken = vec![false; self.meshes.len()];
        for (index, object) in self.objects.iter().enumerate() {
            is_taken[object.mesh] |= lightmaps.place(index).is_none();
        }
        let (mut mesh_of_unwrap, mut replacements) = (vec![None; lightmaps.unwraps.len()], Vec::new());
        for (index, object) in self.objects.iter_mut().enumerate() {
            let Some(place) = lightmaps.place(index) else { continue };
            object.mesh = *mesh_of_unwrap[place.unwrap].get_or_insert_with(|| {
                let unwrap = &lightmaps.unwraps[place.unwrap];
                if std::mem::replace(&mut is_taken[object.mesh], true) {
                    let mut copy = self.meshes[object.mesh].clone();
                    cut_apart(&mut copy, unwrap);
                    self.meshes.push(copy);
                    self.meshes.len() - 1
                } else {
                    replacements.push((object.mesh, unwrap));
                    object.mesh
                }
            });
        }
        replacements.into_iter().for_each(|(mesh, unwrap)| cut_apart(&mut self.meshes[mesh], unwrap));
        self.bake = Some(Arc::new(bake));
        exposure::lower_for_bake(self);
    }
}

fn cut_apart(mesh: &mut Mesh, unwrap: &Unwrap) {
    mesh.select_vertices(&unwrap.sources);
    mesh.indices.clone_from(&unwrap.indices);
    mesh.lightmap_uvs.clone_from(&unwrap.uvs);
}
