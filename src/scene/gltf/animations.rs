//! Animations become one motion for each node that they move.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use glam::Vec4;

use super::accessor::Accessor;
use super::document::Document;
use super::nodes::{self, Hierarchy};
use super::{DAMAGED, json, require};
use crate::scene::limits::is_sane;
use crate::scene::{Interpolation, Motion, Track};

/// All animations play, each over its own length. Where two drive one channel, the first wins.
pub fn import(document: &Document, hierarchy: &Hierarchy) -> Result<Vec<Motion>> {
    let mut importer =
        Importer { document, hierarchy, motions: BTreeMap::new(), driven: HashSet::new(), times_s: HashMap::new() };
    for (index, animation) in document.root.animations.iter().enumerate() {
        importer.add(animation).with_context(|| format!("animations[{index}]"))?;
    }
    Ok(importer.motions.into_values().collect())
}

struct Importer<'a> {
    document: &'a Document,
    hierarchy: &'a Hierarchy,
    motions: BTreeMap<usize, Motion>,
    driven: HashSet<(usize, &'a str)>,
    /// By accessor: most channels share theirs.
    times_s: HashMap<usize, Arc<[f32]>>,
}

impl<'a> Importer<'a> {
    fn add(&mut self, animation: &'a json::Animation) -> Result<()> {
        let mut period_s = 0.0_f32;
        for sampler in animation.samplers.iter() {
            let times_s = self.times_s(sampler.input)?;
            period_s = period_s.max(times_s[times_s.len() - 1]);
        }
        for json::Channel { sampler, target } in animation.channels.iter() {
            let (Some(node), path @ ("translation" | "rotation" | "scale")) = (target.node, target.path.as_str())
            else {
                continue;
            };
            let (scale, rotation, translation) = nodes::parts(self.document.root.nodes.at("nodes", node)?);
            if !self.driven.insert((node, path)) {
                continue;
            }
            let width = if path == "rotation" { 4 } else { 3 };
            let track = self.track(animation.samplers.at("samplers", *sampler)?, width, period_s)?;
            let still = || Motion::still(self.hierarchy.slot_of[node], scale, rotation, translation);
            let motion = self.motions.entry(node).or_insert_with(still);
            match path {
                "translation" => motion.translation = track,
                "rotation" => motion.rotation = track,
                _ => motion.scale = track,
            }
        }
        Ok(())
    }

    fn track(&mut self, sampler: &json::AnimationSampler, width: usize, period_s: f32) -> Result<Track> {
        let (interpolation, values_a_key) = match sampler.interpolation.as_deref() {
            Some("STEP") => (Interpolation::Step, 1),
            Some("LINEAR") | None => (Interpolation::Linear, 1),
            Some("CUBICSPLINE") => (Interpolation::Cubic, 3),
            Some(other) => bail!("interpolation {other} does not exist; {DAMAGED}"),
        };
        let (times_s, values) = (self.times_s(sampler.input)?, self.read(sampler.output, width)?);
        require!(values.len() >= times_s.len() * values_a_key, "accessors[{}] has too few keys", sampler.output);
        Ok(Track { times_s, values, interpolation, period_s })
    }

    fn times_s(&mut self, accessor: usize) -> Result<Arc<[f32]>> {
        if !self.times_s.contains_key(&accessor) {
            let times_s: Arc<[f32]> = self.read(accessor, 1)?.iter().map(|time| time.x).collect();
            require!(!times_s.is_empty() && times_s.is_sorted(), "the times in accessors[{accessor}] do not rise");
            self.times_s.insert(accessor, times_s);
        }
        Ok(self.times_s[&accessor].clone())
    }

    fn read(&self, index: usize, width: usize) -> Result<Arc<[Vec4]>> {
        let accessor = Accessor::open(self.document, index, &[width])?;
        self.document.allowance.spend(accessor.count, size_of::<Vec4>())?;
        let keys: Arc<[Vec4]> = (0..accessor.count).map(|key| accessor.vec4(key)).collect();
        require!(is_sane(bytemuck::cast_slice(&keys)), "accessors[{index}] has a key that is NaN or absurdly large");
        Ok(keys)
    }
}
