// What every shader starts with.

#extension GL_EXT_multiview : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_control_flow_attributes : require

#include "shared.glsl"

layout(binding = BINDING_FRAME) uniform FrameBlock { Frame frame; };

const float PI = 3.14159265;

// Both fold away when a pipeline is specialized.
#define HAS(bits) ((SURFACE & (bits)) != 0)
#define USES(bits) ((OPTIONS & (bits)) != 0)

#define saturate(x) clamp(x, 0.0, 1.0)

float square(float x) { return x * x; }

// Carries normals through any scale, but turns them inside out under a mirror.
mat3 cofactors(mat3 m) { return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])); }

// Gives zero for zero: a flattened object's normals, or opposite ones interpolated, come to nothing.
vec3 unit(vec3 vector) { return vector * inversesqrt(max(dot(vector, vector), 1e-36)); }
