#version 460
// Only the position differs between the eyes, so a GPU can run the rest once for both.

#include "common.glsl"
#include "vertex.glsl"

layout(location = 2) in vec2 in_uv;
layout(location = 3) in vec3 in_normal;
layout(location = 4) in vec4 in_tangent;

layout(location = 0) out vec4 uvs;
layout(location = 1) out vec4 color;
layout(location = 2) out vec4 homogeneous_position;
layout(location = 3) out vec3 vertex_normal;
layout(location = 4) out vec4 vertex_tangent;
layout(location = 5) out vec4 lightmap_uvs;

layout(binding = BINDING_LIGHTMAP_UVS) readonly buffer UnwrappedUvs { uint unwrapped_uvs[]; };
// For each object, the scale and offset of its front and then of its back.
layout(binding = BINDING_LIGHTMAP_REGIONS) readonly buffer Regions { vec4 regions[]; };

vec2 in_atlas(uint side) {
    vec4 region = regions[2 * in_object + side];
    return unpackUnorm2x16(unwrapped_uvs[gl_VertexIndex]) * region.xy + region.zw;
}

void main() {
    vec3 position = world_position();
    homogeneous_position = vec4(position, 1.0);
    gl_Position = clip_position(position);
    uvs = both_uvs(in_uv);
    color = vertex_color();
    if (USES(LIGHTMAPPED)) lightmap_uvs = vec4(in_atlas(0), HAS(DOUBLE_SIDED) ? in_atlas(1) : vec2(0.0));

    mat3 rows = mat3(object_rows());
    vertex_normal = unit(in_normal * cofactors(rows)) * material.handedness;
    if (!HAS(NORMAL_MAP | DETAIL_NORMAL_MAP | CLEARCOAT_NORMAL_MAP)) return;
    vertex_tangent = vec4(unit(in_tangent.xyz * rows), in_tangent.w * material.handedness);
    if (HAS(WORLD_ALIGNED)) {
        // Along the surface with v held still. A normal map's green points against v.
        vec3 across = cross(vertex_normal, RARE.v_from_world.xyz);
        float sense = dot(across, RARE.u_from_world.xyz) < 0.0 ? -1.0 : 1.0;
        vertex_tangent = vec4(sense * unit(across), sense);
    }
}
