//! `vrlab init` and `vrlab completions`.

use std::process::{Command, Output};

use crate::support::Folder;

fn printed(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_starter_opens_without_arguments_and_each_commented_setting_is_the_default() {
    let folder = Folder::new();
    printed(folder.vrlab("init"));
    let report: serde_json::Value = serde_json::from_str(&printed(folder.vrlab("check --json"))).unwrap();
    assert_eq!((report["objects"].as_u64(), report["warnings"].as_array().unwrap().len()), (Some(3), 0));

    let text = std::fs::read_to_string(folder.0.path().join("config/config.toml")).unwrap();
    let uncommented = text.lines().filter(|line| !line.starts_with("# ")).map(|line| line.trim_start_matches('#'));
    let mut settings: toml::Table = Vec::from_iter(uncommented).join("\n").parse().unwrap();
    settings["scene"] = "".into();
    assert_eq!(settings, vrlab::config::DEFAULTS.parse().unwrap());
}

#[test]
fn nothing_is_overwritten_and_a_broken_config_is_no_obstacle() {
    let folder = Folder::new();
    let config = folder.write("config/config.toml", "mine [");
    let said = printed(folder.vrlab("init"));
    assert!(said.contains("wrote ./scene.toml") && said.contains("kept the existing ./config/config.toml"), "{said}");
    let scene = folder.write("scene.toml", "mine too");
    printed(folder.vrlab("init"));
    assert_eq!([config, scene].map(|file| std::fs::read_to_string(file).unwrap()), ["mine [", "mine too"]);

    assert!(printed(folder.vrlab("init new/room")).contains("wrote new/room/config/config.toml"));
    let refused = folder.vrlab("init scene.toml");
    assert!(refused.status.code() == Some(1) && String::from_utf8_lossy(&refused.stderr).contains("name a folder"));
}

#[test]
fn bash_completes_commands_and_their_options() {
    let folder = Folder::new();
    folder.write("vrlab.bash", printed(folder.vrlab("completions bash")));
    for (words, expected) in [("vrlab gov", "governor"), ("vrlab render --se", "--set"), ("vrlab --x", "--xr")] {
        let script = format!(
            r#". ./vrlab.bash; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _vrlab vrlab "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}""#
        );
        let completed = printed(Command::new("bash").current_dir(&folder.0).args(["-c", &script]).output().unwrap());
        assert_eq!(completed.trim(), expected);
    }
    assert!(printed(folder.vrlab("completions powershell")).contains("'governor'"));
}
