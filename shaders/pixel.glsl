// A pixel of either eye as it is shown: lit, tone mapped, fogged and dithered.

#include "surface.glsl"
#include "fog.glsl"
#include "tone.glsl"

layout(early_fragment_tests) in;

// Black for none, then through blue, green and yellow to red at 1.
vec3 heat(float share) {
    return share == 0.0 ? vec3(0.0) : saturate(vec3(4.0 * share - 2.0, 2.0 - abs(4.0 * share - 2.0), 2.0 - 4.0 * share));
}

vec3 cascade_tint() {
    const vec3 TINTS[4] = { vec3(1.0, 0.2, 0.2), vec3(0.2, 1.0, 0.2), vec3(0.2, 0.2, 1.0), vec3(1.0, 1.0, 0.2) };
    uint cascade = cascade_at(0, square(distance(position, frame.head_position)));
    return frame.sun_count > 0 && cascade < frame.suns[0].map_count ? TINTS[cascade] : vec3(1.0);
}

// The result is to be added to what lies behind, times `passed`.
vec3 shade(out vec3 passed) {
    vec4 base = base_color();
    // The depth pass has cut the holes. This only matters where another surface shares the plane.
    bool in_hole = HAS(MASKED) && mask_coverage(base.a) == 0.0;
    float alpha = HAS(BLENDED) ? max(base.a, HAS(TRANSMISSIVE) ? RARE.least_alpha : 0.0) : 1.0;
    float opacity = HAS(GLASS) ? alpha : 1.0;
    vec3 albedo = with_detail(base.rgb), eye = frame.eye_position[gl_ViewIndex].xyz;
    passed = vec3(0.0);
    vec3 shown = HAS(UNLIT) ? min(unlit_color(albedo * opacity), 1.0) : tone_map(radiance_of(albedo, opacity, eye, passed));
    if (in_hole) discard;

    if (HAS(GLASS)) {
        passed += 1.0 - alpha;
    } else {
        shown *= alpha;
        passed = HAS(ADDITIVE) ? vec3(1.0) : mix(vec3(1.0), passed, alpha);
    }
    shown = fogged(shown, 1.0 - passed, eye, position);
    if (USES(DITHER)) shown = dither(shown);

    if (VIEW == VIEW_LIGHTS) return heat(min(lights_tested / 16.0, 1.0)) * (1.0 - passed);
    if (VIEW == VIEW_CASCADES) return cascade_tint() * (0.1 * (1.0 - passed) + 0.9 * shown);
    return VIEW == VIEW_OVERDRAW ? vec3(0.125, 0.04, 0.01) : shown;
}
