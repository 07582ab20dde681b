//! Keeps `schemas/`, which gives editors completion, equal to what the code reads.

use std::path::Path;

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};

use crate::{config, scene};

fn schema_of<T: JsonSchema>(title: &str) -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    schema["title"] = title.into();
    schema
}

/// Any subset of the keys will do. Their meanings and defaults come from the commented defaults.
pub fn config_schema() -> Value {
    let mut schema = schema_of::<config::Config>("vrlab settings");
    let (mut table, mut comments, mut previous) = (String::new(), Vec::new(), String::new());
    schema["required"] = json!([]);
    for line in config::DEFAULTS.lines() {
        if let Some(comment) = line.strip_prefix("# ") {
            comments.push(comment);
            continue;
        }
        if let Some(name) = line.strip_prefix('[') {
            table = format!("/properties/{}", name.trim_end_matches(']'));
            schema.pointer_mut(&table).unwrap()["required"] = json!([]);
        } else if let Some((key, default)) = line.parse::<toml::Table>().unwrap().into_iter().next() {
            // One comment may serve several keys in a row.
            previous = if comments.is_empty() { previous } else { comments.join(" ") };
            let property = schema.pointer_mut(&format!("{table}/properties/{key}")).unwrap();
            property["description"] = previous.clone().into();
            property["default"] = json!(default);
        }
        comments.clear();
    }
    schema
}

pub fn scene_schema() -> Value {
    schema_of::<scene::SceneFile>("vrlab scene")
}

pub fn assert_current(name: &str, text: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    if std::env::var_os("VRLAB_WRITE_GENERATED").is_some() {
        std::fs::write(&file, text).unwrap();
    }
    let is_current = std::fs::read_to_string(&file).unwrap().lines().eq(text.lines());
    assert!(is_current, "{name} is out of date; run this test with VRLAB_WRITE_GENERATED=1");
}

#[test]
fn the_schemas_are_current() {
    assert_current("schemas/config.json", &format!("{:#}\n", config_schema()));
    assert_current("schemas/scene.json", &format!("{:#}\n", scene_schema()));
}
