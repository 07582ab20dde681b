// How much of a light reaches a point. Depth is reversed: larger is nearer to the light.
//
// A receiver is lifted along its normal, just far enough that its own plane passes under the whole filter.
// That needs no tuning, and opens no gap where an object rests on it.

layout(binding = BINDING_SHADOW_MAPS) readonly buffer ShadowMaps { ShadowMap shadow_maps[]; };
// The same memory, by a faster way.
layout(binding = BINDING_FEW_SHADOW_MAPS) uniform FewShadowMaps { ShadowMap few_shadow_maps[FEW_SHADOW_MAP_SLOTS]; };
#define MAP(map, field) (USES(FEW_SHADOW_MAPS) ? few_shadow_maps[map].field : shadow_maps[map].field)

layout(binding = BINDING_ATLAS) uniform sampler2DShadow atlas;
layout(binding = BINDING_DEPTH_RANGES) uniform sampler2D depth_ranges;

float compare(float u, float v, float depth) { return textureLod(atlas, vec3(u, v, depth), 0.0); }

// Both filters are separable, so each pair of texels along an axis merges into one bilinear comparison.
// `uv` lies half a texel past the point, as ShadowMap::centre_u explains.
float filtered(vec2 uv, float depth) {
    vec2 texels = uv * frame.atlas_texels;
    vec2 corner = floor(texels), s = texels - corner;
    vec2 base = (corner - 0.5) * frame.uv_per_texel;

    if (FILTER_RADIUS_TEXELS == 2) {
        // The Lab's weights, 20, 33 and 55 over 267, are the square of (SIDE, CENTRE, SIDE) to within rounding.
        const float SIDE = 73.0 / 267.0, CENTRE = 121.0 / 267.0;
        vec2 w1 = SIDE + CENTRE * s, w0 = 1.0 - w1;
        vec2 p0 = base - SIDE * (1.0 - s) / w0 * frame.uv_per_texel;
        vec2 p1 = base + (1.0 + SIDE * s / w1) * frame.uv_per_texel;
        return w0.y * (w0.x * compare(p0.x, p0.y, depth) + w1.x * compare(p1.x, p0.y, depth))
             + w1.y * (w0.x * compare(p0.x, p1.y, depth) + w1.x * compare(p1.x, p1.y, depth));
    }

    // The square of (1, 3, 4, 3, 1) over 12.
    vec2 w[3] = { 4.0 - 3.0 * s, vec2(7.0), 1.0 + 3.0 * s };
    vec2 p[3] = { (3.0 - 2.0 * s) / w[0] - 2.0, (3.0 + s) / 7.0, s / w[2] + 2.0 };
    float sum = 0.0;
    [[unroll]] for (int i = 0; i < 3; i++) p[i] = base + p[i] * frame.uv_per_texel;
    [[unroll]] for (int row = 0; row < 3; row++) {
        float v = p[row].y;
        sum += w[row].y * (w[0].x * compare(p[0].x, v, depth) + w[1].x * compare(p[1].x, v, depth)
                           + w[2].x * compare(p[2].x, v, depth));
    }
    return sum / 144.0;
}

// `offset_uv` is from the tile's centre.
float tile_visibility(uint map, vec2 offset_uv, float depth) {
    float reach_uv = MAP(map, reach_uv);
    vec2 uv = vec2(MAP(map, centre_u), MAP(map, centre_v)) + clamp(offset_uv, -reach_uv, reach_uv);
    float lit = 0.0;
    if (USES(REFERENCE)) {
        lit = filtered(uv, depth);
    } else {
        // Most points are in front of every texel that the filter would read, or behind them all.
        vec2 farthest_and_nearest = textureLod(depth_ranges, uv, 0.0).xy;
        if (depth >= farthest_and_nearest.y) return 1.0;
        if (depth >= farthest_and_nearest.x) lit = filtered(uv, depth);
    }
    return mix(1.0, lit, MAP(map, strength));
}

vec2 along_tile(uint map, vec3 vector) { return vec2(dot(MAP(map, u_axis), vector), dot(MAP(map, v_axis), vector)); }

float lift_per_m(uint map, float slope) { return MAP(map, lift_for_slope) * slope + MAP(map, lift_flat); }

// For a spot. `z_m` is the point's distance along the light's axis.
vec3 spot_tile_point(uint map, vec3 from_light, vec3 axis, float z_m, vec3 normal) {
    vec2 tilt = along_tile(map, normal);
    float lift_m = z_m * lift_per_m(map, abs(tilt.x) + abs(tilt.y)) + material.sunk_m;
    return vec3(along_tile(map, from_light) + lift_m * tilt, z_m + lift_m * dot(axis, normal));
}

// For six maps that face +X, −X, +Y, −Y, +Z and −Z. Moves `map` on to the right one.
vec3 cube_tile_point(inout uint map, vec3 from_light, vec3 normal) {
    // The lift suits the steepest face, so that it is the same on both sides of a seam.
    vec3 tilt = abs(normal), size = abs(from_light);
    float slope = tilt.x + tilt.y + tilt.z - min(tilt.x, min(tilt.y, tilt.z));
    vec3 lifted = from_light + normal * (max(size.x, max(size.y, size.z)) * lift_per_m(map, slope) + material.sunk_m);

    size = abs(lifted);
    float z_m = max(size.x, max(size.y, size.z));
    map += size.x == z_m ? uint(lifted.x < 0.0) : size.y == z_m ? 2 + uint(lifted.y < 0.0) : 4 + uint(lifted.z < 0.0);
    return vec3(along_tile(map, lifted), z_m);
}

float perspective_visibility(uint map, vec3 tile_point) {
    float inverse_z = 1.0 / max(tile_point.z, 1e-6);
    return tile_visibility(map, tile_point.xy * inverse_z, MAP(map, depth_term) * inverse_z);
}

float orthographic_visibility(uint map, vec3 position, vec3 normal) {
    vec2 tilt = along_tile(map, normal);
    float lift_m = lift_per_m(map, abs(tilt.x) + abs(tilt.y)) + material.sunk_m;
    vec3 lifted = position - MAP(map, origin) + normal * lift_m;
    vec2 offset_uv = along_tile(map, lifted);
    float depth = MAP(map, depth_term) + dot(MAP(map, z_axis), lifted);
    // Only a fixed area has an outside.
    if (max(abs(offset_uv.x), abs(offset_uv.y)) > MAP(map, reach_uv) || depth < 0.0) return 1.0;
    return tile_visibility(map, offset_uv, depth);
}

// Cascades are spheres around the head. Beyond the last, this is the sun's map count.
uint cascade_at(uint sun, float distance_m2) {
    vec4 passed = step(frame.suns[sun].map_ends_m2, vec4(distance_m2));
    return min(uint(passed.x + passed.y + passed.z + passed.w), frame.suns[sun].map_count);
}

float sun_visibility(uint sun, vec3 position, vec3 normal) {
    const float BLEND_SHARE = 0.2; // Of the squared radius: about the last tenth of the distance.
    vec3 from_head = position - frame.head_position;
    float distance_m2 = dot(from_head, from_head);

    // Near its end a cascade leaves some weight to the next, and the last leaves it to plain light.
    float lit = 0.0, weight_left = 1.0;
    [[dont_unroll]] for (uint cascade = cascade_at(sun, distance_m2); cascade < frame.suns[sun].map_count; cascade++) {
        float end_m2 = frame.suns[sun].map_ends_m2[cascade];
        float weight = weight_left * saturate((1.0 - distance_m2 / end_m2) / BLEND_SHARE);
        lit += weight * orthographic_visibility(frame.suns[sun].first_map + cascade, position, normal);
        weight_left -= weight;
        if (weight_left == 0.0) break;
    }
    return lit + weight_left;
}
