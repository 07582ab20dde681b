// The sky's cube map. Its first levels are plain halvings; its last are blurred for evenly rising roughness.

layout(binding = BINDING_SKY) uniform samplerCube sky;

// In mip levels.
float past_first_blur(float roughness) {
    float steps = roughness * SKY_BLURRED_LEVELS;
    // Below the first blur, a lobe's width goes with the square of its roughness.
    return steps < 1.0 ? 2.0 * log2(steps) : steps - 1.0;
}

vec3 sky_reflected(vec3 direction, float roughness) {
    return textureLod(sky, direction, float(textureQueryLevels(sky) - SKY_BLURRED_LEVELS) + past_first_blur(roughness)).rgb;
}
