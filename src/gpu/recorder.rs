//! Safe recording of barriers, draws and dispatches.
//!
//! SAFETY, for every block here and in `transfer`: a `Recorder` exists only while its command buffer is recording,
//! it is not shared between threads, and its ticket keeps each handle that it is given alive until the GPU is done.

mod transfer;

use std::{ffi::CString, ops::Range};

use ash::vk;
use bytemuck::Pod;
use glam::{UVec2, UVec3};

pub use self::transfer::Region;
use super::{Bindings, Buffer, Image, Pipeline, Usage, bindings::STAGES, commands::Commands};

pub struct Recorder {
    pub(super) commands: Commands,
    pipeline_layout: vk::PipelineLayout,
}

#[derive(Clone, Copy)]
pub enum Load {
    Keep,
    /// Every sample is about to be drawn.
    Nothing,
    /// Depth takes the first value.
    Clear([f32; 4]),
}

pub struct Attachment<'a> {
    pub image: &'a Image,
    pub load: Load,
    pub store: bool,
    pub resolve_to: Option<&'a Image>,
}

/// Covers `size_px` from the top left corner.
pub struct Rendering<'a> {
    pub size_px: UVec2,
    pub view_mask: u32,
    pub color: Option<Attachment<'a>>,
    pub depth: Option<Attachment<'a>>,
}

impl Recorder {
    pub(super) fn new(commands: Commands) -> Self {
        Self { commands, pipeline_layout: vk::PipelineLayout::null() }
    }

    fn raw(&self) -> (&ash::Device, vk::CommandBuffer) {
        (&self.commands.gpu.device, self.commands.buffer)
    }

    /// Labels and times what `record` records.
    pub fn pass<T>(&mut self, name: &'static str, record: impl FnOnce(&mut Self) -> T) -> T {
        if let Some(labels) = &self.commands.gpu.labels {
            let name = CString::new(name).unwrap_or_default();
            let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
            unsafe { labels.cmd_begin_debug_utils_label(self.commands.buffer, &label) };
        }
        let result = record(self);
        if let Some(labels) = &self.commands.gpu.labels {
            unsafe { labels.cmd_end_debug_utils_label(self.commands.buffer) };
        }
        self.commands.timestamp(name);
        result
    }

    /// Orders all use of buffers of one kind before that of another.
    pub fn barrier(&mut self, from: Usage, to: Usage) {
        let ((src_stage_mask, src_access_mask, _), (dst_stage_mask, dst_access_mask, _)) = (from.scope(), to.scope());
        let barriers = [vk::MemoryBarrier2 {
            src_stage_mask,
            src_access_mask,
            dst_stage_mask,
            dst_access_mask,
            ..Default::default()
        }];
        let (device, buffer) = self.raw();
        unsafe { device.cmd_pipeline_barrier2(buffer, &vk::DependencyInfo::default().memory_barriers(&barriers)) };
    }

    pub fn transition(&mut self, image: &Image, from: Usage, to: Usage) {
        let (src_stage_mask, src_access_mask, old_layout) = from.scope();
        let (dst_stage_mask, dst_access_mask, new_layout) = to.scope();
        let barriers = [vk::ImageMemoryBarrier2 {
            src_stage_mask,
            src_access_mask,
            dst_stage_mask,
            dst_access_mask,
            old_layout,
            new_layout,
            image: image.handle(),
            subresource_range: image.spec.whole(),
            ..Default::default()
        }];
        let (device, buffer) = self.raw();
        unsafe {
            device.cmd_pipeline_barrier2(buffer, &vk::DependencyInfo::default().image_memory_barriers(&barriers))
        };
    }

    /// Runs `draw` in a render pass, with the viewport set to all of it, no culling, and depth writes on.
    pub fn render(&mut self, rendering: &Rendering, draw: impl FnOnce(&mut Self)) {
        self.render_at_rates(rendering, None, draw);
    }

    /// The same, with a map of shading rates where there is one.
    pub fn render_at_rates(&mut self, rendering: &Rendering, rate_map: Option<&Image>, draw: impl FnOnce(&mut Self)) {
        let mut rates = rate_map.zip(self.commands.gpu.rate_maps).map(|(image, offered)| {
            vk::RenderingFragmentShadingRateAttachmentInfoKHR::default()
                .image_view(image.view())
                .image_layout(Usage::ShadingRate.scope().2)
                .shading_rate_attachment_texel_size(rect(UVec2::ZERO, offered.texel_px).extent)
        });
        let color = rendering.color.as_ref();
        let color = color.map(|color| attachment_info(color, Usage::ColorAttachment, vk::ResolveModeFlags::AVERAGE));
        let depth = rendering.depth.as_ref();
        let depth =
            depth.map(|depth| attachment_info(depth, Usage::DepthAttachment, vk::ResolveModeFlags::SAMPLE_ZERO));
        let info = vk::RenderingInfo::default()
            .render_area(rect(UVec2::ZERO, rendering.size_px))
            .layer_count(1)
            .view_mask(rendering.view_mask)
            .color_attachments(color.as_slice());
        let info = depth.as_ref().map_or(info, |depth| info.depth_attachment(depth));
        let info = rates.as_mut().map_or(info, |rates| info.push_next(rates));
        unsafe { self.commands.gpu.device.cmd_begin_rendering(self.commands.buffer, &info) };
        self.set_viewport(UVec2::ZERO, rendering.size_px);
        self.set_faces(vk::CullModeFlags::NONE, vk::FrontFace::COUNTER_CLOCKWISE);
        self.set_depth_write(true);
        draw(self);
        unsafe { self.commands.gpu.device.cmd_end_rendering(self.commands.buffer) };
    }

    /// Sets the scissor too.
    pub fn set_viewport(&mut self, origin_px: UVec2, size_px: UVec2) {
        let ([x, y], [width, height]) = (origin_px.as_vec2().to_array(), size_px.as_vec2().to_array());
        let (device, buffer) = self.raw();
        unsafe {
            device.cmd_set_viewport(buffer, 0, &[vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 }]);
        }
        self.set_scissor(origin_px, size_px);
    }

    pub fn set_scissor(&mut self, origin_px: UVec2, size_px: UVec2) {
        let (device, buffer) = self.raw();
        unsafe { device.cmd_set_scissor(buffer, 0, &[rect(origin_px, size_px)]) };
    }

    pub fn set_faces(&mut self, culled: vk::CullModeFlags, front: vk::FrontFace) {
        let (device, buffer) = self.raw();
        unsafe {
            device.cmd_set_cull_mode(buffer, culled);
            device.cmd_set_front_face(buffer, front);
        }
    }

    pub fn set_depth_write(&mut self, write: bool) {
        let (device, buffer) = self.raw();
        unsafe { device.cmd_set_depth_write_enable(buffer, write) };
    }

    /// Sets a rectangle of the depth attachment to zero, the far plane.
    pub fn clear_depth(&mut self, origin_px: UVec2, size_px: UVec2) {
        let depth = vk::ClearAttachment::default().aspect_mask(vk::ImageAspectFlags::DEPTH);
        let area = vk::ClearRect { rect: rect(origin_px, size_px), base_array_layer: 0, layer_count: 1 };
        let (device, buffer) = self.raw();
        unsafe { device.cmd_clear_attachments(buffer, &[depth], &[area]) };
    }

    pub fn bind_resources(&mut self, bindings: &Bindings) {
        self.pipeline_layout = bindings.pipeline_layout.handle();
        let (device, buffer) = self.raw();
        for point in [vk::PipelineBindPoint::GRAPHICS, vk::PipelineBindPoint::COMPUTE] {
            unsafe { device.cmd_bind_descriptor_sets(buffer, point, self.pipeline_layout, 0, &[bindings.set], &[]) };
        }
    }

    pub fn bind_pipeline(&mut self, pipeline: &Pipeline) {
        let (device, buffer) = self.raw();
        unsafe { device.cmd_bind_pipeline(buffer, pipeline.bind_point, pipeline.pipeline.handle()) };
    }

    pub fn bind_vertices<const N: usize>(&mut self, streams: [&Buffer; N]) {
        let (device, buffer) = self.raw();
        unsafe { device.cmd_bind_vertex_buffers(buffer, 0, &streams.map(Buffer::handle), &[0; N]) };
    }

    pub fn bind_indices(&mut self, indices: &Buffer) {
        let (device, buffer) = self.raw();
        unsafe { device.cmd_bind_index_buffer(buffer, indices.handle(), 0, vk::IndexType::UINT32) };
    }

    /// Needs `bind_resources` first.
    pub fn push_constants(&mut self, offset_bytes: usize, value: &impl Pod) {
        let ((device, buffer), bytes) = (self.raw(), bytemuck::bytes_of(value));
        unsafe { device.cmd_push_constants(buffer, self.pipeline_layout, STAGES, offset_bytes as u32, bytes) };
    }

    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) {
        let (device, buffer) = self.raw();
        unsafe {
            device.cmd_draw(buffer, vertices.len() as u32, instances.len() as u32, vertices.start, instances.start)
        };
    }

    pub fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>) {
        let (device, buffer) = self.raw();
        let (index_count, instance_count) = (indices.len() as u32, instances.len() as u32);
        unsafe {
            device.cmd_draw_indexed(buffer, index_count, instance_count, indices.start, base_vertex, instances.start)
        };
    }

    pub fn dispatch(&mut self, groups: UVec3) {
        let (device, buffer) = self.raw();
        unsafe { device.cmd_dispatch(buffer, groups.x, groups.y, groups.z) };
    }
}

fn rect(origin_px: UVec2, size_px: UVec2) -> vk::Rect2D {
    vk::Rect2D {
        offset: vk::Offset2D { x: origin_px.x as i32, y: origin_px.y as i32 },
        extent: vk::Extent2D { width: size_px.x, height: size_px.y },
    }
}

fn attachment_info(
    attachment: &Attachment,
    usage: Usage,
    resolve: vk::ResolveModeFlags,
) -> vk::RenderingAttachmentInfo<'static> {
    let layout = usage.scope().2;
    let store = if attachment.store { vk::AttachmentStoreOp::STORE } else { vk::AttachmentStoreOp::DONT_CARE };
    let info = vk::RenderingAttachmentInfo::default().image_view(attachment.image.view()).image_layout(layout);
    let info = match attachment.load {
        Load::Nothing => info.load_op(vk::AttachmentLoadOp::DONT_CARE),
        Load::Keep => info.load_op(vk::AttachmentLoadOp::LOAD),
        Load::Clear(float32) => info
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .clear_value(vk::ClearValue { color: vk::ClearColorValue { float32 } }),
    };
    match attachment.resolve_to {
        Some(image) => info.resolve_mode(resolve).resolve_image_view(image.view()).resolve_image_layout(layout),
        None => info,
    }
    .store_op(store)
}
