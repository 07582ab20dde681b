#version 460
// Masked meshes, into the eyes' depth.

#include "common.glsl"
#include "cutout_vertex.glsl"

void main() { emit(clip_position(world_position())); }
