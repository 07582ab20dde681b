//! The one descriptor set that all pipelines share. It is written once.

use std::sync::Arc;

use anyhow::Result;
use ash::{Device, vk};

use super::{Buffer, Gpu, Image, Owned, Sampler, Usage};

/// The least that Vulkan promises.
const PUSH_CONSTANT_BYTES: u32 = 128;
pub(super) const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw()
        | vk::ShaderStageFlags::FRAGMENT.as_raw()
        | vk::ShaderStageFlags::COMPUTE.as_raw(),
);

pub enum Binding<'a> {
    /// Its first 64 KiB.
    Uniform(&'a Buffer),
    Storage(&'a Buffer),
    Textures(Vec<(&'a Image, &'a Sampler)>),
    StorageImage(&'a Image),
}

impl Binding<'_> {
    fn describe(&self) -> (vk::DescriptorType, Vec<vk::DescriptorBufferInfo>, Vec<vk::DescriptorImageInfo>) {
        let whole = |buffer: &Buffer| vk::DescriptorBufferInfo::default().buffer(buffer.handle()).range(vk::WHOLE_SIZE);
        let view = |image: &Image, usage: Usage| {
            vk::DescriptorImageInfo::default().image_view(image.view()).image_layout(usage.scope().2)
        };
        match self {
            Self::Uniform(buffer) => (
                vk::DescriptorType::UNIFORM_BUFFER,
                vec![whole(buffer).range(buffer.size_bytes().min(65536) as u64)],
                vec![],
            ),
            Self::Storage(buffer) => (vk::DescriptorType::STORAGE_BUFFER, vec![whole(buffer)], vec![]),
            Self::Textures(textures) => {
                let images = textures.iter().map(|(image, by)| view(image, Usage::ShaderRead).sampler(by.0.handle()));
                (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, vec![], images.collect())
            }
            Self::StorageImage(image) => {
                (vk::DescriptorType::STORAGE_IMAGE, vec![], vec![view(image, Usage::ComputeWrite)])
            }
        }
    }
}

pub struct Bindings {
    pub(super) set: vk::DescriptorSet,
    pub(super) pipeline_layout: Owned<vk::PipelineLayout>,
    _pool: Owned<vk::DescriptorPool>,
    _set_layout: Owned<vk::DescriptorSetLayout>,
}

impl Bindings {
    /// Binds each resource to its number. Keep the resources for as long as the result.
    pub fn new(gpu: &Arc<Gpu>, bindings: &[(u32, Binding)]) -> Result<Self> {
        let described: Vec<_> = bindings.iter().map(|(number, binding)| (*number, binding.describe())).collect();
        let (slots, sizes): (Vec<_>, Vec<_>) = described
            .iter()
            .map(|(number, (ty, buffers, images))| {
                let descriptor_count = (buffers.len() + images.len()) as u32;
                let slot = vk::DescriptorSetLayoutBinding::default().binding(*number).stage_flags(STAGES);
                let size = vk::DescriptorPoolSize { ty: *ty, descriptor_count };
                (slot.descriptor_type(*ty).descriptor_count(descriptor_count), size)
            })
            .unzip();
        let push_constants = [vk::PushConstantRange { stage_flags: STAGES, offset: 0, size: PUSH_CONSTANT_BYTES }];

        let device = &gpu.device;
        // SAFETY: every object is new, and the pool, the layout and the writes all come from one description.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots);
            let set_layouts = [device.create_descriptor_set_layout(&info, None)?];
            let set_layout = Owned::new(gpu, "bindings", set_layouts[0], Device::destroy_descriptor_set_layout);
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None)?;
            let pool = Owned::new(gpu, "bindings", pool, Device::destroy_descriptor_pool);
            let info =
                vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.handle()).set_layouts(&set_layouts);
            let set = device.allocate_descriptor_sets(&info)?[0];

            let writes = described.iter().map(|(number, (ty, buffers, images))| {
                let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(*number).descriptor_type(*ty);
                if images.is_empty() { write.buffer_info(buffers) } else { write.image_info(images) }
            });
            device.update_descriptor_sets(&writes.collect::<Vec<_>>(), &[]);

            let info =
                vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&push_constants);
            let pipeline_layout = device.create_pipeline_layout(&info, None)?;
            let pipeline_layout = Owned::new(gpu, "bindings", pipeline_layout, Device::destroy_pipeline_layout);
            Ok(Self { set, pipeline_layout, _pool: pool, _set_layout: set_layout })
        }
    }
}
