// The Lab's two kinds of fog, each as a colour and an amount.

vec4 gradient_fog(float distance_m) {
    float last = frame.atmosphere.last_fog_stop;
    float along = clamp((distance_m - frame.atmosphere.fog_start_m) * frame.atmosphere.fog_stops_per_m, 0.0, last);
    uint stop = uint(min(along, last - 1.0));
    return mix(frame.atmosphere.fog_colors[stop], frame.atmosphere.fog_colors[stop + 1], along - stop);
}

// The integral of a density that falls exponentially with height.
vec4 height_fog(vec3 eye, vec3 position) {
    float falloff = frame.atmosphere.height_fog_falloff_per_m;
    // From the ray's low end, so that nothing overflows however far the other end is above the fog.
    float low_m = min(eye.y, position.y) - frame.atmosphere.height_fog_base_m, rise = falloff * abs(position.y - eye.y);
    float mean_over_low = rise > 0.01 ? (1.0 - exp(-rise)) / rise : 1.0 - 0.5 * rise;
    float per_m = frame.atmosphere.height_fog_thickness * falloff * exp(min(-falloff * low_m, 30.0)) * mean_over_low;
    return vec4(frame.atmosphere.height_fog_color, saturate(per_m * distance(eye, position)));
}

// What shows through a surface has its own fog already, so the surface's counts only where it covers.
vec3 fogged(vec3 shown, vec3 covered, vec3 eye, vec3 position) {
    if (USES(GRADIENT_FOG)) {
        vec4 fog = gradient_fog(distance(eye, position));
        shown = mix(shown, fog.rgb * covered, fog.a);
    }
    if (USES(HEIGHT_FOG)) {
        vec4 fog = height_fog(eye, position);
        shown = mix(shown, fog.rgb * covered, fog.a);
    }
    return shown;
}
