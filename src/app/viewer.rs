//! Where the viewer is. The place is kept when one display gives way to another.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, EulerRot, Quat, Vec3};

use super::floor::floor_beneath;
use crate::{
    display::{Frame, Input},
    plan::rigid,
    scene::{Pose, Scene},
};

const WALK_M_PER_S: f32 = 2.0;
const TURN_RAD_PER_PX: f32 = 0.003;

pub struct Viewer {
    /// Where the last frame was seen from.
    pub world_from_head: Affine3A,
    follows_scene: bool,
    /// Where a headset's room stands. Moving in the desktop view lifts it, and the next headset sets it down again.
    world_from_room: Option<Affine3A>,
    pub eye_height_m: f32,
}

impl Viewer {
    /// `eye_height_m` stands in for a floor that the scene lacks.
    pub fn new(eye_height_m: f32) -> Self {
        Self { world_from_head: Affine3A::IDENTITY, follows_scene: true, world_from_room: None, eye_height_m }
    }

    /// Moves the viewer as the frame says, and returns where the display's room is in the world.
    pub fn update(&mut self, frame: &Frame, scene: &Scene, pose: &Pose) -> Affine3A {
        self.follows_scene |= frame.input.back_to_start;
        if self.follows_scene {
            (self.world_from_head, self.world_from_room) = (rigid(pose.world_from_head()), None);
        }
        let Some(tracked) = frame.tracked else {
            self.fly(frame.input);
            return self.world_from_head;
        };
        let world_from_room = self.world_from_room.unwrap_or_else(|| self.room_beneath_head(scene, pose));
        (self.follows_scene, self.world_from_room) = (false, Some(world_from_room));
        self.world_from_head = world_from_room * tracked.room_from_head;
        world_from_room
    }

    pub fn go_to_start(&mut self, world_from_start: Affine3A) {
        (self.follows_scene, self.world_from_head) = (true, rigid(world_from_start));
    }

    /// After an edit, the view goes on following the scene's start only if that has not moved.
    pub fn stay(&mut self, world_from_start: Affine3A) {
        self.follows_scene &= rigid(world_from_start).abs_diff_eq(self.world_from_head, 1e-4);
    }

    /// Zero faces −Z, and turning left adds to it.
    pub fn heading_rad(&self) -> f32 {
        self.heading_and_pitch_rad().0
    }

    fn heading_and_pitch_rad(&self) -> (f32, f32) {
        let (heading_rad, pitch_rad, _roll) = self.world_from_head.matrix3.to_euler(EulerRot::YXZ);
        (heading_rad, pitch_rad)
    }

    /// Level, whatever the head does: a tilted world makes people ill.
    fn room_beneath_head(&self, scene: &Scene, pose: &Pose) -> Affine3A {
        let head = self.world_from_head.translation;
        let floor_y = floor_beneath(head, scene, pose).unwrap_or(head.y - self.eye_height_m);
        Affine3A::from_rotation_translation(Quat::from_rotation_y(self.heading_rad()), head.with_y(floor_y).into())
    }

    fn fly(&mut self, Input { walk_s, drag_px, .. }: Input) {
        if walk_s == Vec3::ZERO && drag_px == glam::Vec2::ZERO {
            return;
        }
        let (heading_rad, pitch_rad) = self.heading_and_pitch_rad();
        let heading = Quat::from_rotation_y(heading_rad - drag_px.x * TURN_RAD_PER_PX);
        // Short of the vertical, where the heading could not be read back.
        let pitch_rad = (pitch_rad - drag_px.y * TURN_RAD_PER_PX).clamp(0.02 - FRAC_PI_2, FRAC_PI_2 - 0.02);
        let position = Vec3::from(self.world_from_head.translation) + heading * walk_s * WALK_M_PER_S;
        self.world_from_head =
            Affine3A::from_rotation_translation(heading * Quat::from_rotation_x(pitch_rad), position);
        (self.follows_scene, self.world_from_room) = (false, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        display::Tracked,
        scene::{Mesh, Node, Object},
    };

    /// Storeys at 0, 3 and 6 m that reach 10 m from the middle, and a tilted head.
    fn house(head: Vec3) -> Scene {
        let node = |parent_from_node| Node { parent: None, parent_from_node };
        let positions = [(-10.0, -10.0), (-10.0, 10.0), (10.0, 10.0), (10.0, -10.0)].map(|(x, z)| Vec3::new(x, 0.0, z));
        let storeys = [0.0, 3.0, 6.0].map(|y| Affine3A::from_translation(Vec3::Y * y));
        let head = Affine3A::from_rotation_translation(Quat::from_euler(EulerRot::YXZ, 1.0, -0.5, 0.2), head);
        Scene {
            nodes: storeys.into_iter().chain([head]).map(node).collect(),
            objects: (0..3).map(|node| Object::new(node, 0)).collect(),
            meshes: vec![Mesh { indices: vec![0, 1, 2, 0, 2, 3], positions: positions.into(), ..Mesh::default() }],
            head: Some(3),
            ..Scene::default()
        }
    }

    fn in_headset() -> Frame {
        let room_from_head = Affine3A::from_translation(Vec3::new(0.5, 1.7, 0.0));
        let tracked = Tracked { room_from_head, display_time_ns: 1, period_ns: 1, refresh_hz: None, focused: true };
        Frame { tracked: Some(tracked), ..Frame::default() }
    }

    fn level_at(position: Vec3) -> Affine3A {
        Affine3A::from_rotation_translation(Quat::from_rotation_y(1.0), position)
    }

    #[test]
    fn a_headset_takes_the_heading_and_the_floor_beneath_the_head() {
        for (head, floor_y) in [(Vec3::new(2.0, 5.0, 2.0), 3.0), (Vec3::new(20.0, 5.0, 1.0), 5.0 - 1.6)] {
            let scene = house(head);
            let room = Viewer::new(1.6).update(&in_headset(), &scene, &Pose::at_rest(&scene));
            assert!(room.abs_diff_eq(level_at(head.with_y(floor_y)), 1e-5), "{room}");
        }
    }

    #[test]
    fn the_place_is_kept_from_display_to_display() {
        let scene = house(Vec3::new(2.0, 5.0, 1.0));
        let (mut viewer, pose) = (Viewer::new(1.6), Pose::at_rest(&scene));
        let room = viewer.update(&in_headset(), &scene, &pose);
        let head = viewer.world_from_head;
        assert_eq!(viewer.update(&Frame::default(), &scene, &pose), head);
        assert_eq!(viewer.update(&in_headset(), &scene, &pose), room);

        let downstairs = Frame { input: Input { walk_s: Vec3::NEG_Y * 1.5, ..Input::default() }, tracked: None };
        viewer.update(&downstairs, &scene, &pose);
        let room = viewer.update(&in_headset(), &scene, &pose);
        assert!(room.abs_diff_eq(level_at(head.translation.with_y(0.0).into()), 1e-5), "{room}");
    }
}
