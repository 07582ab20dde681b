//! Prints the new places of lights, such that all that is printed for one scene is valid TOML.

use std::{io::Write, path::PathBuf};

use crate::{
    app::Content,
    scene::{Scene, scene_file_around},
};

#[derive(Default)]
pub struct Report {
    /// The scene for which the reader has been told what to do with the text.
    explained_for: Option<Option<PathBuf>>,
}

impl Report {
    pub fn print(&mut self, moved_lights: &str, content: &Content) {
        if moved_lights.is_empty() {
            return;
        }
        let mut opening = String::new();
        if self.explained_for.replace(content.scene_file.clone()).as_ref() != Some(&content.scene_file) {
            let remedy = match &content.scene_file {
                None => "add them to the end of scenes/demo.toml, and open that".into(),
                Some(file) if Scene::is_scene_file(file) => format!("add them to the end of {}", file.display()),
                Some(model) => {
                    opening = scene_file_around(model);
                    "save them as a .toml file, and open that".into()
                }
            };
            log::info!("the places of moved lights follow; to keep them, {remedy}");
        }
        // A closed standard output must not end the program.
        let _ = write!(std::io::stdout(), "{opening}{moved_lights}");
    }
}
