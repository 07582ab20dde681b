#version 460
// Wipes moving casters off the atlas by putting the static ones back.

#include "common.glsl"

layout(binding = BINDING_CACHE) uniform sampler2D cache;

void main() { gl_FragDepth = texelFetch(cache, ivec2(gl_FragCoord.xy), 0).x; }
