//! Graphics and compute pipelines.

use std::{io::Cursor, sync::Arc};

use anyhow::{Context, Result};
use ash::vk;

use super::{Bindings, Gpu, Owned};

/// SPIR-V that `build.rs` compiled.
#[derive(Clone, Copy)]
pub struct Shader {
    pub name: &'static str,
    pub spirv: &'static [u8],
}

/// One vertex buffer. Locations count up through the streams' attributes.
pub struct VertexStream {
    pub stride_bytes: usize,
    pub rate: vk::VertexInputRate,
    /// Formats and byte offsets.
    pub attributes: &'static [(vk::Format, usize)],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Blend {
    KeepColor,
    Replace,
    /// The shader's colour has been multiplied by its alpha.
    Over,
    /// The shader's second colour multiplies what is there, and its first is added.
    Tint,
    Add,
}

/// How a pipeline stands to its render pass's map of shading rates.
#[derive(Clone, Copy, PartialEq)]
pub enum Rate {
    /// The pass never has one.
    Unmapped,
    EveryPixel,
    FromMap,
}

/// Viewport, scissor, culling, winding and depth writes are set while recording.
#[derive(Clone, Copy)]
pub struct GraphicsSpec<'a> {
    pub vertex: Shader,
    pub fragment: Option<Shader>,
    pub streams: &'a [VertexStream],
    pub topology: vk::PrimitiveTopology,
    pub color_format: Option<vk::Format>,
    pub depth_format: vk::Format,
    pub samples: u32,
    pub view_mask: u32,
    pub depth_test: vk::CompareOp,
    pub depth_clamp: bool,
    pub alpha_to_coverage: bool,
    pub blend: Blend,
    pub rate: Rate,
}

pub struct Pipeline {
    pub has_fragment_shader: bool,
    pub(super) pipeline: Owned<vk::Pipeline>,
    pub(super) bind_point: vk::PipelineBindPoint,
}

impl Pipeline {
    /// `constants` are the specialization constants, by their ids.
    pub fn graphics(bindings: &Bindings, spec: &GraphicsSpec, constants: &[u32]) -> Result<Self> {
        let gpu = &bindings.pipeline_layout.gpu;
        let entries = constant_entries(constants);
        let constants = specialization(&entries, constants);
        let vertex = module(gpu, spec.vertex)?;
        let fragment = spec.fragment.map(|shader| module(gpu, shader)).transpose()?;
        let mut stages = vec![stage(vk::ShaderStageFlags::VERTEX, &vertex, &constants)];
        stages.extend(fragment.as_ref().map(|module| stage(vk::ShaderStageFlags::FRAGMENT, module, &constants)));

        let (mut streams, mut attributes) = (Vec::new(), Vec::new());
        for (binding, stream) in (0..).zip(spec.streams) {
            let stride = stream.stride_bytes as u32;
            streams.push(vk::VertexInputBindingDescription { binding, stride, input_rate: stream.rate });
            for &(format, offset) in stream.attributes {
                let location = attributes.len() as u32;
                attributes.push(vk::VertexInputAttributeDescription {
                    location,
                    binding,
                    format,
                    offset: offset as u32,
                });
            }
        }
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&streams)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(spec.topology);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster =
            vk::PipelineRasterizationStateCreateInfo::default().depth_clamp_enable(spec.depth_clamp).line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(spec.samples))
            .alpha_to_coverage_enable(spec.alpha_to_coverage);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_compare_op(spec.depth_test);
        let blend = spec.color_format.map(|_| blend_state(spec.blend));
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(blend.as_slice());
        use vk::DynamicState as State;
        let dynamic = [State::VIEWPORT, State::SCISSOR, State::CULL_MODE, State::FRONT_FACE, State::DEPTH_WRITE_ENABLE];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let mut targets = vk::PipelineRenderingCreateInfo::default()
            .view_mask(spec.view_mask)
            .color_attachment_formats(spec.color_format.as_slice())
            .depth_attachment_format(spec.depth_format);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(bindings.pipeline_layout.handle())
            .push_next(&mut targets);
        use vk::FragmentShadingRateCombinerOpKHR as Combine;
        let mut rate = vk::PipelineFragmentShadingRateStateCreateInfoKHR::default()
            .fragment_size(vk::Extent2D { width: 1, height: 1 })
            .combiner_ops([Combine::KEEP, if spec.rate == Rate::FromMap { Combine::REPLACE } else { Combine::KEEP }]);
        let info = match spec.rate {
            Rate::Unmapped => info,
            _ => {
                info.flags(vk::PipelineCreateFlags::RENDERING_FRAGMENT_SHADING_RATE_ATTACHMENT_KHR).push_next(&mut rate)
            }
        };
        // SAFETY: `info` borrows all that it points to.
        let created = unsafe { gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
        let pipeline = Self::own(gpu, spec.fragment.unwrap_or(spec.vertex), created, vk::PipelineBindPoint::GRAPHICS)?;
        Ok(Self { has_fragment_shader: spec.fragment.is_some(), ..pipeline })
    }

    pub fn compute(bindings: &Bindings, shader: Shader, constants: &[u32]) -> Result<Self> {
        let gpu = &bindings.pipeline_layout.gpu;
        let entries = constant_entries(constants);
        let constants = specialization(&entries, constants);
        let module = module(gpu, shader)?;
        let info = vk::ComputePipelineCreateInfo::default()
            .stage(stage(vk::ShaderStageFlags::COMPUTE, &module, &constants))
            .layout(bindings.pipeline_layout.handle());
        // SAFETY: `info` borrows all that it points to.
        let created = unsafe { gpu.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        Self::own(gpu, shader, created, vk::PipelineBindPoint::COMPUTE)
    }

    fn own(
        gpu: &Arc<Gpu>,
        shader: Shader,
        created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
        bind_point: vk::PipelineBindPoint,
    ) -> Result<Self> {
        let handles = created
            .map_err(|(_, error)| error)
            .with_context(|| format!("the driver could not compile {}; update it", shader.name))?;
        // SAFETY: both callers pass one new pipeline.
        let pipeline = unsafe { Owned::new(gpu, shader.name, handles[0], ash::Device::destroy_pipeline) };
        Ok(Self { has_fragment_shader: false, pipeline, bind_point })
    }
}

fn module(gpu: &Arc<Gpu>, shader: Shader) -> Result<Owned<vk::ShaderModule>> {
    let words = ash::util::read_spv(&mut Cursor::new(shader.spirv))?;
    let info = vk::ShaderModuleCreateInfo::default().code(&words);
    // SAFETY: the code comes from our own compiler run, and the module is new.
    Ok(unsafe {
        Owned::new(gpu, shader.name, gpu.device.create_shader_module(&info, None)?, ash::Device::destroy_shader_module)
    })
}

fn constant_entries(constants: &[u32]) -> Vec<vk::SpecializationMapEntry> {
    (0..constants.len() as u32)
        .map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 })
        .collect()
}

fn specialization<'a>(entries: &'a [vk::SpecializationMapEntry], constants: &'a [u32]) -> vk::SpecializationInfo<'a> {
    vk::SpecializationInfo::default().map_entries(entries).data(bytemuck::cast_slice(constants))
}

fn stage<'a>(
    stage: vk::ShaderStageFlags,
    module: &Owned<vk::ShaderModule>,
    constants: &'a vk::SpecializationInfo,
) -> vk::PipelineShaderStageCreateInfo<'a> {
    vk::PipelineShaderStageCreateInfo::default()
        .stage(stage)
        .module(module.handle())
        .name(c"main")
        .specialization_info(constants)
}

fn blend_state(blend: Blend) -> vk::PipelineColorBlendAttachmentState {
    let written =
        if blend == Blend::KeepColor { vk::ColorComponentFlags::empty() } else { vk::ColorComponentFlags::RGBA };
    let kept = match blend {
        Blend::Add => vk::BlendFactor::ONE,
        Blend::Tint => vk::BlendFactor::SRC1_COLOR,
        _ => vk::BlendFactor::ONE_MINUS_SRC_ALPHA,
    };
    vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(written)
        .blend_enable(!matches!(blend, Blend::KeepColor | Blend::Replace))
        .src_color_blend_factor(vk::BlendFactor::ONE)
        .dst_color_blend_factor(kept)
        .src_alpha_blend_factor(vk::BlendFactor::ONE)
        .dst_alpha_blend_factor(kept)
}
