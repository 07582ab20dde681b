// The sky's cube map. Its first levels are plain halvings; its last are blurred for evenly rising roughness.

layout(binding = BINDING_SKY) uniform samplerCube sky;

vec3 sky_reflected(vec3 direction, float roughness) {
    float steps = roughness * SKY_BLURRED_LEVELS;
    // Below the first blur, a lobe's width goes with the square of its roughness.
    float past_first_blur = steps < 1.0 ? 2.0 * log2(steps) : steps - 1.0;
    return textureLod(sky, direction, float(textureQueryLevels(sky) - SKY_BLURRED_LEVELS) + past_first_blur).rgb;
}
