// glTF's metallic-roughness BRDF (specification, appendix B), arranged so that little depends on the light.

const float DIELECTRIC_F0 = 0.04;

struct Surface {
    vec3 normal;
    vec3 to_eye;
    float n_dot_v;
    vec3 diffuse; // What a dielectric lets in at normal incidence and scatters back, over pi.
    vec3 f0;
    float alpha2;
    float view_masking; // The half of Smith's term that needs no light.
};

Surface make_surface(vec3 normal, vec3 to_eye, vec3 albedo, float metallic, float alpha2) {
    float n_dot_v = dot(normal, to_eye);
    vec3 diffuse = albedo * ((1.0 - metallic) * (1.0 - DIELECTRIC_F0) / PI);
    float view_masking = sqrt(square(n_dot_v) * (1.0 - alpha2) + alpha2);
    return Surface(normal, to_eye, n_dot_v, diffuse, mix(vec3(DIELECTRIC_F0), albedo, metallic), alpha2, view_masking);
}

vec3 brdf(Surface surface, vec3 to_light, float n_dot_l) {
    // The half vector is never formed: its length follows from one dot product.
    float one_plus_l_dot_v = max(1.0 + dot(to_light, surface.to_eye), 1e-6);
    float half_scale = inversesqrt(2.0 * one_plus_l_dot_v);
    float n_dot_h = saturate((n_dot_l + surface.n_dot_v) * half_scale);
    float grazing = 1.0 - one_plus_l_dot_v * half_scale;
    float fresnel = square(square(grazing)) * grazing;

    // GGX times height-correlated Smith visibility, under one division.
    float lobe = square(n_dot_h) * (surface.alpha2 - 1.0) + 1.0;
    float light_masking = sqrt(square(n_dot_l) * (1.0 - surface.alpha2) + surface.alpha2);
    float masking = n_dot_l * surface.view_masking + abs(surface.n_dot_v) * light_masking;
    float specular = surface.alpha2 * (0.5 / PI) / max(square(lobe) * masking, 1e-20);

    return (surface.diffuse + surface.f0 * specular) * (1.0 - fresnel) + specular * fresnel;
}

// The share of uniform light that comes back. The specular part is a least-squares fit to the integral of the lobe
// above, good to 2.4% on average and 10% at worst.
vec3 ambient_reflectance(Surface surface, float roughness) {
    float alpha = square(roughness), facing = min(abs(surface.n_dot_v), 1.0), grazing = 1.0 - facing;
    float lost = 0.43 - 0.29 * alpha + facing * (0.74 + 0.34 * alpha + facing * (0.16 * alpha - 0.66));
    float white = square(square(grazing)) * grazing / (1.0 + 9.0 * alpha);
    return surface.diffuse * PI + surface.f0 * (1.0 - alpha * lost - white) + white;
}

// Adds the spread of the normals within a pixel to the lobe's own (Tokuyoshi and Kaplanyan,
// "Improved Geometric Specular Antialiasing", 2019).
float widen_by_curvature(float alpha2, vec3 normal) {
    const float PIXEL_VARIANCE = 1.0 / (2.0 * PI), MOST_WIDENING = 0.18;
    vec3 across = dFdx(normal), down = dFdy(normal);
    return min(alpha2 + min(2.0 * PIXEL_VARIANCE * (dot(across, across) + dot(down, down)), MOST_WIDENING), 1.0);
}
