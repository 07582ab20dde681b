//! The shape of the light bins. `shaders/bins.glsl` describes what they hold.

use glam::{UVec2, Vec3A, Vec4};

use super::{Eye, Plan};
use crate::{
    scene::{LightKind, MAX_LIGHTS, Scene},
    shader_data::{BIN_SLICES, LIGHT_SLOTS},
};

const _: () = assert!(MAX_LIGHTS <= LIGHT_SLOTS as usize);

#[derive(Clone, Copy)]
pub struct BinGrid {
    /// Enough 32-bit words for a bit for each point and spot.
    pub words: u32,
    /// Across each eye's image, both ways.
    pub tiles: u32,
}

impl BinGrid {
    pub fn new(scene: &Scene) -> Self {
        let words = scene.lights.iter().filter(|light| light.kind != LightKind::Sun).count().div_ceil(32) as u32;
        // The more lights there are, the smaller each appears. One tile more would pass Vulkan's promised 128 MiB.
        Self { words, tiles: if words > 16 { 63 } else { 32 } }
    }

    pub fn size_bytes(&self, eyes: u32) -> usize {
        let words = self.words + self.words.div_ceil(32);
        (eyes * self.tiles * self.tiles * BIN_SLICES * words) as usize * size_of::<u32>()
    }

    /// Fits the bins to the eyes and to the lights in the plan. No surface is beyond `farthest_m`.
    pub(super) fn plan(&self, eyes: &[Eye], size_px: UVec2, head: Vec3A, farthest_m: f32, plan: &mut Plan) {
        // Tiles start on multiples of 8 pixels, so that few waves straddle two.
        let tile_px = size_px.map(|side| side.div_ceil(self.tiles).next_multiple_of(8));
        plan.bin_tiles = (size_px + tile_px - 1) / tile_px;
        let frame = &mut plan.frame;
        frame.tiles_per_px = tile_px.as_vec2().recip();
        for (tiles, eye) in frame.eye_tiles.iter_mut().zip(eyes) {
            *tiles = Vec4::from((eye.fov.top_left(), eye.fov.span() * tile_px.as_vec2() / size_px.as_vec2()));
        }

        // The slices span the depths at which there are both lights and surfaces.
        let (mut near_m, mut far_m) = (f32::MAX, 0f32);
        // The end slices are open, so a rough fit, by one eye's axis, loses no light.
        let forward = -eyes[0].world_from_eye.z_axis;
        for light in &plan.lights.spheres {
            let depth_m = (Vec3A::from(light.position) - head).dot(forward);
            let range_m = light.inverse_range_m2.sqrt().recip();
            (near_m, far_m) = (near_m.min(depth_m - range_m), far_m.max(depth_m + range_m));
        }
        let far_m = far_m.min(farthest_m).max(2.0);
        let near_m = near_m.clamp(1.0, 0.5 * far_m);
        frame.slices_per_octave = BIN_SLICES as f32 / (far_m / near_m).log2();
        frame.slice_at_one_m = -near_m.log2() * frame.slices_per_octave;
    }
}
