//! Keeps `docs/reference.md` equal to the commands, settings and keys that the code takes.

use serde_json::Value;

use crate::{
    cli,
    schemas::{assert_current, config_schema, scene_schema},
};

/// Of every table that places something. They are listed under `[start]`, which has no others.
fn placing_keys(scene: &Value) -> &serde_json::Map<String, Value> {
    scene["properties"]["start"]["properties"].as_object().unwrap()
}

/// Each key that holds a value, with the tables that lead to it.
fn keys<'a>(path: &[&'a str], schema: &'a Value) -> Vec<(Vec<&'a str>, &'a Value)> {
    let within = [schema, &schema["items"], &schema["additionalProperties"]];
    match within.into_iter().find_map(|table| table["properties"].as_object()) {
        Some(table) => table.iter().flat_map(|(key, value)| keys(&[path, &[key.as_str()]].concat(), value)).collect(),
        None => vec![(path.to_vec(), schema)],
    }
}

fn accepted(key: &Value) -> String {
    let names = key["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).map(|name| format!("`{name}`"));
    match (key["description"].as_str(), Vec::from_iter(names)) {
        (Some(rule), _) => rule.into(),
        (None, names) if !names.is_empty() => names.join(", "),
        _ => {
            let kinds = key["type"].as_array().map_or(std::slice::from_ref(&key["type"]), Vec::as_slice);
            Vec::from_iter(kinds.iter().filter_map(Value::as_str).filter(|&kind| kind != "null")).join(", ")
        }
    }
}

fn commands() -> String {
    let grammar = cli::grammar();
    let describe = |name: &str, command: &clap::Command| {
        let is_own = |option: &&clap::Arg| name == "vrlab" || !["config", "set"].contains(&option.get_id().as_str());
        let row = |option: &clap::Arg| {
            let default = option.get_default_values().first().filter(|_| option.get_action().takes_values());
            let default = default.map_or(String::new(), |value| format!("`{}`", value.display()));
            let help = option.get_help().map(ToString::to_string).unwrap_or_default();
            format!("| | `{option}` | {default} | {help} |\n")
        };
        let mut command = command.clone().disable_help_flag(true).disable_version_flag(true);
        command.build();
        let rows = String::from_iter(command.get_arguments().filter(is_own).map(row));
        format!("| `{name}` | | | **{}** |\n{rows}", command.get_about().unwrap())
    };
    let others = grammar.get_subcommands().map(|command| describe(command.get_name(), command));
    describe("vrlab", &grammar) + &String::from_iter(others)
}

#[test]
fn the_reference_is_current() {
    let (config, scene) = (config_schema(), scene_schema());
    let setting = |(path, key): (Vec<&str>, &Value)| {
        format!("| `{}` | `{}` | {} |\n", path.join("."), key["default"], key["description"].as_str().unwrap())
    };
    let is_repeated =
        |path: &[&str]| path.len() > 1 && path[0] != "start" && placing_keys(&scene).contains_key(path[1]);
    // Keys of one table that take the same values share a row.
    let mut rows: Vec<(&str, Vec<String>, String)> = Vec::new();
    for (path, key) in keys(&[], &scene).into_iter().filter(|(path, _)| !is_repeated(path)) {
        let (table, name) = if path.len() > 1 { (path[0], &path[1..]) } else { ("", &path[..]) };
        let (name, rule) = (format!("`{}`", name.join(".")), accepted(key));
        match rows.iter_mut().find(|row| (row.0, &row.2) == (table, &rule)) {
            Some(row) => row.1.push(name),
            None => rows.push((table, vec![name], rule)),
        }
    }
    rows.sort_by_key(|row| row.0);
    let rows = rows.iter().map(|(table, names, rule)| format!("| {table} | {} | {rule} |\n", names.join(", ")));
    let text = format!(
        "# Reference\n\nWritten from the code by `VRLAB_WRITE_GENERATED=1 scripts/test --lib`.\n\n\
         ## Commands\n\nAll take `--config` and `--set`.\n\n\
         | Command | Option | Default | Meaning |\n| --- | --- | --- | --- |\n{}\n\
         ## Settings\n\n| Key | Default | Meaning |\n| --- | --- | --- |\n{}\n\
         ## Scene keys\n\n[Scenes](scene-format.md) and [materials](materials.md) say what they mean. \
         Every table that places something takes\nthe keys of `start` too.\n\n\
         | Table | Keys | Take |\n| --- | --- | --- |\n{}",
        commands(),
        String::from_iter(keys(&[], &config).into_iter().map(setting)),
        String::from_iter(rows)
    );
    assert_current("docs/reference.md", &text);
}
