// Sums the lights that reach a pixel.

#include "bins.glsl"
#include "brdf.glsl"
#include "shadow.glsl"

layout(binding = BINDING_LIGHT_SPHERES) uniform LightSpheres { LightSphere light_spheres[LIGHT_SLOTS]; };
layout(binding = BINDING_LIGHT_CONES) uniform LightCones { LightCone light_cones[LIGHT_SLOTS]; };
layout(binding = BINDING_LIGHT_COLORS) uniform LightColors { LightColor light_colors[LIGHT_SLOTS]; };
layout(binding = BINDING_BINS) readonly buffer Bins { uint bins[]; };

struct Receiver {
    vec3 position;
    vec3 normal; // Without the normal map: it stands for the geometry.
    bool shadowed;
};

uint lights_tested = 0; // For the debug view.
float least_visibility = 1.0; // For surfaces that only catch shadows, which take no light.

float noted(float visibility) {
    least_visibility = min(least_visibility, visibility);
    return visibility;
}

// Leaves as soon as the pixel is out of reach, facing away or in the dark.
void add_light(inout vec3 radiance, uint index, Surface surface, Receiver receiver) {
    lights_tested++;
    LightSphere sphere = light_spheres[index];
    vec3 from_light = receiver.position - sphere.position;
    float distance_m2 = dot(from_light, from_light), range_share2 = distance_m2 * sphere.inverse_range_m2;
    [[dont_flatten]] if (range_share2 >= 1.0) return;

    LightCone cone = light_cones[index];
    float inverse_distance = inversesqrt(max(distance_m2, 1e-8)), z_m = dot(from_light, cone.axis);
    float cos_inside = z_m * inverse_distance - cone.cos_outer;
    float n_dot_l = -dot(surface.lobe.normal, from_light) * inverse_distance;
    if (min(cos_inside, n_dot_l) <= 0.0) return;

    float falloff_root = (1.0 - square(range_share2)) * min(cos_inside, light_colors[index].cos_ramp) * inverse_distance;
    float reaching = n_dot_l * square(falloff_root);
    if (USES(SPOT_SHADOWS | CUBE_SHADOWS) && receiver.shadowed && index < frame.cube_shadows_end) {
        uint map = index;
        vec3 tile_point;
        if (!USES(CUBE_SHADOWS) || (USES(SPOT_SHADOWS) && index < frame.spot_shadows_end)) {
            tile_point = spot_tile_point(map, from_light, cone.axis, z_m, receiver.normal);
        } else {
            map += 5 * (index - frame.spot_shadows_end);
            tile_point = cube_tile_point(map, from_light, receiver.normal);
        }
        reaching *= noted(perspective_visibility(map, tile_point));
        if (reaching == 0.0) return;
    }
    if (HAS(CATCHES_SHADOWS)) return;
    radiance += light_colors[index].intensity * reaching * brdf(surface, -from_light * inverse_distance, n_dot_l);
}

void add_sun(inout vec3 radiance, uint sun, Surface surface, Receiver receiver) {
    float n_dot_l = dot(surface.lobe.normal, frame.suns[sun].to_light);
    if (n_dot_l <= 0.0) return;
    float reaching = n_dot_l;
    if (USES(SUN_SHADOWS) && receiver.shadowed) {
        reaching *= noted(sun_visibility(sun, receiver.position, receiver.normal));
        if (reaching == 0.0) return;
    }
    if (HAS(CATCHES_SHADOWS)) return;
    radiance += frame.suns[sun].illuminance * reaching * brdf(surface, frame.suns[sun].to_light, n_dot_l);
}

uint bin_of(vec3 position) {
    float depth_m = -(frame.eye_from_world[gl_ViewIndex] * vec4(position, 1.0)).z;
    float slice = frame.slice_at_one_m + log2(max(depth_m, 1e-6)) * frame.slices_per_octave;
    return bin_start(gl_ViewIndex, uvec2(gl_FragCoord.xy * frame.tiles_per_px), uint(clamp(slice, 0.0, BIN_SLICES - 1)));
}

void add_lights_of_word(inout vec3 radiance, uint word, uint bits, Surface surface, Receiver receiver) {
    while (bits != 0) add_light(radiance, 32 * word + take_lowest_bit(bits), surface, receiver);
}

void add_direct_light(inout vec3 radiance, Surface surface, Receiver receiver) {
    if (USES(SUNS)) {
        [[dont_unroll]] for (uint sun = 0; sun < frame.sun_count; sun++) add_sun(radiance, sun, surface, receiver);
    }
    if (BIN_WORDS == 0 || frame.light_count == 0) return; // The bins are then not filled.
    if (USES(REFERENCE)) {
        for (uint index = 0; index < frame.light_count; index++) add_light(radiance, index, surface, receiver);
        return;
    }

    uint start = bin_of(receiver.position);
    if (INDEX_WORDS == 0) add_lights_of_word(radiance, 0, bins[start], surface, receiver);
    [[dont_unroll]] for (uint group = 0; group < INDEX_WORDS; group++) {
        for (uint words = bins[start + group]; words != 0;) {
            uint word = 32 * group + take_lowest_bit(words);
            add_lights_of_word(radiance, word, bins[start + INDEX_WORDS + word], surface, receiver);
        }
    }
}
