//! KHR_lights_punctual, and the extras that set a light's shadow.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use anyhow::{Result, bail};
use glam::Vec3;

use super::extras::Extras;
use super::{DAMAGED, json, require};
use crate::scene::draft::NO_RANGE_M;
use crate::scene::keys::ShadowKeys;
use crate::scene::limits::is_sane;
use crate::scene::{Light, LightKind, Shadow};

pub fn import(light: &json::Light, name: String, node: usize, extras: &mut Extras) -> Result<Light> {
    let intensity = light.color.unwrap_or(Vec3::ONE) * light.intensity.unwrap_or(1.0);
    require!(is_sane(&intensity.to_array()), "the light's intensity is absurdly large");
    // Some exporters write 0 or the largest float for "no range".
    let range_m = light.range.filter(|&range| range > 0.0 && is_sane(&[range])).unwrap_or(NO_RANGE_M);
    let kind = match light.kind.as_str() {
        "directional" => LightKind::Sun,
        "point" => LightKind::Point { range_m },
        "spot" => {
            let outer_rad = light.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).clamp(1e-3, FRAC_PI_2);
            LightKind::Spot { range_m, inner_rad: light.spot.inner_cone_angle.clamp(0.0, outer_rad), outer_rad }
        }
        other => bail!("the light type {other:?} does not exist; {DAMAGED}"),
    };
    // Blender allows negative lights. They are left dark.
    Ok(Light { name, node, kind, intensity: intensity.max(Vec3::ZERO), shadow: shadow(extras) })
}

fn shadow(extras: &mut Extras) -> Option<Shadow> {
    let keys = ShadowKeys {
        shadows: extras.get("shadows"),
        shadow_size: extras.get("shadow_size"),
        shadow_near: extras.get("shadow_near"),
        shadow_bias: extras.get("shadow_bias"),
        caster_layers: extras.get("caster_layers"),
        shadow_area: extras.get("shadow_area"),
    };
    keys.shadow()
}
