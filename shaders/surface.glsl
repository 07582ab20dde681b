// From a material and its maps to the radiance that leaves a pixel. Each feature folds away where it is not used.

#include "material.glsl"
#include "lighting.glsl"
#include "sky.glsl"
#include "baked.glsl"

// With MSAA a pixel's centre may lie outside its triangle, where these would run wild.
layout(location = 2) centroid in vec4 homogeneous_position;
layout(location = 3) centroid in vec3 vertex_normal;
layout(location = 4) centroid in vec4 vertex_tangent;

// Lavapipe corrects a centroid's perspective by the depth at the pixel's centre. Dividing cancels that.
vec3 position = homogeneous_position.xyz / homogeneous_position.w;

// Below this, GGX's peak is narrower than 32-bit floats can place.
const float LEAST_ROUGHNESS = 0.045;
const float PLAIN_F0 = 0.04;

float largest(vec3 color) { return max(color.r, max(color.g, color.b)); }

float side() { return HAS(DOUBLE_SIDED) && !gl_FrontFacing ? -1.0 : 1.0; }

Receiver receiver() { return Receiver(position, side() * unit(vertex_normal), material.sunk_m >= 0.0); }

vec3 read_tilt(uint map_bit, float scale) {
    return HAS(map_bit) ? (read_map(map_bit).xyz * 2.0 - 1.0) * vec3(scale, scale, 1.0) : vec3(0.0, 0.0, 1.0);
}

vec3 tilted_normal(vec3 tilt, bool is_tilted) {
    vec3 normal = unit(vertex_normal), bitangent = cross(normal, vertex_tangent.xyz) * vertex_tangent.w;
    return side() * (is_tilted ? unit(tilt.x * vertex_tangent.xyz + tilt.y * bitangent + tilt.z * normal) : normal);
}

vec3 shading_normal() {
    vec3 tilt = read_tilt(NORMAL_MAP, material.normal_scale);
    if (HAS(DETAIL_NORMAL_MAP)) {
        vec3 detail = read_tilt(DETAIL_NORMAL_MAP, RARE.detail_normal_scale);
        tilt = mix(tilt, vec3(tilt.xy + detail.xy, tilt.z * detail.z), read_map(DETAIL_MASK).g);
    }
    return tilted_normal(tilt, HAS(NORMAL_MAP | DETAIL_NORMAL_MAP));
}

vec3 with_detail(vec3 albedo) {
    const float ONE_OVER_MID_GREY = 4.59;
    if (!HAS(DETAIL_COLOR_MAP)) return albedo;
    return albedo * mix(vec3(1.0), ONE_OVER_MID_GREY * read_map(DETAIL_COLOR_MAP).rgb, read_map(DETAIL_MASK).g);
}

vec3 emission() { return material.emissive * read_map(EMISSIVE_MAP).rgb; }

Lobe lobe_for(vec3 normal, vec3 to_eye, float roughness) {
    float alpha2 = square(square(roughness));
    return make_lobe(normal, to_eye, USES(SPECULAR_AA) ? widen_by_curvature(alpha2, normal) : alpha2);
}

// Sets f0 and f90, and leaves in `diffuse` the share of light that gets in.
void split_light(inout Surface surface, vec3 albedo, float metallic, vec3 gloss_color) {
    if (HAS(SPECULAR_COLOR_MODE)) {
        surface.f0 = mix(vec3(RARE.least_reflectance), vec3(RARE.f90), RARE.specular_color * gloss_color);
        surface.f90 = RARE.f90;
        surface.diffuse = 1.0 - surface.f0;
        surface.diffuse_lost_at_grazing = surface.f90;
        return;
    }
    vec3 f0 = vec3(PLAIN_F0);
    float f90 = 1.0;
    if (HAS(TUNED)) {
        f90 = RARE.f90 * read_map(SPECULAR_MAP).a;
        f0 = min(RARE.specular_color * read_map(SPECULAR_COLOR_MAP).rgb, 1.0) * f90;
    }
    surface.f0 = mix(f0, albedo, metallic);
    surface.f90 = HAS(TUNED) ? mix(f90, 1.0, metallic) : 1.0;
    surface.diffuse = vec3((1.0 - metallic) * (1.0 - largest(f0)));
    surface.diffuse_lost_at_grazing = HAS(TUNED) ? (f90 - largest(f0)) / max(1.0 - largest(f0), 1e-6) : 1.0;
}

vec3 surroundings(vec3 direction, float roughness) {
    return frame.atmosphere.ambient + (USES(SKY) ? sky_reflected(direction, roughness) : vec3(0.0));
}

// All but the direct light, as a white matte surface would show it.
vec3 gathered_light(vec3 normal, vec3 eye, vec3 to_eye) {
    if (HAS(LIGHTMAP)) {
        vec4 own = read_map(LIGHTMAP);
        return own.rgb * own.a * RARE.lightmap_radiance;
    }
    if (USES(LIGHTMAPPED)) return lightmap_light(homogeneous_position.w);
    return USES(BAKED) ? grid_light(position, normal, eye, to_eye) : surroundings(normal, 1.0);
}

// A rough lobe leans from the mirror direction towards the normal.
vec3 lobe_axis(Lobe lobe, vec3 to_eye) { return mix(reflect(-to_eye, lobe.normal), lobe.normal, sqrt(lobe.alpha2)); }

vec3 reflection(Lobe lobe, vec3 to_eye, float f0, vec3 gathered) {
    float roughness = sqrt(sqrt(lobe.alpha2));
    if (!USES(BAKED)) return surroundings(lobe_axis(lobe, to_eye), roughness);

    // A broad, faint reflection shows no picture, so the gathered light serves and most pixels read no probe.
    float pictured = saturate(5.0 * (0.6 + 0.6 * f0 - roughness)), left = 1.0;
    [[dont_flatten]] if (pictured == 0.0) return gathered;
    vec3 axis = lobe_axis(lobe, to_eye), seen = probe_light(position, lobe.normal, axis, roughness, gathered, left);
    [[dont_flatten]] if (left > 0.0) {
        seen += left * fitted(surroundings(axis, roughness), brightness(surroundings(lobe.normal, 1.0)), gathered);
    }
    return mix(gathered, seen, pictured);
}

// `opacity` scales only the diffuse light. `passed` is the share of what lies behind that comes through.
vec3 radiance_of(vec3 albedo, float opacity, vec3 eye, out vec3 passed) {
    vec4 packed = read_map(METALLIC_ROUGHNESS_MAP), gloss = read_map(GLOSS_MAP);
    float metallic = HAS(GLOSS_MAP) ? gloss.r : material.metallic * packed.b;
    float roughness = max(HAS(GLOSS_MAP) ? 1.0 - gloss.a : material.roughness * packed.g, LEAST_ROUGHNESS);

    Surface surface;
    surface.to_eye = normalize(eye - position);
    surface.lobe = lobe_for(shading_normal(), surface.to_eye, roughness);
    split_light(surface, albedo, metallic, gloss.rgb);
    surface.diffuse *= albedo * opacity;
    passed = vec3(0.0);
    if (HAS(TRANSMISSIVE)) {
        // Blending cannot blur, so frosted glass turns partly milky instead.
        float clear = RARE.transmission * read_map(TRANSMISSION_MAP).r * (1.0 - 0.5 * square(roughness));
        float grazing = grazing_share(min(abs(surface.lobe.n_dot_v), 1.0));
        passed = surface.diffuse * clear * (1.0 - grazing * surface.diffuse_lost_at_grazing);
        surface.diffuse *= 1.0 - clear;
    }

    float occluded = material.occlusion_strength * (1.0 - read_map(OCCLUSION_MAP).r);
    vec4 open = 1.0 - occluded * (HAS(TUNED) ? RARE.occlusion_shares : vec4(0.0, 0.0, 1.0, 1.0));
    float reflected = open.w * (HAS(TUNED) ? RARE.reflection_strength : 1.0);
    vec3 gathered = gathered_light(surface.lobe.normal, eye, surface.to_eye);
    vec3 mirrored = reflection(surface.lobe, surface.to_eye, largest(surface.f0), gathered);
    vec3 radiance = emission() + open.z * surface.diffuse * gathered
        + reflected * specular_albedo(surface.lobe, roughness, surface.f0, surface.f90) * mirrored;

    float uncoated = 1.0;
    if (HAS(CLEARCOAT)) {
        vec3 normal = tilted_normal(read_tilt(CLEARCOAT_NORMAL_MAP, RARE.coat_normal_scale), HAS(CLEARCOAT_NORMAL_MAP));
        float coat_roughness = max(RARE.coat_roughness * read_map(CLEARCOAT_ROUGHNESS_MAP).g, LEAST_ROUGHNESS);
        surface.coat = lobe_for(normal, surface.to_eye, coat_roughness);
        float fresnel = mix(PLAIN_F0, 1.0, grazing_share(min(abs(surface.coat.n_dot_v), 1.0)));
        surface.coat_reflectance = RARE.coat_weight * read_map(CLEARCOAT_MAP).r * fresnel;
        uncoated = 1.0 - surface.coat_reflectance;
        vec3 coat_albedo = specular_albedo(surface.coat, coat_roughness, vec3(1.0), 1.0);
        mirrored = reflection(surface.coat, surface.to_eye, PLAIN_F0, gathered);
        radiance = uncoated * radiance + reflected * surface.coat_reflectance * coat_albedo * mirrored;
        passed *= uncoated;
    }

    surface.diffuse *= uncoated * (HAS(TUNED) ? open.x : 1.0) / PI;
    float direct_specular = uncoated * (HAS(TUNED) ? open.y : 1.0);
    surface.f0 *= direct_specular;
    surface.f90 *= direct_specular;
    add_direct_light(radiance, surface, receiver());
    return radiance;
}

// An unlit surface's colour as it is shown. One that catches shadows takes the deepest of them.
vec3 unlit_color(vec3 albedo) {
    if (!HAS(CATCHES_SHADOWS)) return albedo + emission();
    vec3 unused = vec3(0.0);
    Surface surface;
    surface.lobe.normal = receiver().normal;
    add_direct_light(unused, surface, receiver());
    return albedo * mix(RARE.shadow_color, vec3(1.0), least_visibility) + emission();
}
