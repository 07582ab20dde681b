//! The real frame loop on a thread of this process, let through the layer one frame at a time.

use std::{
    path::Path,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use anyhow::{Result, anyhow};
use glam::Affine3A;
use tempfile::TempDir;
use vrlab::{
    app::{self, Content, Mode, Options, Source, Watcher},
    config::{self, Config},
    display::Window,
    scene::Scene,
};
use winit::{event_loop::EventLoop, platform::x11::EventLoopBuilderExtX11};

use crate::{
    layer::{self, Layer, View},
    support::{
        PLAIN_SETTINGS,
        landmarks::{self, START},
        screen::Screen,
        stats::{self, Row},
        wait_until,
    },
};

pub struct Run {
    thread: Option<JoinHandle<Result<()>>>,
    quit: Arc<AtomicBool>,
    folder: TempDir,
}

pub struct Setup<'a> {
    pub scene: Scene,
    /// Takes the place of `scene`, `settings` and `load`, and is watched.
    pub source: Option<Source>,
    pub settings: &'a [&'a str],
    /// The milliseconds of pixel cost at scale 1 that stand in for GPU times, and for how many frames each holds.
    pub load: &'a [(f32, usize)],
    pub progress_after: Duration,
    pub mode: Mode,
    pub screen: Option<&'a Screen>,
}

impl Default for Setup<'_> {
    /// The load keeps the scale where it starts.
    fn default() -> Self {
        Self {
            scene: landmarks_scene(),
            source: None,
            settings: &[],
            load: &[(7.0, 1)],
            progress_after: Duration::MAX,
            mode: Mode::Headset,
            screen: None,
        }
    }
}

pub fn landmarks_scene() -> Scene {
    Scene::load(Path::new(landmarks::SCENE)).unwrap()
}

pub fn config(settings: &[&str]) -> Config {
    // Valve's ladder gives sizes that a test can state.
    let settings = PLAIN_SETTINGS.iter().chain(&["governor.policy=valve"]).chain(settings);
    let settings: Vec<_> = settings.map(|setting| setting.to_string()).collect();
    // An empty file keeps the machine's own config out.
    config::load(Some(tempfile::NamedTempFile::new().unwrap().path()), &settings).unwrap().config
}

impl Run {
    /// The first frame waits for `step`.
    pub fn start(Setup { scene, source, settings, load, progress_after, mode, screen }: Setup) -> Self {
        log::set_logger(&Messages).unwrap();
        log::set_max_level(log::LevelFilter::Info);
        layer::script(|script| script.frames_allowed = Some(0));
        let (folder, quit, mut config) = (TempDir::new().unwrap(), Arc::<AtomicBool>::default(), config(settings));
        config.debug.load = folder.path().join("load.csv");
        let rows: String = load.iter().map(|(pixel_ms, frames)| format!("0,{pixel_ms}\n").repeat(*frames)).collect();
        std::fs::write(&config.debug.load, format!("fixed_ms,pixel_ms\n{rows}")).unwrap();
        let stats = Some(folder.path().join("stats.csv"));
        let options =
            Options { mode, frames: None, stats, progress_after, quit: quit.clone(), loaders: layer::loaders() };
        let (content, watcher) = source.map(|source| Watcher::start(source).unwrap()).unzip();
        let content = content.unwrap_or_else(|| Content::new(scene, config).unwrap());
        let size = content.config.window.size;

        let has_screen = screen.is_some();
        for (name, value) in screen.iter().flat_map(|screen| screen.environment()) {
            // SAFETY: this process runs one test, and no other thread of it is at work yet.
            unsafe { std::env::set_var(name, value) };
        }
        let thread = thread::spawn(move || {
            let run = |window| app::run(content, watcher, &options, &window);
            if !has_screen {
                return run(Err(anyhow!("the test has no screen")));
            }
            Window::host(EventLoop::with_user_event().with_x11().with_any_thread(true).build(), size, run)
        });
        Self { thread: Some(thread), quit, folder }
    }

    /// Lets so many frames be waited for, begun and ended. Returns the layers of those that the runtime took.
    #[track_caller]
    pub fn step(&mut self, frames: u32) -> Vec<Option<Layer>> {
        let before = layer::state().record.frames.len();
        layer::script(|script| script.frames_allowed = Some(frames));
        wait_until("the frames have ended", || {
            if let Some(ended) = self.thread.take_if(|thread| thread.is_finished()) {
                panic!("the run has ended: {:?}", ended.join());
            }
            let state = layer::state();
            state.script.frames_allowed == Some(0) && state.record.is_waiting
        });
        layer::state().record.frames[before..].to_vec()
    }

    /// Steps until so many frames have had a layer. Monado asks for none in its first few.
    #[track_caller]
    pub fn draw(&mut self, frames: usize) -> Vec<Layer> {
        let mut layers = Vec::new();
        wait_until("frames are drawn", || {
            layers.extend(self.step((frames - layers.len()) as u32).into_iter().flatten());
            layers.len() == frames
        });
        layers
    }

    #[track_caller]
    pub fn draw_one(&mut self) -> Layer {
        self.draw(1).remove(0)
    }

    /// The newest frames are missing until the run has ended.
    pub fn rows(&self) -> Vec<Row> {
        stats::read(&self.folder.path().join("stats.csv"))
    }

    /// Lets frames run freely until the run ends by itself.
    #[track_caller]
    pub fn outcome(&mut self) -> Result<(), String> {
        layer::script(|script| script.frames_allowed = None);
        let thread = self.thread.take().unwrap();
        wait_until("the run has ended", || thread.is_finished());
        thread.join().unwrap().map_err(|error| format!("{error:#}"))
    }

    /// As Ctrl-C does.
    #[track_caller]
    pub fn finish(mut self) -> Vec<Row> {
        self.quit.store(true, Ordering::Relaxed);
        self.outcome().unwrap();
        self.rows()
    }
}

impl View {
    /// Monado's LOCAL starts at the head, and so does the scene.
    pub fn world_from_eye(&self) -> Affine3A {
        Affine3A::from_translation(START) * self.local_from_eye
    }

    pub fn picture(&self) -> image::RgbImage {
        self.color.pixels.as_ref().expect("the script captures").picture(self.color.rect)
    }
}

impl Layer {
    /// What was submitted shows the scene from the poses and angles that were submitted with it.
    #[track_caller]
    pub fn assert_landmarks(&self) {
        for view in &self.views {
            landmarks::check(&view.picture(), view.world_from_eye(), view.fov).unwrap();
        }
    }

    pub fn width_px(&self) -> u32 {
        self.views[0].color.rect.size_px.x
    }
}

struct Messages;

static MESSAGES: Mutex<String> = Mutex::new(String::new());

/// All that vrlab has said.
pub fn messages() -> String {
    MESSAGES.lock().unwrap().clone()
}

impl log::Log for Messages {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("vrlab")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            eprintln!("{}", record.args());
            *MESSAGES.lock().unwrap() += &format!("{}\n", record.args());
        }
    }

    fn flush(&self) {}
}
