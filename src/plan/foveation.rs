//! Fixed foveation: how many pixels share one shading, by their angle from the lens's axis.

use glam::{UVec2, Vec2};

use super::Fov;
use crate::config::Foveation;

#[derive(Clone, Copy)]
pub struct Rings {
    /// Beyond this tangent, two pixels along the radius share. A flat image crowds its pixels most that way.
    inner_tan: f32,
    /// Beyond this, four do. With MSAA, GPUs offer no more.
    outer_tan: f32,
}

impl Rings {
    /// `auto` has none of its own: the governor chooses one of the others.
    pub fn of(foveation: Foveation) -> Option<Self> {
        let rings_deg: [f32; 2] = match foveation {
            Foveation::Off | Foveation::Auto => return None,
            Foveation::Low => [35.0, 45.0],
            Foveation::High => [22.0, 30.0],
        };
        let [inner_tan, outer_tan] = rings_deg.map(|deg| deg.to_radians().tan());
        Some(Self { inner_tan, outer_tan })
    }

    /// The size of a fragment at a point of the image, which runs from 0 at the top left to 1.
    pub fn fragment_px(&self, fov: &Fov, at: Vec2) -> UVec2 {
        let off_axis_tan = (fov.top_left() + at * fov.span()).abs();
        match off_axis_tan.length_squared() {
            squared if squared < self.inner_tan.powi(2) => UVec2::ONE,
            squared if squared > self.outer_tan.powi(2) => UVec2::splat(2),
            _ if off_axis_tan.x > off_axis_tan.y => UVec2::new(2, 1),
            _ => UVec2::new(1, 2),
        }
    }
}
