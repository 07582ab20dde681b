//! From what one controller's parts are doing to what its user means.
//!
//! Only a change that is seen from its start counts. Whatever is already held when a controller appears must be let go.

use glam::Vec2;

use crate::display::Controller;

/// Between each pair nothing changes, so that a trembling finger does a thing once.
const STICK_PUSHED: f32 = 0.7;
const STICK_RELEASED: f32 = 0.3;
const TRIGGER_PULLED: f32 = 0.6;
const TRIGGER_RELEASED: f32 = 0.3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Stick {
    /// It does nothing more until it has come back to the middle.
    #[default]
    Spent,
    Ready,
    Aiming,
    Sliding,
}

#[derive(Default)]
pub struct Gestures {
    stick: Stick,
    /// The trigger, torch, camera and menu.
    were_up: [bool; 4],
    is_pulling: bool,
}

/// What begins in this frame, unless it says otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Intent {
    pub teleport: bool,
    /// 1 is to the left, and −1 to the right.
    pub turn: f32,
    /// For as long as the stick is pushed.
    pub slide: Vec2,
    pub grab: bool,
    pub torch: bool,
    pub camera: bool,
    pub menu: bool,
}

impl Gestures {
    /// `slides` gives the stick to continuous movement, in place of teleporting and turning.
    pub fn read(&mut self, controller: Option<&Controller>, slides: bool) -> Intent {
        let Some(controller) = controller else {
            *self = Self::default();
            return Intent::default();
        };
        let threshold = if self.were_up[0] { TRIGGER_PULLED } else { TRIGGER_RELEASED };
        let are_down = [controller.trigger > threshold, controller.torch, controller.camera, controller.menu];
        let [grab, torch, camera, menu] = std::array::from_fn(|button| are_down[button] && self.were_up[button]);
        self.were_up = are_down.map(|is_down| !is_down);
        self.is_pulling = are_down[0] && (grab || self.is_pulling);
        let mut intent = Intent { grab, torch, camera, menu, ..Intent::default() };
        if grab || torch || camera {
            self.cancel_aim();
        }
        self.stick = controller.stick.map_or(Stick::Spent, |push| self.steer(push, slides, &mut intent));
        intent
    }

    fn steer(&self, push: Vec2, slides: bool, intent: &mut Intent) -> Stick {
        match self.stick {
            before if push.length() < STICK_RELEASED => {
                intent.teleport = before == Stick::Aiming && !slides;
                Stick::Ready
            }
            Stick::Ready | Stick::Sliding if slides => {
                intent.slide = push.normalize() * (push.length() - STICK_RELEASED) / (1.0 - STICK_RELEASED);
                Stick::Sliding
            }
            Stick::Ready if push.length() < STICK_PUSHED => Stick::Ready,
            Stick::Ready if push.y >= push.x.abs() => Stick::Aiming,
            Stick::Ready if -push.y < push.x.abs() => {
                intent.turn = -push.x.signum();
                Stick::Spent
            }
            Stick::Aiming if !slides => Stick::Aiming,
            _ => Stick::Spent,
        }
    }

    pub fn is_aiming(&self) -> bool {
        self.stick == Stick::Aiming
    }

    pub fn is_pulling(&self) -> bool {
        self.is_pulling
    }

    pub fn cancel_aim(&mut self) {
        if self.is_aiming() {
            self.stick = Stick::Spent;
        }
    }
}
