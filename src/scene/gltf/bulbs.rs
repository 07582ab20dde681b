//! A lamp is modelled as a glowing bulb around a light. glTF cannot say that the bulb casts no shadow.

use glam::Vec3;

use crate::scene::{Aabb, LightKind, Scene};

/// The diagonal of the largest bulb's box: a globe of 58 cm.
const MAX_BULB_M: f32 = 1.0;

/// Turns off the shadow of those `candidates` that are small, glow and hold a light.
pub fn let_light_out(scene: &mut Scene, candidates: &[usize]) {
    let world_from_node = scene.world_from_nodes();
    let lamps = scene.lights.iter().filter(|light| light.kind != LightKind::Sun);
    let lamps: Vec<_> = lamps.map(|light| world_from_node[light.node].translation).collect();
    let glow_bounds = |mesh: &crate::scene::Mesh| {
        (scene.materials[mesh.material].emissive != Vec3::ZERO).then(|| Aabb::around(mesh.positions.iter().copied()))
    };
    let glow_bounds: Vec<_> = scene.meshes.iter().map(glow_bounds).collect();
    for &index in candidates {
        let object = &mut scene.objects[index];
        if let Some(bounds) = glow_bounds[object.mesh].map(|bounds| bounds.transformed(&world_from_node[object.node]))
            && 2.0 * bounds.half_size().length() <= MAX_BULB_M
            && lamps.iter().any(|&lamp| bounds.distance_squared(lamp) == 0.0)
        {
            object.casts_shadows = false;
        }
    }
}
