#version 460
// Opaque meshes, into a shadow map.

#include "common.glsl"
#include "vertex.glsl"

void main() { gl_Position = tile_from_world * vec4(world_position(), 1.0); }
