#version 460
// Two triangles over each patch.

#include "common.glsl"
#include "patches.glsl"

void main() {
    const uvec2 CORNERS[6] = { uvec2(0, 0), uvec2(1, 0), uvec2(0, 1), uvec2(0, 1), uvec2(1, 0), uvec2(1, 1) };
    Patch area = patches[gl_VertexIndex / 6];
    vec2 texel = vec2(area.origin_texels + CORNERS[gl_VertexIndex % 6] * area.size_texels);
    gl_Position = vec4(texel * frame.uv_per_texel * 2.0 - 1.0, 0.0, 1.0);
}
