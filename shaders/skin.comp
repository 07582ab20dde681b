#version 460
// Morphs and skins one mesh, from its bind vertices into the vertex arena.

#include "common.glsl"

layout(local_size_x = SKIN_GROUP_SIZE) in;
layout(binding = BINDING_BIND_VERTICES) readonly buffer BindVertices { BindVertex bind_vertices[]; };
layout(binding = BINDING_INFLUENCES) readonly buffer Influences { Influence influences[]; };
layout(binding = BINDING_MORPH_OFFSETS) readonly buffer MorphOffsets { MorphOffset offsets[]; };
layout(binding = BINDING_JOINTS) readonly buffer Joints { Object joints[]; };
layout(binding = BINDING_MORPH_WEIGHTS) readonly buffer MorphWeights { float weights[]; };
layout(binding = BINDING_POSITIONS_OUT) writeonly buffer Positions { float positions[][3]; };
layout(binding = BINDING_ATTRIBUTES_OUT) writeonly buffer Attributes { VertexAttributes attributes[]; };
layout(push_constant) uniform Dispatch { SkinJob job; };

struct Shaped {
    vec3 position;
    vec3 normal;
    vec4 tangent;
    float handedness; // −1 where the joints mirror the mesh.
};

BindVertex morphed(uint index) {
    BindVertex vertex = bind_vertices[job.first_read + index];
    for (uint offset = vertex.offsets.x; offset < vertex.offsets.y; offset++) {
        float weight = weights[job.first_weight + offsets[offset].target];
        if (weight == 0.0) continue;
        vertex.position.xyz += weight * offsets[offset].position;
        vertex.normal += weight * offsets[offset].normal;
        vertex.tangent += weight * offsets[offset].tangent;
    }
    return vertex;
}

mat3x4 blended_rows(uvec2 range) {
    mat3x4 rows = mat3x4(range.x == range.y ? 1.0 : 0.0);
    for (uint influence = range.x; influence < range.y; influence++) {
        vec4 joint[3] = joints[job.first_joint + influences[influence].joint].world_from_object_rows;
        rows += influences[influence].weight * mat3x4(joint[0], joint[1], joint[2]);
    }
    return rows;
}

Shaped shape(uint index) {
    BindVertex vertex = morphed(index);
    mat3x4 rows = blended_rows(vertex.influences);
    float handedness = determinant(mat3(rows)) < 0.0 ? -1.0 : 1.0;
    vec3 normal = vertex.normal.xyz * cofactors(mat3(rows)) * handedness;
    vec4 tangent = vec4(vertex.tangent.xyz * mat3(rows), vertex.tangent.w * handedness);
    return Shaped(vertex.position * rows, normal, tangent, handedness);
}

vec3 face_normal(uint first_corner) {
    Shaped a = shape(first_corner), b = shape(first_corner + 1), c = shape(first_corner + 2);
    return cross(b.position - a.position, c.position - a.position) * a.handedness;
}

// Animations hide parts by scaling them to nothing.
vec3 direction_or(vec3 vector, vec3 otherwise) { return dot(vector, vector) > 1e-36 ? normalize(vector) : otherwise; }

void main() {
    for (uint index = gl_GlobalInvocationID.x; index < job.vertex_count; index += gl_NumWorkGroups.x * SKIN_GROUP_SIZE) {
        Shaped vertex = shape(index);
        vec3 normal = direction_or(job.is_flat != 0 ? face_normal(index - index % 3) : vertex.normal, vec3(0, 1, 0));
        vec3 tangent = direction_or(vertex.tangent.xyz, vec3(1, 0, 0));

        uint written = job.first_written + index;
        positions[written] = float[](vertex.position.x, vertex.position.y, vertex.position.z);
        attributes[written].normal = uint[](packSnorm2x16(normal.xy), packSnorm2x16(vec2(normal.z, 0.0)));
        attributes[written].tangent = packSnorm4x8(vec4(tangent, vertex.tangent.w));
    }
}
