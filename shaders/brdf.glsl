// glTF's metallic-roughness BRDF (specification, appendix B), arranged so that little depends on the light.

// One GGX lobe, as seen from the eye.
struct Lobe {
    vec3 normal;
    float n_dot_v;
    float alpha2;
    float view_masking; // The half of Smith's term that needs no light.
};

struct Surface {
    vec3 to_eye;
    Lobe lobe;
    vec3 diffuse; // What is let in at normal incidence and scattered back, over pi.
    float diffuse_lost_at_grazing;
    vec3 f0;
    float f90;
    Lobe coat;
    float coat_reflectance;
};

Lobe make_lobe(vec3 normal, vec3 to_eye, float alpha2) {
    float n_dot_v = dot(normal, to_eye);
    return Lobe(normal, n_dot_v, alpha2, sqrt(square(n_dot_v) * (1.0 - alpha2) + alpha2));
}

// How far Schlick's approximation has gone from f0 to f90.
float grazing_share(float cosine) { return square(square(1.0 - cosine)) * (1.0 - cosine); }

// GGX times height-correlated Smith visibility, under one division. `half_scale` is one over the length of l + v.
float specular(Lobe lobe, float n_dot_l, float half_scale) {
    float n_dot_h = saturate((n_dot_l + lobe.n_dot_v) * half_scale);
    float spread = square(n_dot_h) * (lobe.alpha2 - 1.0) + 1.0;
    float light_masking = sqrt(square(n_dot_l) * (1.0 - lobe.alpha2) + lobe.alpha2);
    float masking = n_dot_l * lobe.view_masking + abs(lobe.n_dot_v) * light_masking;
    return lobe.alpha2 * (0.5 / PI) / max(square(spread) * masking, 1e-20);
}

vec3 brdf(Surface surface, vec3 to_light, float n_dot_l) {
    // The half vector is never formed: its length follows from one dot product.
    float one_plus_l_dot_v = max(1.0 + dot(to_light, surface.to_eye), 1e-6);
    float half_scale = inversesqrt(2.0 * one_plus_l_dot_v);
    float grazing = grazing_share(one_plus_l_dot_v * half_scale);
    float shine = specular(surface.lobe, n_dot_l, half_scale), white = shine * grazing * surface.f90;
    if (HAS(CLEARCOAT)) {
        // The caller applies the base layer's cosine, and the coat has its own.
        float coat_n_dot_l = max(dot(surface.coat.normal, to_light), 0.0);
        white += surface.coat_reflectance * specular(surface.coat, coat_n_dot_l, half_scale) * coat_n_dot_l / n_dot_l;
    }
    return surface.diffuse * (1.0 - grazing * surface.diffuse_lost_at_grazing) + (surface.f0 * (shine - shine * grazing) + white);
}

// The share of uniform light that a lobe sends back: a least-squares fit to the integral of the above, good to 2.4%
// on average and 10% at worst.
vec3 specular_albedo(Lobe lobe, float roughness, vec3 f0, float f90) {
    float alpha = square(roughness), facing = min(abs(lobe.n_dot_v), 1.0);
    float lost = 0.43 - 0.29 * alpha + facing * (0.74 + 0.34 * alpha + facing * (0.16 * alpha - 0.66));
    float white = grazing_share(facing) / (1.0 + 9.0 * alpha);
    return f0 * (1.0 - alpha * lost - white) + f90 * white;
}

// Adds the spread of the normals within a pixel to the lobe's own (Tokuyoshi and Kaplanyan,
// "Improved Geometric Specular Antialiasing", 2019).
float widen_by_curvature(float alpha2, vec3 normal) {
    const float PIXEL_VARIANCE = 1.0 / (2.0 * PI), MOST_WIDENING = 0.18;
    vec3 across = dFdx(normal), down = dFdy(normal);
    return min(alpha2 + min(2.0 * PIXEL_VARIANCE * (dot(across, across) + dot(down, down)), MOST_WIDENING), 1.0);
}
