//! A scene file's sky and fog.

use std::path::Path;

use glam::{Vec3, Vec4};

use super::{read_image, schema};
use crate::config::toml_file::Fault;
use crate::scene::{Fog, GradientFog, HeightFog, MAX_FOG_COLORS, Sky};

pub fn sky(keys: &schema::Sky, scene_file: &Path) -> Result<Sky, Fault> {
    let turn_rad = keys.rotation.map_or(0.0, |degrees| degrees.0.to_radians());
    let sky = match (&keys.file, keys.faces.as_deref()) {
        (None, None) => Sky::daylight(1.0),
        (Some(file), None) => Sky::equirectangular(&read_image("file", file, scene_file)?, turn_rad)
            .map_err(|error| Fault::new("file", format!("{error:#}")))?,
        (None, Some(files @ [_, _, _, _, _, _])) => {
            let images = files.iter().map(|file| read_image("faces", file, scene_file));
            Sky::faces(&images.collect::<Result<Vec<_>, _>>()?, turn_rad)
                .map_err(|error| Fault::new("faces", format!("{error:#}")))?
        }
        (None, Some(_)) => return Err(Fault::new("faces", "list six files: +X, −X, +Y, −Y, +Z and −Z")),
        (Some(_), Some(_)) => return Err(Fault::new("faces", "give either `file` or `faces`, not both")),
    };
    let scale = keys.tint.map_or(Vec3::ONE, |tint| tint.0) * keys.exposure.map_or(1.0, |exposure| exposure.0);
    Ok(Sky { scale, visible: keys.visible.is_none_or(|flag| flag.0), ..sky })
}

pub fn fog(keys: &schema::Fog) -> Result<Fog, Fault> {
    let height = keys.height.as_ref().map(|keys| HeightFog {
        color: keys.color.map_or(Vec3::splat(0.5), |color| color.0.truncate()),
        thickness: keys.thickness.map_or(1.15, |thickness| thickness.0),
        falloff_per_m: keys.falloff.map_or(0.1, |falloff| falloff.0),
        base_m: keys.base.map_or(-40.0, |base| base.0),
    });
    let gradient = keys.gradient.as_ref().map(gradient).transpose();
    Ok(Fog { gradient: gradient.map_err(|fault| fault.within("gradient"))?, height })
}

fn gradient(keys: &schema::GradientFog) -> Result<GradientFog, Fault> {
    let (start_m, end_m) = (keys.start.map_or(0.0, |start| start.0), keys.end.map_or(100.0, |end| end.0));
    if end_m <= start_m {
        return Err(Fault::new("end", format!("must be beyond `start`, which is {start_m}")));
    }
    let colors = match &keys.colors {
        Some(colors) => colors.iter().map(|color| color.0).collect(),
        None => vec![Vec4::ONE.with_w(0.0), Vec4::ONE],
    };
    if !(2..=MAX_FOG_COLORS).contains(&colors.len()) {
        return Err(Fault::new(
            "colors",
            format!("list 2 to {MAX_FOG_COLORS} colours, such as [[1, 1, 1, 0], [1, 1, 1, 1]]"),
        ));
    }
    Ok(GradientFog { colors, start_m, end_m })
}
