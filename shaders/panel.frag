#version 460
// Light letters on a dark ground.

layout(binding = 0) uniform sampler2D ink;
layout(location = 0) in vec2 texel;
layout(location = 0) out vec4 out_color;

const vec3 GROUND = vec3(0.01, 0.01, 0.03), LETTERS = vec3(0.9);

void main() { out_color = vec4(mix(GROUND, LETTERS, texture(ink, texel / textureSize(ink, 0)).r), 1.0); }
