//! Makes every pipeline that a scene can need, while it loads.

use std::{collections::BTreeSet, sync::Arc};

use anyhow::Result;
use ash::vk;
use rayon::prelude::*;

use super::materials::{Materials, MeshMaterial};
use crate::{
    config::{Config, DebugView, Tonemap},
    gpu::{Bindings, Blend, Gpu, GraphicsSpec, Pipeline, Rate, Shader},
    plan::{Planner, ShadowKind, filter_radius_texels},
    scene::{LightKind, Scene},
    shader_data::*,
};

macro_rules! shader {
    ($name:literal) => {
        $crate::gpu::Shader { name: $name, spirv: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv")) }
    };
}
pub(super) use shader;

pub const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;
/// In one dispatch: the least that Vulkan promises.
pub const MOST_GROUPS: usize = 65535;
/// The bits of a surface that decide where its holes are.
const CUTOUT_BITS: u32 = MASKED | BASE_COLOR_MAP | MAPPED_UVS | VERTEX_COLORS | WORLD_ALIGNED | LINES | POINTS;

/// A surface's bits, less all that a depth-only draw ignores.
pub fn depth_only(surface: u32) -> u32 {
    if surface & MASKED == 0 { 0 } else { surface & CUTOUT_BITS }
}

/// One sample, one view, and no colour. Passes change what they need.
pub fn plain_spec(vertex: Shader) -> GraphicsSpec<'static> {
    GraphicsSpec {
        vertex,
        fragment: None,
        streams: &[],
        topology: vk::PrimitiveTopology::TRIANGLE_LIST,
        color_format: None,
        depth_format: DEPTH_FORMAT,
        samples: 1,
        view_mask: 0,
        depth_test: vk::CompareOp::GREATER_OR_EQUAL,
        depth_clamp: false,
        alpha_to_coverage: false,
        blend: Blend::KeepColor,
        rate: Rate::Unmapped,
    }
}

/// A surface's bits, and the options that its mesh adds to the scene's.
type Key = (u32, u32);

pub struct Workshop<'a> {
    pub gpu: &'a Arc<Gpu>,
    /// All but the surface.
    pub specialization: Specialization,
    bindings: &'a Bindings,
    materials: &'a Materials,
}

impl<'a> Workshop<'a> {
    pub fn new(
        gpu: &'a Arc<Gpu>,
        bindings: &'a Bindings,
        scene: &Scene,
        config: &Config,
        materials: &'a Materials,
        planner: &Planner,
    ) -> Self {
        let casts = |kind| scene.lights.iter().any(|light| ShadowKind::of(light) == Some(kind));
        let options = [
            (REFERENCE, config.debug.reference),
            (DITHER, config.image.dither),
            (SPECULAR_AA, config.image.specular_aa),
            (SUNS, scene.lights.iter().any(|light| light.kind == LightKind::Sun)),
            (SKY, scene.sky.is_some()),
            (BAKED, scene.bake.is_some()),
            (GRADIENT_FOG, scene.fog.gradient.is_some()),
            (HEIGHT_FOG, scene.fog.height.is_some()),
            (SUN_SHADOWS, casts(ShadowKind::Sun)),
            (SPOT_SHADOWS, casts(ShadowKind::Spot)),
            (CUBE_SHADOWS, casts(ShadowKind::Cube)),
            (FEW_SHADOW_MAPS, planner.shadow_map_count() <= FEW_SHADOW_MAP_SLOTS as usize),
        ];
        let specialization = Specialization {
            surface: 0,
            options: bits(options),
            tonemap: match config.image.tonemap {
                Tonemap::Neutral => TONEMAP_NEUTRAL,
                Tonemap::Reinhard => TONEMAP_REINHARD,
                Tonemap::Agx => TONEMAP_AGX,
                Tonemap::None => TONEMAP_NONE,
            },
            view: match config.debug.view {
                DebugView::Off | DebugView::Atlas => VIEW_LIT,
                DebugView::Lights => VIEW_LIGHTS,
                DebugView::Cascades => VIEW_CASCADES,
                DebugView::Overdraw => VIEW_OVERDRAW,
            },
            filter_radius_texels: filter_radius_texels(config.shadows.filter),
            bin_words: planner.bin_grid().words,
            bin_tiles: planner.bin_grid().tiles,
            reflection_probes: scene.bake.as_ref().map_or(0, |bake| bake.reflections.len() as u32),
        };
        Self { gpu, specialization, bindings, materials }
    }

    pub fn compute(&self, shader: Shader) -> Result<Pipeline> {
        Pipeline::compute(self.bindings, shader, bytemuck::cast_slice(&[self.specialization]))
    }

    pub fn graphics(&self, spec: &GraphicsSpec) -> Result<Pipeline> {
        self.specialized(spec, (0, 0))
    }

    fn specialized(&self, spec: &GraphicsSpec, (surface, mesh_options): Key) -> Result<Pipeline> {
        let options = self.specialization.options | mesh_options | bits([(ALPHA_TO_COVERAGE, spec.samples > 1)]);
        let topology = match surface & (LINES | POINTS) {
            LINES => vk::PrimitiveTopology::LINE_LIST,
            POINTS => vk::PrimitiveTopology::POINT_LIST,
            _ => spec.topology,
        };
        Pipeline::graphics(
            self.bindings,
            &GraphicsSpec { topology, ..*spec },
            bytemuck::cast_slice(&[Specialization { surface, options, ..self.specialization }]),
        )
    }

    /// A pipeline for each mesh. `key` keeps the bits of a surface that matter to the pass, or leaves the mesh out.
    pub fn for_meshes(
        &self,
        key: impl Fn(u32) -> Option<u32>,
        spec: impl Fn(u32) -> GraphicsSpec<'static> + Sync,
    ) -> Result<MeshPipelines> {
        self.for_keys(|material| Some((key(material.surface)?, 0)), spec)
    }

    /// The same for the pass that needs to know all.
    pub fn for_shading(&self, spec: impl Fn(u32) -> GraphicsSpec<'static> + Sync) -> Result<MeshPipelines> {
        self.for_keys(|material| Some((material.surface, bits([(LIGHTMAPPED, material.is_lightmapped)]))), spec)
    }

    fn for_keys(
        &self,
        key: impl Fn(&MeshMaterial) -> Option<Key>,
        spec: impl Fn(u32) -> GraphicsSpec<'static> + Sync,
    ) -> Result<MeshPipelines> {
        let keys: Vec<_> = self.materials.of_meshes().iter().map(key).collect();
        let distinct = Vec::from_iter(BTreeSet::from_iter(keys.iter().flatten().copied()));
        Ok(MeshPipelines {
            pipelines: distinct.par_iter().map(|&key| self.specialized(&spec(key.0), key)).collect::<Result<_>>()?,
            of_mesh: keys.iter().map(|key| distinct.binary_search(&(*key)?).ok()).collect(),
        })
    }
}

pub struct MeshPipelines {
    pipelines: Vec<Pipeline>,
    of_mesh: Vec<Option<usize>>,
}

impl MeshPipelines {
    pub fn get(&self, mesh: usize) -> Option<&Pipeline> {
        self.of_mesh[mesh].map(|index| &self.pipelines[index])
    }
}

pub fn bits(flags: impl IntoIterator<Item = (u32, bool)>) -> u32 {
    flags.into_iter().filter(|&(_, on)| on).map(|(bit, _)| bit).sum()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use spirq::{ReflectConfig, ty::Type};

    /// Each struct's size where an array shows it, and its members' offsets.
    type Found = BTreeMap<String, (Option<usize>, Vec<usize>)>;

    fn collect(ty: &Type, stride: Option<usize>, found: &mut Found) {
        match ty {
            Type::Array(array) => collect(&array.element_ty, array.stride, found),
            Type::Struct(fields) => {
                let offsets = fields.members.iter().filter_map(|member| member.offset).collect();
                found.insert(fields.name.clone().unwrap_or_default(), (stride, offsets));
                fields.members.iter().for_each(|member| collect(&member.ty, None, found));
            }
            _ => {}
        }
    }

    /// The reflector cannot evaluate logic on specialization constants, and no layout depends on any.
    fn without_expressions(spirv: &[u8]) -> Vec<u32> {
        const HEADER_WORDS: usize = 5;
        const OP_SPEC_CONSTANT_OP: u32 = 52;
        let words: Vec<u32> = spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let (mut kept, mut rest) = (words[..HEADER_WORDS].to_vec(), &words[HEADER_WORDS..]);
        while let Some(&first) = rest.first() {
            let instruction = rest.split_off(..(first >> 16) as usize).unwrap();
            if first & 0xffff != OP_SPEC_CONSTANT_OP {
                kept.extend(instruction);
            }
        }
        kept
    }

    #[test]
    fn rust_and_the_compiled_shaders_agree_on_every_offset() {
        let mut found = Found::new();
        for shader in [shader!("forward.vert"), shader!("forward.frag"), shader!("restore.vert"), shader!("skin.comp")]
        {
            let entry_points =
                ReflectConfig::new().spv(without_expressions(shader.spirv)).ref_all_rscs(true).reflect().unwrap();
            entry_points[0].vars.iter().for_each(|variable| collect(variable.ty(), None, &mut found));
        }
        for (name, size, offsets) in crate::shader_data::layouts() {
            let (stride, shader_offsets) = &found[name];
            assert_eq!(*shader_offsets, offsets, "{name}");
            assert_eq!(stride.unwrap_or(size), size, "{name}");
        }
    }
}
