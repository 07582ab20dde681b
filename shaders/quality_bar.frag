#version 460
// The Lab's quality bar. A texel is a level's cell.

#include "overlay.glsl"

layout(location = 0) in vec2 texel;
layout(location = 0) out vec4 out_color;

const vec3 RED = vec3(0.5, 0.0, 0.0), YELLOW = vec3(0.5, 0.5, 0.0), GREEN = vec3(0.0, 0.5, 0.0);
const float LEGEND_SHARE = 0.1;

void main() {
    uint level = parameters[0], default_level = parameters[1];
    bool is_over_budget = parameters[2] != 0;
    uint cell = uint(clamp(texel.x, 0.0, size_texels.x - 1.0));
    vec3 color = cell == 0 ? RED : cell < default_level ? YELLOW : GREEN;
    if (texel.y > LEGEND_SHARE) {
        if (cell != level) color = vec3(cell % 2 == 0 ? 0.03 : 0.02);
        else if (is_over_budget) color = RED;
    }
    out_color = vec4(color, 1.0);
}
