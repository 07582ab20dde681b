#version 460
// Opaque and masked surfaces.

#include "common.glsl"
#include "pixel.glsl"

layout(location = 0) out vec4 out_color;

void main() {
    vec3 passed;
    out_color = vec4(shade(passed), 1.0);
}
