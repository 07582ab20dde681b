//! `[[moved_lights]]`, which gives a new place to any light, a model's too: reading it and writing it.

use std::path::Path;

use glam::{Affine3A, Vec3};
use serde::Serialize;

use super::{placement::Groups, schema::MovedLight};
use crate::{
    config::toml_file::{Fault, did_you_mean},
    scene::{LightKind, Scene},
};

/// What tells a light from the others, also in the next version of its file.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LightName {
    pub name: String,
    /// How many earlier lights have the same name.
    #[serde(skip_serializing_if = "is_zero")]
    pub copy: usize,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl Scene {
    pub fn name_of_light(&self, light: usize) -> LightName {
        let name = self.lights[light].name.clone();
        LightName { copy: self.lights[..light].iter().filter(|earlier| earlier.name == name).count(), name }
    }

    pub fn find_light(&self, LightName { name, copy }: &LightName) -> Option<usize> {
        (0..self.lights.len()).filter(|&light| self.lights[light].name == *name).nth(*copy)
    }

    /// The text that puts a light there, when it is added to the end of a scene file.
    pub fn moved_light_toml(&self, light: usize, world_from_light: Affine3A) -> String {
        #[derive(Serialize)]
        struct Entry {
            #[serde(flatten)]
            light: LightName,
            position: [f64; 3],
            rotation: Option<[f64; 3]>,
        }
        let rounded = |values: [f32; 3], steps: f64| values.map(|x| (f64::from(x) * steps).round() / steps + 0.0);
        let Vec3 { x, y, z } = (-world_from_light.z_axis).into();
        let angles_deg = [y.atan2(x.hypot(z)), (-x).atan2(-z), 0.0].map(f32::to_degrees);
        let has_direction = !matches!(self.lights[light].kind, LightKind::Point { .. });
        let entry = Entry {
            light: self.name_of_light(light),
            position: rounded(world_from_light.translation.to_array(), 1000.0),
            rotation: has_direction.then(|| rounded(angles_deg, 10.0)),
        };
        format!("\n[[moved_lights]]\n{}", toml::to_string(&entry).expect("it is a table of plain values"))
    }
}

/// A scene file that shows one glTF file as it is.
pub fn scene_file_around(model: &Path) -> String {
    let path = std::path::absolute(model).unwrap_or_else(|_| model.into());
    format!("version = 1\n\n[[models]]\nfile = {}\n", toml::Value::from(path.display().to_string()))
}

pub(super) fn apply(entry: &MovedLight, groups: &Groups, scene: &mut Scene) -> Result<(), Fault> {
    let placement = entry.placement();
    let name = placement.name.ok_or_else(|| Fault::new("name", "add the name of the light to move"))?;
    let wanted = LightName { name: name.clone(), copy: entry.copy.unwrap_or(0) as usize };
    let light = scene.find_light(&wanted).ok_or_else(|| {
        let names = scene.lights.iter().map(|light| light.name.as_str());
        match names.clone().filter(|known| known == name).count() {
            0 => Fault::new("name", format!("no light is named `{name}`{}", did_you_mean(name, names))),
            count => Fault::new("copy", format!("must be below {count}, the number of lights named `{name}`")),
        }
    })?;
    let [node] = placement.add_nodes(None, groups, scene)?[..] else {
        let key = if placement.repeat.is_some() { "repeat" } else { "parent" };
        return Err(Fault::new(key, "gives several places, and a light has one; remove it"));
    };
    scene.lights[light].node = node;
    Ok(())
}
