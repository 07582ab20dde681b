//! Key-framed motion of nodes. glTF's animations and a scene file's spins and swings are both stored like this.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};

/// Which of a model's animations play.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Playing {
    All,
    Nothing,
    Named(String),
    /// Counted from 0.
    Numbered(usize),
}

/// Replaces its node's `parent_from_node` while time runs.
#[derive(Clone, Debug)]
pub struct Motion {
    pub node: usize,
    pub translation: Track,
    pub rotation: Track,
    pub scale: Track,
}

impl Motion {
    /// Holds the node where it is, until a track is replaced.
    pub fn still(node: usize, scale: Vec3, rotation: Quat, translation: Vec3) -> Self {
        let [scale, rotation, translation] =
            [scale.extend(0.0), rotation.into(), translation.extend(0.0)].map(Track::constant);
        Self { node, translation, rotation, scale }
    }

    pub fn parent_from_node(&self, time_s: f64) -> Affine3A {
        let slerp = |from, to, fraction| unit_quat(from).slerp(unit_quat(to), fraction).into();
        Affine3A::from_scale_rotation_translation(
            self.scale.sample(time_s, Vec4::lerp).truncate(),
            unit_quat(self.rotation.sample(time_s, slerp)),
            self.translation.sample(time_s, Vec4::lerp).truncate(),
        )
    }
}

/// Zero, which some exporters write, means no rotation.
pub(super) fn unit_quat(xyzw: Vec4) -> Quat {
    Quat::from_vec4(xyzw.normalize_or(Vec4::W))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Step,
    Linear,
    /// Each key has three values: the slope into it, the key itself and the slope out of it.
    Cubic,
}

#[derive(Clone, Debug)]
pub struct Track {
    /// At least one, never falling.
    pub times_s: Arc<[f32]>,
    pub values: Arc<[Vec4]>,
    pub interpolation: Interpolation,
    /// The track repeats after this long, and holds its end values outside its keys.
    pub period_s: f32,
}

impl Track {
    fn constant(value: Vec4) -> Self {
        Self { times_s: [0.0].into(), values: [value].into(), interpolation: Interpolation::Step, period_s: 0.0 }
    }

    pub(super) fn sample(&self, time_s: f64, blend: impl Fn(Vec4, Vec4, f32) -> Vec4) -> Vec4 {
        // Wrapping in doubles keeps motion smooth after hours.
        let time_s = if self.period_s > 0.0 { time_s.rem_euclid(self.period_s.into()) as f32 } else { 0.0 };
        let value =
            |key: usize| self.values[if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key }];
        let next = self.times_s.partition_point(|&key_s| key_s <= time_s);
        if next == 0 || next == self.times_s.len() {
            return value(next.saturating_sub(1));
        }
        let span_s = self.times_s[next] - self.times_s[next - 1];
        let t = (time_s - self.times_s[next - 1]) / span_s;
        let (from, to) = (value(next - 1), value(next));
        match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear => blend(from, to, t),
            Interpolation::Cubic => {
                let (slope_out, slope_in) = (self.values[3 * next - 1], self.values[3 * next]);
                from.lerp(to, t * t * (3.0 - 2.0 * t)) + span_s * t * (1.0 - t) * ((1.0 - t) * slope_out - t * slope_in)
            }
        }
    }
}
