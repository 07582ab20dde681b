//! A scene's baked light on the GPU. Without a bake it is all as small as can be, and nothing reads it.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, BufferUsageFlags as Flags};
use glam::{UVec2, UVec3, Vec3};
use rayon::prelude::*;

use super::geometry::Geometry;
use crate::{
    gpu::{Binding, Buffer, Gpu, Image, ImageSpec, Sampler},
    scene::{
        BLURRED_LEVELS, Cube, Scene,
        baked::{self, Bake, Branch, IrradianceGrid, Reflection},
    },
    shader_data::*,
};

const _: () = assert!(GRID_SPLIT == Branch::SPLIT_BIT && REFLECTION_SLOTS as usize == baked::MAX_REFLECTION_PROBES);

pub struct BakedLight {
    constants: Buffer,
    uvs: Buffer,
    regions: Buffer,
    lightmaps: Image,
    cells: Buffer,
    splits: Buffer,
    rooms: Image,
    reflections: Vec<Image>,
    sampler: Sampler,
}

impl BakedLight {
    pub fn new(gpu: &Arc<Gpu>, scene: &Scene, geometry: &Geometry) -> Result<Self> {
        let none = Bake::default();
        let Bake { lightmaps, grid, reflections } = scene.bake.as_deref().unwrap_or(&none);
        let exposure = scene.look.exposure;
        let image = |name, spec, levels: &[&[Vec3]]| light_image(gpu, name, spec, levels, exposure);

        let atlas = if lightmaps.texels.is_empty() { &[Vec3::ZERO] } else { &lightmaps.texels[..] };
        let regions = lightmaps.places.iter().map(|place| place.map(|at| [at.front, at.back]).unwrap_or_default());
        let (rooms_px, rooms) = room_texels(grid);
        let split = |split: &baked::Split| GridSplit {
            plane: split.plane,
            sides: split.sides.map(Branch::to_bits).into(),
            unused: UVec2::ZERO,
        };
        let black = [Cube { side_px: 1, texels: vec![Vec3::ZERO; 6] }];
        let cubes =
            reflections.iter().map(|probe| &probe.levels[..]).chain(reflections.is_empty().then_some(&black[..]));
        let cube = |levels: &[Cube]| {
            let spec = ImageSpec { layers: ImageSpec::CUBE_FACES, ..light_spec(UVec2::splat(levels[0].side_px)) };
            image("a reflection probe", spec, &Vec::from_iter(levels.iter().map(|level| &level.texels[..])))
        };
        let cells = Vec::from_iter(grid.cells.iter().map(|cell| cell.to_bits()));
        Ok(Self {
            constants: Buffer::filled(
                gpu,
                "bake",
                &[describe(grid, rooms_px, reflections, exposure)],
                Flags::UNIFORM_BUFFER,
            )?,
            uvs: storage(gpu, "lightmap UVs", &packed_uvs(scene, geometry))?,
            regions: storage(gpu, "lightmap regions", &Vec::from_iter(regions))?,
            lightmaps: image("the lightmap atlas", light_spec(lightmaps.size_px.max(UVec2::ONE)), &[atlas])?,
            cells: storage(gpu, "grid cells", &cells)?,
            splits: storage(gpu, "grid splits", &Vec::from_iter(grid.splits.iter().map(split)))?,
            rooms: image(
                "the irradiance grid",
                ImageSpec { depth_px: rooms_px.z, ..light_spec(rooms_px.truncate()) },
                &[&rooms],
            )?,
            reflections: cubes.map(cube).collect::<Result<_>>()?,
            sampler: Sampler::trilinear(gpu, "baked light")?,
        })
    }

    pub fn bindings(&self) -> [(u32, Binding<'_>); 8] {
        [
            (BINDING_BAKED, Binding::Uniform(&self.constants)),
            (BINDING_LIGHTMAP_UVS, Binding::Storage(&self.uvs)),
            (BINDING_LIGHTMAP_REGIONS, Binding::Storage(&self.regions)),
            (BINDING_LIGHTMAPS, Binding::Textures(vec![(&self.lightmaps, &self.sampler)])),
            (BINDING_GRID_CELLS, Binding::Storage(&self.cells)),
            (BINDING_GRID_SPLITS, Binding::Storage(&self.splits)),
            (BINDING_GRID_ROOMS, Binding::Textures(vec![(&self.rooms, &self.sampler)])),
            (
                BINDING_REFLECTIONS,
                Binding::Textures(self.reflections.iter().map(|cube| (cube, &self.sampler)).collect()),
            ),
        ]
    }
}

fn storage<T: bytemuck::Pod>(gpu: &Arc<Gpu>, name: &str, values: &[T]) -> Result<Buffer> {
    Buffer::filled(gpu, name, values, Flags::STORAGE_BUFFER)
}

/// By the vertex's place in the arena, up to the last that has any.
fn packed_uvs(scene: &Scene, geometry: &Geometry) -> Vec<[u16; 2]> {
    let mut packed = Vec::new();
    for (index, mesh) in scene.meshes.iter().enumerate().filter(|(_, mesh)| !mesh.lightmap_uvs.is_empty()) {
        let first = geometry.base_vertex(index) as usize;
        packed.resize(packed.len().max(first + mesh.lightmap_uvs.len()), [0; 2]);
        for (slot, uv) in packed[first..].iter_mut().zip(&mesh.lightmap_uvs) {
            *slot = (uv * f32::from(u16::MAX)).round().as_u16vec2().into();
        }
    }
    packed
}

/// The layout that `grid_light` reads.
fn room_texels(grid: &IrradianceGrid) -> (UVec3, Vec<Vec3>) {
    let rooms = grid.rooms.len().max(1) as u32;
    let size_px = 2 * UVec3::new(rooms.min(GRID_ROOMS_A_ROW), rooms.div_ceil(GRID_ROOMS_A_ROW), 6);
    let texel = |index: u32| {
        let [x, y, z] = [index % size_px.x, index / size_px.x % size_px.y, index / size_px.x / size_px.y];
        let (room, corner) = (x / 2 + y / 2 * GRID_ROOMS_A_ROW, x % 2 + y % 2 * 2 + z % 2 * 4);
        grid.rooms.get(room as usize).map_or(Vec3::ZERO, |corners| corners[corner as usize][z as usize / 2])
    };
    (size_px, (0..size_px.element_product()).into_par_iter().map(texel).collect())
}

fn describe(grid: &IrradianceGrid, rooms_px: UVec3, reflections: &[Reflection], exposure: f32) -> Baked {
    let size = grid.size.as_vec3();
    let mut baked = Baked {
        grid_origin: grid.origin,
        grid_cells_per_m: grid.cell_m.recip(),
        grid_last_cell: size - 1.0,
        grid_lift_m: grid.lift_m(),
        grid_strides: Vec3::new(1.0, size.x, size.x * size.y),
        grid_uvw_per_texel: rooms_px.as_vec3().recip(),
        ..Baked::default()
    };
    for (slot, Reflection { probe, levels }) in baked.boxes.iter_mut().zip(reflections) {
        // The last level is what a matte surface gathers.
        let matte = &levels[levels.len() - 1];
        let (side, middle) = (matte.side_px as usize, matte.side_px as usize / 2);
        let facing = |face: usize| matte.texels[(face * side + middle) * side + middle].element_sum() * exposure;
        *slot = ReflectionBox {
            position: probe.position,
            fade_per_m: probe.blend_m.recip(),
            low: Vec3::from(probe.bounds.min) - probe.position,
            high: Vec3::from(probe.bounds.max) - probe.position,
            first_blurred_level: (levels.len() as u32 - BLURRED_LEVELS) as f32,
            facing_high: [0, 2, 4].map(facing).into(),
            facing_low: [1, 3, 5].map(facing).into(),
            ..ReflectionBox::default()
        };
    }
    baked
}

/// Four bytes a texel, which GPUs filter at their full rate.
fn light_spec(size_px: UVec2) -> ImageSpec {
    let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
    ImageSpec::new(vk::Format::E5B9G9R9_UFLOAT_PACK32, size_px, usage)
}

fn light_image(gpu: &Arc<Gpu>, name: &str, spec: ImageSpec, levels: &[&[Vec3]], exposure: f32) -> Result<Image> {
    let packed = |level: &&[Vec3]| level.par_iter().map(|texel| shared_exponent(texel * exposure)).collect();
    Image::filled(gpu, name, spec, &levels.iter().map(packed).collect::<Vec<Vec<u32>>>())
}

/// Nine bits for each channel, and five of exponent.
fn shared_exponent(color: Vec3) -> u32 {
    const LARGEST: f32 = 65408.0;
    /// At this biased exponent of a float, the format's own is zero.
    const LEAST_EXPONENT: u32 = 111;
    let color = color.clamp(Vec3::ZERO, Vec3::splat(LARGEST));
    // Rounding may carry the largest channel into the next power of two.
    let exponent = ((color.max_element().to_bits() + (1 << 14)) >> 23).saturating_sub(LEAST_EXPONENT);
    let steps_per_unit = f32::from_bits((127 + 24 - exponent) << 23);
    let UVec3 { x, y, z } = (color * steps_per_unit + 0.5).as_uvec3().min(UVec3::splat(511));
    x | y << 9 | z << 18 | exponent << 27
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_light_is_within_half_a_step_of_its_brightest_channel() {
        let mut rng = fastrand::Rng::with_seed(9);
        let random = (0..2000).map(|_| Vec3::new(rng.f32(), rng.f32(), rng.f32()) * (rng.f32() * 45.0 - 30.0).exp2());
        for color in random.chain([Vec3::ZERO, Vec3::ONE, Vec3::splat(0.9999), Vec3::splat(65408.0)]) {
            let bits = shared_exponent(color);
            let unpacked =
                (UVec3::new(bits, bits >> 9, bits >> 18) & 511).as_vec3() * ((bits >> 27) as f32 - 24.0).exp2();
            assert!(unpacked.abs_diff_eq(color, color.max_element() / 511.0 + 3e-8), "{color} became {unpacked}");
        }
    }
}
