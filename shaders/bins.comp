#version 460
// Fills the light bins. A group takes one tile of one eye: it finds the lights in the tile's frustum together,
// then each thread tests those against its own slice.

#include "common.glsl"
#include "bins.glsl"

layout(local_size_x = BIN_SLICES) in;
// Neighbouring threads read different lights, which uniform buffers would serve one at a time.
layout(binding = BINDING_STORED_SPHERES) readonly buffer LightSpheres { LightSphere light_spheres[]; };
layout(binding = BINDING_STORED_CONES) readonly buffer LightCones { LightCone light_cones[]; };
layout(binding = BINDING_BINS) writeonly buffer Bins { uint bins[]; };

shared uint in_tile[LIGHT_SLOTS / 32];

// The volume that a light reaches, in the eye's space.
struct Sector {
    vec3 apex;
    float range_m;
    vec3 axis;
    vec2 cos_and_sin;
};

Sector sector_of(uint index) {
    LightSphere sphere = light_spheres[index];
    LightCone cone = light_cones[index];
    mat4 eye_from_world = frame.eye_from_world[gl_WorkGroupID.z];
    vec2 cos_and_sin = vec2(cone.cos_outer, sqrt(1.0 - square(cone.cos_outer)));
    vec3 apex = (eye_from_world * vec4(sphere.position, 1.0)).xyz;
    return Sector(apex, inversesqrt(sphere.inverse_range_m2), mat3(eye_from_world) * cone.axis, cos_and_sin);
}

// How far the sector extends along a unit direction, from the eye.
float extent_m(Sector sector, vec3 direction) {
    float cos_angle = dot(sector.axis, direction);
    float cos_beyond = dot(sector.cos_and_sin, vec2(cos_angle, sqrt(max(1.0 - square(cos_angle), 0.0))));
    return dot(sector.apex, direction) + sector.range_m * (cos_angle >= sector.cos_and_sin.x ? 1.0 : max(cos_beyond, 0.0));
}

bool touches_box(Sector sector, vec3 low, vec3 high) {
    if (distance(sector.apex, clamp(sector.apex, low, high)) > sector.range_m) return false;
    if (sector.cos_and_sin.x < 0.0) return true;
    // The cone against the sphere around the box.
    vec3 centre = 0.5 * (low + high) - sector.apex;
    float along_m = dot(centre, sector.axis), across_m = length(centre - along_m * sector.axis);
    return sector.cos_and_sin.x * across_m - sector.cos_and_sin.y * along_m <= 0.5 * distance(low, high);
}

float slice_start_m(float slice) { return exp2((slice - frame.slice_at_one_m) / frame.slices_per_octave); }

void main() {
    uint slice = gl_LocalInvocationIndex, used_words = (frame.light_count + 31) / 32;
    vec4 tiles = frame.eye_tiles[gl_WorkGroupID.z];
    vec2 top_left = tiles.xy + vec2(gl_WorkGroupID.xy) * tiles.zw;
    vec2 low = min(top_left, top_left + tiles.zw), high = max(top_left, top_left + tiles.zw);
    vec3 inward[4] = { normalize(vec3(1.0, 0.0, low.x)), normalize(vec3(-1.0, 0.0, -high.x)),
                       normalize(vec3(0.0, 1.0, low.y)), normalize(vec3(0.0, -1.0, -high.y)) };
    mat4 world_planes = transpose(frame.eye_from_world[gl_WorkGroupID.z])
                      * mat4(vec4(inward[0], 0.0), vec4(inward[1], 0.0), vec4(inward[2], 0.0), vec4(inward[3], 0.0));

    for (uint word = slice; word < used_words; word += BIN_SLICES) in_tile[word] = 0;
    barrier();
    for (uint index = slice; index < frame.light_count; index += BIN_SLICES) {
        // The sphere alone turns most lights away.
        LightSphere sphere = light_spheres[index];
        vec4 inside_m = vec4(sphere.position, 1.0) * world_planes;
        float least_m = min(min(inside_m.x, inside_m.y), min(inside_m.z, inside_m.w));
        if (least_m < 0.0 && square(least_m) * sphere.inverse_range_m2 > 1.0) continue;

        Sector sector = sector_of(index);
        bool inside = true;
        for (int side = 0; side < 4 && inside; side++) inside = extent_m(sector, inward[side]) >= 0.0;
        if (inside) atomicOr(in_tile[index / 32], 1u << (index % 32));
    }
    barrier();

    // The first and last slices are open-ended. The rest overlap a little, as pixels round their way to them.
    float near_m = slice == 0 ? 0.0 : slice_start_m(float(slice) - 0.01);
    float far_m = slice == BIN_SLICES - 1 ? 1e7 : slice_start_m(float(slice) + 1.01);
    vec3 box_low = vec3(min(low * near_m, low * far_m), -far_m);
    vec3 box_high = vec3(max(high * near_m, high * far_m), -near_m);

    uint start = bin_start(gl_WorkGroupID.z, gl_WorkGroupID.xy, slice), index_bits = 0;
    for (uint word = 0; word < BIN_WORDS; word++) {
        uint bits = 0;
        for (uint candidates = word < used_words ? in_tile[word] : 0; candidates != 0;) {
            uint bit = take_lowest_bit(candidates);
            Sector sector = sector_of(32 * word + bit);
            if (touches_box(sector, box_low, box_high) && extent_m(sector, vec3(0.0, 0.0, -1.0)) >= near_m
                && extent_m(sector, vec3(0.0, 0.0, 1.0)) >= -far_m) {
                bits |= 1u << bit;
            }
        }
        if (bits != 0 || INDEX_WORDS == 0) bins[start + INDEX_WORDS + word] = bits;
        index_bits |= uint(bits != 0) << (word % 32);
        if (INDEX_WORDS != 0 && (word % 32 == 31 || word == BIN_WORDS - 1)) {
            bins[start + word / 32] = index_bits;
            index_bits = 0;
        }
    }
}
