#version 460
// Fills the samples that no surface has covered.

layout(push_constant) uniform Background { vec4 color; };
layout(location = 0) out vec4 out_color;

void main() { out_color = color; }
