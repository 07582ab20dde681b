#version 460
// For each 2×2 cell of the atlas, the farthest and nearest depth that a shadow filter centred in it can read.
// A group takes one patch.

#include "common.glsl"
#include "patches.glsl"

#define CELLS (PATCH_TEXELS / 2)
#define MOST_ROWS (PATCH_TEXELS + 5)

layout(local_size_x = CELLS, local_size_y = CELLS) in;
layout(binding = BINDING_ATLAS_DEPTHS) uniform sampler2D atlas;
layout(binding = BINDING_DEPTH_RANGES_OUT, rg32f) writeonly uniform image2D depth_ranges;
layout(push_constant) uniform Dispatch { uint first_patch; };

shared vec2 row_ranges[MOST_ROWS][CELLS];

vec2 merge(vec2 a, vec2 b) { return vec2(min(a.x, b.x), max(a.y, b.y)); }

void main() {
    const int RADIUS = int(FILTER_RADIUS_TEXELS);
    Patch area = patches[first_patch + gl_WorkGroupID.x];
    ivec2 cell = ivec2(gl_LocalInvocationID.xy), origin = ivec2(area.origin_texels), size = ivec2(area.size_texels);
    ivec2 last = textureSize(atlas, 0) - 1;

    for (int row = cell.y; row < size.y - 1 + 2 * RADIUS && 2 * cell.x < size.x; row += CELLS) {
        vec2 range = vec2(1.0, 0.0);
        for (int x = -RADIUS; x <= RADIUS; x++) {
            ivec2 texel = clamp(origin + ivec2(2 * cell.x + x, row - RADIUS), ivec2(0), last);
            range = merge(range, texelFetch(atlas, texel, 0).xx);
        }
        row_ranges[row][cell.x] = range;
    }
    barrier();

    if (any(greaterThanEqual(2 * cell, size))) return;
    vec2 range = vec2(1.0, 0.0);
    for (int y = 0; y <= 2 * RADIUS; y++) range = merge(range, row_ranges[2 * cell.y + y][cell.x]);
    imageStore(depth_ranges, origin / 2 + cell, vec4(range, 0.0, 0.0));
}
