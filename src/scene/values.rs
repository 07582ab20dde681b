//! The kinds of value that people write in a scene file or in glTF's extras. One that exists is in range.

use glam::{Vec2, Vec3, Vec4};
use serde::Deserialize;
use serde_json::Value;

use super::limits::MAX_MAGNITUDE;
use super::motion::Playing;

/// Declares a type, what it must be in words, and how it is read. TOML's `nan` and `inf` arrive as null.
macro_rules! values {
    ($($name:ident($inner:ty), $wanted:literal, $read:expr;)*) => {$(
        #[derive(Clone, Copy, Deserialize)]
        #[serde(try_from = "Value")]
        pub struct $name(pub $inner);

        #[cfg(test)]
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                use serde_json::json;
                // The reader itself says which shapes it takes.
                let samples = [("boolean", json!(true)), ("number", json!(1)), ("number", json!(64))];
                let lists = [("array", json!([1, 1])), ("array", json!([1, 1, 1]))];
                let taken = samples.into_iter().chain(lists).filter(|(_, sample)| Self::try_from(sample.clone()).is_ok());
                let types: std::collections::BTreeSet<_> = taken.map(|(name, _)| name).collect();
                schemars::json_schema!({"description": $wanted, "type": types, "items": {"type": "number"}})
            }
        }

        impl TryFrom<Value> for $name {
            type Error = &'static str;

            fn try_from(value: Value) -> Result<Self, Self::Error> {
                let read: fn(&Value) -> Option<$inner> = $read;
                read(&value).map(Self).ok_or(concat!("must be ", $wanted))
            }
        }
    )*};
}

values! {
    // Blender 3 writes booleans as numbers.
    Flag(bool), "true or false", |value| value.as_bool().or(number(value).map(|number| number != 0.0));
    Number(f32), "a number", number;
    NonNegative(f32), "a number from 0 to 1e9", non_negative;
    Positive(f32), "a positive number, up to 1e9", positive;
    Fraction(f32), "a number from 0 to 1", fraction;
    ConeAngle(f32), "from 0 to 90 degrees", |value| non_negative(value).filter(|&angle| angle <= 90.0);
    Mask(u32), "a bit mask: a whole number from 0 to 4294967295", whole;
    Count(u32), "a whole number, 1 or more", |value| whole(value).filter(|&count| count > 0);
    TileSize(u32), "a whole number from 64 to 8192", |value| whole(value).filter(|size| (64..=8192).contains(size));
    Area([f32; 2]), "two positive numbers", |value| list(value, positive)?.try_into().ok();
    Pair(Vec2), "one or two numbers", |value| match list(value, number)?[..] {
        [both] => Some(Vec2::splat(both)),
        [u, v] => Some(Vec2::new(u, v)),
        _ => None,
    };
    Span([f32; 2]), "two numbers from 0 to 1, the lower first", |value| {
        list(value, fraction)?.try_into().ok().filter(|[low, high]: &[f32; 2]| low <= high)
    };
    UvSet(usize), "0 or 1", |value| whole(value).filter(|&set| set < 2).map(|set| set as usize);
    Ior(f32), "a number, 1 or more", |value| number(value).filter(|&ior| ior >= 1.0);
    Vector(Vec3), "three numbers, such as [0, 1.5, -2]", vector;
    Direction(Vec3), "three numbers, not all zero", |value| vector(value)?.try_normalize();
    Scale(Vec3), "one or three numbers, none zero", |value| {
        vector(value).or(number(value).map(Vec3::splat)).filter(|scale| scale.abs().min_element() > 0.0)
    };
    Color(Vec3), "1, 3 or 4 numbers, none negative", |value| color(value, non_negative).map(Vec4::truncate);
    Paint(Vec4), "1, 3 or 4 numbers from 0 to 1", |value| color(value, fraction);
}

impl<'de> Deserialize<'de> for Playing {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let playing = match Value::deserialize(deserializer)? {
            Value::Bool(plays) => Some(if plays { Self::All } else { Self::Nothing }),
            Value::String(name) => Some(Self::Named(name)),
            other => whole(&other).map(|number| Self::Numbered(number as usize)),
        };
        playing.ok_or_else(|| serde::de::Error::custom("must be an animation's name, its number from 0, or false"))
    }
}

fn number(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32).filter(|number| number.abs() <= MAX_MAGNITUDE)
}

fn non_negative(value: &Value) -> Option<f32> {
    number(value).filter(|&number| number >= 0.0)
}

fn positive(value: &Value) -> Option<f32> {
    number(value).filter(|&number| number >= MAX_MAGNITUDE.recip())
}

fn fraction(value: &Value) -> Option<f32> {
    non_negative(value).filter(|&number| number <= 1.0)
}

fn whole(value: &Value) -> Option<u32> {
    value.as_f64().filter(|&number| number == f64::from(number as u32)).map(|number| number as u32)
}

/// A lone number counts as a list of one.
fn list(value: &Value, read: fn(&Value) -> Option<f32>) -> Option<Vec<f32>> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(read).collect()
}

fn vector(value: &Value) -> Option<Vec3> {
    list(value, number)?.try_into().ok().map(Vec3::from_array)
}

fn color(value: &Value, read: fn(&Value) -> Option<f32>) -> Option<Vec4> {
    match list(value, read)?[..] {
        [grey] => Some(Vec3::splat(grey).extend(1.0)),
        [r, g, b] => Some(Vec4::new(r, g, b, 1.0)),
        [r, g, b, a] => Some(Vec4::new(r, g, b, a)),
        _ => None,
    }
}
