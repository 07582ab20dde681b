//! The keys of a scene file, as types. `docs/scene-format.md` says what they mean.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::shapes::ShapeKind;
use crate::scene::motion::Playing;
use crate::scene::values::*;

macro_rules! tables {
    ($($item:item)*) => { $(
        #[derive(Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields)]
        $item
    )* };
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
        /// a name, a number from 0, or false
        #[cfg_attr(test, schemars(with = "Option<serde_json::Value>"))]
        pub animation: Option<Playing>,
        pub scale: Option<Scale>,
        pub emissive_scale: Option<NonNegative>,
        #[serde(default)]
        pub materials: BTreeMap<String, String>,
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

    struct MovedLight {
        pub copy: Option<u32>,
    }

    struct Start {}

    struct Camera {}
}

tables! {
    pub struct SceneFile {
        #[expect(dead_code, reason = "checked before the other keys, whose meaning it decides")]
        version: u32,
        pub exposure: Option<Positive>,
        pub ambient: Option<Color>,
        pub background: Option<Color>,
        pub sky: Option<Sky>,
        pub fog: Option<Fog>,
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
        #[serde(default)]
        pub moved_lights: Vec<MovedLight>,
        #[serde(default)]
        pub cameras: Vec<Camera>,
        #[serde(default)]
        pub reflection_probes: Vec<ReflectionProbe>,
    }

    pub struct ReflectionProbe {
        pub min: Vector,
        pub max: Vector,
        pub position: Option<Vector>,
        pub blend: Option<Positive>,
    }

    pub struct Material {
        pub color: Option<Paint>,
        pub metallic: Option<Fraction>,
        pub roughness: Option<Fraction>,
        pub emissive: Option<Color>,
        pub double_sided: Option<Flag>,
        pub unlit: Option<Flag>,
        pub mode: Option<Mode>,
        pub cutoff: Option<Fraction>,
        pub specular: Option<Specular>,
        pub specular_color: Option<Paint>,
        pub reflectance: Option<Span>,
        pub ior: Option<Ior>,
        pub clearcoat: Option<Fraction>,
        pub clearcoat_roughness: Option<Fraction>,
        pub transmission: Option<Fraction>,
        pub reflection_strength: Option<NonNegative>,
        pub shadow_color: Option<Paint>,
        pub color_map: Option<String>,
        pub metallic_roughness_map: Option<String>,
        pub gloss_map: Option<String>,
        pub normal_map: Option<String>,
        pub normal_scale: Option<Number>,
        pub emissive_map: Option<String>,
        pub occlusion_map: Option<String>,
        pub occlusion_strength: Option<Fraction>,
        pub occlusion_direct_diffuse: Option<Fraction>,
        pub occlusion_direct_specular: Option<Fraction>,
        pub occlusion_indirect_diffuse: Option<Fraction>,
        pub occlusion_indirect_specular: Option<Fraction>,
        pub tiling: Option<Pair>,
        pub offset: Option<Pair>,
        pub world_aligned: Option<WorldAligned>,
        pub detail_color_map: Option<String>,
        pub detail_normal_map: Option<String>,
        pub detail_normal_scale: Option<Number>,
        pub detail_mask: Option<String>,
        pub detail_tiling: Option<Pair>,
        pub detail_uv_set: Option<UvSet>,
        pub lightmap: Option<String>,
        pub lightmap_intensity: Option<Color>,
    }

    #[derive(Clone, Copy)]
    #[serde(rename_all = "lowercase")]
    pub enum Mode {
        Opaque,
        Mask,
        Blend,
        Glass,
        Additive,
    }

    #[derive(Clone, Copy)]
    #[serde(rename_all = "lowercase")]
    pub enum Specular {
        Metallic,
        Color,
        None,
    }

    pub struct WorldAligned {
        pub size: Option<Scale>,
        pub normal: Option<Direction>,
        pub position: Option<Vector>,
    }

    pub struct Sky {
        pub file: Option<String>,
        pub faces: Option<Vec<String>>,
        pub tint: Option<Color>,
        pub exposure: Option<NonNegative>,
        pub rotation: Option<Number>,
        pub visible: Option<Flag>,
    }

    pub struct Fog {
        pub gradient: Option<GradientFog>,
        pub height: Option<HeightFog>,
    }

    pub struct GradientFog {
        pub colors: Option<Vec<Paint>>,
        pub start: Option<NonNegative>,
        pub end: Option<Positive>,
    }

    pub struct HeightFog {
        pub color: Option<Paint>,
        pub thickness: Option<NonNegative>,
        pub falloff: Option<Positive>,
        pub base: Option<Number>,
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
