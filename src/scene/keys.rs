//! The shadow settings that glTF's extras and scene files share.

use super::values::{Area, Flag, Mask, NonNegative, Positive, TileSize};
use super::{Object, Shadow};

#[derive(Clone, Copy)]
pub struct ObjectKeys {
    pub shadows: Option<Flag>,
    pub receive_shadows: Option<Flag>,
    pub layers: Option<Mask>,
}

impl ObjectKeys {
    /// Changes only what is given.
    pub fn apply(self, object: Object) -> Object {
        Object {
            casts_shadows: self.shadows.map_or(object.casts_shadows, |flag| flag.0),
            receives_shadows: self.receive_shadows.map_or(object.receives_shadows, |flag| flag.0),
            layers: self.layers.map_or(object.layers, |mask| mask.0),
            ..object
        }
    }
}

pub struct ShadowKeys {
    pub shadows: Option<Flag>,
    pub shadow_size: Option<TileSize>,
    pub shadow_near: Option<Positive>,
    pub shadow_bias: Option<NonNegative>,
    pub caster_layers: Option<Mask>,
    pub shadow_area: Option<Area>,
}

impl ShadowKeys {
    pub fn shadow(self) -> Option<Shadow> {
        let default = Shadow::default();
        self.shadows.is_none_or(|flag| flag.0).then(|| Shadow {
            size_px: self.shadow_size.map(|size| size.0),
            near_m: self.shadow_near.map_or(default.near_m, |near| near.0),
            bias: self.shadow_bias.map_or(default.bias, |bias| bias.0),
            caster_layers: self.caster_layers.map_or(default.caster_layers, |mask| mask.0),
            fixed_area_m: self.shadow_area.map(|area| area.0),
        })
    }
}
