#version 460
// An overlay's rectangle, as either eye sees it.

#extension GL_EXT_multiview : require

#include "overlay.glsl"

layout(location = 0) out vec2 texel;

const vec2 CORNERS[6] = { vec2(0, 0), vec2(1, 0), vec2(0, 1), vec2(0, 1), vec2(1, 0), vec2(1, 1) };

void main() {
    texel = CORNERS[gl_VertexIndex] * size_texels;
    gl_Position = clip_from_texel[gl_ViewIndex] * vec3(texel, 1.0);
}
