//! Recording of copies. Sources must be in `Usage::CopySource`, destinations in `Usage::CopyDestination`.

use anyhow::Result;
use ash::vk::{self, ImageLayout as Layout};
use bytemuck::Pod;
use glam::UVec2;

use super::Recorder;
use crate::gpu::{Buffer, Image, Usage};

/// A rectangle in one layer of an image.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub image: &'a Image,
    pub layer: u32,
    pub origin_px: UVec2,
    pub size_px: UVec2,
}

impl<'a> Region<'a> {
    /// In the top left corner of the first layer.
    pub fn corner(image: &'a Image, size_px: UVec2) -> Self {
        Self { image, layer: 0, origin_px: UVec2::ZERO, size_px }
    }

    fn side(&self) -> BlitSide {
        (self.image.spec.level(0).base_array_layer(self.layer).layer_count(1), corners(self.origin_px, self.size_px))
    }
}

impl Recorder {
    /// Writes `values` at the start of the buffer.
    pub fn upload<T: Pod>(&mut self, to: &Buffer, values: &[T]) -> Result<()> {
        self.upload_runs(to, values, [(0, values.len())])
    }

    /// Spreads `values` over an array: each run gives the index that the next values go to, and their number.
    pub fn upload_runs<T: Pod>(
        &mut self,
        to: &Buffer,
        values: &[T],
        runs: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<()> {
        if values.is_empty() {
            return Ok(());
        }
        let (staging, mut src_offset) = self.commands.stage(bytemuck::cast_slice(values))?;
        let regions = runs.into_iter().map(|(index, count)| {
            assert!((index + count) * size_of::<T>() <= to.size_bytes(), "an upload overruns its buffer");
            let size = (count * size_of::<T>()) as u64;
            src_offset += size;
            vk::BufferCopy { src_offset: src_offset - size, dst_offset: (index * size_of::<T>()) as u64, size }
        });
        let regions: Vec<_> = regions.collect();
        let (device, buffer) = self.raw();
        unsafe { device.cmd_copy_buffer(buffer, staging, to.handle(), &regions) };
        Ok(())
    }

    /// Fills a new image and readies it for shaders. `level_offsets` says where in `bytes` each level starts.
    pub fn upload_levels(&mut self, to: &Image, bytes: &[u8], level_offsets: &[usize]) -> Result<()> {
        self.upload_for(Usage::ShaderRead, to, bytes, level_offsets)
    }

    /// The same, for any use. What the image held is lost.
    pub fn upload_for(&mut self, usage: Usage, to: &Image, bytes: &[u8], level_offsets: &[usize]) -> Result<()> {
        let (staging, start) = self.commands.stage(bytes)?;
        let regions = (0..)
            .zip(level_offsets)
            .map(|(level, &offset)| whole_level(to, level).buffer_offset(start + offset as u64));
        let regions: Vec<_> = regions.collect();
        self.transition(to, Usage::Discarded, Usage::CopyDestination);
        let (device, buffer) = self.raw();
        unsafe {
            device.cmd_copy_buffer_to_image(buffer, staging, to.handle(), Layout::TRANSFER_DST_OPTIMAL, &regions)
        };
        self.transition(to, Usage::CopyDestination, usage);
        Ok(())
    }

    /// Copies all layers, one after the other, with no padding.
    pub fn download(&mut self, from: &Image, to: &Buffer) {
        let (device, buffer) = self.raw();
        let region = [whole_level(from, 0)];
        unsafe {
            device.cmd_copy_image_to_buffer(buffer, from.handle(), Layout::TRANSFER_SRC_OPTIMAL, to.handle(), &region)
        };
        self.barrier(Usage::CopyDestination, Usage::HostRead);
    }

    /// Copies between regions of one size and format.
    pub fn copy(&mut self, from: Region, to: Region) {
        let ((src_subresource, [src_offset, _]), (dst_subresource, [dst_offset, _])) = (from.side(), to.side());
        let extent = vk::Extent3D { width: from.size_px.x, height: from.size_px.y, depth: 1 };
        let region = [vk::ImageCopy { src_subresource, src_offset, dst_subresource, dst_offset, extent }];
        let (read, write) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        let (device, buffer) = self.raw();
        unsafe { device.cmd_copy_image(buffer, from.image.handle(), read, to.image.handle(), write, &region) };
    }

    /// Stretches, and converts the format.
    pub fn blit(&mut self, from: Region, to: Region) {
        let ((src_subresource, src_offsets), (dst_subresource, dst_offsets)) = (from.side(), to.side());
        let region = [vk::ImageBlit { src_subresource, src_offsets, dst_subresource, dst_offsets }];
        let (from, to) = (from.image.handle(), to.image.handle());
        let (read, write) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        let (device, buffer) = self.raw();
        unsafe { device.cmd_blit_image(buffer, from, read, to, write, &region, vk::Filter::LINEAR) };
    }

    pub fn clear(&mut self, to: &Image, linear_color: [f32; 4]) {
        let (color, layout) = (vk::ClearColorValue { float32: linear_color }, Layout::TRANSFER_DST_OPTIMAL);
        let (device, buffer) = self.raw();
        unsafe { device.cmd_clear_color_image(buffer, to.handle(), layout, &color, &[to.spec.whole()]) };
    }
}

type BlitSide = (vk::ImageSubresourceLayers, [vk::Offset3D; 2]);

fn corners(origin_px: UVec2, size_px: UVec2) -> [vk::Offset3D; 2] {
    [(origin_px, 0), (origin_px + size_px, 1)].map(|(at, z)| vk::Offset3D { x: at.x as i32, y: at.y as i32, z })
}

fn whole_level(image: &Image, level: u32) -> vk::BufferImageCopy {
    let UVec2 { x: width, y: height } = (image.spec.size_px >> level).max(UVec2::ONE);
    vk::BufferImageCopy::default().image_subresource(image.spec.level(level)).image_extent(vk::Extent3D {
        width,
        height,
        depth: (image.spec.depth_px >> level).max(1),
    })
}
