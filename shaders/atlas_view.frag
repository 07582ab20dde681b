#version 460
// Shows the shadow atlas: brighter is nearer to the light, and blue is empty.

#include "common.glsl"

layout(binding = BINDING_ATLAS_DEPTHS) uniform sampler2D atlas;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

void main() {
    float depth = textureLod(atlas, uv, 0.0).x;
    out_color = vec4(depth == 0.0 ? vec3(0.0, 0.0, 0.05) : vec3(sqrt(depth)), 1.0);
}
