#version 460
// Cuts a masked mesh's holes into depth.

#include "common.glsl"
#include "material.glsl"

void main() {
    if (mask_coverage(base_color().a) == 0.0) discard;
}
