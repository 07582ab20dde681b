//! Where a scene file puts a thing: its parent, transform, copies and motion.

use std::collections::HashMap;
use std::f32::consts::TAU;

use glam::{Affine3A, EulerRot, Quat, Vec3, Vec4};

use super::schema::{Placement, Repeat, Slide, Spin, Swing};
use crate::config::toml_file::{Fault, did_you_mean};
use crate::scene::limits::check_count;
use crate::scene::values::{Fraction, Positive, Scale};
use crate::scene::{Interpolation, Motion, Scene, Track, aim};

/// The nodes of each group: more than one where it, or a group above it, repeats.
pub type Groups = HashMap<String, Vec<usize>>;

impl Placement<'_> {
    /// Adds a node for each copy. A fault's key is relative to the placed table.
    pub fn add_nodes(&self, scale: Option<Scale>, groups: &Groups, scene: &mut Scene) -> Result<Vec<usize>, Fault> {
        let scale = scale.map_or(Vec3::ONE, |scale| scale.0);
        let position = self.position.map_or(Vec3::ZERO, |position| position.0);
        let rotation = self.rest_rotation(position)?;
        let motion = self.motion(scale, rotation, position)?;

        let mut parents = self.parents(groups)?;
        let copies = parents.len() * self.repeat.map_or(1, |repeat| repeat.count.0 as usize);
        check_count("nodes", scene.nodes.len() + copies).map_err(|error| Fault::new("repeat", error.to_string()))?;
        if let Some(repeat) = self.repeat {
            let slots = parents.into_iter().flat_map(|parent| offsets(repeat).map(move |offset| (parent, offset)));
            parents = slots.map(|(parent, offset)| Some(scene.add_node(parent, offset))).collect();
        }
        let add = |parent| {
            let node = scene.add_node(parent, Affine3A::from_scale_rotation_translation(scale, rotation, position));
            scene.motions.extend(motion.clone().map(|motion| Motion { node, ..motion }));
            node
        };
        Ok(parents.into_iter().map(add).collect())
    }

    fn parents(&self, groups: &Groups) -> Result<Vec<Option<usize>>, Fault> {
        let Some(name) = self.parent else { return Ok(vec![None]) };
        let nodes = groups.get(name).ok_or_else(|| {
            let suggestion = did_you_mean(name, groups.keys().map(String::as_str));
            Fault::new("parent", format!("no earlier entry of [[groups]] is named `{name}`{suggestion}"))
        })?;
        Ok(nodes.iter().copied().map(Some).collect())
    }

    fn rest_rotation(&self, position: Vec3) -> Result<Quat, Fault> {
        match (self.rotation, self.look_at) {
            (None, None) => Ok(Quat::IDENTITY),
            (Some(degrees), None) => {
                let Vec3 { x, y, z } = degrees.0.map(f32::to_radians);
                Ok(Quat::from_euler(EulerRot::YXZ, y, x, z))
            }
            (None, Some(target)) if target.0 != position => Ok(aim(target.0 - position)),
            (None, Some(_)) => Err(Fault::new("look_at", "must differ from `position`")),
            (Some(_), Some(_)) => Err(Fault::new("look_at", "keep either this or `rotation`")),
        }
    }

    fn motion(&self, scale: Vec3, rotation: Quat, position: Vec3) -> Result<Option<Motion>, Fault> {
        let wave = |cycles: f32, phase: Option<Fraction>| (TAU * (cycles + phase.map_or(0.0, |phase| phase.0))).sin();
        let turned = |axis: Vec3, angle_rad: f32| Vec4::from(Quat::from_axis_angle(axis, angle_rad) * rotation);
        let mut motion = Motion::still(0, scale, rotation, position);
        match (self.spin, self.swing) {
            (None, None) if self.slide.is_none() => return Ok(None),
            (None, None) => {}
            (Some(&Spin { axis, period }), None) => motion.rotation = cycle(period, |t| turned(axis.0, TAU * t)),
            (None, Some(&Swing { axis, angle, period, phase })) => {
                motion.rotation = cycle(period, |t| turned(axis.0, angle.0.to_radians() * wave(t, phase)));
            }
            (Some(_), Some(_)) => return Err(Fault::new("swing", "keep either this or `spin`; give one to a group")),
        }
        if let Some(&Slide { offset, period, phase }) = self.slide {
            motion.translation = cycle(period, |t| (position + offset.0 * wave(t, phase)).extend(0.0));
        }
        Ok(Some(motion))
    }
}

/// The parent from each copy's frame.
fn offsets(repeat: &Repeat) -> impl Iterator<Item = Affine3A> {
    let step = repeat.step.map_or(Vec3::ZERO, |step| step.0);
    let turn_rad = repeat.turn.map_or(0.0, |turn| turn.0.to_radians());
    let offset = move |i: f32| Affine3A::from_rotation_translation(Quat::from_rotation_y(i * turn_rad), i * step);
    (0..repeat.count.0).map(move |copy| offset(copy as f32))
}

/// Keys for one period of `value`, whose argument runs from 0 to 1.
fn cycle(Positive(period_s): Positive, value: impl Fn(f32) -> Vec4) -> Track {
    /// Keeps a sine within 0.03% of its amplitude.
    const SPANS: u16 = 128;
    let fractions = (0..=SPANS).map(|key| f32::from(key) / f32::from(SPANS));
    Track {
        times_s: fractions.clone().map(|fraction| fraction * period_s).collect(),
        values: fractions.map(value).collect(),
        interpolation: Interpolation::Linear,
        period_s,
    }
}
