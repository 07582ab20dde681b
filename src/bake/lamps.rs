//! Picks among the punctual lights for a point, however many the scene has.

use glam::{Affine3A, Vec3A};
use obvhs::{aabb::Aabb, bvh2::Bvh2};

use super::sampling::{Random, strength};
use crate::scene::{Incident, Light, LightKind, Scene, rays::box_tree};

pub type Lamp<'a> = (&'a Light, Incident);

pub struct Lamps<'a> {
    suns: Vec<(&'a Light, Affine3A)>,
    local: Vec<(&'a Light, Affine3A)>,
    /// Of what the local ones reach.
    tree: Bvh2,
}

impl<'a> Lamps<'a> {
    pub fn new(scene: &'a Scene, places: &[Option<Affine3A>]) -> Self {
        let (mut suns, mut local, mut boxes) = (Vec::new(), Vec::new(), Vec::new());
        for (light, place) in scene.lights.iter().zip(places).filter_map(|(light, &place)| Some((light, place?))) {
            match light.kind {
                LightKind::Sun => suns.push((light, place)),
                LightKind::Point { range_m } | LightKind::Spot { range_m, .. } => {
                    local.push((light, place));
                    boxes.push(Aabb::new(place.translation - range_m, place.translation + range_m));
                }
            }
        }
        Self { suns, local, tree: box_tree(&boxes) }
    }

    /// All but the suns.
    pub fn local(&self) -> &[(&'a Light, Affine3A)] {
        &self.local
    }

    /// Each light in reach has a chance in proportion to what it would add without shadows. The illuminance is divided
    /// by that chance.
    pub fn pick(&self, position: Vec3A, normal: Vec3A, random: &mut Random) -> Option<Lamp<'a>> {
        let (mut picked, mut total) = (None, 0.0);
        self.for_each_in_reach(position, normal, |lamp, weight| {
            total += weight;
            if random.f32() * total <= weight {
                picked = Some((lamp, weight));
            }
        });
        picked.map(|(lamp, weight)| with_chance(lamp, weight / total))
    }

    /// The same, but a light with a fair share is sure to be among them, so lights of unlike colours leave no speckle.
    pub fn pick_several(&self, position: Vec3A, normal: Vec3A, random: &mut Random) -> Vec<Lamp<'a>> {
        const MOST_ON_AVERAGE: f32 = 12.0;
        let mut in_reach = Vec::new();
        self.for_each_in_reach(position, normal, |lamp, weight| in_reach.push((lamp, weight)));
        let total: f32 = in_reach.iter().map(|(_, weight)| weight).sum();
        let chances = in_reach.into_iter().map(|(lamp, weight)| (lamp, (MOST_ON_AVERAGE * weight / total).min(1.0)));
        chances.filter(|&(_, chance)| random.f32() < chance).map(|(lamp, chance)| with_chance(lamp, chance)).collect()
    }

    fn for_each_in_reach(&self, position: Vec3A, normal: Vec3A, mut visit: impl FnMut(Lamp<'a>, f32)) {
        let mut offer = |(light, place): &(&'a Light, Affine3A)| {
            let incident = light.incident(place, position);
            let weight = strength(incident.illuminance) * incident.to_light.dot(normal);
            if weight > 0.0 {
                visit((light, incident), weight);
            }
        };
        self.suns.iter().for_each(&mut offer);
        self.tree.point_traverse(position, |tree, leaf| {
            offer(&self.local[tree.primitive_indices[tree.nodes[leaf as usize].first_index as usize] as usize]);
            true
        });
    }
}

fn with_chance((light, incident): Lamp, chance: f32) -> Lamp {
    (light, Incident { illuminance: incident.illuminance / chance, ..incident })
}
