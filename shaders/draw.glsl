// What is pushed for each draw of a mesh.

layout(push_constant) uniform Draw {
    Material material;
    mat4 tile_from_world; // Only while drawing a shadow map.
};

layout(binding = BINDING_RARE_MATERIALS) readonly buffer RareMaterials { RareMaterial rare_materials[]; };
#define RARE rare_materials[material.rare]
