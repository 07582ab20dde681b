#version 460
// Puts what the lens hides on the near plane, so that nothing is shaded there.

#include "common.glsl"

layout(location = 0) in vec3 in_corner; // Clip x and y, and the eye that it belongs to.

void main() { gl_Position = vec4(int(in_corner.z) == gl_ViewIndex ? in_corner.xy : vec2(2.0), 1.0, 1.0); }
