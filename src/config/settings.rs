//! The keys of `config.toml`, as types.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub const DEFAULTS: &str = include_str!("../../config/config.toml");

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub scene: PathBuf,
    pub image: Image,
    pub textures: Textures,
    pub shadows: Shadows,
    pub governor: Governor,
    pub headset: Headset,
    pub controls: Controls,
    pub window: Window,
    pub debug: Debug,
}

impl Default for Config {
    fn default() -> Self {
        toml::from_str(DEFAULTS).expect("the embedded defaults are complete")
    }
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Image {
    pub msaa: u32,
    pub tonemap: Tonemap,
    pub dither: bool,
    pub specular_aa: bool,
    pub detail_error_px: f32,
    pub foveation: Foveation,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Tonemap {
    Neutral,
    Agx,
    Reinhard,
    None,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Foveation {
    Off,
    Low,
    High,
    Auto,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Textures {
    pub compress: bool,
    pub anisotropy: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Shadows {
    pub filter: ShadowFilter,
    pub atlas_size: u32,
    pub spot_size: u32,
    pub point_size: u32,
    pub sun_size: u32,
    pub adaptive: bool,
    pub cascades_m: Vec<f32>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ShadowFilter {
    Gaussian3x3,
    Gaussian5x5,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Governor {
    pub policy: Policy,
    pub min_scale: f32,
    pub max_scale: f32,
    pub reserve_ms: f32,
    pub max_size: u32,
    pub step_percent: f32,
    pub pinned_level: i32,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Policy {
    Predictive,
    Valve,
    Off,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Headset {
    pub eye_height_m: f32,
    pub max_memory_mib: u32,
    pub hidden_area: bool,
    pub submit_depth: bool,
    pub swapchain_per_eye: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Controls {
    pub enabled: bool,
    pub teleport_range_m: f32,
    pub turn_deg: f32,
    pub smooth_movement: bool,
    pub speed_m_per_s: f32,
    pub haptics: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Window {
    pub size: [u32; 2],
    pub mirror: MirroredEyes,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum MirroredEyes {
    Left,
    Right,
    Both,
    Off,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Debug {
    pub reference: bool,
    pub view: DebugView,
    pub quality_bar: bool,
    pub load: PathBuf,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum DebugView {
    Off,
    Atlas,
    Lights,
    Cascades,
    Overdraw,
}
