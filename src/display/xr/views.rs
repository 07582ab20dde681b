//! Where the eyes are, and what their lenses show.

use std::f32::consts::FRAC_PI_2;

use anyhow::Result;
use glam::{Affine3A, Quat, UVec2, Vec2, Vec3};
use openxr::{self as xr, ReferenceSpaceType as SpaceType, ViewStateFlags as Flags};

use super::{GUARD_PX, STEREO, Session};
use crate::plan::{Eye, Fov};

/// LOCAL, moved down to the floor.
///
/// That is LOCAL_FLOOR by its definition, but it needs no extension, and so passes older validation layers too.
pub(super) struct Room {
    pub local: xr::Space,
    /// The spaces that know the floor, best first. Each is made when it is first needed.
    floors: Vec<(SpaceType, Option<xr::Space>)>,
    /// In LOCAL, as last known.
    floor_y_m: f32,
}

/// Two valid views, in LOCAL.
#[derive(Clone, Copy, Default)]
pub(super) struct Located {
    pub views: [xr::View; 2],
    pub room_from_local: Affine3A,
}

impl Room {
    /// LOCAL starts at the eyes, so `eye_height_m` stands in until the runtime knows better.
    pub fn new(session: &Session, eye_height_m: f32) -> Result<Self> {
        let offered = session.handle.enumerate_reference_spaces()?;
        let local_floor = session.system.runtime.extensions.ext_local_floor.then_some(SpaceType::LOCAL_FLOOR);
        let floors = [SpaceType::STAGE].into_iter().chain(local_floor).filter(|kind| offered.contains(kind));
        Ok(Self {
            local: session.handle.create_reference_space(SpaceType::LOCAL, xr::Posef::IDENTITY)?,
            floors: floors.map(|kind| (kind, None)).collect(),
            floor_y_m: -eye_height_m,
        })
    }

    /// `None` while the headset is not tracked.
    pub fn locate(&mut self, session: &Session, time: xr::Time) -> Result<Option<Located>> {
        let located =
            self.find_floor(session, time).and_then(|()| session.handle.locate_views(STEREO, time, &self.local));
        let (flags, views) = match located {
            Err(xr::sys::Result::ERROR_TIME_INVALID) => return Ok(None),
            located => located?,
        };
        let is_valid = flags.contains(Flags::POSITION_VALID | Flags::ORIENTATION_VALID) && views.iter().all(is_sound);
        let room_from_local = Affine3A::from_translation(Vec3::NEG_Y * self.floor_y_m);
        Ok(views.try_into().ok().filter(|_| is_valid).map(|views| Located { views, room_from_local }))
    }

    /// In every frame, since recentring moves LOCAL, and on SteamVR may move STAGE too.
    fn find_floor(&mut self, session: &Session, time: xr::Time) -> xr::Result<()> {
        for (kind, space) in &mut self.floors {
            let space = match space {
                Some(space) => space,
                None => space.insert(session.handle.create_reference_space(*kind, xr::Posef::IDENTITY)?),
            };
            let xr::SpaceLocation { location_flags, pose } = space.locate(&self.local, time)?;
            if location_flags.contains(xr::SpaceLocationFlags::POSITION_VALID) && pose.position.y.is_finite() {
                self.floor_y_m = pose.position.y;
                break;
            }
        }
        Ok(())
    }
}

impl Located {
    /// Midway between the eyes, which may be canted.
    pub fn room_from_head(&self) -> Affine3A {
        let [(left_turn, left), (right_turn, right)] = self.views.map(|view| to_glam(view.pose));
        self.room_from_local
            * Affine3A::from_rotation_translation(left_turn.lerp(right_turn, 0.5), left.midpoint(right))
    }

    /// The eyes to draw, such that the runtime's field of view fills `seen_px` with the guard band around it.
    pub fn eyes(&self, world_from_room: Affine3A, seen_px: UVec2) -> [Eye; 2] {
        self.views.map(|xr::View { pose, fov }| {
            let [left, right, up, down] = angles(fov).map(f32::tan);
            let guard = Vec2::new(right - left, up - down) * GUARD_PX as f32 / seen_px.as_vec2();
            let (turn, position) = to_glam(pose);
            Eye {
                world_from_eye: world_from_room
                    * self.room_from_local
                    * Affine3A::from_rotation_translation(turn.normalize(), position),
                fov: Fov { left: left - guard.x, right: right + guard.x, up: up + guard.y, down: down - guard.y },
            }
        })
    }
}

/// The corners of the triangles that an eye's lens hides.
pub(super) fn hidden_area(session: &xr::Session<xr::Vulkan>, eye: u32) -> Option<Vec<Vec2>> {
    let mask = session.get_visibility_mask_khr(STEREO, eye, xr::VisibilityMaskTypeKHR::HIDDEN_TRIANGLE_MESH).ok()?;
    let corner = |&index: &u32| mask.vertices.get(index as usize).map(|at| Vec2::new(at.x, at.y));
    mask.indices.as_chunks::<3>().0.as_flattened().iter().map(corner).collect()
}

fn is_sound(view: &xr::View) -> bool {
    let angles @ [left, right, up, down] = angles(view.fov);
    sound_pose(view.pose).is_some() && left < right && down < up && angles.iter().all(|angle| angle.abs() < FRAC_PI_2)
}

pub(super) fn sound_pose(pose: xr::Posef) -> Option<Affine3A> {
    let (turn, position) = to_glam(pose);
    // The specification allows a quaternion's length to be 1% off.
    let is_sound = (turn.length() - 1.0).abs() <= 0.01 && position.is_finite();
    is_sound.then(|| Affine3A::from_rotation_translation(turn.normalize(), position))
}

fn angles(fov: xr::Fovf) -> [f32; 4] {
    [fov.angle_left, fov.angle_right, fov.angle_up, fov.angle_down]
}

fn to_glam(xr::Posef { orientation: q, position: p }: xr::Posef) -> (Quat, Vec3) {
    (Quat::from_xyzw(q.x, q.y, q.z, q.w), Vec3::new(p.x, p.y, p.z))
}
