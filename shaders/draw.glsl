// What is pushed for each draw of a mesh.

layout(push_constant) uniform Draw {
    Material material;
    mat4 tile_from_world; // Only while drawing a shadow map.
};
