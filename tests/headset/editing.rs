//! Saving files with the headset on.

use std::time::Duration;

use glam::{UVec2, Vec3A};
use vrlab::{app::Source, scene::Aabb};

use crate::{
    layer::{self, Layer},
    rig::{self, Compositor::Null},
    run::{Run, Setup, messages},
    support::{
        PLAIN_SETTINGS, assert_says, eventually,
        project::{GREEN, Project, RED, has_panel, is_colored, panel_px, png, scene},
    },
};

pub fn start(project: &Project, progress_after: Duration) -> Run {
    layer::script(|script| (script.capture, script.canted_and_asymmetric) = (true, true));
    let (config_file, scene_file) = (Some(project.path("config.toml")), Some(project.path("scene.toml")));
    let source = Some(Source { config_file, overrides: PLAIN_SETTINGS.map(String::from).into(), scene_file });
    let mut run = Run::start(Setup { source, progress_after, ..Setup::default() });
    run.draw_until(|layer| layer.shows(RED, false));
    run
}

impl Run {
    #[track_caller]
    pub fn draw_until(&mut self, wanted: impl Fn(&Layer) -> bool) -> Layer {
        eventually(|| Some(self.draw_one()).filter(&wanted).ok_or_else(messages))
    }
}

impl Layer {
    pub fn shows(&self, color: [u8; 3], panel: bool) -> bool {
        let mut pictures = self.views.iter().map(|view| view.picture());
        pictures.all(|picture| is_colored(&picture, color) && has_panel(&picture) == panel)
    }
}

#[test]
fn an_error_hangs_at_one_place_for_both_eyes_and_the_mended_scene_leaves_the_viewer_in_place() {
    rig::with(Null, || {
        let project = Project::new();
        let mut run = start(&project, Duration::MAX);
        project.save("scene.toml", scene([0.0; 3], "backgrund = 1"));
        let layer = run.draw_until(|layer| layer.shows(RED, true));
        assert_says(&messages(), &["scene.toml:5", "background"]);

        // Where each eye's rays to the panel meet the plane 1.5 m ahead. A pixel there is 3 cm wide.
        let [left, right] = layer.views.each_ref().map(|view| {
            let on_plane = |pixel: UVec2| {
                let share = (pixel.as_vec2() + 0.5) / view.color.rect.size_px.as_vec2();
                let tangents = view.fov.top_left() + share * view.fov.span();
                let direction = view.local_from_eye.matrix3 * Vec3A::from(tangents.extend(-1.0));
                view.local_from_eye.translation + direction * 1.5 / -direction.z
            };
            let bounds = Aabb::around(panel_px(&view.picture()).map(on_plane));
            bounds.min.midpoint(bounds.max)
        });
        assert!(left.distance(right) < 0.03 && left.x.abs() < 0.03, "the eyes see it at {left} and {right}");

        project.save("square.png", png(GREEN));
        project.save("scene.toml", scene([2.0, 1.5, 0.0], ""));
        run.draw_until(|layer| layer.shows(GREEN, false));
        run.draw(2);
        let rows = run.finish();
        assert!(rows.iter().all(|row| row.head() == rows[0].head()));
    });
}

#[test]
fn frames_go_on_during_a_load_and_show_its_progress() {
    rig::with(Null, || {
        let project = Project::new();
        let mut run = start(&project, Duration::ZERO);
        project.save("square.png", png(GREEN));
        run.draw_until(|layer| layer.shows(RED, true));
        run.draw_until(|layer| layer.shows(GREEN, false));
        run.finish();
    });
}

#[test]
fn only_settings_that_fix_the_images_make_a_new_session() {
    rig::with(Null, || {
        let sessions = || layer::state().record.life.iter().filter(|&&call| call == "create session").count();
        let project = Project::new();
        let mut run = start(&project, Duration::MAX);
        project.save("config.toml", "image.msaa = 1");
        run.draw_until(|_| messages().contains("loaded scene.toml"));
        run.draw(2);
        assert_eq!(sessions(), 1);
        project.save("config.toml", "headset.submit_depth = true");
        run.draw_until(|layer| layer.views[0].depth.is_some() && layer.shows(RED, false));
        assert_eq!(sessions(), 2);
        run.finish();
    });
}
