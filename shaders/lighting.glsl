// Sums the lights that reach a pixel.

#include "bins.glsl"
#include "brdf.glsl"
#include "shadow.glsl"

layout(binding = BINDING_BINS) readonly buffer Bins { uint bins[]; };

struct Receiver {
    vec3 position;
    vec3 normal; // Without the normal map: it stands for the geometry.
    bool shadowed;
};

uint lights_tested = 0; // For the debug view.

// Leaves as soon as the pixel is out of reach, facing away or in the dark.
void add_light(inout vec3 radiance, uint index, Surface surface, Receiver receiver) {
    lights_tested++;
    vec3 from_light = receiver.position - LIGHT(index, position), axis = LIGHT(index, axis);
    float distance_m2 = max(dot(from_light, from_light), 1e-8), inverse_distance = inversesqrt(distance_m2);
    float z_m = dot(from_light, axis);
    float window = 1.0 - square(distance_m2 * LIGHT(index, inverse_range_m2));
    float cone = z_m * inverse_distance - LIGHT(index, cos_outer);
    float n_dot_l = -dot(surface.normal, from_light) * inverse_distance;
    if (min(min(window, cone), n_dot_l) <= 0.0) return;

    float reaching = n_dot_l * square(window * min(cone, LIGHT(index, cos_ramp)) * inverse_distance);
    if (USES(SPOT_SHADOWS | CUBE_SHADOWS) && receiver.shadowed && index < frame.cube_shadows_end && (X & 16) == 0) {
        uint map = index;
        vec3 tile_point;
        if (!USES(CUBE_SHADOWS) || (USES(SPOT_SHADOWS) && index < frame.spot_shadows_end)) {
            tile_point = spot_tile_point(map, from_light, axis, z_m, receiver.normal);
        } else {
            map += 5 * (index - frame.spot_shadows_end);
            tile_point = cube_tile_point(map, from_light, receiver.normal);
        }
        reaching *= perspective_visibility(map, tile_point);
        if (reaching == 0.0) return;
    }
    radiance += LIGHT(index, intensity) * reaching * brdf(surface, -from_light * inverse_distance, n_dot_l);
}

void add_sun(inout vec3 radiance, uint sun, Surface surface, Receiver receiver) {
    float n_dot_l = dot(surface.normal, frame.suns[sun].to_light);
    if (n_dot_l <= 0.0) return;
    float reaching = n_dot_l;
    if (USES(SUN_SHADOWS) && receiver.shadowed && (X & 16) == 0) {
        reaching *= sun_visibility(sun, receiver.position, receiver.normal);
        if (reaching == 0.0) return;
    }
    radiance += frame.suns[sun].illuminance * reaching * brdf(surface, frame.suns[sun].to_light, n_dot_l);
}

uint pixel_bin() {
    // The fragment's w is one over its depth.
    float slice = frame.slice_at_one_m - log2(max(gl_FragCoord.w, 1e-20)) * frame.slices_per_octave;
    return bin_start(gl_ViewIndex, uvec2(gl_FragCoord.xy * frame.tiles_per_px), uint(clamp(slice, 0.0, BIN_SLICES - 1)));
}

// A wave takes the lights of all its pixels, so that its pixels read the same light and branch alike.
uint for_wave(uint bits) { return (X & 1) != 0 ? bits : subgroupOr(bits); }

void add_lights_of_word(inout vec3 radiance, uint word, uint bits, Surface surface, Receiver receiver) {
    for (bits = for_wave(bits); bits != 0;) add_light(radiance, 32 * word + take_lowest_bit(bits), surface, receiver);
}

void add_direct_light(inout vec3 radiance, Surface surface, Receiver receiver) {
    if ((X & 32) != 0) return;
    if (USES(SUNS)) {
        [[dont_unroll]] for (uint sun = 0; sun < frame.sun_count; sun++) add_sun(radiance, sun, surface, receiver);
    }
    if (BIN_WORDS == 0) return;
    if (USES(REFERENCE)) {
        for (uint index = 0; index < frame.light_count; index++) add_light(radiance, index, surface, receiver);
        return;
    }

    uint start = pixel_bin();
    if (INDEX_WORDS == 0) add_lights_of_word(radiance, 0, bins[start], surface, receiver);
    [[dont_unroll]] for (uint group = 0; group < INDEX_WORDS; group++) {
        uint own_words = bins[start + group];
        for (uint words = for_wave(own_words); words != 0;) {
            uint bit = take_lowest_bit(words), word = 32 * group + bit;
            uint bits = (own_words >> bit & 1) != 0 ? bins[start + INDEX_WORDS + word] : 0;
            add_lights_of_word(radiance, word, bits, surface, receiver);
        }
    }
}
