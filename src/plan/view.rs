//! The eyes: a pose and four angles each. Nothing here assumes that they are parallel or symmetric.

use glam::{Affine3A, Mat4, UVec2, Vec2, Vec3, Vec4};

/// Depth is reversed and has no far plane: it is this distance over the distance along the eye's axis.
pub const NEAR_M: f32 = 0.05;
const HALF_EYE_SPACING_M: f32 = 0.032;

/// Tangents of the angles from the eye's axis. Left and down are usually negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fov {
    pub left: f32,
    pub right: f32,
    pub up: f32,
    pub down: f32,
}

impl Fov {
    /// Square pixels.
    pub fn symmetric(vertical_rad: f32, size_px: UVec2) -> Self {
        let up = (vertical_rad / 2.0).tan();
        let right = up * size_px.x as f32 / size_px.y as f32;
        Self { left: -right, right, up, down: -up }
    }

    /// Where the image's top left corner lies on the plane one metre ahead.
    pub fn top_left(&self) -> Vec2 {
        Vec2::new(self.left, self.up)
    }

    /// The step from there to the bottom right corner.
    pub fn span(&self) -> Vec2 {
        Vec2::new(self.right - self.left, self.down - self.up)
    }

    /// To Vulkan's clip space, whose +Y is down.
    pub fn clip_from_eye(&self, near_m: f32) -> Mat4 {
        let scale = 2.0 / self.span();
        let shift = self.top_left() * scale + 1.0;
        Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * scale.y, Vec4::new(shift.x, shift.y, 0.0, -1.0), Vec4::Z * near_m)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    /// A rotation and a translation only.
    pub world_from_eye: Affine3A,
    pub fov: Fov,
}

impl Eye {
    /// One eye at the head, or two parallel ones to its left and right.
    pub fn set(world_from_head: Affine3A, fov: Fov, count: u32) -> Vec<Self> {
        let offsets_m: &[f32] = if count == 1 { &[0.0] } else { &[-HALF_EYE_SPACING_M, HALF_EYE_SPACING_M] };
        let at =
            |&x: &f32| Self { world_from_eye: rigid(world_from_head) * Affine3A::from_translation(Vec3::X * x), fov };
        offsets_m.iter().map(at).collect()
    }

    pub fn clip_from_world(&self) -> Mat4 {
        self.fov.clip_from_eye(NEAR_M) * Mat4::from(self.world_from_eye.inverse())
    }
}

/// The transform without its scale, shear and mirroring. It keeps the origin and the direction of −Z.
pub fn rigid(transform: Affine3A) -> Affine3A {
    let z = transform.z_axis.normalize_or(glam::Vec3A::Z);
    let x = transform.y_axis.cross(z).normalize_or(z.any_orthonormal_vector());
    Affine3A::from_cols(x, z.cross(x), z, transform.translation)
}
