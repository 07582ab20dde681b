// What an overlay's two shaders are given.

layout(push_constant) uniform Overlay {
    mat3x4 clip_from_texel[2];
    vec2 size_texels;
    uint parameters[3];
};
