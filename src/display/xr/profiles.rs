//! Which part of each make of controller does what. `docs/controls.md` has the same table in words.

#[derive(Clone, Copy)]
pub enum Role {
    Aim,
    Tick,
    Stick,
    Pad,
    PadClick,
    Teleport,
    Trigger,
    Torch,
    Camera,
    Menu,
}

use Role::*;

/// Paths beneath a hand's.
type Parts = &'static [(Role, &'static str)];

pub struct Profile {
    /// Beneath `/interaction_profiles/`.
    pub path: &'static str,
    pub extension: Option<&'static [u8]>,
    both: Parts,
    /// Left and right.
    only: [Parts; 2],
}

impl Profile {
    pub fn parts(&self, hand: usize) -> impl Iterator<Item = (Role, &'static str)> {
        [(Aim, "input/aim/pose"), (Tick, "output/haptic")].iter().chain(self.both).chain(self.only[hand]).copied()
    }
}

const STICK: (Role, &str) = (Stick, "input/thumbstick");
const TRIGGER: (Role, &str) = (Trigger, "input/trigger/value");
const A_AND_B: Parts = &[(Torch, "input/a/click"), (Camera, "input/b/click")];
const PAD_AND_GRIP: Parts = &[
    (Pad, "input/trackpad"),
    (PadClick, "input/trackpad/click"),
    (Torch, "input/squeeze/click"),
    (Camera, "input/menu/click"),
];

pub const PROFILES: [Profile; 6] = [
    Profile { path: "valve/index_controller", extension: None, both: &[STICK, TRIGGER], only: [A_AND_B; 2] },
    Profile { path: "htc/vive_controller", extension: None, both: &[TRIGGER], only: [PAD_AND_GRIP; 2] },
    Profile {
        path: "oculus/touch_controller",
        extension: None,
        both: &[STICK, TRIGGER],
        only: [&[(Torch, "input/x/click"), (Camera, "input/y/click")], A_AND_B],
    },
    Profile { path: "microsoft/motion_controller", extension: None, both: &[STICK, TRIGGER], only: [PAD_AND_GRIP; 2] },
    Profile {
        path: "valve/frame_controller_valve",
        extension: Some(b"XR_VALVE_frame_controller_interaction\0"),
        both: &[STICK, TRIGGER],
        only: [&[(Torch, "input/dpad_down/click"), (Camera, "input/dpad_up/click")], A_AND_B],
    },
    Profile {
        path: "khr/simple_controller",
        extension: None,
        both: &[(Menu, "input/menu/click")],
        only: [&[(Trigger, "input/select/click")], &[(Teleport, "input/select/click")]],
    },
];
