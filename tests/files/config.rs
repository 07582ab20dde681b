use std::path::Path;

use anyhow::Result;
use vrlab::config::{self, Config, Policy, Tonemap, UsageError};

use crate::support::{Folder, assert_refused, utf16};

fn load(contents: impl AsRef<[u8]>, overrides: &[&str]) -> Result<Config> {
    let overrides: Vec<String> = overrides.iter().map(|&text| text.into()).collect();
    Ok(config::load(Some(&Folder::new().write("my.toml", contents)), &overrides)?.config)
}

#[test]
fn set_lies_over_the_file_which_lies_over_the_defaults() {
    let overrides = ["image.msaa=8", "governor.policy=off", "image.tonemap='none'", "shadows.cascades_m=[2, 9.5]"];
    let config = load("[image]\nmsaa = 2\ndither = false\n[governor]\nmin_scale = 1", &overrides).unwrap();
    assert_eq!((config.image.msaa, config.image.dither, config.image.tonemap), (8, false, Tonemap::None));
    assert_eq!((config.governor.min_scale, config.governor.policy), (1.0, Policy::Off));
    assert_eq!(config.shadows.cascades_m, [2.0, 9.5]);
    assert_eq!(config.shadows.atlas_size, Config::default().shadows.atlas_size);
    assert_eq!(load("image.msaa = 0", &[]).unwrap().image.msaa, 1);
}

#[test]
fn paths_are_relative_to_where_they_were_written() {
    let folder = Folder::new();
    let file = folder.write("my.toml", "scene = 'my scenes\\büro.glb'\ndebug.load = \"a.csv\"");
    let config = config::load(Some(&file), &[]).unwrap().config;
    assert_eq!(config.scene, folder.0.path().join("my scenes/büro.glb"));
    assert_eq!(config.debug.load, folder.0.path().join("a.csv"));
    assert_eq!(config::load(Some(&file), &["scene=123".into()]).unwrap().config.scene, Path::new("123"));
    assert_eq!(load("scene = ''", &[]).unwrap().scene, Path::new(""));
}

#[test]
fn files_saved_on_windows_load() {
    assert_eq!(load("\u{feff}[image]\r\nmsaa = 2\r\n", &[]).unwrap().image.msaa, 2);
    assert_eq!(load(utf16("# é\n[image]\nmsaa = 2\n"), &[]).unwrap().image.msaa, 2);
    for path in [r"scenes\new.glb", r"C:\Users\me\room.glb"] {
        assert_refused(load(format!("\nscene = \"{path}\""), &[]), &["my.toml:2", "backslash", "scenes/room.glb"]);
    }
}

#[test]
fn a_fault_in_a_file_gives_line_key_and_remedy() {
    let cases: &[(&str, &[&str])] = &[
        ("[image]\nmsa = 4", &["image.msa", "did you mean `image.msaa`"]),
        ("[shadows]\nmsaa = 4", &["did you mean `image.msaa`"]),
        ("[shadow]\nfilter = 'gaussian3x3'", &["did you mean `shadows.filter`"]),
        ("[image]\ntonemap = 'reinhart'", &["image.tonemap", "did you mean `reinhard`"]),
        ("[image]\nmsaa = 'four'", &["image.msaa", "whole number"]),
        ("[image]\nmsaa = 3", &["image.msaa", "1, 2, 4 or 8"]),
        ("[image]\nmsaa 4", &["msaa 4"]),
        ("[image]\ndetail_error_px = nan", &["image.detail_error_px"]),
        ("[textures]\nanisotropy = 17", &["textures.anisotropy", "1 to 16"]),
        ("[textures]\nanisotropy = 0", &["1 to 16"]),
        ("[shadows]\natlas_size = 1000", &["multiple of 512"]),
        ("[shadows]\nspot_size = 1000", &["power of two"]),
        ("[shadows]\ncascades_m = [9, 5]", &["rising"]),
        ("[governor]\nmin_scale = 2", &["governor.min_scale", "above"]),
        ("[governor]\nmax_scale = 0.5", &["governor.max_scale", "above"]),
        ("[governor]\nstep_percent = 0", &["governor.step_percent"]),
    ];
    for (text, parts) in cases {
        assert!(!load(text, &[]).unwrap_err().is::<UsageError>(), "{text}");
        assert_refused(load(text, &[]), &[&["my.toml:2:"], *parts].concat());
    }
}

#[test]
fn a_fault_in_set_is_wrong_usage() {
    for (assignment, part) in
        [("image.msaa", "KEY=VALUE"), ("msaa=2", "`image.msaa`"), ("image.msaa=3", "or 8"), ("image.dither=no", "true")]
    {
        assert!(load("", &[assignment]).unwrap_err().is::<UsageError>(), "{assignment}");
        assert_refused(load("", &[assignment]), &["--set", part]);
    }
}

#[test]
fn a_named_file_must_exist() {
    assert_refused(config::load(Some(Path::new("absent.toml")), &[]), &["absent.toml", "does not exist"]);
}
