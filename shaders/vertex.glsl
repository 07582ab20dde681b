// Places a mesh's vertex in the world.

#include "draw.glsl"

layout(binding = BINDING_OBJECTS) readonly buffer Objects { Object objects[]; };
layout(binding = BINDING_VERTEX_EXTRAS) readonly buffer Extras { VertexExtras extras[]; };

layout(location = 0) in uint in_object;
layout(location = 1) in vec3 in_position;

// The forward pass tests for equality with the depth pass.
invariant gl_Position;

mat3x4 object_rows() {
    Object object = objects[in_object];
    return mat3x4(object.world_from_object_rows[0], object.world_from_object_rows[1], object.world_from_object_rows[2]);
}

vec3 world_position() { return vec4(in_position, 1.0) * object_rows(); }

vec4 clip_position(vec3 world) {
    if (HAS(POINTS)) gl_PointSize = 1.0;
    return frame.clip_from_world[gl_ViewIndex] * vec4(world, 1.0);
}

vec4 both_uvs(vec2 first) {
    if (HAS(WORLD_ALIGNED)) first = vec4(world_position(), 1.0) * mat2x4(RARE.u_from_world, RARE.v_from_world);
    return vec4(first, HAS(MAPPED_UVS) ? extras[gl_VertexIndex].second_uv : vec2(0.0));
}

vec4 vertex_color() {
    if (!HAS(VERTEX_COLORS)) return vec4(1.0);
    uvec2 color = extras[gl_VertexIndex].color;
    return vec4(unpackUnorm2x16(color.x), unpackUnorm2x16(color.y));
}
