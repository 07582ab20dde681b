//! Simpler versions of each mesh, and the choice among them. All versions share the mesh's vertices.

use std::ops::Range;

use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};
use rayon::prelude::*;

use crate::{
    config::Config,
    scene::{
        Aabb, AlphaMode, Hull, Mesh, Scene, Topology,
        hull::{adapter, hull, snapped_positions},
    },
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
    /// Follows the shape of a mesh that deforms.
    pub bounds: Aabb,
    pub for_eyes: Vec<Level>,
    /// These need keep only the shape, so they are simpler for the same error.
    pub for_shadows: Vec<Level>,
    pub hull: Hull,
}

impl MeshDetail {
    /// The levels of all meshes, and the one list of indices that they refer to.
    pub fn build(scene: &Scene, config: &Config) -> (Vec<Self>, Vec<u32>) {
        let built = scene.meshes.par_iter().map(|mesh| Self::of(mesh, scene.materials[mesh.material].alpha, config));
        let (mut meshes, indices): (Vec<_>, Vec<_>) = built.unzip();
        let mut first = 0;
        for (mesh, indices) in meshes.iter_mut().zip(&indices) {
            for level in mesh.for_eyes.iter_mut().chain(&mut mesh.for_shadows) {
                level.indices = first + level.indices.start..first + level.indices.end;
            }
            first += indices.len() as u32;
        }
        (meshes, indices.concat())
    }

    fn of(mesh: &Mesh, alpha: AlphaMode, config: &Config) -> (Self, Vec<u32>) {
        let bounds = Aabb::around(mesh.positions.iter().copied());
        let snapped = snapped_positions(mesh, &bounds);
        let positions = || adapter(&snapped);
        // What is flat or touches at rest need not stay so.
        let is_rigid = mesh.deformation.is_none();
        let simplify = !config.debug.reference && is_rigid;
        let has_faces = mesh.topology == Topology::Triangles;
        let for_eyes = || match alpha {
            // The order of its triangles shows.
            AlphaMode::Blend => vec![(mesh.indices.clone(), 0.0)],
            _ if !has_faces => vec![(mesh.indices.clone(), 0.0)],
            _ => chain_for_eyes(mesh, &positions(), simplify && config.image.detail_error_px > 0.0),
        };
        let for_shadows = || {
            let positions = positions();
            let welded = meshopt::generate_shadow_indices(&mesh.indices, &positions);
            let halve = |indices: &[u32], error_m: &mut f32| {
                meshopt::simplify(indices, &positions, indices.len() / 2, f32::MAX, ABSOLUTE, Some(error_m))
            };
            let full = if is_rigid { &welded } else { &mesh.indices };
            let hull = Some(hull(&welded, &snapped)).filter(|&hull| is_rigid || hull != Hull::Solid);
            (chain(mesh, full, simplify && config.shadows.adaptive, halve), hull.unwrap_or(Hull::Open))
        };
        // A masked mesh needs its UVs in shadows too.
        let (for_eyes, for_shadows) =
            rayon::join(for_eyes, || (has_faces && alpha == AlphaMode::Opaque).then(for_shadows));

        let mut indices = Vec::new();
        let mut store = |chain: Chain| -> Vec<Level> {
            let level = |(level_indices, error_m): (Vec<u32>, f32)| {
                let start = indices.len() as u32;
                indices.extend(level_indices);
                Level { indices: start..indices.len() as u32, error_m }
            };
            chain.into_iter().map(level).collect()
        };
        let for_eyes = store(for_eyes);
        let (for_shadows, hull) =
            for_shadows.map_or((for_eyes.clone(), Hull::Open), |(chain, hull)| (store(chain), hull));
        (Self { bounds, for_eyes, for_shadows, hull }, indices)
    }
}

/// The simplest level that strays by less than `error_m`.
pub fn choose(levels: &[Level], error_m: f32) -> usize {
    levels[1..].iter().take_while(|level| level.error_m < error_m).count()
}

type Chain = Vec<(Vec<u32>, f32)>;

const ABSOLUTE: SimplifyOptions = SimplifyOptions::ErrorAbsolute;

fn chain_for_eyes(mesh: &Mesh, positions: &VertexDataAdapter, simplify: bool) -> Chain {
    let (attributes, unlocked) = (visible_attributes(mesh), vec![false; mesh.positions.len()]);
    chain(mesh, &mesh.indices, simplify, |indices, error_m| {
        meshopt::simplify_with_attributes_and_locks(
            indices,
            positions,
            attributes.as_flattened(),
            &ATTRIBUTE_WEIGHTS,
            size_of_val(&ATTRIBUTE_WEIGHTS),
            &unlocked,
            indices.len() / 2,
            f32::MAX,
            ABSOLUTE,
            Some(error_m),
        )
    })
}

/// Normal, UV and colour.
const ATTRIBUTE_WEIGHTS: [f32; 8] = [0.5, 0.5, 0.5, 1.0, 1.0, 1.0, 1.0, 1.0];

fn visible_attributes(mesh: &Mesh) -> Vec<[f32; 8]> {
    let vertex = |(index, normal): (usize, &Vec3)| {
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
