//! Which objects get a lightmap, how fine it is, and where it lies in the atlas.

use std::collections::BTreeMap;

use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;
use uvunwrap::{Density, MeshInput, Options, Packing};

use crate::{
    bake::{Effort, sides::Side, world::World},
    scene::{
        Aabb, AlphaMode, Mesh,
        baked::{MAX_LIGHTMAP_SIDE_PX, Unwrap},
    },
};

/// Scattered props and plants would otherwise take the atlas from the walls.
const MOST_COPIES: usize = 1024;
/// The probes light anything smaller about as well.
const FEWEST_TEXELS: f32 = 16.0;
const FEWEST_TEXELS_ACROSS: f32 = 3.0;
/// Unwrapping a denser mesh takes longer than lighting it, and its seams would hold back its detail levels.
const MOST_TRIANGLES_A_TEXEL: f32 = 64.0;
/// How many times the surfaces' own texels the atlas may hold, with its margins and gaps.
const MOST_WASTE: f32 = 6.0;
/// Each leaf is a chart with a margin, and paths among leaves are the slowest of all.
const MOST_WASTE_IF_MASKED: f32 = 3.0;
/// Where texels are scarce, what reaches farther than this from the start gives way to what is near.
const NEAR_M: f32 = 20.0;

/// Copies of one mesh at about the same size, which share an unwrap.
pub struct Sheet {
    pub mesh: usize,
    pub unwrap: Unwrap,
    pub size_px: UVec2,
    /// On the largest copy.
    pub texel_m: f32,
    pub tiles: Vec<Tile>,
}

/// One side of one object.
#[derive(Clone, Copy)]
pub struct Tile {
    pub object: usize,
    pub is_back: bool,
    pub corner_px: UVec2,
}

struct Copies {
    mesh: usize,
    /// The largest along each of the mesh's axes.
    scale: Vec3,
    area_m2: f32,
    length_m: f32,
    objects: usize,
    /// From the start to the far side of each copy, summed.
    reaches_m: f32,
    tiles: Vec<Tile>,
}

/// The sheets, and the size of the atlas.
pub fn lay_out(world: &World, effort: &Effort) -> (Vec<Sheet>, UVec2) {
    let groups = group(world);
    // A model of a room, smaller than life, is as finely lit as the room.
    let finest_m = effort.finest_texel_m * world.bounds.half_size().max_element().clamp(1e-3, 1.0);
    let texel_m = |copies: &Copies, wanted_m: f32| {
        let remoteness = (copies.reaches_m / copies.objects as f32 / NEAR_M).max(1.0).powf(1.5);
        // A vast ground is coarser, so that it leaves texels for what stands on it.
        let texel_m = (wanted_m * remoteness).max(finest_m).max(copies.length_m / (0.7 * effort.texels.sqrt()));
        let texels = copies.area_m2 / (texel_m * texel_m);
        let triangles = world.scene.meshes[copies.mesh].triangle_indices().len() as f32;
        let is_large = texels >= FEWEST_TEXELS && copies.length_m >= FEWEST_TEXELS_ACROSS * texel_m;
        (is_large && triangles <= MOST_TRIANGLES_A_TEXEL * texels).then_some(texel_m)
    };
    let texels = |copies: &Copies, texel_m: f32| copies.tiles.len() as f32 * copies.area_m2 / (texel_m * texel_m);
    let fits = |&wanted_m: &f32| {
        groups.iter().filter_map(|copies| Some(texels(copies, texel_m(copies, wanted_m)?))).sum::<f32>()
            <= effort.texels
    };
    let wanted_m = (-200..2000).map(|step| finest_m * 1.02f32.powi(step)).find(fits).unwrap_or(f32::INFINITY);

    let sheet = |copies: &Copies| {
        let texel_m = texel_m(copies, wanted_m)?;
        let (unwrap, size_px) = unwrap(&world.scene.meshes[copies.mesh], copies.scale, texel_m)?;
        let sheet = Sheet { mesh: copies.mesh, unwrap, size_px, texel_m, tiles: copies.tiles.clone() };
        let used_share = texels(copies, texel_m) / sheet.area_px();
        let material = &world.scene.materials[world.scene.meshes[copies.mesh].material];
        let is_foliage = material.alpha != AlphaMode::Opaque && used_share < 1.0 / MOST_WASTE_IF_MASKED;
        (!is_foliage).then_some((used_share, sheet))
    };
    let mut sheets: Vec<_> = groups.par_iter().filter_map(sheet).collect();
    // Where they do not all fit, those that are mostly margins go to the probes.
    sheets.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut left_px = MOST_WASTE * effort.texels;
    let affordable = sheets.into_iter().map(|(_, sheet)| sheet).filter(|sheet| {
        let fits = sheet.area_px() <= left_px && sheet.size_px.max_element() <= MAX_LIGHTMAP_SIDE_PX;
        left_px -= if fits { sheet.area_px() } else { 0.0 };
        fits
    });
    let mut sheets: Vec<_> = affordable.collect();
    loop {
        let size_px = shelve(&mut sheets);
        if size_px.max_element() <= MAX_LIGHTMAP_SIDE_PX {
            return (sheets, size_px);
        }
        sheets.pop();
    }
}

impl Sheet {
    fn area_px(&self) -> f32 {
        self.size_px.as_vec2().element_product() * self.tiles.len() as f32
    }
}

fn group(world: &World) -> Vec<Copies> {
    let mut groups = BTreeMap::new();
    for (object, placed) in world.objects.iter().enumerate() {
        let material = placed.material;
        let takes_light = !material.unlit && material.lightmap.is_none() && material.alpha != AlphaMode::Blend;
        let Some(place) = placed.place.filter(|_| takes_light && !placed.is_outline) else { continue };
        let (mesh, scale) = (world.scene.objects[object].mesh, [0, 1, 2].map(|axis| place.matrix3.col(axis).length()));
        let octaves = scale.map(|scale| scale.log2().round() as i32);
        let empty = Copies {
            mesh,
            scale: Vec3::ZERO,
            area_m2: 0.0,
            length_m: 0.0,
            objects: 0,
            reaches_m: 0.0,
            tiles: Vec::new(),
        };
        let copies = groups.entry((mesh, octaves)).or_insert(empty);
        (copies.scale, copies.objects) = (copies.scale.max(scale.into()), copies.objects + 1);
        copies.reaches_m += placed.bounds.centre().distance(world.head) + placed.bounds.half_size().length();
        let seen = [false, true].into_iter().filter(|&is_back| placed.sides[usize::from(is_back)] != Side::Solid);
        copies.tiles.extend(seen.map(|is_back| Tile { object, is_back, corner_px: UVec2::ZERO }));
    }
    let measured = |copies: Copies| {
        let mesh = &world.scene.meshes[copies.mesh];
        let area = |[a, b, c]: [Vec3; 3]| ((b - a) * copies.scale).cross((c - a) * copies.scale).length() / 2.0;
        let bounds = Aabb::around(mesh.triangles().flatten().map(|position| position * copies.scale));
        Copies { area_m2: mesh.triangles().map(area).sum(), length_m: 2.0 * bounds.half_size().max_element(), ..copies }
    };
    groups
        .into_par_iter()
        .map(|(_, copies)| copies)
        .filter(|copies| copies.objects <= MOST_COPIES)
        .map(measured)
        .collect()
}

/// The islands of a second UV set are kept where they lie flat without overlap, and packed again with margins of a texel.
fn unwrap(mesh: &Mesh, scale: Vec3, texel_m: f32) -> Option<(Unwrap, UVec2)> {
    let positions: Vec<_> = mesh.positions.iter().map(|&position| (position * scale).to_array()).collect();
    let is_own =
        !mesh.uvs[1].is_empty() && mesh.uvs[1] != mesh.uvs[0] && scale.max_element() < 2.0 * scale.min_element();
    let existing_uvs = is_own.then(|| bytemuck::cast_slice(&mesh.uvs[1]));
    let input = MeshInput { existing_uvs, ..MeshInput::new(&positions, mesh.triangle_indices().as_flattened()) };
    let density = Density::Fixed { texels_per_unit: 1.0 / texel_m, page_size: None };
    let options = Options { density, padding: 1, packing: Packing::Fast, ..Options::default() };
    let mut atlas = uvunwrap::generate(&[input], &options)
        .inspect_err(|error| log::warn!("a mesh cannot be unwrapped ({error}), so the probes light it"))
        .ok()?;
    let flat = atlas.meshes.pop().filter(|_| atlas.chart_count > 0)?;
    let (sources, uvs) = flat.vertices.iter().map(|vertex| (vertex.xref, Vec2::from(vertex.uv))).unzip();
    Some((Unwrap { sources, uvs, indices: flat.indices }, UVec2::new(atlas.width, atlas.height)))
}

/// Puts the tiles in rows, the tallest first.
fn shelve(sheets: &mut [Sheet]) -> UVec2 {
    let widest_px = sheets.iter().map(|sheet| sheet.size_px.x).max().unwrap_or(0);
    let width_px = widest_px.max((1.2 * sheets.iter().map(Sheet::area_px).sum::<f32>()).sqrt() as u32);
    let mut by_height = Vec::from_iter(sheets);
    by_height.sort_by_key(|sheet| std::cmp::Reverse(sheet.size_px.y));
    let (mut next, mut size_px) = (UVec2::ZERO, UVec2::ZERO);
    for sheet in by_height {
        for tile in &mut sheet.tiles {
            if next.x + sheet.size_px.x > width_px {
                next = UVec2::new(0, size_px.y);
            }
            (tile.corner_px, size_px) = (next, size_px.max(next + sheet.size_px));
            next.x += sheet.size_px.x;
        }
    }
    size_px
}
