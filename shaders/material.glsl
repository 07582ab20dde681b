// Reads a material's maps.

#include "draw.glsl"

layout(binding = BINDING_TEXTURES) uniform sampler2D textures[];
layout(binding = BINDING_UV_MAPPINGS) readonly buffer UvMappings { UvMapping uv_mappings[]; };

layout(location = 0) in vec4 uvs;
layout(location = 1) in vec4 color;

// White where the material has no such map.
vec4 read_map(uint map_bit) {
    if (!HAS(map_bit)) return vec4(1.0);
    uint map = material.first_map + bitCount(SURFACE & ALL_MAPS & (map_bit - 1));
    vec2 uv = uvs.xy;
    if (HAS(MAPPED_UVS)) {
        UvMapping mapping = uv_mappings[map];
        uv = vec2(dot(mapping.u_from_uvs, uvs), dot(mapping.v_from_uvs, uvs)) + mapping.offset.xy;
    }
    return texture(textures[map], uv);
}

vec4 base_color() {
    return material.base_color * read_map(BASE_COLOR_MAP) * (HAS(VERTEX_COLORS) ? saturate(color) : vec4(1.0));
}

// The share of a pixel that a masked surface covers. The edge lies at the cutoff and is one pixel wide.
float mask_coverage(float alpha) {
    if (!USES(ALPHA_TO_COVERAGE)) return step(material.alpha_cutoff, alpha);
    const float TINY = 1e-5; // Keeps an even alpha that equals the cutoff opaque.
    return saturate((alpha - material.alpha_cutoff + TINY) / (fwidth(alpha) + TINY) + 0.5);
}
