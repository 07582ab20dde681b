#version 460
// egui's triangles, whose positions are in points from the top left corner.

layout(push_constant) uniform Sidebar { vec2 size_pt; };

layout(location = 0) in vec2 position_pt;
layout(location = 1) in vec2 vertex_uv;
layout(location = 2) in vec4 vertex_color;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 color;

void main() {
    uv = vertex_uv;
    color = vertex_color;
    gl_Position = vec4(2.0 * position_pt / size_pt - 1.0, 0.0, 1.0);
}
