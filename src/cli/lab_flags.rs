//! The flags of Valve's Lab Renderer, as spellings of `--set`. clap cannot read long names after a single dash.

use std::ffi::OsString;

use super::UsageError;
use crate::config;

pub const HELP: &str = "The Lab Renderer's flags work too: -msaa N, -noaq, -aqoverride N, -aqminscale X, \
                        -aqmaxscale X,\n-aqmaxres N, -aqfillratestep N, -vrdebug and -noflush.";

enum Meaning {
    /// The next argument is this key's value.
    Key(&'static str),
    Assignment(&'static str),
    AlreadySo,
}

const FLAGS: [(&str, Meaning); 9] = [
    ("-msaa", Meaning::Key("image.msaa")),
    ("-noaq", Meaning::Assignment("governor.policy=off")),
    ("-aqoverride", Meaning::Key("governor.pinned_level")),
    ("-aqminscale", Meaning::Key("governor.min_scale")),
    ("-aqmaxscale", Meaning::Key("governor.max_scale")),
    ("-aqmaxres", Meaning::Key("governor.max_size")),
    ("-aqfillratestep", Meaning::Key("governor.step_percent")),
    ("-vrdebug", Meaning::Assignment("debug.quality_bar=true")),
    // A frame is submitted once, so there is no early submission to turn off.
    ("-noflush", Meaning::AlreadySo),
];

/// Each assignment that a flag with a value became, and what was typed for it.
pub struct LabFlags(Vec<(String, String)>);

impl LabFlags {
    /// Also returns the arguments, with a `--set` in the place of each flag. The first is the program's name.
    pub fn translate(mut arguments: impl Iterator<Item = OsString>) -> Result<(Self, Vec<OsString>), UsageError> {
        let set = |assignment: &str| OsString::from(format!("--set={assignment}"));
        let (mut typed, mut translated) = (Vec::new(), Vec::from_iter(arguments.next()));
        while let Some(argument) = arguments.next() {
            match FLAGS.iter().find(|(flag, _)| argument == *flag) {
                Some((flag, Meaning::Key(key))) => {
                    let missing = || UsageError(format!("{flag} needs a number after it, for {key}"));
                    let value = arguments.next().ok_or_else(missing)?.to_string_lossy().into_owned();
                    // The Lab reads ".5" and "04", which TOML does not.
                    let number = value.parse().map_or(value.clone(), |number: f64| number.to_string());
                    let assignment = format!("{key}={number}");
                    translated.push(set(&assignment));
                    typed.push((assignment, format!("{flag} {value}")));
                    if *flag == "-aqmaxres" {
                        // The size then sets the top scale. It goes first, so that a scale that was typed wins.
                        translated.insert(1, set(&format!("governor.max_scale={}", config::LARGEST_SCALE)));
                    }
                }
                Some((_, Meaning::Assignment(assignment))) => translated.push(set(assignment)),
                Some((_, Meaning::AlreadySo)) => {}
                None if argument == "--" => translated.extend([argument].into_iter().chain(&mut arguments)),
                None => translated.push(argument),
            }
        }
        Ok((Self(typed), translated))
    }

    /// If the error is about one of `overrides` that was typed as a flag, makes it name that flag.
    pub fn reword(&self, error: anyhow::Error, overrides: &[String]) -> anyhow::Error {
        let reworded = error.downcast_ref().and_then(|config::UsageError(fault)| {
            let is_for_key = |text: &&String| text.split('=').next().is_some_and(|key| key.trim() == fault.key);
            let in_force = overrides.iter().rfind(is_for_key)?;
            let (_, typed) = self.0.iter().rfind(|(assignment, _)| assignment == in_force)?;
            Some(UsageError(format!("{typed}: {fault}")))
        });
        reworded.map_or(error, Into::into)
    }
}
