// From exposed radiance to a linear value for an 8-bit sRGB target.

// Khronos PBR Neutral: base colours pass through under white light, and highlights roll off towards white.
vec3 neutral(vec3 radiance) {
    const float F90 = 0.04, KNEE = 0.8 - F90, DESATURATION = 0.15;
    float lowest = min(radiance.r, min(radiance.g, radiance.b));
    vec3 lowered = radiance - (lowest < 2.0 * F90 ? lowest - square(lowest) / (4.0 * F90) : F90);
    float peak = max(lowered.r, max(lowered.g, lowered.b));
    if (peak <= KNEE) return lowered;
    float new_peak = 1.0 - square(1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(new_peak), lowered * (new_peak / peak), 1.0 / (DESATURATION * (peak - new_peak) + 1.0));
}

// AgX, close to Blender's default view: Wrensch's polynomial for Sobotka's curve ("Minimal AgX Implementation", 2023).
vec3 agx(vec3 radiance) {
    const mat3 INSET = mat3(0.8424791, 0.0423282, 0.0423757, 0.0784336, 0.8784686, 0.0784336, 0.0792237, 0.0791661, 0.8791430);
    const float DARKEST_EV = -12.47393, RANGE_EV = 16.5;
    vec3 x = saturate((log2(max(INSET * radiance, 1e-10)) - DARKEST_EV) / RANGE_EV);
    vec3 encoded = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(saturate(inverse(INSET) * encoded), vec3(2.2));
}

vec3 tone_map(vec3 radiance) {
    if (TONEMAP == TONEMAP_AGX) return agx(radiance);
    if (TONEMAP == TONEMAP_NEUTRAL) return neutral(radiance);
    if (TONEMAP == TONEMAP_REINHARD) return radiance / (1.0 + radiance);
    return min(radiance, 1.0);
}

// Adds half a step of 8-bit sRGB either way, in a pattern that the eyes do not share and so cannot fuse.
vec3 dither(vec3 linear) {
    // Roberts's R2 sequence spreads the thresholds evenly over any small patch.
    float noise = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)) + 0.5 * gl_ViewIndex) - 0.5;
    // The slope of the sRGB curve, closely enough.
    vec3 linear_per_step = max(2.0 * sqrt(linear) - 0.02, 1.0 / 12.92) / 255.0;
    return linear + noise * linear_per_step;
}
