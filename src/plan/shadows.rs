//! The shadowed lights: gives each its tiles and their cameras, and updates the tiles that will be seen.

use std::{cmp::Reverse, iter::repeat_with};

use glam::{Affine3A, Vec3A, Vec4};

use super::{
    Plan, ShadowKind, Square,
    atlas::{Atlas, Demand, HIGHEST_LEVEL, LOWEST_LEVEL},
    cascade::{Cascade, Sphere},
    lights::{ShadowMaps, reach},
    objects::Objects,
    projection::{Lens, Projection, cube_face},
    rigid,
    sizing::{Claim, Sizing},
    tile::{Casting, Scratch, Tile},
    volume::{Sector, Sides, Sight},
};
use crate::{
    config::{Config, ShadowFilter},
    scene::{Light, LightKind, Pose, Scene, Shadow},
};

const LIGHTS_TO_NAME: usize = 8;

pub fn filter_radius_texels(filter: ShadowFilter) -> u32 {
    match filter {
        ShadowFilter::Gaussian3x3 => 2,
        ShadowFilter::Gaussian5x5 => 3,
    }
}

struct Caster {
    light: usize,
    kind: ShadowKind,
    shadow: Shadow,
    tan_half_angle: f32,
    tile_count: usize,
    top_level: u32,
    tiles: Vec<Tile>,
    /// Rigid. `None` while the light is absent.
    world_from_light: Option<Affine3A>,
    reach: Option<Sector>,
    moved: bool,
    /// One for each tile, or none.
    cascades: Vec<Cascade>,
}

pub struct Shadows {
    casters: Vec<Caster>,
    caster_of_light: Vec<Option<usize>>,
    sizing: Sizing,
    atlas: Atlas,
    cascades_m: Vec<f32>,
    border_texels: u32,
    adaptive: bool,
    reference: bool,
    warned: bool,
    movers: Vec<usize>,
    scratch: Scratch,
}

impl Shadows {
    pub fn new(scene: &Scene, config: &Config) -> Self {
        let lights = scene.lights.iter().enumerate();
        let casters: Vec<_> = lights.filter_map(|(index, light)| Caster::new(index, light, config)).collect();
        let (mut caster_of_light, mut demand) = (vec![None; scene.lights.len()], Demand::default());
        for (index, caster) in casters.iter().enumerate() {
            caster_of_light[caster.light] = Some(index);
            // The atlas grows for the tile that cascades are drawn ahead in, but no light shrinks for it.
            demand.add(caster.top_level, caster.tile_count + usize::from(!caster.cascades.is_empty()));
        }
        let claims = casters.iter().map(|caster| Claim::new(caster.tile_count, caster.top_level)).collect();
        let adaptive = config.shadows.adaptive && !config.debug.reference;
        let sizing = Sizing::new(claims, demand.atlas_texels(config.shadows.atlas_size), adaptive);
        Self {
            casters,
            caster_of_light,
            atlas: Atlas::new(sizing.atlas_texels),
            sizing,
            cascades_m: config.shadows.cascades_m.clone(),
            border_texels: filter_radius_texels(config.shadows.filter),
            adaptive,
            reference: config.debug.reference,
            warned: false,
            movers: Vec::new(),
            scratch: Scratch::default(),
        }
    }

    pub fn atlas_texels(&self) -> u32 {
        self.sizing.atlas_texels
    }

    pub fn tile_size_px(&self, light: usize) -> Option<u32> {
        Some(self.casters[self.caster_of_light[light]?].tiles.first()?.square.side_texels)
    }

    pub fn map_count(&self) -> usize {
        self.casters.iter().map(|caster| caster.tile_count).sum()
    }

    pub fn faded_lights(&self) -> usize {
        self.sizing.claims.iter().filter(|claim| claim.is_refused()).count()
    }

    /// Each light that has a shadow: its number, whether the atlas has refused it, and its tiles.
    pub fn holdings(&self) -> impl Iterator<Item = (usize, bool, impl Iterator<Item = Square>)> {
        let casters = self.casters.iter().zip(&self.sizing.claims);
        casters.map(|(caster, claim)| (caster.light, claim.is_refused(), caster.squares()))
    }

    pub fn begin_frame(&mut self, scene: &Scene, pose: &Pose, sight: &Sight, objects: &Objects) {
        for caster in &mut self.casters {
            caster.follow(&scene.lights[caster.light], pose.lights()[caster.light]);
            let range_m = caster.reach.map_or(f32::INFINITY, |reach| reach.range_m);
            for bounds in &objects.vacated {
                let successors = caster.cascades.iter_mut().filter_map(Cascade::successor);
                caster.tiles.iter_mut().chain(successors).for_each(|tile| tile.forget(bounds, range_m));
            }
        }
        if self.sizing.update(self.casters.iter().map(|caster| caster.apparent_size(sight.head))) {
            if self.allocate().is_none() {
                // The free space is in pieces too small. From an empty atlas, all that sizing allows will fit.
                self.atlas = Atlas::new(self.atlas_texels());
                self.casters.iter_mut().for_each(|caster| caster.tiles.clear());
                self.allocate().expect("sizing has checked that the tiles fit");
            }
            self.warn_if_full(scene);
        }
    }

    fn allocate(&mut self) -> Option<()> {
        let mut wanting = Vec::new();
        for (index, (caster, claim)) in self.casters.iter_mut().zip(&self.sizing.claims).enumerate() {
            if caster.tiles.first().map(|tile| tile.square.side_texels.ilog2()) != claim.level {
                caster.drop_successors(&mut self.atlas);
                caster.tiles.drain(..).for_each(|tile| self.atlas.release(tile.square));
                wanting.extend(claim.level.map(|level| (level, index)));
            }
        }
        wanting.sort_by_key(|(level, _)| Reverse(*level));
        for (level, index) in wanting {
            self.casters[index].tiles =
                (0..self.casters[index].tile_count).map(|_| self.new_tile(level)).collect::<Option<_>>()?;
        }
        Some(())
    }

    /// Successors only borrow their room.
    fn new_tile(&mut self, level: u32) -> Option<Tile> {
        let square = self.atlas.allocate(level).or_else(|| {
            self.casters.iter_mut().for_each(|caster| caster.drop_successors(&mut self.atlas));
            self.atlas.allocate(level)
        });
        square.map(Tile::new)
    }

    fn warn_if_full(&mut self, scene: &Scene) {
        let count = self.faded_lights();
        if count == 0 || std::mem::replace(&mut self.warned, true) {
            return;
        }
        let refused = self.casters.iter().zip(&self.sizing.claims).filter(|(_, claim)| claim.is_refused());
        let names: Vec<_> =
            refused.take(LIGHTS_TO_NAME).map(|(caster, _)| scene.lights[caster.light].name.as_str()).collect();
        let more = if count > names.len() { format!(" and {} more", count - names.len()) } else { String::new() };
        log::warn!(
            "the shadow atlas is full, so the lights that appear smallest lose their shadows: {}{more}; \
             raise shadows.atlas_size, or turn off some lights' shadows",
            names.join(", ")
        );
    }

    /// Updates the light's tiles and appends its maps, unless it has no shadow that could be seen.
    pub fn plan(&mut self, light: usize, sight: &Sight, objects: &Objects, plan: &mut Plan) -> Option<ShadowMaps> {
        let index = self.caster_of_light[light]?;
        let (caster, strength) = (&mut self.casters[index], self.sizing.claims[index].strength());
        let world_from_light = caster.world_from_light.filter(|_| !caster.tiles.is_empty())?;

        let (reach, layers) = (caster.reach, caster.shadow.caster_layers);
        let in_reach = objects.movers().filter(|(_, mover)| {
            mover.caster_layers & layers != 0 && reach.is_none_or(|reach| reach.in_range(&mover.bounds))
        });
        self.movers.clear();
        self.movers.extend(in_reach.map(|(index, _)| index));
        self.movers.sort_unstable();
        let (movers, simplify, reference) = (&self.movers[..], self.adaptive, self.reference);
        let (bias, light_moved) = (caster.shadow.bias, caster.moved);
        let casting = Casting { objects, sight, reach, layers, movers, bias, light_moved, simplify, reference };

        let (first_map, mut any_seen, mut ends_m2) = (plan.shadow_maps.len(), false, Vec4::INFINITY);
        let (scratch, border_texels) = (&mut self.scratch, self.border_texels);
        for tile in 0..caster.tiles.len() {
            let (projection, seen) = match caster.cascades.get_mut(tile) {
                Some(cascade) => {
                    let (radius_m, light_axes) = (self.cascades_m[tile], world_from_light.matrix3);
                    let sphere = Sphere { head: sight.head, radius_m, light_axes, border_texels };
                    ends_m2[tile] = radius_m * radius_m;
                    // A cascade starts to blend in before the previous one ends.
                    let seen = tile == 0 || objects.farthest_m(sight.head) > 0.85 * self.cascades_m[tile - 1];
                    if seen {
                        cascade.prepare(&sphere, &mut caster.tiles[tile], &mut self.atlas, &casting, scratch, plan);
                    } else {
                        cascade.drop_successor(&mut self.atlas);
                    }
                    (cascade.follow(&sphere, caster.tiles[tile].square), seen)
                }
                None => {
                    let (world_from_camera, lens) = caster.camera(world_from_light, tile);
                    let projection =
                        Projection { world_from_camera, lens, square: caster.tiles[tile].square, border_texels };
                    let seen = |reach| reaches_the_eyes(&projection.widened(bias), &reach, sight, objects);
                    (projection, reach.is_none_or(seen))
                }
            };
            if seen || reference {
                caster.tiles[tile].update(&projection, &casting, scratch, plan);
                any_seen = true;
            }
            plan.shadow_maps.push(projection.for_shaders(
                caster.kind,
                caster.shadow.bias,
                strength,
                self.sizing.atlas_texels,
            ));
        }
        if !any_seen {
            plan.shadow_maps.truncate(first_map);
        }
        any_seen.then_some(ShadowMaps { count: caster.tiles.len(), ends_m2 })
    }
}

impl Caster {
    fn new(index: usize, light: &Light, config: &Config) -> Option<Self> {
        let (kind, shadow, sizes) = (ShadowKind::of(light)?, light.shadow?, &config.shadows);
        let has_cascades = kind == ShadowKind::Sun && shadow.fixed_area_m.is_none();
        let (tile_count, size_px) = match kind {
            ShadowKind::Spot => (1, sizes.spot_size),
            ShadowKind::Cube => (6, sizes.point_size),
            ShadowKind::Sun if has_cascades => (sizes.cascades_m.len(), sizes.sun_size),
            ShadowKind::Sun => (1, sizes.sun_size),
        };
        let tan_half_angle = match (kind, light.kind) {
            (ShadowKind::Spot, LightKind::Spot { outer_rad, .. }) => outer_rad.tan(),
            _ => 1.0,
        };
        let cascade_count = if has_cascades { tile_count } else { 0 };
        Some(Self {
            light: index,
            kind,
            shadow,
            tan_half_angle,
            tile_count,
            top_level: shadow.size_px.unwrap_or(size_px).max(1).ilog2().clamp(LOWEST_LEVEL, HIGHEST_LEVEL),
            tiles: Vec::new(),
            world_from_light: None,
            reach: None,
            moved: false,
            cascades: repeat_with(Cascade::default).take(cascade_count).collect(),
        })
    }

    /// That of a tile which is no cascade.
    fn camera(&self, world_from_light: Affine3A, tile: usize) -> (Affine3A, Lens) {
        let perspective = Lens::Perspective { tan_half_angle: self.tan_half_angle, near_m: self.shadow.near_m };
        match (self.kind, self.shadow.fixed_area_m) {
            (ShadowKind::Sun, Some([width_m, depth_m])) => {
                (world_from_light, Lens::Orthographic { half_width_m: width_m / 2.0, depth_m })
            }
            (ShadowKind::Cube, _) => (cube_face(world_from_light.translation, tile), perspective),
            _ => (world_from_light, perspective),
        }
    }

    fn squares(&self) -> impl Iterator<Item = Square> {
        self.tiles.iter().map(|tile| tile.square).chain(self.cascades.iter().filter_map(Cascade::borrowed_square))
    }

    fn drop_successors(&mut self, atlas: &mut Atlas) {
        self.cascades.iter_mut().for_each(|cascade| cascade.drop_successor(atlas));
    }

    fn follow(&mut self, light: &Light, world_from_light: Option<Affine3A>) {
        let world_from_light = world_from_light.map(rigid);
        self.moved = self.world_from_light.is_some() && self.world_from_light != world_from_light;
        if self.world_from_light != world_from_light {
            self.world_from_light = world_from_light;
            self.reach = world_from_light.and_then(|at| reach(light, &at));
        }
    }

    /// As `Claim` wants it. A sun outranks everything.
    fn apparent_size(&self, head: Vec3A) -> Option<f32> {
        let of_sector = |sector: Sector| {
            let (centre, radius_m) = sector.ball();
            (radius_m / centre.distance(head).max(0.25 * radius_m)).log2()
        };
        self.world_from_light.map(|_| self.reach.map_or(f32::MAX, of_sector))
    }
}

fn reaches_the_eyes(projection: &Projection, reach: &Sector, sight: &Sight, objects: &Objects) -> bool {
    let sides = Sides::new(&projection.tile_from_world());
    sight.sees_sector(&projection.cone_within(reach))
        && objects.any_receiver(|bounds| reach.in_range(bounds) && sides.touch_box(bounds) && sight.sees_box(bounds))
}
