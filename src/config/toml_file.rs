//! TOML whose errors give the file, the line, the key and the nearest name.

use std::path::Path;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use super::files;

const BACKSLASH_REMEDY: &str =
    r#"in double quotes a backslash starts an escape; write a path as "scenes/room.glb" or 'scenes\room.glb'"#;

/// What is wrong with the value of `key`, which is written like `lights[2].range`.
#[derive(Debug, thiserror::Error)]
#[error("{key}: {problem}")]
pub struct Fault {
    pub key: String,
    pub problem: String,
}

impl Fault {
    pub fn new(key: impl Into<String>, problem: impl Into<String>) -> Self {
        Self { key: key.into(), problem: problem.into() }
    }

    /// For a key that was relative to `table`.
    pub fn within(self, table: &str) -> Self {
        Self { key: format!("{table}.{}", self.key), ..self }
    }
}

pub struct TomlFile {
    name: String,
    text: String,
    pub table: toml::Table,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path.display().to_string(), files::read_text(path)?)
    }

    pub fn parse(name: String, text: String) -> Result<Self> {
        let table = text.parse().map_err(|error: toml::de::Error| {
            let number = line_number(&text, error.span().map_or(0, |span| span.start));
            let line = text.lines().nth(number - 1).unwrap_or("").trim().replace(char::is_control, " ");
            let remedy = if line.contains('\\') { BACKSLASH_REMEDY } else { "correct the TOML on this line" };
            anyhow!("{name}:{number}: `{line:.80}`: {}; {remedy}", error.message())
        })?;
        Ok(Self { name, text, table })
    }

    /// Puts the file and the line before the fault.
    pub fn locate(&self, fault: Fault) -> anyhow::Error {
        anyhow!("{}:{}: {fault}", self.name, line_number(&self.text, self.offset_of(&fault.key)))
    }

    /// Where the key is written or, if it is absent, the table that lacks it.
    fn offset_of(&self, key: &str) -> usize {
        let root = DeValue::Table(DeTable::parse_recoverable(&self.text).0.into_inner());
        let (mut value, mut offset) = (&root, 0);
        for step in key.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
            let Some(next) = step.parse::<usize>().map_or_else(|_| value.get(step), |index| value.get(index)) else {
                break;
            };
            (value, offset) = (next.get_ref(), next.span().start);
        }
        offset
    }
}

fn line_number(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

pub fn deserialize<T: DeserializeOwned>(table: toml::Table) -> Result<T, Fault> {
    serde_path_to_error::deserialize(table)
        .map_err(|error| Fault::new(error.path().to_string(), in_plain_words(error.inner().message())))
}

/// Serde speaks of Rust's types, and lists the known names without choosing among them.
fn in_plain_words(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let suggestion = match quoted.next() {
        Some(unknown) if message.starts_with("unknown") => did_you_mean(unknown, quoted),
        _ => String::new(),
    };
    let words = [
        ("unknown field", "unknown key"),
        ("missing field", "add the key"),
        ("unknown variant", "unknown value"),
        ("invalid type: unit variant, expected string only", "expected a name in quotes"),
        ("expected u32", "expected a whole number, 0 or more"),
        ("expected i32", "expected a whole number"),
        ("expected f32", "expected a number"),
        ("expected a boolean", "expected true or false"),
        ("expected a sequence", "expected a list"),
    ];
    words.iter().fold(message.to_owned(), |message, (from, to)| message.replace(from, to)) + &suggestion
}

/// The end of a message that offers the nearest of the `known` names, or nothing if none is near.
/// Dotted names are compared by their last part first, which finds a key that is in the wrong table.
pub fn did_you_mean<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let last_part = |name: &str| name.trim_end_matches('.').rsplit('.').next().unwrap_or(name).to_lowercase();
    let likeness = |name: &str| {
        let last_parts = strsim::jaro_winkler(&last_part(unknown), &last_part(name));
        last_parts + 0.01 * strsim::jaro_winkler(unknown, name)
    };
    let nearest = known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    nearest.filter(|name| likeness(name) > 0.7).map_or(String::new(), |name| format!("; did you mean `{name}`?"))
}

/// `"scenes\new.glb"` is valid TOML, with a line break in it.
pub fn check_path(key: &str, written: &str) -> Result<(), Fault> {
    if written.contains(char::is_control) { Err(Fault::new(key, BACKSLASH_REMEDY)) } else { Ok(()) }
}
