//! Where the eyes are, and what their lenses show.

use std::f32::consts::FRAC_PI_2;

use anyhow::Result;
use glam::{Affine3A, Quat, UVec2, Vec2, Vec3};
use openxr::{self as xr, ReferenceSpaceType as SpaceType, ViewStateFlags as Flags};

use super::{GUARD_PX, STEREO, Session};
use crate::plan::{Eye, Fov};

/// The spaces that can stand for the room, best first. Each has its origin on the floor.
pub(super) struct Room(Vec<xr::Space>);

/// Two valid views, and which of the room's spaces they are in.
#[derive(Clone, Copy, Default)]
pub(super) struct Located {
    pub views: [xr::View; 2],
    space: usize,
}

impl Room {
    pub fn new(session: &Session, eye_height_m: f32) -> Result<Self> {
        let offered = session.handle.enumerate_reference_spaces()?;
        let choices = [(SpaceType::LOCAL_FLOOR, 0.0), (SpaceType::STAGE, 0.0), (SpaceType::LOCAL, -eye_height_m)];
        // A runtime may list LOCAL_FLOOR to OpenXR 1.0 although it needs the extension there.
        let has_local_floor = session.system.runtime.extensions.ext_local_floor;
        let usable = |kind| offered.contains(&kind) && (kind != SpaceType::LOCAL_FLOOR || has_local_floor);
        let spaces = choices.into_iter().filter(|&(kind, _)| usable(kind)).map(|(kind, y)| {
            let floor = xr::Posef { position: xr::Vector3f { x: 0.0, y, z: 0.0 }, ..xr::Posef::IDENTITY };
            session.handle.create_reference_space(kind, floor)
        });
        Ok(Self(spaces.collect::<Result<_, _>>()?))
    }

    /// `None` while the headset is not tracked. STAGE may be unknown when LOCAL is not, so each space gets a try.
    pub fn locate(&self, session: &Session, time: xr::Time) -> Result<Option<Located>> {
        for (index, space) in self.0.iter().enumerate() {
            let (flags, views) = match session.handle.locate_views(STEREO, time, space) {
                Err(xr::sys::Result::ERROR_TIME_INVALID) => return Ok(None),
                located => located?,
            };
            if let Ok(views) = <[_; 2]>::try_from(views)
                && flags.contains(Flags::POSITION_VALID | Flags::ORIENTATION_VALID)
                && views.iter().all(is_sound)
            {
                return Ok(Some(Located { views, space: index }));
            }
        }
        Ok(None)
    }

    pub fn space_of(&self, located: &Located) -> &xr::Space {
        &self.0[located.space]
    }
}

impl Located {
    /// Midway between the eyes, which may be canted.
    pub fn room_from_head(&self) -> Affine3A {
        let [(left_turn, left), (right_turn, right)] = self.views.map(|view| to_glam(view.pose));
        Affine3A::from_rotation_translation(left_turn.lerp(right_turn, 0.5), left.midpoint(right))
    }

    /// The eyes to draw, such that the runtime's field of view fills `seen_px` with the guard band around it.
    pub fn eyes(&self, world_from_room: Affine3A, seen_px: UVec2) -> [Eye; 2] {
        self.views.map(|xr::View { pose, fov }| {
            let [left, right, up, down] = angles(fov).map(f32::tan);
            let guard = Vec2::new(right - left, up - down) * GUARD_PX as f32 / seen_px.as_vec2();
            let (turn, position) = to_glam(pose);
            Eye {
                world_from_eye: world_from_room * Affine3A::from_rotation_translation(turn.normalize(), position),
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
    let ((turn, position), angles @ [left, right, up, down]) = (to_glam(view.pose), angles(view.fov));
    // The specification allows a quaternion's length to be 1% off.
    let has_pose = (turn.length() - 1.0).abs() <= 0.01 && position.is_finite();
    has_pose && left < right && down < up && angles.iter().all(|angle| angle.abs() < FRAC_PI_2)
}

fn angles(fov: xr::Fovf) -> [f32; 4] {
    [fov.angle_left, fov.angle_right, fov.angle_up, fov.angle_down]
}

fn to_glam(xr::Posef { orientation: q, position: p }: xr::Posef) -> (Quat, Vec3) {
    (Quat::from_xyzw(q.x, q.y, q.z, q.w), Vec3::new(p.x, p.y, p.z))
}
