//! The controllers, through OpenXR's actions.

use glam::{Affine3A, Vec2};
use openxr::{self as xr, Action};

use super::{
    Session,
    profiles::{PROFILES, Profile, Role},
    views::sound_pose,
};
use crate::display::controller::{Controller, Controllers, steering};

const HANDS: [&str; 2] = ["/user/hand/left", "/user/hand/right"];
const PROFILE_ROOT: &str = "/interaction_profiles/";
const TICK_NS: i64 = 15_000_000;
const TICK_STRENGTH: f32 = 0.5;

pub(super) struct Actions {
    /// Made once the set is attached.
    spaces: Vec<xr::Space>,
    set: xr::ActionSet,
    hands: [xr::Path; 2],
    aim: Action<xr::Posef>,
    tick: Action<xr::Haptic>,
    stick: Action<xr::Vector2f>,
    pad: Action<xr::Vector2f>,
    pad_click: Action<bool>,
    teleport: Action<bool>,
    trigger: Action<f32>,
    torch: Action<bool>,
    camera: Action<bool>,
    menu: Action<bool>,
}

impl Actions {
    pub fn attach(session: &Session) -> xr::Result<Self> {
        let runtime = &session.system.runtime;
        let set = runtime.instance.create_action_set("controls", "Controls", 0)?;
        let hands = [runtime.instance.string_to_path(HANDS[0])?, runtime.instance.string_to_path(HANDS[1])?];
        // A runtime shows the second name to those who rebind their controllers.
        let mut actions = Self {
            aim: set.create_action("aim", "Point", &hands)?,
            tick: set.create_action("tick", "Tick", &hands)?,
            stick: set.create_action("stick", "Teleport, turn and move (stick)", &hands)?,
            pad: set.create_action("pad", "Teleport, turn and move (trackpad position)", &hands)?,
            pad_click: set.create_action("pad_click", "Teleport, turn and move (trackpad click)", &hands)?,
            teleport: set.create_action("teleport", "Teleport (button)", &hands)?,
            trigger: set.create_action("trigger", "Carry a light", &hands)?,
            torch: set.create_action("torch", "Torch", &hands)?,
            camera: set.create_action("camera", "Next camera", &hands)?,
            menu: set.create_action("menu", "Turn this way (button)", &hands)?,
            spaces: Vec::new(),
            set,
            hands,
        };
        let is_offered = |name: &[u8]| runtime.extensions.other.iter().any(|offered| offered == name);
        for profile in PROFILES.iter().filter(|profile| profile.extension.is_none_or(is_offered)) {
            if let Err(error) = actions.suggest(profile) {
                log::warn!("the runtime refused the bindings for {}, but others may work: {error}", profile.path);
            }
        }
        session.handle.attach_action_sets(&[&actions.set])?;
        for hand in hands {
            actions.spaces.push(actions.aim.create_space(&session.handle, hand, xr::Posef::IDENTITY)?);
        }
        Ok(actions)
    }

    fn suggest(&self, profile: &Profile) -> xr::Result<()> {
        let instance = self.set.instance();
        let mut bindings = Vec::new();
        for (hand, hand_path) in HANDS.iter().enumerate() {
            for (role, part) in profile.parts(hand) {
                let path = instance.string_to_path(&format!("{hand_path}/{part}"))?;
                bindings.push(match role {
                    Role::Aim => xr::Binding::new(&self.aim, path),
                    Role::Tick => xr::Binding::new(&self.tick, path),
                    Role::Stick => xr::Binding::new(&self.stick, path),
                    Role::Pad => xr::Binding::new(&self.pad, path),
                    Role::PadClick => xr::Binding::new(&self.pad_click, path),
                    Role::Teleport => xr::Binding::new(&self.teleport, path),
                    Role::Trigger => xr::Binding::new(&self.trigger, path),
                    Role::Torch => xr::Binding::new(&self.torch, path),
                    Role::Camera => xr::Binding::new(&self.camera, path),
                    Role::Menu => xr::Binding::new(&self.menu, path),
                });
            }
        }
        let path = instance.string_to_path(&format!("{PROFILE_ROOT}{}", profile.path))?;
        instance.suggest_interaction_profile_bindings(path, &bindings)
    }

    /// A failure is the same as no controller. If the session is lost, the frame's other calls will say so.
    pub fn read(&self, session: &Session, local: &xr::Space, room_from_local: Affine3A, time: xr::Time) -> Controllers {
        if !session.is_focused() || session.handle.sync_actions(&[(&self.set).into()]).is_err() {
            return [None; 2];
        }
        [0, 1].map(|hand| {
            let local_from_aim = self.locate(session, hand, local, time)?;
            Some(self.read_hand(session, self.hands[hand], room_from_local * local_from_aim))
        })
    }

    fn locate(&self, session: &Session, hand: usize, local: &xr::Space, time: xr::Time) -> Option<Affine3A> {
        use xr::SpaceLocationFlags as Flags;
        self.aim.is_active(&session.handle, self.hands[hand]).ok().filter(|&is_active| is_active)?;
        let xr::SpaceLocation { location_flags, pose } = self.spaces[hand].locate(local, time).ok()?;
        sound_pose(pose).filter(|_| location_flags.contains(Flags::POSITION_VALID | Flags::ORIENTATION_VALID))
    }

    fn read_hand(&self, session: &Session, hand: xr::Path, room_from_aim: Affine3A) -> Controller {
        let button = |action| state::<bool>(action, session, hand);
        let axes = |action| state(action, session, hand).map(|xr::Vector2f { x, y }| Vec2::new(x, y));
        Controller {
            room_from_aim,
            stick: steering(axes(&self.stick), axes(&self.pad).zip(button(&self.pad_click)), button(&self.teleport)),
            trigger: state(&self.trigger, session, hand).unwrap_or(0.0),
            torch: button(&self.torch) == Some(true),
            camera: button(&self.camera) == Some(true),
            menu: button(&self.menu) == Some(true),
        }
    }

    pub fn tick(&self, session: &Session, hand: usize) {
        let pulse = xr::HapticVibration::new()
            .amplitude(TICK_STRENGTH)
            .duration(xr::Duration::from_nanos(TICK_NS))
            .frequency(xr::FREQUENCY_UNSPECIFIED);
        // Nothing depends on its being felt.
        let _ = self.tick.apply_feedback(&session.handle, self.hands[hand], &pulse);
    }
}

/// Which row of `docs/controls.md` applies, as a runtime may pass one make off as another.
pub(super) fn current_profiles(session: &Session) -> String {
    let instance = &session.system.runtime.instance;
    let profile_of = |hand: &str| {
        let profile = session.handle.current_interaction_profile(instance.string_to_path(hand).ok()?).ok();
        instance.path_to_string(profile.filter(|&profile| profile != xr::Path::NULL)?).ok()
    };
    let [left, right] = HANDS.map(|hand| profile_of(hand).map_or("none".into(), |path| path.replace(PROFILE_ROOT, "")));
    format!("left {left}, right {right}")
}

/// `None` if nothing is bound to it just now.
fn state<T: xr::ActionInput>(action: &Action<T>, session: &Session, hand: xr::Path) -> Option<T> {
    action.state(&session.handle, hand).ok().filter(|state| state.is_active).map(|state| state.current_state)
}
