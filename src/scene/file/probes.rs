//! A scene file's reflection probes.

use super::schema;
use crate::config::toml_file::Fault;
use crate::scene::Aabb;
use crate::scene::baked::{MAX_REFLECTION_PROBES, ReflectionProbe};

pub fn add(keys: &schema::ReflectionProbe, probes: &mut Vec<ReflectionProbe>) -> Result<(), Fault> {
    // The last is the automatic one.
    const MOST: usize = MAX_REFLECTION_PROBES - 1;
    if probes.len() == MOST {
        return Err(Fault::new("min", format!("a scene may have at most {MOST} reflection probes; remove some")));
    }
    let (min, max) = (keys.min.0, keys.max.0);
    if !max.cmpgt(min).all() {
        return Err(Fault::new("max", "must be above `min` in x, y and z"));
    }
    let position = keys.position.map_or(min.midpoint(max), |position| position.0);
    if position.clamp(min, max) != position {
        return Err(Fault::new("position", "must lie between `min` and `max`"));
    }
    let blend_m = keys.blend.map_or(ReflectionProbe::USUAL_BLEND_M, |blend| blend.0);
    probes.push(ReflectionProbe { position, bounds: Aabb::around([min, max]), blend_m });
    Ok(())
}
