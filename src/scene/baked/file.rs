//! The file beside a scene: a signature and version, the scene's fingerprint, the bake, and a checksum of all that.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use glam::{Vec3, Vec4};
use twox_hash::XxHash3_128;

use super::{
    AmbientCube, Bake, Branch, IrradianceGrid, Lightmaps, MAX_REFLECTION_PROBES, Place, Reflection, ReflectionProbe,
    Region, Split, Unwrap,
    bytes::{Reader, Writer},
    fingerprint::{self, PART_NAMES},
};
use crate::{
    config::files,
    scene::{Aabb, Cube, Scene},
};

const SIGNATURE: &[u8] = b"vrlab bake\r\n";
/// Rises when the layout, the fingerprint or the meaning of the light changes.
const VERSION: u32 = 1;
/// In place of an unwrap's number.
const NO_PLACE: u32 = u32::MAX;
const MOST_CUBE_LEVELS: usize = 16;

/// The scene's own suffix stays, since `hall.toml` often lies beside `hall.glb`.
pub fn path_beside(scene_file: &Path) -> PathBuf {
    scene_file.with_added_extension("bake")
}

/// Why a bake cannot be shown.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("is stale: the scene has other {0}")]
    Stale(String),
    #[error("is from a newer vrlab (format {0}, and this one reads {VERSION})")]
    Newer(u32),
    #[error("is from an older vrlab (format {0}, and this one reads {VERSION})")]
    Older(u32),
}

impl Bake {
    /// Replaces the file whole or not at all. `scene` is the one that was baked, with no bake attached.
    pub fn write(&self, scene: &Scene, path: &Path) -> Result<()> {
        self.check(scene).context("the bake is not fit to be saved")?;
        let mut writer = Writer { bytes: SIGNATURE.to_vec(), light_scale: fingerprint::light_scale(scene) };
        writer.value(VERSION);
        for part in fingerprint::parts(scene) {
            writer.value(part.hash());
            writer.list(&part.sums);
        }
        write_lightmaps(&mut writer, &self.lightmaps, scene);
        write_grid(&mut writer, &self.grid);
        writer.count(self.reflections.len());
        self.reflections.iter().for_each(|reflection| write_reflection(&mut writer, reflection));
        writer.value(XxHash3_128::oneshot(&writer.bytes));
        files::replace(path, |file| file.write_all(&writer.bytes).and_then(|()| file.sync_all()))
            .with_context(|| format!("cannot write {}; check the folder's permissions and free space", path.display()))
    }

    /// Nothing if there is no such file. `scene` has no bake attached.
    pub fn read(scene: &Scene, path: &Path) -> Result<Option<Self>> {
        // Even a missing file is read, so that a viewer watches for it.
        let bytes = match files::read_bytes(path) {
            Err(_) if !path.exists() => return Ok(None),
            read => read?,
        };
        Self::decode(scene, &bytes).map(Some).or_else(|error| match error.downcast::<Fault>() {
            Ok(fault) => bail!("{} {fault}", path.display()),
            Err(damage) => bail!("{} is damaged ({damage})", path.display()),
        })
    }

    pub(in crate::scene) fn decode(scene: &Scene, bytes: &[u8]) -> Result<Self> {
        let rest = bytes.strip_prefix(SIGNATURE).context("it does not start as a bake does")?;
        let (rest, checksum) = rest.split_last_chunk().context("it is cut short")?;
        let mut reader = Reader { rest, light_scale: fingerprint::light_scale(scene) };
        match reader.value()? {
            VERSION => {}
            newer if newer > VERSION => bail!(Fault::Newer(newer)),
            older => bail!(Fault::Older(older)),
        }
        let summed = &bytes[..bytes.len() - checksum.len()];
        ensure!(XxHash3_128::oneshot(summed).to_le_bytes() == *checksum, "its checksum is wrong");

        let mut changed = Vec::new();
        for (part, name) in fingerprint::parts(scene).iter().zip(PART_NAMES) {
            changed.extend((!part.matches(reader.value()?, &reader.list()?)).then_some(name));
        }
        ensure!(changed.is_empty(), Fault::Stale(changed.join(" and ")));

        let (lightmaps, grid) = (read_lightmaps(&mut reader, scene)?, read_grid(&mut reader)?);
        let reflections = (0..reader.count(MAX_REFLECTION_PROBES)?).map(|_| read_reflection(&mut reader));
        let bake = Self { lightmaps, grid, reflections: reflections.collect::<Result<_>>()? };
        ensure!(reader.rest.is_empty(), "it goes on after its end");
        bake.check(scene).map(|()| bake)
    }
}

/// Only static objects are listed, so that moving ones may come and go.
fn write_lightmaps(writer: &mut Writer, lightmaps: &Lightmaps, scene: &Scene) {
    writer.count(lightmaps.unwraps.len());
    for unwrap in &lightmaps.unwraps {
        writer.list(&unwrap.sources);
        writer.list(&unwrap.uvs);
        writer.list(&unwrap.indices);
    }
    for object in scene.static_objects() {
        let place = lightmaps.place(object);
        writer.value(place.map_or(NO_PLACE, |place| place.unwrap as u32));
        place.inspect(|place| writer.value([place.front, place.back]));
    }
    writer.value(lightmaps.size_px);
    writer.light(&lightmaps.texels);
}

fn read_lightmaps(reader: &mut Reader, scene: &Scene) -> Result<Lightmaps> {
    let unwraps = (0..reader.count(scene.objects.len())?)
        .map(|_| Ok(Unwrap { sources: reader.list()?, uvs: reader.list()?, indices: reader.list()? }))
        .collect::<Result<_>>()?;
    let mut places = vec![None; scene.objects.len()];
    for object in scene.static_objects() {
        let unwrap: u32 = reader.value()?;
        if unwrap != NO_PLACE {
            let [front, back]: [Region; 2] = reader.value()?;
            places[object] = Some(Place { unwrap: unwrap as usize, front, back });
        }
    }
    Ok(Lightmaps { unwraps, places, size_px: reader.value()?, texels: reader.light()? })
}

fn write_grid(writer: &mut Writer, grid: &IrradianceGrid) {
    writer.value(grid.origin.extend(grid.cell_m));
    writer.value(grid.size);
    writer.list(&Vec::from_iter(grid.cells.iter().map(|cell| cell.to_bits())));
    writer.list(&Vec::from_iter(grid.splits.iter().map(|split| split.plane)));
    writer.list(&Vec::from_iter(grid.splits.iter().map(|split| split.sides.map(Branch::to_bits))));
    writer.light(grid.rooms.as_flattened().as_flattened());
}

fn read_grid(reader: &mut Reader) -> Result<IrradianceGrid> {
    let (placement, size): (Vec4, _) = (reader.value()?, reader.value()?);
    let cells = reader.list()?.into_iter().map(Branch::from_bits).collect();
    let (planes, sides) = (reader.list::<Vec4>()?, reader.list::<[u32; 2]>()?);
    let split = |(plane, sides): (Vec4, [u32; 2])| Split { plane, sides: sides.map(Branch::from_bits) };
    let light = reader.light()?;
    let cubes: &[AmbientCube] = light.as_chunks().0;
    Ok(IrradianceGrid {
        origin: placement.truncate(),
        cell_m: placement.w,
        size,
        cells,
        splits: planes.into_iter().zip(sides).map(split).collect(),
        rooms: cubes.as_chunks().0.to_vec(),
    })
}

fn write_reflection(writer: &mut Writer, Reflection { probe, levels }: &Reflection) {
    writer.value([probe.position, probe.bounds.min.into(), probe.bounds.max.into()]);
    writer.value(probe.blend_m);
    writer.count(levels.len());
    for level in levels {
        writer.value(level.side_px);
        writer.light(&level.texels);
    }
}

fn read_reflection(reader: &mut Reader) -> Result<Reflection> {
    let [position, min, max]: [Vec3; 3] = reader.value()?;
    let probe =
        ReflectionProbe { position, bounds: Aabb { min: min.into(), max: max.into() }, blend_m: reader.value()? };
    let levels =
        (0..reader.count(MOST_CUBE_LEVELS)?).map(|_| Ok(Cube { side_px: reader.value()?, texels: reader.light()? }));
    Ok(Reflection { probe, levels: levels.collect::<Result<_>>()? })
}
