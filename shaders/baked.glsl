// Baked light: the lightmaps, the irradiance grid and the reflection probes. See src/scene/baked.rs.

layout(binding = BINDING_BAKED) uniform BakedBlock { Baked baked; };
layout(binding = BINDING_LIGHTMAPS) uniform sampler2D lightmaps;
layout(binding = BINDING_GRID_CELLS) readonly buffer GridCells { uint grid_cells[]; };
layout(binding = BINDING_GRID_SPLITS) readonly buffer GridSplits { GridSplit grid_splits[]; };
layout(binding = BINDING_GRID_ROOMS) uniform sampler3D grid_rooms;
layout(binding = BINDING_REFLECTIONS) uniform samplerCube reflections[];

// For the front, then for the back.
layout(location = 5) centroid in vec4 lightmap_uvs;

// `centroid_w` is what a constant 1 is interpolated to.
vec3 lightmap_light(float centroid_w) {
    vec2 uv = HAS(DOUBLE_SIDED) && !gl_FrontFacing ? lightmap_uvs.zw : lightmap_uvs.xy;
    return textureLod(lightmaps, uv / centroid_w, 0.0).rgb;
}

vec3 grid_light(vec3 position, vec3 normal, vec3 eye, vec3 to_eye) {
    // With MSAA the shaded point may lie behind a wall, and only a nearer part of the pixel be seen.
    float nearer_w = 0.5 * fwidth(gl_FragCoord.w);
    vec3 visible = mix(position, eye, saturate(nearer_w / (gl_FragCoord.w + nearer_w)));
    // No wall lies between a visible point and the eye, so that way leads off a surface and into the right room.
    vec3 in_grid = (visible + to_eye * baked.grid_lift_m - baked.grid_origin) * baked.grid_cells_per_m;
    vec3 cell = clamp(floor(in_grid), vec3(0.0), baked.grid_last_cell), in_cell = saturate(in_grid - cell);
    uint branch = grid_cells[uint(dot(cell, baked.grid_strides))];
    while (branch >= GRID_SPLIT) {
        GridSplit split = grid_splits[branch - GRID_SPLIT];
        branch = dot(split.plane, vec4(in_cell, 1.0)) < 0.0 ? split.sides.x : split.sides.y;
    }

    // A room is a block of two texels each way for each of the six directions, which lie behind one another.
    vec3 block = vec3(branch % GRID_ROOMS_A_ROW, branch / GRID_ROOMS_A_ROW, 0.0);
    vec3 uvw = (2.0 * block + 0.5 + in_cell) * baked.grid_uvw_per_texel;
    vec3 w = uvw.z + (vec3(0.0, 2.0, 4.0) + vec3(lessThan(normal, vec3(0.0)))) / 6.0, share = normal * normal;
    return share.x * textureLod(grid_rooms, vec3(uvw.xy, w.x), 0.0).rgb
        + share.y * textureLod(grid_rooms, vec3(uvw.xy, w.y), 0.0).rgb
        + share.z * textureLod(grid_rooms, vec3(uvw.xy, w.z), 0.0).rgb;
}

float brightness(vec3 color) { return color.r + color.g + color.b; }

// What was seen elsewhere, where a matte surface would be `expected` bright. A much darker place dims it, and a much
// brighter one adds its own even light. That keeps the outdoors out of a sealed room.
vec3 fitted(vec3 seen, float expected, vec3 gathered) {
    const float TOLERATED = 2.0, TINY = 1e-9;
    float here = brightness(gathered) + TINY, there = expected + TINY;
    return seen * saturate(TOLERATED * here / there) + gathered * saturate(1.0 - TOLERATED * there / here);
}

// Takes from `left` the share that the probes cover.
vec3 probe_light(vec3 position, vec3 normal, vec3 direction, float roughness, vec3 gathered, inout float left) {
    vec3 sum = vec3(0.0);
    for (uint index = 0; index < REFLECTION_PROBES; index++) {
        ReflectionBox box = baked.boxes[index];
        vec3 from_probe = position - box.position, inside = clamp(from_probe, box.low, box.high);
        // Walls lie on the box, and rounding must not cost them a second look-up.
        float share = left * saturate(1.001 - distance(from_probe, inside) * box.fade_per_m);
        [[dont_flatten]] if (share > 0.0) {
            vec3 ahead_m = mix(inside - box.low, box.high - inside, greaterThan(direction, vec3(0.0)));
            vec3 to_sides = ahead_m / max(abs(direction), 1e-9);
            vec3 on_box = inside + direction * min(to_sides.x, min(to_sides.y, to_sides.z));
            vec3 seen = textureLod(reflections[index], on_box, box.first_blurred_level + past_first_blur(roughness)).rgb;
            float expected = dot(normal * normal, mix(box.facing_high, box.facing_low, lessThan(normal, vec3(0.0))));
            sum += share * fitted(seen, expected, gathered);
            left -= share;
        }
    }
    return sum;
}
