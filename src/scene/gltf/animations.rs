//! Animations become one motion for each node that they move, and tracks for morph weights.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use glam::Vec4;

use super::accessor::Accessor;
use super::document::Document;
use super::nodes::{self, Hierarchy};
use super::{DAMAGED, json, require};
use crate::config::toml_file::did_you_mean;
use crate::scene::limits::is_sane;
use crate::scene::motion::Playing;
use crate::scene::{Interpolation, Motion, Track};

/// For each of the file's nodes whose morph weights are driven, a track for every four targets.
pub type WeightTracks = HashMap<usize, Arc<[Track]>>;

/// Each animation loops over its own length. Where two drive one channel, the first wins.
pub fn import(document: &Document, hierarchy: &Hierarchy, playing: &Playing) -> Result<(Vec<Motion>, WeightTracks)> {
    let (motions, weights, driven, times_s) = Default::default();
    let mut importer = Importer { document, hierarchy, motions, weights, driven, times_s };
    for index in choose(&document.root.animations, playing)? {
        importer.add(&document.root.animations[index]).with_context(|| format!("animations[{index}]"))?;
    }
    Ok((importer.motions.into_values().collect(), importer.weights))
}

/// The file is sound, but lacks the animation that was asked for.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UnknownAnimation(String);

fn choose(animations: &[json::Animation], playing: &Playing) -> Result<Range<usize>, UnknownAnimation> {
    const MOST_LISTED: usize = 12;
    let names = || animations.iter().map(|animation| animation.name.as_str());
    let (found, missing) = match playing {
        Playing::All => return Ok(0..animations.len()),
        Playing::Nothing => return Ok(0..0),
        Playing::Numbered(number) => (Some(*number).filter(|&number| number < animations.len()), number.to_string()),
        Playing::Named(name) => (names().position(|known| known == name), format!("`{name}`")),
    };
    found.map(|index| index..index + 1).ok_or_else(|| {
        let mut listed: Vec<_> =
            names().enumerate().take(MOST_LISTED).map(|(i, name)| format!("{i} {name:?}")).collect();
        listed.extend((animations.len() > MOST_LISTED).then(|| format!("and so on to {}", animations.len() - 1)));
        let known = if listed.is_empty() { "none, so remove this key".into() } else { listed.join(", ") };
        let suggestion = if let Playing::Named(name) = playing { did_you_mean(name, names()) } else { String::new() };
        UnknownAnimation(format!("there is no animation {missing}; the model has {known}{suggestion}"))
    })
}

struct Importer<'a> {
    document: &'a Document,
    hierarchy: &'a Hierarchy,
    motions: BTreeMap<usize, Motion>,
    weights: WeightTracks,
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
            let (Some(node), path @ ("translation" | "rotation" | "scale" | "weights")) =
                (target.node, target.path.as_str())
            else {
                continue;
            };
            self.document.root.nodes.at("nodes", node)?;
            if self.driven.insert((node, path)) {
                let sampler = animation.samplers.at("samplers", *sampler)?;
                match path {
                    "weights" => self.drive_weights(node, sampler, period_s)?,
                    _ => self.drive_transform(node, path, sampler, period_s)?,
                }
            }
        }
        Ok(())
    }

    fn drive_transform(
        &mut self,
        node: usize,
        path: &str,
        sampler: &json::AnimationSampler,
        period_s: f32,
    ) -> Result<()> {
        let track = self.track(sampler, if path == "rotation" { 4 } else { 3 }, 1, period_s)?;
        let (scale, rotation, translation) = nodes::parts(&self.document.root.nodes[node]);
        let still = || Motion::still(self.hierarchy.slot_of[node], scale, rotation, translation);
        let motion = self.motions.entry(node).or_insert_with(still);
        match path {
            "translation" => motion.translation = track,
            "rotation" => motion.rotation = track,
            _ => motion.scale = track,
        }
        Ok(())
    }

    fn drive_weights(&mut self, node: usize, sampler: &json::AnimationSampler, period_s: f32) -> Result<()> {
        let root = &self.document.root;
        let mesh = root.nodes[node].mesh.map(|mesh| root.meshes.at("meshes", mesh)).transpose()?;
        let primitives = mesh.map_or(&[][..], |mesh| &mesh.primitives);
        self.document.allowance.spend(primitives.len(), size_of::<usize>())?;
        let Some(targets @ 1..) = primitives.iter().map(|primitive| primitive.targets.len()).max() else {
            return Ok(());
        };
        let all = self.track(sampler, 1, targets, period_s)?;
        self.document.allowance.spend(targets.div_ceil(4), size_of::<Track>())?;
        let four_from = |first: usize| {
            let weight = |weights: &[Vec4], lane: usize| weights.get(first + lane).map_or(0.0, |weight| weight.x);
            let four = |weights| Vec4::from(std::array::from_fn(|lane| weight(weights, lane)));
            Track { values: all.values.chunks(targets).map(four).collect(), ..all.clone() }
        };
        self.weights.insert(node, (0..targets).step_by(4).map(four_from).collect());
        Ok(())
    }

    /// Each of its values is `elements` of the accessor's, which have `width` components.
    fn track(
        &mut self,
        sampler: &json::AnimationSampler,
        width: usize,
        elements: usize,
        period_s: f32,
    ) -> Result<Track> {
        let (interpolation, values_a_key) = match sampler.interpolation.as_deref() {
            Some("STEP") => (Interpolation::Step, 1),
            Some("LINEAR") | None => (Interpolation::Linear, 1),
            Some("CUBICSPLINE") => (Interpolation::Cubic, 3),
            Some(other) => bail!("interpolation {other} does not exist; {DAMAGED}"),
        };
        let (times_s, values) = (self.times_s(sampler.input)?, self.read(sampler.output, width)?);
        let needed = times_s.len() * values_a_key * elements;
        require!(values.len() >= needed, "accessors[{}] has too few keys", sampler.output);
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
