//! A material at a point, as section 3.9 of the glTF 2.0 specification defines it.

use glam::{DVec2, DVec3, DVec4, IVec2, Vec4Swizzles, ivec2};
use image::RgbaImage;
use vrlab::scene::{AlphaMode, Filter, Map, Material, Mesh, Object, Scene, Wrap};

use super::{linear_from_levels, rays::Hit};

pub struct Surface<'a> {
    pub object: &'a Object,
    pub material: &'a Material,
    pub patch: Patch,
    pub position: DVec3,
    pub normal: DVec3,
    pub base_color: DVec3,
    /// After the alpha mode: 0 or 1 unless the material blends.
    pub alpha: f64,
    pub metallic: f64,
    pub roughness: f64,
    pub occlusion: f64,
    pub emissive: DVec3,
}

/// A part of an object over which the material changes smoothly.
#[derive(PartialEq)]
pub struct Patch {
    object: usize,
    flat_face: Option<glam::Vec3>,
    unfiltered_texel: Option<IVec2>,
}

pub struct Materials<'a> {
    scene: &'a Scene,
    images: Vec<RgbaImage>,
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Srgb,
    Linear,
}

impl<'a> Materials<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self { scene, images: scene.images.iter().map(|image| image.decode().unwrap()).collect() }
    }

    pub fn surface(&self, hit: &Hit) -> Surface<'a> {
        let object = &self.scene.objects[hit.object];
        let mesh = &self.scene.meshes[object.mesh];
        let material = &self.scene.materials[mesh.material];
        let read = |map: Option<Map>, encoding| map.map(|map| self.read(&map, self.place(&map, mesh, hit), encoding));

        let color = material.base_color.as_dvec4()
            * read(material.base_color_map, Encoding::Srgb).unwrap_or(DVec4::ONE)
            * interpolate(hit, &mesh.colors, |color| color.as_dvec4()).unwrap_or(DVec4::ONE);
        let [_, roughness, metallic, _] =
            read(material.metallic_roughness_map, Encoding::Linear).unwrap_or(DVec4::ONE).to_array();
        let occlusion = read(material.occlusion_map, Encoding::Linear).map_or(1.0, |texel| texel.x);
        let emissive = read(material.emissive_map, Encoding::Srgb).map_or(DVec3::ONE, DVec4::truncate);
        let bump = read(material.normal_map, Encoding::Linear).map(|texel| {
            let scale = f64::from(material.normal_scale);
            (texel.xyz() * 2.0 - 1.0) * DVec3::new(scale, scale, 1.0)
        });

        let [a, b, c] = hit.vertices.map(|vertex| mesh.normals[vertex]);
        let unfiltered = material.base_color_map.filter(|map| map.sampler.magnify == Filter::Nearest);
        Surface {
            object,
            material,
            patch: Patch {
                object: hit.object,
                flat_face: (a == b && b == c).then_some(a),
                unfiltered_texel: unfiltered.map(|map| self.place(&map, mesh, hit).floor().as_ivec2()),
            },
            position: hit.position,
            normal: normal(mesh, hit, bump),
            base_color: color.xyz(),
            alpha: match material.alpha {
                AlphaMode::Opaque => 1.0,
                AlphaMode::Mask { cutoff } => f64::from(color.w >= cutoff.into()),
                AlphaMode::Blend => color.w,
            },
            metallic: f64::from(material.metallic) * metallic,
            roughness: f64::from(material.roughness) * roughness,
            occlusion: 1.0 + f64::from(material.occlusion_strength) * (occlusion - 1.0),
            emissive: material.emissive.as_dvec3() * emissive,
        }
    }

    /// In texels.
    fn place(&self, map: &Map, mesh: &Mesh, hit: &Hit) -> DVec2 {
        let uv = interpolate(hit, &mesh.uvs[map.uv_set], |uv| uv.as_dvec2()).unwrap_or_default();
        let size = glam::UVec2::from(self.images[map.image].dimensions());
        map.texture_from_uv.as_daffine2().transform_point2(uv) * size.as_dvec2()
    }

    fn read(&self, map: &Map, place: DVec2, encoding: Encoding) -> DVec4 {
        let image = &self.images[map.image];
        let texel = |at: IVec2| {
            let [x, y] =
                [wrap(at.x, image.width(), map.sampler.wrap[0]), wrap(at.y, image.height(), map.sampler.wrap[1])];
            let levels = DVec4::from(image[(x, y)].0.map(f64::from));
            let color =
                if encoding == Encoding::Srgb { linear_from_levels(levels.xyz()) } else { levels.xyz() / 255.0 };
            color.extend(levels.w / 255.0)
        };
        if map.sampler.magnify == Filter::Nearest {
            return texel(place.floor().as_ivec2());
        }
        let (first, share) = ((place - 0.5).floor().as_ivec2(), (place - 0.5).fract_gl());
        let row = |y| texel(first + ivec2(0, y)).lerp(texel(first + ivec2(1, y)), share.x);
        row(0).lerp(row(1), share.y)
    }
}

fn wrap(texel: i32, size: u32, wrap: Wrap) -> u32 {
    let size = size as i32;
    let inside = match wrap {
        Wrap::Repeat => texel.rem_euclid(size),
        Wrap::Mirror => texel.rem_euclid(2 * size).min((-1 - texel).rem_euclid(2 * size)),
        Wrap::Clamp => texel.clamp(0, size - 1),
    };
    inside as u32
}

/// `bump` is the normal map's direction, in tangent space.
fn normal(mesh: &Mesh, hit: &Hit, bump: Option<DVec3>) -> DVec3 {
    let world_from_object = hit.world_from_object.matrix3;
    let for_normals = world_from_object.inverse().transpose();
    let mut normal = interpolate(hit, &mesh.normals, |n| (for_normals * n.as_dvec3()).normalize()).unwrap().normalize();
    if let Some(bump) = bump {
        let tangent = interpolate(hit, &mesh.tangents, |tangent| tangent.as_dvec4()).unwrap();
        let handedness = tangent.w * world_from_object.determinant().signum();
        let tangent = (world_from_object * tangent.xyz()).normalize();
        normal = (bump.x * tangent + bump.y * handedness * normal.cross(tangent) + bump.z * normal).normalize();
    }
    if hit.is_front { normal } else { -normal }
}

/// `None` for an attribute that the mesh lacks.
fn interpolate<T, Wide>(hit: &Hit, attribute: &[T], widen: impl Fn(&T) -> Wide) -> Option<Wide>
where
    Wide: std::ops::Mul<f64, Output = Wide> + std::iter::Sum,
{
    let weighted = |corner: usize| widen(&attribute[hit.vertices[corner]]) * hit.weights[corner];
    (!attribute.is_empty()).then(|| (0..3).map(weighted).sum())
}
