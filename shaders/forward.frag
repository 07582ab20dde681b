#version 460
// Shades a pixel of either eye with all its lights.

#include "common.glsl"
#include "material.glsl"
#include "lighting.glsl"
#include "tone.glsl"

layout(early_fragment_tests) in;

// With MSAA a pixel's centre may lie outside its triangle, where these would run wild.
layout(location = 2) centroid in vec4 homogeneous_position;
layout(location = 3) centroid in vec3 vertex_normal;
layout(location = 4) centroid in vec4 vertex_tangent;

layout(location = 0) out vec4 out_color;

// Lavapipe corrects a centroid's perspective by the depth at the pixel's centre. Dividing cancels that.
vec3 position = homogeneous_position.xyz / homogeneous_position.w;

// Below this, GGX's peak is narrower than 32-bit floats can place.
const float LEAST_ROUGHNESS = 0.045;

// Opposite normals at a triangle's corners interpolate to nothing.
vec3 unit(vec3 vector) { return vector * inversesqrt(max(dot(vector, vector), 1e-20)); }

vec3 mapped_normal(vec3 normal) {
    vec3 tilt = read_map(NORMAL_MAP).xyz * 2.0 - 1.0;
    tilt.xy *= material.normal_scale;
    vec3 bitangent = cross(normal, vertex_tangent.xyz) * vertex_tangent.w;
    return unit(tilt.x * vertex_tangent.xyz + tilt.y * bitangent + tilt.z * normal);
}

vec3 radiance_of(vec3 albedo) {
    float side = HAS(DOUBLE_SIDED) && !gl_FrontFacing ? -1.0 : 1.0;
    vec3 smooth_normal = unit(vertex_normal);
    vec3 normal = side * (HAS(NORMAL_MAP) ? mapped_normal(smooth_normal) : smooth_normal);
    vec4 packed = read_map(METALLIC_ROUGHNESS_MAP);
    float roughness = max(material.roughness * packed.g, LEAST_ROUGHNESS);
    float alpha2 = square(square(roughness));
    if (USES(SPECULAR_AA)) alpha2 = widen_by_curvature(alpha2, normal);

    vec3 to_eye = normalize(frame.eye_position[gl_ViewIndex].xyz - position);
    Surface surface = make_surface(normal, to_eye, albedo, material.metallic * packed.b, alpha2);
    float occlusion = mix(1.0, read_map(OCCLUSION_MAP).r, material.occlusion_strength);
    vec3 radiance = material.emissive * read_map(EMISSIVE_MAP).rgb;
    radiance += frame.ambient * occlusion * ambient_reflectance(surface, roughness);
    add_direct_light(radiance, surface, Receiver(position, side * smooth_normal, material.receives_shadows != 0));
    return radiance;
}

// Black for none, then through blue, green and yellow to red at 1.
vec3 heat(float share) {
    return share == 0.0 ? vec3(0.0) : saturate(vec3(4.0 * share - 2.0, 2.0 - abs(4.0 * share - 2.0), 2.0 - 4.0 * share));
}

vec3 cascade_tint() {
    const vec3 TINTS[4] = { vec3(1.0, 0.2, 0.2), vec3(0.2, 1.0, 0.2), vec3(0.2, 0.2, 1.0), vec3(1.0, 1.0, 0.2) };
    uint cascade = cascade_at(0, square(distance(position, frame.head_position)));
    return frame.sun_count > 0 && cascade < frame.suns[0].map_count ? TINTS[cascade] : vec3(1.0);
}

void main() {
    vec4 base = base_color();
    // The depth pass has cut the holes. This only matters where another surface shares the plane.
    bool in_hole = HAS(MASKED) && mask_coverage(base.a) == 0.0;
    vec3 shown = HAS(UNLIT) ? base.rgb : tone_map(radiance_of(base.rgb));
    if (in_hole) discard;

    if (USES(DITHER)) shown = dither(shown);
    if (VIEW == VIEW_LIGHTS) shown = heat(min(lights_tested / 16.0, 1.0));
    if (VIEW == VIEW_CASCADES) shown = cascade_tint() * (0.1 + 0.9 * shown);
    float alpha = HAS(BLENDED) ? base.a : 1.0;
    out_color = VIEW == VIEW_OVERDRAW ? vec4(0.125, 0.04, 0.01, 1.0) : vec4(shown * alpha, alpha);
}
