//! The settings in force: the defaults, then a file, then `--set`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use toml::{Table, Value};

use super::toml_file::{self, Fault, TomlFile, did_you_mean};
use super::{Config, DEFAULTS, files, ranges};

/// The keys whose values are relative to the file that holds them.
const PATH_KEYS: [&str; 2] = ["scene", "debug.load"];

#[derive(Clone, Debug)]
pub struct Loaded {
    pub config: Config,
    /// The file in force, if there is one.
    pub file: Option<PathBuf>,
}

/// A fault on the command line, as opposed to one in a file.
#[derive(Debug, thiserror::Error)]
#[error("--set {0}")]
pub struct UsageError(pub Fault);

/// Reads `file`, or else the first `config.toml` found, and applies `overrides`, each written `KEY=VALUE`.
pub fn load(file: Option<&Path>, overrides: &[String]) -> Result<Loaded> {
    let file = file.map(Path::to_owned).or_else(find_file);
    let mut values = Values::defaults();
    if let Some(path) = &file {
        let source = TomlFile::read(path)?;
        values.apply_file(path, &source.table).map_err(|fault| source.locate(fault))?;
    }
    let config = values.apply_overrides(overrides).map_err(UsageError)?;
    Ok(Loaded { config, file })
}

fn find_file() -> Option<PathBuf> {
    let executable = std::env::current_exe().ok();
    let places = [
        Some(PathBuf::from("config/config.toml")),
        executable.as_ref().map(|path| path.with_file_name("config").join("config.toml")),
        executable.as_ref().map(|path| path.with_file_name("config.toml")),
        dirs::config_dir().map(|folder| folder.join("vrlab").join("config.toml")),
    ];
    places.into_iter().flatten().find(|path| path.is_file())
}

/// Every setting under its dotted key, the most recently set last.
struct Values(Vec<(String, Value)>);

impl Values {
    fn defaults() -> Self {
        Self(flatten(&DEFAULTS.parse().expect("the embedded defaults are TOML")))
    }

    fn apply_file(&mut self, path: &Path, table: &Table) -> Result<Config, Fault> {
        for (key, mut value) in flatten(table) {
            if let Value::String(written) = &mut value
                && PATH_KEYS.contains(&key.as_str())
                && !written.is_empty()
            {
                toml_file::check_path(&key, written)?;
                *written = files::beside(path, written).to_string_lossy().into_owned();
            }
            self.take(&key)?;
            self.0.push((key, value));
        }
        self.to_config()
    }

    fn apply_overrides(&mut self, overrides: &[String]) -> Result<Config, Fault> {
        for assignment in overrides {
            let (key, text) = assignment
                .split_once('=')
                .ok_or_else(|| Fault::new(assignment, "write KEY=VALUE, such as image.msaa=2"))?;
            let (key, text) = (key.trim(), text.trim());
            let value = match self.take(key)? {
                // No escapes apply, so a Windows path arrives whole.
                Value::String(_) => text.trim_matches(['"', '\'']).into(),
                _ => text.parse().unwrap_or_else(|_| text.into()),
            };
            self.0.push((key.to_owned(), value));
        }
        self.to_config()
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|(known, _)| known == key)
    }

    fn take(&mut self, key: &str) -> Result<Value, Fault> {
        let index = self.position(key).ok_or_else(|| {
            let suggestion = did_you_mean(key, self.0.iter().map(|(known, _)| known.as_str()));
            Fault::new(key, format!("unknown key (config/config.toml lists them all){suggestion}"))
        })?;
        Ok(self.0.remove(index).1)
    }

    fn to_config(&self) -> Result<Config, Fault> {
        let mut root = Table::new();
        for (key, value) in &self.0 {
            insert(&mut root, key, value.clone());
        }
        let mut config: Config = toml_file::deserialize(root)?;
        // The Lab's way to turn it off.
        config.image.msaa = config.image.msaa.max(1);
        match ranges::first_broken_rule(&config) {
            None => Ok(config),
            Some((keys, rule)) => {
                let newest = keys.iter().max_by_key(|key| self.position(key)).expect("a rule names its keys");
                Err(Fault::new(*newest, rule))
            }
        }
    }
}

fn flatten(table: &Table) -> Vec<(String, Value)> {
    let leaves = |(key, value): (&String, &Value)| match value {
        Value::Table(inner) => flatten(inner).into_iter().map(|(rest, leaf)| (format!("{key}.{rest}"), leaf)).collect(),
        _ => vec![(key.clone(), value.clone())],
    };
    table.iter().flat_map(leaves).collect()
}

fn insert(table: &mut Table, key: &str, value: Value) {
    match key.split_once('.') {
        None => drop(table.insert(key.to_owned(), value)),
        Some((section, rest)) => {
            let inner = table.entry(section).or_insert_with(|| Table::new().into());
            insert(inner.as_table_mut().expect("only the defaults' keys are stored"), rest, value);
        }
    }
}
