//! Chooses the frame's lights, and lists them in the order that the shaders expect.

use glam::{Affine3A, Vec3A, Vec4};

use super::{
    Plan, ShadowKind,
    bvh::Bvh,
    rigid,
    volume::{Sector, Sight},
};
use crate::{
    scene::{Aabb, Light, LightKind, Pose, Scene},
    shader_data::{LightColor, LightCone, LightSphere, Sun},
};

/// What a light's shadow added to the plan.
#[derive(Clone, Copy)]
pub struct ShadowMaps {
    pub count: usize,
    /// For a sun, as in `Sun`.
    pub ends_m2: Vec4,
}

pub struct Lights {
    /// By kind of shadow, and within a kind by place, so that a bin's lights fall into few words.
    local: Vec<(usize, Option<ShadowKind>)>,
    suns: Vec<usize>,
    unshadowed: Vec<(usize, Sector)>,
}

impl Lights {
    pub fn new(scene: &Scene, rest: &Pose) -> Self {
        let place =
            |(index, at): (usize, &Option<Affine3A>)| (Aabb::around([at.unwrap_or_default().translation]), index);
        let by_place = Bvh::new(rest.lights().iter().enumerate().map(place).collect());
        let (suns, local): (Vec<_>, Vec<_>) =
            by_place.in_spatial_order().partition(|&index| scene.lights[index].kind == LightKind::Sun);
        let mut local: Vec<_> = local.into_iter().map(|index| (index, ShadowKind::of(&scene.lights[index]))).collect();
        local.sort_by_key(|&(_, kind)| kind != Some(ShadowKind::Spot));
        Self { local, suns, unshadowed: Vec::new() }
    }

    /// `plan_shadow` appends a light's maps to the plan, if it has a shadow to show.
    pub fn plan(
        &mut self,
        scene: &Scene,
        pose: &Pose,
        sight: &Sight,
        plan: &mut Plan,
        mut plan_shadow: impl FnMut(usize, &mut Plan) -> Option<ShadowMaps>,
    ) {
        plan.frame.spot_shadows_end = 0;
        for &(index, kind) in &self.local {
            let light = &scene.lights[index];
            let sector = pose.lights()[index].and_then(|world_from_light| reach(light, &world_from_light));
            let Some(sector) = sector.filter(|sector| sight.sees_sector(sector)) else { continue };
            if kind.is_some() && plan_shadow(index, plan).is_some() {
                plan.lights.push(index, light, &sector, scene.look.exposure);
                plan.frame.spot_shadows_end += u32::from(kind == Some(ShadowKind::Spot));
            } else {
                self.unshadowed.push((index, sector));
            }
        }
        plan.stats.shadowed_lights = plan.lights.spheres.len();
        plan.frame.cube_shadows_end = plan.lights.spheres.len() as u32;
        for (index, sector) in self.unshadowed.drain(..) {
            plan.lights.push(index, &scene.lights[index], &sector, scene.look.exposure);
        }
        plan.frame.light_count = plan.lights.spheres.len() as u32;

        plan.frame.sun_count = 0;
        for &index in &self.suns {
            let Some(world_from_light) = pose.lights()[index] else { continue };
            let first_map = plan.shadow_maps.len() as u32;
            let maps = plan_shadow(index, plan).unwrap_or(ShadowMaps { count: 0, ends_m2: Vec4::ZERO });
            plan.frame.suns[plan.frame.sun_count as usize] = Sun {
                to_light: rigid(world_from_light).z_axis.into(),
                first_map,
                illuminance: scene.lights[index].intensity * scene.look.exposure,
                map_count: maps.count as u32,
                map_ends_m2: maps.ends_m2,
            };
            plan.frame.sun_count += 1;
            plan.stats.shadowed_lights += usize::from(maps.count > 0);
        }
        plan.stats.visible_lights = plan.lights.spheres.len() + plan.frame.sun_count as usize;
    }
}

/// The volume that a light reaches. A sun's has no end.
pub fn reach(light: &Light, world_from_light: &Affine3A) -> Option<Sector> {
    let apex = world_from_light.translation;
    match light.kind {
        LightKind::Point { range_m } => Some(Sector { apex, axis: Vec3A::ZERO, cos_outer: -1.0, range_m }),
        LightKind::Spot { range_m, outer_rad, .. } => Some(Sector {
            apex,
            axis: -world_from_light.z_axis.normalize_or(Vec3A::Z),
            cos_outer: outer_rad.cos(),
            range_m,
        }),
        LightKind::Sun => None,
    }
}

/// The frame's points and spots.
#[derive(Default)]
pub struct LightList {
    pub spheres: Vec<LightSphere>,
    pub cones: Vec<LightCone>,
    pub colors: Vec<LightColor>,
    /// Their numbers in the scene.
    pub sources: Vec<usize>,
}

impl LightList {
    fn push(&mut self, index: usize, light: &Light, sector: &Sector, exposure: f32) {
        let cos_ramp = match light.kind {
            // The floor is KHR_lights_punctual's.
            LightKind::Spot { inner_rad, .. } => (inner_rad.cos() - sector.cos_outer).max(0.001),
            _ => 1.0,
        };
        self.spheres.push(LightSphere { position: sector.apex.into(), inverse_range_m2: sector.range_m.powi(-2) });
        self.cones.push(LightCone { axis: sector.axis.into(), cos_outer: sector.cos_outer });
        self.colors.push(LightColor { intensity: light.intensity * exposure / (cos_ramp * cos_ramp), cos_ramp });
        self.sources.push(index);
    }

    pub(super) fn clear(&mut self) {
        self.spheres.clear();
        self.cones.clear();
        self.colors.clear();
        self.sources.clear();
    }
}
