#version 460
// Masked meshes, into a shadow map.

#include "common.glsl"
#include "cutout_vertex.glsl"

void main() { emit(tile_from_world * vec4(world_position(), 1.0)); }
