//! `vrlab check`, and how the program finds its settings.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::support::{Folder, Gltf, png};

const VRLAB: &str = env!("CARGO_BIN_EXE_vrlab");

fn check(program: impl AsRef<Path>, folder: &Folder, arguments: &[&str]) -> Output {
    Command::new(program.as_ref()).current_dir(&folder.0).arg("check").args(arguments).output().unwrap()
}

fn report(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

#[test]
fn the_report_has_triangles_bounds_lights_and_warnings() {
    let (folder, mut gltf) = (Folder::new(), Gltf::square());
    gltf.light(json!({"type": "point"}), json!({"mesh": 0, "translation": [0, 0, 2], "extras": {"layers": -1}}));
    folder.write("a.glb", gltf.glb());
    let report = report(&check(VRLAB, &folder, &["a.glb", "--json"]));
    assert_eq!([&report["triangles"], &report["lights"]], [4, 1]);
    assert_eq!(report["bounds"], json!([[0.0, 0.0, 0.0], [1.0, 1.0, 2.0]]));
    assert!(report["warnings"][0].as_str().unwrap().contains("layers"));
}

#[test]
fn an_image_broken_past_its_header_fails_and_a_bad_set_is_wrong_usage() {
    let (folder, mut gltf, image) = (Folder::new(), Gltf::square(), png(64, 64, [7; 4]));
    gltf.json["materials"][0]["emissiveTexture"]["index"] = gltf.texture(&image[..image.len() - 30]).into();
    gltf.load();
    folder.write("a.glb", gltf.glb());
    let output = check(VRLAB, &folder, &["a.glb"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("images[0] of a.glb cannot be decoded"));
    assert_eq!(check(VRLAB, &folder, &["--set", "image.msaa=3"]).status.code(), Some(2));
}

#[test]
fn the_config_is_named_else_under_the_working_folder_else_beside_the_program() {
    // A link, since a copy that another thread's child still holds open cannot be started.
    let home = Folder(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
    let program = home.0.path().join(Path::new(VRLAB).file_name().unwrap());
    std::fs::hard_link(VRLAB, &program).unwrap();
    let elsewhere = Folder::new();
    let places = [(&home, "config.toml"), (&home, "config/config.toml"), (&elsewhere, "config/config.toml")];
    for (count, (folder, name)) in (1..).zip(places) {
        let scene = format!("version = 1\nshapes = [{{type = 'box', repeat = {{count = {count}}}}}]");
        std::fs::write(folder.write(name, "scene = 'boxes.toml'").with_file_name("boxes.toml"), scene).unwrap();
        assert_eq!(report(&check(&program, &elsewhere, &["--json"]))["objects"], count);
    }
    let named = home.0.path().join("config.toml");
    assert_eq!(report(&check(&program, &elsewhere, &["--json", "--config", named.to_str().unwrap()]))["objects"], 1);
}
