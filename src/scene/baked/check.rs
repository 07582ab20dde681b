//! Whether a bake fits its scene and is safe to hand to a GPU.

use anyhow::{Result, ensure};
use glam::Vec2;

use super::{
    Bake, Branch, IrradianceGrid, Lightmaps, MAX_LIGHTMAP_SIDE_PX, MAX_REFLECTION_PROBES, MAX_ROOMS, MAX_SPLIT_DEPTH,
    Reflection, Unwrap,
};
use crate::scene::{
    BLURRED_LEVELS, Mesh, Scene,
    limits::{MAX_MAGNITUDE, is_sane},
};

impl Bake {
    pub(super) fn check(&self, scene: &Scene) -> Result<()> {
        check_lightmaps(&self.lightmaps, scene)?;
        check_grid(&self.grid)?;
        ensure!(self.reflections.len() <= MAX_REFLECTION_PROBES, "it has too many reflection probes");
        ensure!(self.reflections.iter().all(is_whole), "a reflection probe is malformed");
        Ok(())
    }
}

fn check_lightmaps(lightmaps: &Lightmaps, scene: &Scene) -> Result<()> {
    let Lightmaps { unwraps, size_px, texels, .. } = lightmaps;
    ensure!(
        size_px.max_element() <= MAX_LIGHTMAP_SIDE_PX && texels.len() == size_px.element_product() as usize,
        "the atlas has the wrong size"
    );
    let mut mesh_of = vec![None; unwraps.len()];
    for (index, object) in scene.objects.iter().enumerate() {
        let Some(place) = lightmaps.place(index) else { continue };
        let is_placed = place.unwrap < unwraps.len() && is_sane(bytemuck::cast_slice(&[place.front, place.back]));
        ensure!(is_placed && !texels.is_empty(), "object {index} has no proper place in the atlas");
        let fits = match mesh_of[place.unwrap].replace(object.mesh) {
            Some(mesh) => mesh == object.mesh,
            None => unwraps_mesh(&unwraps[place.unwrap], &scene.meshes[object.mesh]),
        };
        ensure!(fits, "object {index} has the triangles of another");
    }
    Ok(())
}

fn unwraps_mesh(Unwrap { sources, uvs, indices }: &Unwrap, mesh: &Mesh) -> bool {
    indices.len() == mesh.indices.len()
        && uvs.len() == sources.len()
        && indices.iter().all(|&index| (index as usize) < sources.len())
        && sources.iter().all(|&source| (source as usize) < mesh.positions.len())
        && uvs.iter().all(|uv| uv.cmpge(Vec2::ZERO).all() && uv.cmple(Vec2::ONE).all())
}

fn check_grid(grid: &IrradianceGrid) -> Result<()> {
    let IrradianceGrid { origin, cell_m, size, cells, splits, rooms } = grid;
    let count = size.to_array().into_iter().try_fold(1, u32::checked_mul);
    ensure!(
        !cells.is_empty() && count.is_some_and(|count| count as usize == cells.len()),
        "the grid has the wrong size"
    );
    ensure!(origin.is_finite() && cell_m.is_finite() && *cell_m >= MAX_MAGNITUDE.recip(), "the grid is nowhere");
    ensure!(rooms.len() <= MAX_ROOMS, "the grid has too many rooms");

    // A shader follows the splits, so it must be sure of an end.
    let depth = |branch: &Branch, depths: &[u32]| match *branch {
        Branch::Room(room) => ((room as usize) < rooms.len()).then_some(0),
        Branch::Split(split) => depths.get(split as usize).copied(),
    };
    let mut depths = Vec::with_capacity(splits.len());
    for split in splits {
        let [Some(one), Some(other)] = split.sides.each_ref().map(|side| depth(side, &depths)) else { break };
        depths.push(1 + one.max(other));
    }
    let ends = |cell| depth(cell, &depths).is_some_and(|depth| depth <= MAX_SPLIT_DEPTH);
    ensure!(cells.iter().all(ends), "a cell of the grid leads to no room");
    Ok(())
}

fn is_whole(Reflection { probe, levels }: &Reflection) -> bool {
    const LARGEST_SIDE_PX: u32 = 2048;
    let side_px = levels.first().map_or(0, |level| level.side_px);
    let halves = (0..).zip(levels).all(|(step, level)| {
        let side = level.side_px as usize;
        side_px.checked_shr(step) == Some(level.side_px)
            && (1..=LARGEST_SIDE_PX).contains(&level.side_px)
            && level.texels.len() == 6 * side * side
    });
    let is_inside = probe.bounds.distance_squared(probe.position.into()) == 0.0;
    let is_placed = probe.bounds.min.is_finite() && probe.bounds.max.is_finite() && is_inside && probe.blend_m > 0.0;
    halves && levels.len() > BLURRED_LEVELS as usize && is_placed
}
