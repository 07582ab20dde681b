//! The manual's examples work, its links lead somewhere, and it agrees with the code.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use vrlab::{config, scene::Scene};

use crate::support::{Folder, Gltf, png};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let files = docs.chain([Path::new(ROOT).join("README.md")]).filter(|file| file.extension().unwrap() == "md");
    files.map(|file| (file.clone(), fs::read_to_string(file).unwrap())).collect()
}

fn examples(language: &str) -> Vec<String> {
    let of_page = |(_, text): (PathBuf, String)| {
        Vec::from_iter(
            text.split("```").filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.into())),
        )
    };
    let examples = Vec::from_iter(pages().into_iter().flat_map(of_page));
    assert!(examples.len() > 3);
    examples
}

#[test]
fn each_toml_example_is_a_scene_or_a_config_that_loads() {
    let (folder, mut model) = (Folder::new(), Gltf::square());
    model.json["materials"][0]["name"] = "Asphalt".into();
    for name in ["models/hall.glb", "street.glb", "room.vrlab.glb"] {
        folder.write(name, model.glb());
    }
    for name in ["tiles.png", "tiles_normal.png"] {
        folder.write(name, png(4, 4, [128; 4]));
    }
    image::Rgb32FImage::new(8, 4).save(folder.write("skies/dawn.hdr", "")).unwrap();
    for example in examples("toml") {
        let fault = if example.starts_with("version") {
            Scene::load(&folder.write("scene.toml", &example)).err()
        } else if example.starts_with("[[") {
            Scene::load(&folder.write("scene.toml", format!("{}\n{example}", include_str!("../../scenes/demo.toml"))))
                .err()
        } else {
            config::load(Some(&folder.write("config.toml", &example)), &[]).err()
        };
        assert!(fault.is_none(), "{example}\n{fault:?}");
    }
}

#[test]
fn each_command_is_understood_and_so_are_its_settings() {
    let folder = Folder::new();
    for line in examples("sh").iter().flat_map(|example| example.lines()).filter(|line| !line.contains("[SCENE]")) {
        let Some(arguments) = line.strip_prefix("vrlab ").or(line.strip_prefix("scripts/demo ")) else { continue };
        let arguments = arguments.split(['#', '>']).next().unwrap();
        // Help comes once all before it has parsed, and takes the place of the work.
        let script = format!(
            r#"set -e -- {arguments}; "$0" "$@" --help
            for word; do [[ $last != --set ]] || "$0" check --set "$word"; last=$word; done"#
        );
        let mut bash = std::process::Command::new("bash");
        let output = bash.current_dir(&folder.0).args(["-c", &script, env!("CARGO_BIN_EXE_vrlab")]).output().unwrap();
        assert!(output.status.success(), "{line}\n{output:?}");
    }
}

#[test]
fn each_link_finds_its_file_and_heading() {
    let anchor = |line: &str| {
        let words = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        Some(words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), ""))
    };
    for (page, text) in pages() {
        for link in text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (name, heading) = link.split_once('#').unwrap_or((link, ""));
            let file = if name.is_empty() { page.clone() } else { page.parent().unwrap().join(name) };
            let has_heading =
                || fs::read_to_string(&file).unwrap().lines().filter_map(anchor).any(|own| own == heading);
            let is_found = link.starts_with("https:") || (file.exists() && (heading.is_empty() || has_heading()));
            assert!(is_found, "{}: {link}", page.display());
        }
    }
}

#[test]
fn each_key_of_a_scene_file_is_explained() {
    fn keys(schema: &Value) -> Vec<String> {
        let own = schema["properties"].as_object().into_iter().flat_map(|table| table.keys().cloned());
        own.chain(schema.as_object().into_iter().flat_map(|table| table.values().flat_map(keys))).collect()
    }
    let manual =
        String::from_iter(pages().into_iter().filter(|(file, _)| !file.ends_with("reference.md")).map(|page| page.1));
    let code = manual.split('`').skip(1).step_by(2);
    let words =
        Vec::from_iter(code.flat_map(|code| code.split(|letter: char| !letter.is_alphanumeric() && letter != '_')));
    let mut missing = keys(&serde_json::from_str(include_str!("../../schemas/scene.json")).unwrap());
    assert!(missing.len() > 100);
    missing.retain(|key| !words.contains(&key.as_str()));
    assert!(missing.is_empty(), "{missing:?}");
}
