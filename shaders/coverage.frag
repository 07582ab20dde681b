#version 460
// As cutout.frag, but sample by sample, through alpha to coverage.

#include "common.glsl"
#include "material.glsl"

layout(location = 0) out vec4 out_coverage;

void main() { out_coverage = vec4(mask_coverage(base_color().a)); }
