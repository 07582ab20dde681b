//! The keys of a scene file, as types. `docs/scene-format.md` says what they mean.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::shapes::ShapeKind;
use crate::scene::motion::Playing;
use crate::scene::values::*;

macro_rules! tables {
    ($($item:item)*) => { $(#[derive(Deserialize)] #[serde(deny_unknown_fields)] $item)* };
}

/// Declares `Placement` and gives its keys to each table. Serde's `flatten` would lose the check for unknown keys.
macro_rules! placed_tables {
    ($common:tt $(struct $name:ident $own:tt)*) => {
        placed_tables!(@placement $common);
        $(placed_tables!(@table $name $common $own);)*
    };
    (@placement { $($key:ident: $kind:ty,)* }) => {
        pub struct Placement<'a> { $(pub $key: Option<&'a $kind>,)* }
    };
    (@table $name:ident { $($key:ident: $kind:ty,)* } { $($own:tt)* }) => {
        tables! { pub struct $name { $($key: Option<$kind>,)* $($own)* } }

        impl $name {
            pub fn placement(&self) -> Placement<'_> {
                Placement { $($key: self.$key.as_ref(),)* }
            }
        }
    };
}

placed_tables! {
    {
        name: String,
        parent: String,
        position: Vector,
        rotation: Vector,
        look_at: Vector,
        repeat: Repeat,
        spin: Spin,
        swing: Swing,
        slide: Slide,
    }

    struct Group {
        pub scale: Option<Scale>,
    }

    struct Model {
        pub file: String,
        pub animation: Option<Playing>,
        pub scale: Option<Scale>,
        pub emissive_scale: Option<NonNegative>,
        pub shadows: Option<Flag>,
        pub receive_shadows: Option<Flag>,
        pub layers: Option<Mask>,
    }

    struct Shape {
        #[serde(rename = "type")]
        pub kind: ShapeKind,
        pub size: Option<Scale>,
        pub material: Option<String>,
        pub shadows: Option<Flag>,
        pub receive_shadows: Option<Flag>,
        pub layers: Option<Mask>,
    }

    struct Light {
        #[serde(rename = "type")]
        pub kind: LightType,
        pub intensity: NonNegative,
        pub color: Option<Paint>,
        pub range: Option<Positive>,
        pub inner_angle: Option<ConeAngle>,
        pub outer_angle: Option<ConeAngle>,
        pub shadows: Option<Flag>,
        pub shadow_size: Option<TileSize>,
        pub shadow_near: Option<Positive>,
        pub shadow_bias: Option<NonNegative>,
        pub caster_layers: Option<Mask>,
        pub shadow_area: Option<Area>,
    }

    struct Start {}
}

tables! {
    pub struct SceneFile {
        #[expect(dead_code, reason = "checked before the other keys, whose meaning it decides")]
        version: u32,
        pub exposure: Option<Positive>,
        pub ambient: Option<Color>,
        pub background: Option<Color>,
        pub start: Option<Start>,
        #[serde(default)]
        pub materials: BTreeMap<String, Material>,
        #[serde(default)]
        pub groups: Vec<Group>,
        #[serde(default)]
        pub models: Vec<Model>,
        #[serde(default)]
        pub shapes: Vec<Shape>,
        #[serde(default)]
        pub lights: Vec<Light>,
    }

    #[derive(Default)]
    pub struct Material {
        pub color: Option<Paint>,
        pub metallic: Option<Fraction>,
        pub roughness: Option<Fraction>,
        pub emissive: Option<Color>,
        pub double_sided: Option<Flag>,
        pub unlit: Option<Flag>,
    }

    #[derive(Clone, Copy, PartialEq)]
    #[serde(rename_all = "lowercase")]
    pub enum LightType {
        Point,
        Spot,
        Sun,
    }

    pub struct Repeat {
        pub count: Count,
        pub step: Option<Vector>,
        pub turn: Option<Number>,
    }

    pub struct Spin {
        pub axis: Direction,
        pub period: Positive,
    }

    pub struct Swing {
        pub axis: Direction,
        pub angle: Number,
        pub period: Positive,
        pub phase: Option<Fraction>,
    }

    pub struct Slide {
        pub offset: Vector,
        pub period: Positive,
        pub phase: Option<Fraction>,
    }
}
