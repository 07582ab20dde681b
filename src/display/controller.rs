//! A hand's controller, whatever its make.

use glam::{Affine3A, Vec2};

/// Within this distance of a trackpad's middle, a click counts as forward.
const PAD_CENTRE: f32 = 0.4;

/// Left and right. `None` is a controller that is off, untracked or taken by the runtime.
pub type Controllers = [Option<Controller>; 2];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controller {
    /// At its tip, pointing along −Z.
    pub room_from_aim: Affine3A,
    /// To the right and forward, up to 1. `None` while the runtime withholds it, which is not the same as letting go.
    pub stick: Option<Vec2>,
    /// From 0 to 1.
    pub trigger: f32,
    pub torch: bool,
    pub camera: bool,
    /// Stands in for the sideways stick, the torch and the camera where there are only two buttons.
    pub menu: bool,
}

/// One stick from whatever steers. A trackpad counts only while it is pressed, since thumbs rest on it.
pub(super) fn steering(stick: Option<Vec2>, pad: Option<(Vec2, bool)>, button: Option<bool>) -> Option<Vec2> {
    let pad = pad.map(|(touch, is_pressed)| match is_pressed {
        false => Vec2::ZERO,
        true if touch.length() < PAD_CENTRE => Vec2::Y,
        true => touch.normalize(),
    });
    let button = button.map(|is_pressed| if is_pressed { Vec2::Y } else { Vec2::ZERO });
    let sound = [stick, pad, button].into_iter().flatten().filter(|push| push.is_finite());
    sound.max_by(|a, b| a.length().total_cmp(&b.length())).map(|push| push.clamp_length_max(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trackpads_and_buttons_steer_like_a_stick() {
        let (left, slight) = (Vec2::new(-0.6, 0.0), Vec2::new(0.1, -0.1));
        assert_eq!(steering(None, Some((left, false)), None), Some(Vec2::ZERO));
        assert_eq!(steering(None, Some((left, true)), None), Some(Vec2::NEG_X));
        assert_eq!(steering(Some(slight), Some((slight, true)), None), Some(Vec2::Y));
        assert_eq!(steering(Some(left), Some((Vec2::X, false)), None), Some(left));
        assert_eq!(steering(None, None, Some(true)), Some(Vec2::Y));
        assert_eq!(steering(None, None, Some(false)), Some(Vec2::ZERO));
        assert_eq!(steering(None, None, None), None);
        assert_eq!(steering(Some(Vec2::NAN), None, None), None);
    }
}
