//! Puts the props where the hands are, and hides those that have nothing to show.

use std::ops::Range;

use glam::{Affine3A, Quat, Vec3, Vec3A};

use super::teleport::Aim;
use crate::scene::{Pose, Props};

const RING_M: f32 = 0.5;
const POINTER_M: f32 = 1.0;
/// Rods and marks keep to these angles far away, so that they stay wider than a pixel.
const ROD_RAD: f32 = 0.008;
const MARK_RAD: f32 = 0.08;

/// What there is to see in one frame, in the world.
pub struct Sights<'a> {
    pub head: Vec3A,
    pub hands: [Option<Affine3A>; 2],
    pub torch: Option<Affine3A>,
    pub aim: Option<&'a Aim>,
    /// Which hands point, and at which light.
    pub pointing: [Option<Option<Vec3A>>; 2],
    /// Other lights, the nearest first.
    pub marks: &'a [Vec3A],
}

impl Sights<'_> {
    pub fn place(&self, props: &Props, pose: &mut Pose) {
        let mut fill = |objects: &Range<usize>, places: &mut dyn Iterator<Item = Option<Affine3A>>| {
            for object in objects.clone() {
                let place = places.next().flatten();
                // What has never been placed costs nothing.
                if pose.objects()[object] != place {
                    pose.place_object(object, place);
                }
            }
        };
        let one = |object: usize| object..object + 1;
        fill(&props.controllers, &mut self.hands.into_iter());

        let (arc, landing) = self.aim.map_or((&[][..], None), |aim| (aim.arc(), aim.landing));
        let (good, bad) = if landing.is_some() { (arc, &[][..]) } else { (&[][..], arc) };
        fill(&props.good_arc, &mut good.windows(2).map(|ends| self.rod(ends[0], ends[1], 1.0)));
        fill(&props.bad_arc, &mut bad.windows(2).map(|ends| self.rod(ends[0], ends[1], 1.0)));
        let around = |feet: Vec3A| ring(feet + Vec3A::Y * 0.02, Vec3::Y, RING_M);
        fill(&one(props.landing_ring), &mut [landing.map(around)].into_iter());

        let pointer = |(hand, pointing): (Option<Affine3A>, Option<Option<Vec3A>>)| {
            let (hand, light) = hand.zip(pointing)?;
            self.rod(hand.translation, light.unwrap_or(hand.translation - hand.z_axis * POINTER_M), 0.3)
        };
        fill(&props.pointers, &mut self.hands.into_iter().zip(self.pointing).map(pointer));
        fill(&props.chosen_marks, &mut self.pointing.into_iter().map(|light| Some(self.mark(light??, 1.5))));
        fill(&props.light_marks, &mut self.marks.iter().map(|&light| Some(self.mark(light, 1.0))));

        let lens = Affine3A::from_scale_rotation_translation(
            Vec3::new(0.047, 0.006, 0.047),
            Quat::from_rotation_arc(Vec3::Y, Vec3::Z),
            Vec3::Z * 0.003,
        );
        fill(&one(props.torch_glow), &mut [self.torch.map(|torch| torch * lens)].into_iter());
        if let Some(torch) = props.torch {
            pose.place_light(torch, self.torch);
        }
    }

    fn rod(&self, from: Vec3A, to: Vec3A, thickness: f32) -> Option<Affine3A> {
        let (middle, along) = (from.midpoint(to), Vec3::from(to - from));
        let width_m = thickness * ROD_RAD * middle.distance(self.head).max(1.0);
        let turn = Quat::from_rotation_arc(Vec3::Y, along.try_normalize()?);
        Some(Affine3A::from_scale_rotation_translation(
            Vec3::new(width_m, along.length(), width_m),
            turn,
            middle.into(),
        ))
    }

    /// A ring that faces the head. A dot would be lost inside a bulb.
    fn mark(&self, light: Vec3A, size: f32) -> Affine3A {
        let facing = Vec3::from(self.head - light).normalize_or(Vec3::Y);
        ring(light, facing, size * MARK_RAD * light.distance(self.head).max(1.0))
    }
}

/// Twice as deep as it is thick, to be seen from the side too.
fn ring(centre: Vec3A, axis: Vec3, width_m: f32) -> Affine3A {
    let turn = Quat::from_rotation_arc(Vec3::Y, axis);
    Affine3A::from_scale_rotation_translation(Vec3::new(1.0, 2.0, 1.0) * width_m, turn, centre.into())
}
