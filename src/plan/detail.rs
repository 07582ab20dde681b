//! Simpler versions of each mesh, and the choice among them. All versions share the mesh's vertices.

use std::ops::Range;

use meshopt::{SimplifyOptions, VertexDataAdapter};
use rayon::prelude::*;

use crate::{
    config::Config,
    scene::{Aabb, AlphaMode, Mesh, Scene},
};

const MOST_LEVELS: usize = 12;
/// Below this, a draw costs more than its triangles.
const FEWEST_TRIANGLES: usize = 24;

#[derive(Clone, Debug)]
pub struct Level {
    pub indices: Range<u32>,
    /// How far it strays from the full mesh, in the mesh's own space.
    pub error_m: f32,
}

/// Levels run from the full mesh to the simplest.
#[derive(Clone, Debug)]
pub struct MeshDetail {
    pub bounds: Aabb,
    pub for_eyes: Vec<Level>,
    /// These need keep only the shape, so they are simpler for the same error.
    pub for_shadows: Vec<Level>,
}

impl MeshDetail {
    /// The levels of all meshes, and the one list of indices that they refer to.
    pub fn build(scene: &Scene, config: &Config) -> (Vec<Self>, Vec<u32>) {
        let chains = scene.meshes.par_iter().map(|mesh| chains(mesh, scene.materials[mesh.material].alpha, config));
        let mut all_indices = Vec::new();
        let mut store = |chain: Chain| {
            let level = |(indices, error_m): (Vec<u32>, f32)| {
                let start = all_indices.len() as u32;
                all_indices.extend(indices);
                Level { indices: start..all_indices.len() as u32, error_m }
            };
            chain.into_iter().map(level).collect::<Vec<_>>()
        };
        let meshes = scene.meshes.iter().zip(chains.collect::<Vec<_>>()).map(|(mesh, (for_eyes, for_shadows))| {
            let for_eyes = store(for_eyes);
            let for_shadows = for_shadows.map_or_else(|| for_eyes.clone(), &mut store);
            Self { bounds: Aabb::around(mesh.positions.iter().copied()), for_eyes, for_shadows }
        });
        (meshes.collect(), all_indices)
    }
}

/// The simplest level that strays by less than `error_m`.
pub fn choose(levels: &[Level], error_m: f32) -> usize {
    levels[1..].iter().take_while(|level| level.error_m < error_m).count()
}

type Chain = Vec<(Vec<u32>, f32)>;

/// For the eyes, and for shadows where that differs.
fn chains(mesh: &Mesh, alpha: AlphaMode, config: &Config) -> (Chain, Option<Chain>) {
    if alpha == AlphaMode::Blend {
        // The order of its triangles shows.
        return (vec![(mesh.indices.clone(), 0.0)], None);
    }
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(&mesh.positions), size_of::<glam::Vec3>(), 0);
    let positions = positions.expect("the stride divides the data");
    let (simplify, options) = (!config.debug.reference, SimplifyOptions::ErrorAbsolute);

    let attributes = visible_attributes(mesh);
    let unlocked = vec![false; mesh.positions.len()];
    let for_eyes = chain(mesh, &mesh.indices, simplify && config.image.detail_error_px > 0.0, |indices, error| {
        let (values, stride, target) = (attributes.as_flattened(), size_of_val(&ATTRIBUTE_WEIGHTS), indices.len() / 2);
        meshopt::simplify_with_attributes_and_locks(
            indices,
            &positions,
            values,
            &ATTRIBUTE_WEIGHTS,
            stride,
            &unlocked,
            target,
            f32::MAX,
            options,
            Some(error),
        )
    });
    let for_shadows = (alpha == AlphaMode::Opaque).then(|| {
        let welded = meshopt::generate_shadow_indices(&mesh.indices, &positions);
        chain(mesh, &welded, simplify && config.shadows.adaptive, |indices, error| {
            meshopt::simplify(indices, &positions, indices.len() / 2, f32::MAX, options, Some(error))
        })
    });
    (for_eyes, for_shadows)
}

/// Normal, UV and colour.
const ATTRIBUTE_WEIGHTS: [f32; 8] = [0.25, 0.25, 0.25, 1.0, 1.0, 1.0, 1.0, 1.0];

fn visible_attributes(mesh: &Mesh) -> Vec<[f32; 8]> {
    let vertex = |(index, normal): (usize, &glam::Vec3)| {
        let uv = mesh.uvs[0].get(index).copied().unwrap_or_default();
        let color = mesh.colors.get(index).copied().unwrap_or_default();
        [normal.x, normal.y, normal.z, uv.x, uv.y, color.x, color.y, color.z]
    };
    mesh.normals.iter().enumerate().map(vertex).collect()
}

fn chain(mesh: &Mesh, full: &[u32], simplify: bool, halve: impl Fn(&[u32], &mut f32) -> Vec<u32>) -> Chain {
    let ordered = |indices: &[u32]| meshopt::optimize_vertex_cache(indices, mesh.positions.len());
    let mut levels = vec![(ordered(full), 0.0)];
    while simplify && levels.len() < MOST_LEVELS {
        let (indices, error_m) = &levels[levels.len() - 1];
        if indices.len() < 3 * FEWEST_TRIANGLES {
            break;
        }
        let mut further_m = 0.0;
        let simpler = halve(indices, &mut further_m);
        if simpler.is_empty() || simpler.len() > indices.len() * 7 / 8 {
            break;
        }
        levels.push((ordered(&simpler), error_m + further_m));
    }
    levels
}
