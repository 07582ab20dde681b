#version 460
// Opaque meshes, into the eyes' depth.

#include "common.glsl"
#include "vertex.glsl"

void main() { gl_Position = clip_position(world_position()); }
