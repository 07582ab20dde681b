#version 460
// Fills the samples that no surface has covered with the sky.

#include "common.glsl"
#include "sky.glsl"
#include "tone.glsl"

layout(location = 0) out vec4 out_color;

void main() {
    vec4 tiles = frame.eye_tiles[gl_ViewIndex];
    vec3 in_eye = vec3(tiles.xy + gl_FragCoord.xy * frame.tiles_per_px * tiles.zw, -1.0);
    vec3 shown = tone_map(textureLod(sky, in_eye * mat3(frame.eye_from_world[gl_ViewIndex]), 0.0).rgb);
    out_color = vec4(USES(DITHER) ? dither(shown) : shown, 1.0);
}
