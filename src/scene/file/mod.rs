//! The TOML scene file: glTF models and simple shapes, placed, lit and set in motion.

mod atmosphere;
mod materials;
mod moved_lights;
mod placement;
mod prefab;
mod probes;
mod schema;
mod shapes;

use std::collections::BTreeMap;
use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use glam::Vec3;

use super::draft::{Draft, NO_RANGE_M};
use super::keys::{ObjectKeys, ShadowKeys};
use super::motion::Playing;
use super::{Camera, Image, Light, LightKind, Object, gltf, shading};
use crate::config::files;
use crate::config::toml_file::{self, Fault, TomlFile};
use materials::Painter;
pub use moved_lights::{LightName, scene_file_around};
use placement::Groups;
use prefab::Prefab;
use schema::LightType;
pub use schema::SceneFile;
pub(super) use shapes::ShapeKind;

/// Models are found relative to `path`.
pub fn import(path: &Path, source: &TomlFile) -> Result<Draft> {
    let build = || {
        if source.table.get("version") != Some(&1.into()) {
            return Err(Fault::new("version", "a scene file starts with `version = 1`, the only version there is"));
        }
        let file = toml_file::deserialize(source.table.clone())?;
        let (draft, groups, prefabs, shape_meshes) = Default::default();
        Builder { path, file: &file, draft, groups, prefabs, shape_meshes }.build()
    };
    build().map_err(|fault| source.locate(fault))
}

/// The file, and all that changes what it becomes: the bits of `emissive_scale`, `materials`, and what plays.
type PrefabKey = (PathBuf, Option<u32>, BTreeMap<String, String>, Playing);

struct Builder<'a> {
    path: &'a Path,
    file: &'a SceneFile,
    draft: Draft,
    groups: Groups,
    prefabs: HashMap<PrefabKey, Prefab>,
    shape_meshes: HashMap<(ShapeKind, usize), usize>,
}

impl<'a> Builder<'a> {
    fn build(mut self) -> Result<Draft, Fault> {
        let file = self.file;
        self.draft.exposure = file.exposure.map(|exposure| exposure.0);
        self.draft.ambient = file.ambient.map(|color| color.0);
        self.draft.background = file.background.map(|color| color.0);
        let scene = &mut self.draft.scene;
        scene.sky = file
            .sky
            .as_ref()
            .map(|keys| atmosphere::sky(keys, self.path))
            .transpose()
            .map_err(|fault| fault.within("sky"))?;
        if let Some(keys) = &file.fog {
            scene.fog = atmosphere::fog(keys).map_err(|fault| fault.within("fog"))?;
        }
        // These come first, so a material's index is its place in the file's map.
        let mut painter = Painter::new(self.path);
        for (name, keys) in &file.materials {
            let mut material = materials::plain(name);
            painter
                .apply(keys, &mut material, &mut scene.images)
                .map_err(|fault| fault.within(&format!("materials.{name}")))?;
            scene.materials.push(material);
        }
        scene.materials.push(materials::plain("default"));

        self.each("groups", &file.groups, Self::add_group)?;
        if let Some(start) = &file.start {
            let nodes = start.placement().add_nodes(None, &self.groups, &mut self.draft.scene);
            self.draft.scene.head = nodes.map_err(|fault| fault.within("start"))?.first().copied();
        }
        self.each("models", &file.models, Self::add_model)?;
        self.each("shapes", &file.shapes, Self::add_shape)?;
        self.each("lights", &file.lights, Self::add_light)?;
        self.each("moved_lights", &file.moved_lights, |builder, entry| {
            moved_lights::apply(entry, &builder.groups, &mut builder.draft.scene)
        })?;
        self.each("cameras", &file.cameras, Self::add_camera)?;
        self.each("reflection_probes", &file.reflection_probes, |builder, keys| {
            probes::add(keys, &mut builder.draft.scene.reflection_probes)
        })?;
        Ok(self.draft)
    }

    fn each<T>(&mut self, key: &str, list: &[T], add: fn(&mut Self, &T) -> Result<(), Fault>) -> Result<(), Fault> {
        let add = |(index, entry)| add(self, entry).map_err(|fault| fault.within(&format!("{key}[{index}]")));
        list.iter().enumerate().try_for_each(add)
    }

    fn add_group(&mut self, group: &schema::Group) -> Result<(), Fault> {
        let placement = group.placement();
        let name = placement.name.filter(|name| !self.groups.contains_key(*name));
        let name = name.ok_or_else(|| Fault::new("name", "give each group a name of its own"))?;
        let nodes = placement.add_nodes(group.scale, &self.groups, &mut self.draft.scene)?;
        self.groups.insert(name.clone(), nodes);
        Ok(())
    }

    fn add_model(&mut self, model: &schema::Model) -> Result<(), Fault> {
        let schema::Model { ref file, scale, emissive_scale, shadows, receive_shadows, layers, .. } = *model;
        let playing = model.animation.clone().unwrap_or(Playing::All);
        let in_file = |error: anyhow::Error| {
            Fault::new(if error.is::<gltf::UnknownAnimation>() { "animation" } else { "file" }, format!("{error:#}"))
        };
        toml_file::check_path("file", file)?;
        let (path, emissive_scale) = (files::beside(self.path, file), emissive_scale.map(|scale| scale.0));
        let draft = &mut self.draft;
        let key = (path.clone(), emissive_scale.map(f32::to_bits), model.materials.clone(), playing.clone());
        let prefab = match self.prefabs.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let changes = &model.materials;
                let mut model = gltf::import(&path, emissive_scale, &playing).map_err(in_file)?;
                materials::repaint(&mut model.scene, changes, self.file, self.path)?;
                draft.exposure = draft.exposure.or(model.exposure);
                draft.ambient = draft.ambient.or(model.ambient);
                draft.background = draft.background.or(model.background);
                draft.unlit_warnings.extend(model.unlit_warnings);
                slot.insert(Prefab::adopt(model.scene, &mut draft.scene))
            }
        };
        for node in model.placement().add_nodes(scale, &self.groups, &mut draft.scene)? {
            prefab.place(node, ObjectKeys { shadows, receive_shadows, layers }, &mut draft.scene).map_err(in_file)?;
        }
        Ok(())
    }

    fn add_shape(&mut self, shape: &schema::Shape) -> Result<(), Fault> {
        let schema::Shape { kind, size, shadows, receive_shadows, layers, .. } = *shape;
        let material = match &shape.material {
            None => self.file.materials.len(),
            Some(name) => materials::find(self.file, name, "material")?.0,
        };
        let scene = &mut self.draft.scene;
        let mesh = *self.shape_meshes.entry((kind, material)).or_insert_with(|| {
            let mut mesh = kind.mesh(material);
            shading::complete(&mut mesh, scene.materials[material].tangent_uv_set());
            scene.meshes.push(mesh);
            scene.meshes.len() - 1
        });
        let keys = ObjectKeys { shadows, receive_shadows, layers };
        let nodes = shape.placement().add_nodes(size, &self.groups, scene)?;
        scene.objects.extend(nodes.into_iter().map(|node| keys.apply(Object::new(node, mesh))));
        Ok(())
    }

    fn add_camera(&mut self, camera: &schema::Camera) -> Result<(), Fault> {
        let (placement, scene) = (camera.placement(), &mut self.draft.scene);
        for node in placement.add_nodes(None, &self.groups, scene)? {
            let name = placement.name.cloned().unwrap_or_else(|| format!("camera {}", scene.cameras.len()));
            scene.cameras.push(Camera { name, node });
        }
        Ok(())
    }

    fn add_light(&mut self, light: &schema::Light) -> Result<(), Fault> {
        let schema::Light { shadows, shadow_size, shadow_near, shadow_bias, caster_layers, shadow_area, .. } = *light;
        let shadow = ShadowKeys { shadows, shadow_size, shadow_near, shadow_bias, caster_layers, shadow_area }.shadow();
        let intensity = light.intensity.0 * light.color.map_or(Vec3::ONE, |color| color.0.truncate());
        let (kind, placement, scene) = (light_kind(light)?, light.placement(), &mut self.draft.scene);
        for node in placement.add_nodes(None, &self.groups, scene)? {
            let name = placement.name.cloned().unwrap_or_else(|| format!("light {}", scene.lights.len()));
            scene.lights.push(Light { name, node, kind, intensity, shadow });
        }
        scene.check_lights().map_err(|error| Fault::new("type", error.to_string()))
    }
}

fn read_image(key: &str, written: &str, scene_file: &Path) -> Result<Image, Fault> {
    toml_file::check_path(key, written)?;
    let path = files::beside(scene_file, written);
    let image = files::read_bytes(&path).and_then(|bytes| Image::new(path.display().to_string(), bytes.into()));
    image.map_err(|error| Fault::new(key, format!("{error:#}")))
}

fn light_kind(light: &schema::Light) -> Result<LightKind, Fault> {
    let (is_sun, is_spot) = (light.kind == LightType::Sun, light.kind == LightType::Spot);
    let misplaced = [
        ("range", light.range.is_some() && is_sun),
        ("shadow_near", light.shadow_near.is_some() && is_sun),
        ("shadow_area", light.shadow_area.is_some() && !is_sun),
        ("inner_angle", light.inner_angle.is_some() && !is_spot),
        ("outer_angle", light.outer_angle.is_some() && !is_spot),
    ];
    if let Some((key, _)) = misplaced.into_iter().find(|&(_, is_misplaced)| is_misplaced) {
        return Err(Fault::new(key, "does not apply to this type of light; remove it"));
    }
    let range_m = light.range.map_or(NO_RANGE_M, |range| range.0);
    let outer_rad = light.outer_angle.map_or(45.0, |angle| angle.0).to_radians();
    let inner_rad = light.inner_angle.map_or(0.0, |angle| angle.0).to_radians();
    match light.kind {
        LightType::Sun => Ok(LightKind::Sun),
        LightType::Point => Ok(LightKind::Point { range_m }),
        LightType::Spot if outer_rad < 1e-3 => Err(Fault::new("outer_angle", "must be at least 0.1 degrees")),
        LightType::Spot if inner_rad > outer_rad => Err(Fault::new("inner_angle", "must not be above `outer_angle`")),
        LightType::Spot => Ok(LightKind::Spot { range_m, inner_rad, outer_rad }),
    }
}
