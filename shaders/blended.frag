#version 460
// Surfaces that show what lies behind them. The second colour tints that.

#include "common.glsl"
#include "pixel.glsl"

layout(location = 0, index = 0) out vec4 out_color;
layout(location = 0, index = 1) out vec4 out_passed;

void main() {
    vec3 passed;
    out_color = vec4(shade(passed), 1.0);
    out_passed = vec4(passed, 0.0);
}
