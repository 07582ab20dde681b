//! What a surface does with light at one point: shaders/surface.glsl and brdf.glsl, with ways to sample them.

use std::f32::consts::{FRAC_1_PI, PI, TAU};

use glam::{Mat3A, Vec2, Vec3A};

use super::{
    sampling::{Random, around, in_square, strength},
    world::Point,
};
use crate::scene::{AlphaMode, Blending, SpecularMode};

const LEAST_ROUGHNESS: f32 = 0.045;
/// In a rougher surface, nothing that is mirrored shows highlights of its own.
const MIRROR_ROUGHNESS: f32 = 0.3;

pub struct Finish {
    pub normal: Vec3A,
    pub albedo: Vec3A,
    /// The share of light that goes straight on.
    pub passed: Vec3A,
    /// Scales all that it emits and reflects.
    pub coverage: f32,
    pub diffuse: Vec3A,
    /// A matte finish has none, and scatters the lobe's light with the rest: that spares a bake the noise of caustics.
    lobe: Option<Lobe>,
}

struct Lobe {
    to_eye: Vec3A,
    roughness: f32,
    f0: Vec3A,
    f90: f32,
    diffuse_lost_at_grazing: f32,
    /// Of being sampled, in place of the diffuse part.
    chance: f32,
}

/// In cd/m².
pub fn emission(point: &Point) -> Vec3A {
    let material = point.placed.material;
    if material.emissive == glam::Vec3::ZERO || (point.is_back && !material.double_sided) {
        return Vec3A::ZERO;
    }
    let coverage = match (material.alpha, material.blending) {
        (AlphaMode::Mask { cutoff }, _) => f32::from(point.base_color().w >= cutoff),
        (AlphaMode::Blend, Blending::Alpha | Blending::Additive) => point.base_color().w,
        _ => 1.0,
    };
    Vec3A::from(material.emissive) * Vec3A::from_vec4(point.read(&material.emissive_map, true)) * coverage
}

impl Finish {
    pub fn new(point: &Point, to_eye: Vec3A, is_glossy: bool) -> Self {
        let (material, base) = (point.placed.material, point.base_color());
        let rgb = |map, srgb| Vec3A::from_vec4(point.read(map, srgb));
        let mut albedo = Vec3A::from_vec4(base);
        if material.detail.color_map.is_some() {
            const ONE_OVER_MID_GREY: f32 = 4.59;
            let detail = ONE_OVER_MID_GREY * rgb(&material.detail.color_map, true);
            albedo = (albedo * Vec3A::ONE.lerp(detail, rgb(&material.detail.mask, false).y)).min(Vec3A::ONE);
        }
        let gloss = point.read(&material.gloss_map, material.specular.mode != SpecularMode::Metallic);
        let packed = point.read(&material.metallic_roughness_map, false);
        let (metallic, roughness) = match material.gloss_map {
            _ if material.unlit => (0.0, 1.0),
            Some(_) => (gloss.x, 1.0 - gloss.w),
            None => (material.metallic * packed.z, material.roughness * packed.y),
        };
        let specular = &material.specular;
        let (f0, f90, let_in, diffuse_lost_at_grazing) = match specular.mode {
            SpecularMode::Color { color, least, most } => {
                let f0 = least + (most - least) * Vec3A::from(color) * Vec3A::from_vec4(gloss);
                (f0, most, 1.0 - f0, most)
            }
            SpecularMode::Metallic => {
                let f90 = specular.strength * point.read(&specular.strength_map, false).w;
                let f0 = (Vec3A::from(specular.f0()) * rgb(&specular.color_map, true)).min(Vec3A::ONE) * f90;
                let let_in = 1.0 - f0.max_element();
                let lost = (f90 - f0.max_element()) / let_in.max(1e-6);
                (f0.lerp(albedo, metallic), f90 + (1.0 - f90) * metallic, Vec3A::splat((1.0 - metallic) * let_in), lost)
            }
        };

        let (mut diffuse, mut passed, mut coverage) = (let_in * albedo, Vec3A::ZERO, 1.0);
        if material.alpha == AlphaMode::Blend {
            let clear =
                material.transmission * rgb(&material.transmission_map, false).x * (1.0 - 0.5 * roughness.powi(2));
            (passed, diffuse) = (diffuse * clear, diffuse * (1.0 - clear));
            match material.blending {
                Blending::Alpha => (passed, coverage) = (Vec3A::ONE.lerp(passed, base.w), base.w),
                Blending::Glass => (passed, diffuse) = (Vec3A::ONE.lerp(passed, base.w), diffuse * base.w),
                Blending::Additive => (passed, coverage) = (Vec3A::ONE, if is_glossy { base.w } else { 0.0 }),
                Blending::IgnoresAlpha => {}
            }
        }

        let roughness = roughness.max(LEAST_ROUGHNESS);
        if !is_glossy || (f90 == 0.0 && f0 == Vec3A::ZERO) {
            // The mean cosine of even light.
            let diffuse = (diffuse + specular_albedo(2.0 / 3.0, roughness, f0, f90)).min(Vec3A::ONE);
            let normal = if is_glossy { point.mapped_normal() } else { point.normal() };
            return Self { normal, albedo, passed, coverage, diffuse, lobe: None };
        }
        // A normal that is turned away from the eye has no lobe to sample, so it leans back into sight.
        let normal = point.mapped_normal();
        let normal = (normal + to_eye * (0.02 - normal.dot(to_eye)).max(0.0)).normalize_or(point.face);
        let shine = strength(specular_albedo(normal.dot(to_eye), roughness, f0, f90));
        let chance = (shine / (shine + strength(diffuse)).max(1e-6)).clamp(0.1, 1.0);
        let lobe = Some(Lobe { to_eye, roughness, f0, f90, diffuse_lost_at_grazing, chance });
        Self { normal, albedo, passed, coverage, diffuse, lobe }
    }

    /// The BRDF times the cosine, and the density with which `scatter` picks the direction.
    pub fn towards(&self, to_light: Vec3A) -> (Vec3A, f32) {
        let n_dot_l = self.normal.dot(to_light).max(0.0);
        let Some(lobe) = self.lobe.as_ref().filter(|_| n_dot_l > 0.0) else {
            return (self.diffuse * n_dot_l * FRAC_1_PI, n_dot_l * FRAC_1_PI);
        };
        let (half, alpha2) = ((to_light + lobe.to_eye).normalize_or(self.normal), lobe.roughness.powi(4));
        let (n_dot_v, grazing) = (self.normal.dot(lobe.to_eye), (1.0 - half.dot(to_light)).powi(5));
        // The cross product keeps the sine precise at a sharp peak.
        let spread = self.normal.cross(half).length_squared() + alpha2 * self.normal.dot(half).powi(2);
        let facets = alpha2 / (PI * spread * spread);
        let [light_masking, view_masking] = [n_dot_l, n_dot_v].map(|cos| (cos * cos * (1.0 - alpha2) + alpha2).sqrt());
        let shine = 0.5 * facets / (n_dot_l * view_masking + n_dot_v * light_masking);
        let diffuse = self.diffuse * (1.0 - grazing * lobe.diffuse_lost_at_grazing) * FRAC_1_PI;
        let density = lobe.chance * 0.5 * facets / (n_dot_v + view_masking) + (1.0 - lobe.chance) * n_dot_l * FRAC_1_PI;
        ((diffuse + shine * lobe.f0.lerp(Vec3A::splat(lobe.f90), grazing)) * n_dot_l, density)
    }

    /// The next direction, and whether it is a mirror's.
    pub fn scatter(&self, random: &mut Random) -> (Vec3A, bool) {
        match &self.lobe {
            Some(lobe) if random.f32() < lobe.chance => {
                let (across, along) = self.normal.any_orthonormal_pair();
                let frame = Mat3A::from_cols(across, along, self.normal);
                let facet = visible_facet(frame.transpose() * lobe.to_eye, lobe.roughness.powi(2), in_square(random));
                ((-lobe.to_eye).reflect(frame * facet), lobe.roughness < MIRROR_ROUGHNESS)
            }
            _ => (around(self.normal, in_square(random)), false),
        }
    }
}

/// The shaders' fit, so that a surface bounces as much light as it is drawn to reflect.
fn specular_albedo(facing: f32, roughness: f32, f0: Vec3A, f90: f32) -> Vec3A {
    let alpha = roughness * roughness;
    let lost = 0.43 - 0.29 * alpha + facing * (0.74 + 0.34 * alpha + facing * (0.16 * alpha - 0.66));
    let white = (1.0 - facing).powi(5) / (1.0 + 9.0 * alpha);
    f0 * (1.0 - alpha * lost - white) + f90 * white
}

/// Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023. The normal is +Z.
fn visible_facet(to_eye: Vec3A, alpha: f32, square: Vec2) -> Vec3A {
    let squeeze = Vec3A::new(alpha, alpha, 1.0);
    let eye = (to_eye * squeeze).normalize();
    let height = (1.0 - square.x) * (1.0 + eye.z) - eye.z;
    let on_cap = (Vec2::from_angle(TAU * square.y) * (1.0 - height * height).max(0.0).sqrt()).extend(height);
    ((Vec3A::from(on_cap) + eye) * squeeze).normalize_or(Vec3A::Z)
}
