// What a masked mesh hands to cutout.frag.

#include "vertex.glsl"

layout(location = 2) in vec2 in_uv;

layout(location = 0) out vec4 uvs;
layout(location = 1) out vec4 color;

void emit(vec4 position) {
    gl_Position = position;
    uvs = both_uvs(in_uv);
    color = vertex_color();
}
