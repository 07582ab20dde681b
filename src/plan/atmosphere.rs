//! The scene's ambient light, sky and fog, as shaders want them.

use glam::Vec4;

use crate::{
    scene::{BLURRED_LEVELS, Scene},
    shader_data::{Atmosphere, SKY_BLURRED_LEVELS},
};

const _: () = assert!(BLURRED_LEVELS == SKY_BLURRED_LEVELS);

pub fn describe(scene: &Scene) -> Atmosphere {
    let mut atmosphere = Atmosphere { ambient: scene.look.ambient * scene.look.exposure, ..Atmosphere::default() };
    if let Some(fog) = &scene.fog.gradient {
        atmosphere.fog_colors = std::array::from_fn(|stop| fog.colors.get(stop).copied().unwrap_or(Vec4::ZERO));
        atmosphere.last_fog_stop = (fog.colors.len() - 1) as f32;
        atmosphere.fog_stops_per_m = atmosphere.last_fog_stop / (fog.end_m - fog.start_m);
        atmosphere.fog_start_m = fog.start_m;
    }
    if let Some(fog) = scene.fog.height {
        atmosphere.height_fog_color = fog.color;
        atmosphere.height_fog_thickness = fog.thickness;
        atmosphere.height_fog_falloff_per_m = fog.falloff_per_m;
        atmosphere.height_fog_base_m = fog.base_m;
    }
    atmosphere
}
