//! Loads and draws a collection of third-party glTF files:
//!
//! ```sh
//! VRLAB_ASSETS=FOLDER cargo test --release --test assets
//! ```
//!
//! The folder's `index.tsv` gives each file's `path`, `triangles` and bounds (`min_x` to `max_z`).

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use glam::Vec3;
use rayon::prelude::*;
use serde::Deserialize;

const LAYER: &str = "VK_LAYER_KHRONOS_validation";
/// Files of glTF-Asset-Generator that no glTF 2.0 client may load, and what the refusal must name.
const REFUSED: [(&str, &str); 2] =
    [("Compatibility_04.gltf", "2.1"), ("Compatibility_05.gltf", "FAKE_materials_quantumRendering")];

#[derive(Deserialize)]
struct Asset {
    path: PathBuf,
    triangles: u64,
    min_x: f32,
    min_y: f32,
    min_z: f32,
    max_x: f32,
    max_y: f32,
    max_z: f32,
}

#[derive(Deserialize, Debug)]
struct Report {
    triangles: u64,
    bounds: [Vec3; 2],
}

impl Asset {
    fn refusal(&self) -> Option<&'static str> {
        REFUSED.iter().find(|(name, _)| self.path.ends_with(name)).map(|(_, reason)| *reason)
    }
}

/// Fails with every file's fault, not only the first.
fn for_each_asset(fault_of: impl Fn(&Asset, &Path) -> Option<String> + Sync) {
    let folder = PathBuf::from(std::env::var_os("VRLAB_ASSETS").expect("VRLAB_ASSETS names the folder of index.tsv"));
    let mut index = csv::ReaderBuilder::new().delimiter(b'\t').from_path(folder.join("index.tsv")).unwrap();
    let assets: Vec<Asset> = index.deserialize().map(Result::unwrap).collect();
    assert!(!assets.is_empty());
    let fault =
        |asset: &Asset| Some(format!("{}: {}", asset.path.display(), fault_of(asset, &folder.join(&asset.path))?));
    let faults: Vec<String> = assets.par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{} of {} files:\n{}", faults.len(), assets.len(), faults.join("\n"));
}

fn vrlab(command: &str, scene: &Path) -> Command {
    let mut vrlab = Command::new(env!("CARGO_BIN_EXE_vrlab"));
    vrlab.arg(command).arg(scene);
    vrlab
}

fn messages(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn every_file_has_its_triangles_and_bounds() {
    for_each_asset(|asset, path| {
        let output = vrlab("check", path).arg("--json").output().unwrap();
        if let Some(reason) = asset.refusal() {
            let is_refused = output.status.code() == Some(1) && messages(&output).contains(reason);
            return (!is_refused).then(|| format!("must be refused for {reason}"));
        }
        let Ok(report) = serde_json::from_slice::<Report>(&output.stdout) else { return Some(messages(&output)) };
        let (min, max) =
            (Vec3::new(asset.min_x, asset.min_y, asset.min_z), Vec3::new(asset.max_x, asset.max_y, asset.max_z));
        let tolerance = 1e-4 * min.distance(max);
        let bounds_agree = report.bounds[0].abs_diff_eq(min, tolerance) && report.bounds[1].abs_diff_eq(max, tolerance);
        (report.triangles != asset.triangles || !bounds_agree)
            .then(|| format!("{report:?}, not {} triangles from {min} to {max}", asset.triangles))
    });
}

#[test]
fn every_file_draws_with_validation_silent() {
    for_each_asset(|asset, path| {
        if asset.refusal().is_some() {
            return None;
        }
        let folder = tempfile::tempdir().unwrap();
        let mut render = vrlab("render", path);
        render.env("VK_INSTANCE_LAYERS", LAYER).env("VK_LOADER_DEBUG", "layer");
        render.args(["--size", "32x32", "--time", "0.5", "--set", "shadows.atlas_size=512", "-o"]);
        let output = render.arg(folder.path().join("frame.png")).output().unwrap();
        // The loader reports the layers that it loads, and the layer complains on standard output.
        let was_validated = messages(&output).contains(&format!("Insert instance layer \"{LAYER}\""));
        (!output.status.success() || !was_validated || !output.stdout.is_empty())
            .then(|| format!("{}{}", String::from_utf8_lossy(&output.stdout), messages(&output)))
    });
}
