//! The Vulkan side: what is created, where the eyes are drawn, and a device that gets lost.

use std::ffi::{CStr, c_char, c_void};

use anyhow::Result;
use ash::vk;

use super::{Rect, state};

#[derive(Default)]
pub(super) struct Drawing {
    in_stereo_pass: bool,
    pub rects: [Rect; 3],
}

pub(super) fn entry() -> Result<ash::Entry> {
    use std::mem::transmute;
    type Void = unsafe extern "system" fn();
    // SAFETY: the loader is never unloaded, and the wrapper has the type of what it wraps.
    unsafe {
        let real = Box::leak(Box::new(ash::Entry::load()?)).static_fn().get_instance_proc_addr;
        let wrapped = wrap(c"vkGetInstanceProcAddr", transmute::<vk::PFN_vkGetInstanceProcAddr, Void>(real));
        let get_instance_proc_addr = transmute::<Void, vk::PFN_vkGetInstanceProcAddr>(wrapped);
        Ok(ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }))
    }
}

fn costly(call: &'static str) {
    let mut state = state();
    if state.runtime.has_waited {
        state.record.costly_calls.push(call);
    }
}

fn note(index: usize, vk::Rect2D { offset, extent }: vk::Rect2D) {
    let drawing = &mut state().drawing;
    if drawing.in_stereo_pass {
        drawing.rects[index] = Rect::new([offset.x, offset.y], [extent.width, extent.height]);
    }
}

type In = *const c_void;
type Out = *mut c_void;

wrappers! { real;
    fn vkGetInstanceProcAddr(instance: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
        real(instance, name).map(|function| wrap(CStr::from_ptr(name), function))
    }

    fn vkGetDeviceProcAddr(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
        real(device, name).map(|function| wrap(CStr::from_ptr(name), function))
    }

    fn vkQueueSubmit2(queue: vk::Queue, count: u32, submits: In, fence: vk::Fence) -> vk::Result {
        let is_lost = state().script.device_is_lost;
        if is_lost { vk::Result::ERROR_DEVICE_LOST } else { real(queue, count, submits, fence) }
    }

    fn vkCmdBeginRendering(buffer: vk::CommandBuffer, info: *const vk::RenderingInfo<'static>) {
        state().drawing.in_stereo_pass = (*info).view_mask == 0b11;
        note(0, (*info).render_area);
        real(buffer, info)
    }

    fn vkCmdSetViewport(buffer: vk::CommandBuffer, first: u32, count: u32, viewports: *const vk::Viewport) {
        let vk::Viewport { x, y, width, height, .. } = *viewports;
        let extent = vk::Extent2D { width: width as u32, height: height as u32 };
        note(1, vk::Rect2D { offset: vk::Offset2D { x: x as i32, y: y as i32 }, extent });
        real(buffer, first, count, viewports)
    }

    fn vkCmdSetScissor(buffer: vk::CommandBuffer, first: u32, count: u32, scissors: *const vk::Rect2D) {
        note(2, *scissors);
        real(buffer, first, count, scissors)
    }

    fn vkAllocateMemory(device: vk::Device, info: *const vk::MemoryAllocateInfo<'static>, allocator: In, made: Out) -> vk::Result {
        costly("vkAllocateMemory");
        let is_too_large = state().script.largest_allocation_mib.is_some_and(|mib| (*info).allocation_size > mib << 20);
        if is_too_large { vk::Result::ERROR_OUT_OF_DEVICE_MEMORY } else { real(device, info, allocator, made) }
    }

    fn vkCreateImage(device: vk::Device, info: In, allocator: In, made: Out) -> vk::Result {
        costly("vkCreateImage");
        real(device, info, allocator, made)
    }

    fn vkCreateBuffer(device: vk::Device, info: In, allocator: In, made: Out) -> vk::Result {
        costly("vkCreateBuffer");
        real(device, info, allocator, made)
    }

    fn vkCreateGraphicsPipelines(device: vk::Device, cache: u64, count: u32, infos: In, allocator: In, made: Out) -> vk::Result {
        costly("vkCreateGraphicsPipelines");
        real(device, cache, count, infos, allocator, made)
    }

    fn vkCreateComputePipelines(device: vk::Device, cache: u64, count: u32, infos: In, allocator: In, made: Out) -> vk::Result {
        costly("vkCreateComputePipelines");
        real(device, cache, count, infos, allocator, made)
    }

    fn vkQueueWaitIdle(queue: vk::Queue) -> vk::Result {
        costly("vkQueueWaitIdle");
        real(queue)
    }

    fn vkDeviceWaitIdle(device: vk::Device) -> vk::Result {
        costly("vkDeviceWaitIdle");
        real(device)
    }
}
