// The parts of the atlas that change in this frame.

layout(binding = BINDING_PATCHES) readonly buffer Patches { Patch patches[]; };
