//! Where the viewer is. The place is kept when one display gives way to another.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, EulerRot, Quat, Vec3, Vec3A};

use super::ground::{Ground, Surfaces};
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
    /// In the last frame, if that was tracked.
    room_from_head: Option<Affine3A>,
    pub eye_height_m: f32,
}

impl Viewer {
    /// `eye_height_m` stands in for a floor that the scene lacks.
    pub fn new(eye_height_m: f32) -> Self {
        Self {
            world_from_head: Affine3A::IDENTITY,
            follows_scene: true,
            world_from_room: None,
            room_from_head: None,
            eye_height_m,
        }
    }

    /// Moves the viewer as the frame says.
    pub fn update(&mut self, frame: &Frame, scene: &Scene, pose: &Pose, ground: &mut Ground) {
        self.follows_scene |= frame.input.back_to_start;
        if self.follows_scene {
            (self.world_from_head, self.world_from_room) = (rigid(pose.world_from_head()), None);
        }
        self.room_from_head = frame.tracked.map(|tracked| tracked.room_from_head);
        if frame.tracked.is_none() {
            return self.fly(frame.input);
        }
        let set_down = || self.floor_beneath(self.world_from_head, &ground.at(scene, pose));
        self.set_room(self.world_from_room.unwrap_or_else(set_down));
    }

    /// Where the display's room is. That of a display which tracks nothing is the head.
    pub fn world_from_room(&self) -> Affine3A {
        self.room_from_head.and(self.world_from_room).unwrap_or(self.world_from_head)
    }

    /// Of the head over the room's floor.
    pub fn height_m(&self) -> f32 {
        self.room_from_head.map_or(0.0, |head| head.translation.y)
    }

    /// On the room's floor, beneath the head.
    pub fn feet(&self) -> Vec3A {
        self.world_from_head.translation.with_y(self.world_from_room().translation.y)
    }

    pub fn stand_at(&mut self, feet: Vec3A) {
        self.set_room(Affine3A::from_translation((feet - self.feet()).into()) * self.world_from_room());
    }

    /// To the left, about the head, so that it stays where it is.
    pub fn turn(&mut self, angle_rad: f32) {
        let (feet, room) = (self.feet(), self.world_from_room());
        let turn = Quat::from_rotation_y(heading_and_pitch_rad(room).0 + angle_rad);
        self.set_room(Affine3A::from_rotation_translation(turn, room.translation.into()));
        self.stand_at(feet);
    }

    /// Wherever in the room the viewer is and faces, it is then beneath the camera and faces its way.
    pub fn stand_beneath(&mut self, world_from_camera: Affine3A, surfaces: &Surfaces) {
        let place = self.floor_beneath(rigid(world_from_camera), surfaces);
        self.turn(heading_and_pitch_rad(place).0 - self.heading_rad());
        self.stand_at(place.translation);
    }

    fn set_room(&mut self, world_from_room: Affine3A) {
        (self.follows_scene, self.world_from_room) = (false, Some(world_from_room));
        self.world_from_head = world_from_room * self.room_from_head.unwrap_or_default();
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
        heading_and_pitch_rad(self.world_from_head).0
    }

    /// Level, whatever the eyes do: a tilted world makes people ill.
    fn floor_beneath(&self, world_from_eyes: Affine3A, surfaces: &Surfaces) -> Affine3A {
        let (eyes, heading_rad) = (world_from_eyes.translation, heading_and_pitch_rad(world_from_eyes).0);
        let floor_y = surfaces.height_beneath(eyes).unwrap_or(eyes.y - self.eye_height_m);
        Affine3A::from_rotation_translation(Quat::from_rotation_y(heading_rad), eyes.with_y(floor_y).into())
    }

    fn fly(&mut self, Input { walk_s, drag_px, .. }: Input) {
        if walk_s == Vec3::ZERO && drag_px == glam::Vec2::ZERO {
            return;
        }
        let (heading_rad, pitch_rad) = heading_and_pitch_rad(self.world_from_head);
        let heading = Quat::from_rotation_y(heading_rad - drag_px.x * TURN_RAD_PER_PX);
        // Short of the vertical, where the heading could not be read back.
        let pitch_rad = (pitch_rad - drag_px.y * TURN_RAD_PER_PX).clamp(0.02 - FRAC_PI_2, FRAC_PI_2 - 0.02);
        let position = Vec3::from(self.world_from_head.translation) + heading * walk_s * WALK_M_PER_S;
        self.world_from_head =
            Affine3A::from_rotation_translation(heading * Quat::from_rotation_x(pitch_rad), position);
        (self.follows_scene, self.world_from_room) = (false, None);
    }
}

fn heading_and_pitch_rad(world_from_thing: Affine3A) -> (f32, f32) {
    let (heading_rad, pitch_rad, _roll) = world_from_thing.matrix3.to_euler(EulerRot::YXZ);
    (heading_rad, pitch_rad)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        display::Tracked,
        scene::{Material, Mesh, Node, Object},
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
            materials: vec![Material::default()],
            head: Some(3),
            ..Scene::default()
        }
    }

    fn in_headset() -> Frame {
        let room_from_head = Affine3A::from_translation(Vec3::new(0.5, 1.7, 0.0));
        let tracked = Tracked { room_from_head, ..Tracked::default() };
        Frame { tracked: Some(tracked), ..Frame::default() }
    }

    fn room_after(viewer: &mut Viewer, frame: &Frame, scene: &Scene) -> Affine3A {
        viewer.update(frame, scene, &Pose::at_rest(scene), &mut Ground::new(scene));
        viewer.world_from_room()
    }

    fn level_at(position: Vec3) -> Affine3A {
        Affine3A::from_rotation_translation(Quat::from_rotation_y(1.0), position)
    }

    #[test]
    fn a_headset_takes_the_heading_and_the_floor_beneath_the_head() {
        for (head, floor_y) in [(Vec3::new(2.0, 5.0, 2.0), 3.0), (Vec3::new(20.0, 5.0, 1.0), 5.0 - 1.6)] {
            let scene = house(head);
            let room = room_after(&mut Viewer::new(1.6), &in_headset(), &scene);
            assert!(room.abs_diff_eq(level_at(head.with_y(floor_y)), 1e-5), "{room}");
        }
    }

    #[test]
    fn the_place_is_kept_from_display_to_display() {
        let scene = house(Vec3::new(2.0, 5.0, 1.0));
        let mut viewer = Viewer::new(1.6);
        let room = room_after(&mut viewer, &in_headset(), &scene);
        let head = viewer.world_from_head;
        assert_eq!(room_after(&mut viewer, &Frame::default(), &scene), head);
        assert_eq!(room_after(&mut viewer, &in_headset(), &scene), room);

        let downstairs = Frame { input: Input { walk_s: Vec3::NEG_Y * 1.5, ..Input::default() }, tracked: None };
        room_after(&mut viewer, &downstairs, &scene);
        let room = room_after(&mut viewer, &in_headset(), &scene);
        assert!(room.abs_diff_eq(level_at(head.translation.with_y(0.0).into()), 1e-5), "{room}");
    }
}
