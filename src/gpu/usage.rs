//! The ways in which we use memory, each with its stages, accesses and layout.

use ash::vk::{AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Usage {
    /// Whatever came before. An image's contents are lost.
    Discarded,
    CopySource,
    CopyDestination,
    /// Read by draws and dispatches: textures, vertices, indices and shader buffers.
    ShaderRead,
    ComputeWrite,
    ColorAttachment,
    DepthAttachment,
    ShadingRate,
    HostRead,
    Present,
}

impl Usage {
    pub(super) fn scope(self) -> (Stage, Access, Layout) {
        match self {
            Self::Discarded => (Stage::ALL_COMMANDS, Access::MEMORY_WRITE, Layout::UNDEFINED),
            Self::CopySource => (Stage::ALL_TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL),
            Self::CopyDestination => (Stage::ALL_TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL),
            Self::ShaderRead => (
                Stage::VERTEX_INPUT | Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER | Stage::COMPUTE_SHADER,
                Access::MEMORY_READ,
                Layout::SHADER_READ_ONLY_OPTIMAL,
            ),
            Self::ComputeWrite => (Stage::COMPUTE_SHADER, Access::SHADER_WRITE, Layout::GENERAL),
            Self::ColorAttachment => (
                Stage::COLOR_ATTACHMENT_OUTPUT,
                Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
            ),
            // A depth resolve counts as a colour write.
            Self::DepthAttachment => (
                Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS | Stage::COLOR_ATTACHMENT_OUTPUT,
                Access::DEPTH_STENCIL_ATTACHMENT_READ
                    | Access::DEPTH_STENCIL_ATTACHMENT_WRITE
                    | Access::COLOR_ATTACHMENT_WRITE,
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            ),
            // Debian 12's validation layer mistakes this use's own stage for another extension's.
            Self::ShadingRate => {
                (Stage::ALL_COMMANDS, Access::MEMORY_READ, Layout::FRAGMENT_SHADING_RATE_ATTACHMENT_OPTIMAL_KHR)
            }
            Self::HostRead => (Stage::HOST, Access::HOST_READ, Layout::GENERAL),
            Self::Present => (Stage::ALL_COMMANDS, Access::NONE, Layout::PRESENT_SRC_KHR),
        }
    }
}
