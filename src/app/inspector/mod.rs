//! The inspector: why a frame is slow.
//!
//! The frame loop sends it plain data and never waits. It is laid out on a thread of its own, which exists only while
//! the window's sidebar is open.

mod atlas;
mod graph;
mod history;
mod lights;
mod page;
mod passes;
mod style;

use std::{
    sync::{
        Arc, Weak,
        mpsc::{self, Receiver, Sender, TryRecvError},
    },
    thread,
    time::{Duration, Instant},
};

use egui::{ColorImage, Context, RawInput, Rect, ViewportId};

use self::{history::Sample, page::Page};
use super::{Content, stats::Row};
use crate::{
    config::DebugView,
    display::{Sidebar, SidebarInput, Window},
    plan::Report,
    render::Drawing,
    scene::Light,
};

const BETWEEN_DRAWINGS: Duration = Duration::from_millis(30);
/// A table that changed faster could not be read.
const BETWEEN_REPORTS: Duration = Duration::from_millis(250);

/// The frame loop's side. Dropping it lets the thread end.
pub struct Inspector {
    news: Sender<News>,
    wishes: Receiver<Wish>,
    reported_at: Option<Instant>,
    /// Copied once from that content. Holding the content itself would make a change of display copy it whole.
    lights: (Weak<Content>, Arc<[Light]>),
}

/// What the user has clicked on.
pub enum Wish {
    View(DebugView),
    Screenshot,
}

enum News {
    Landed(Sample),
    Planned(Snapshot),
}

/// One frame's plan, and what it was made from.
struct Snapshot {
    lights: Arc<[Light]>,
    view: DebugView,
    report: Report,
}

impl Inspector {
    /// Starts or ends the inspector, as the window's sidebar opens or closes.
    pub fn follow(inspector: &mut Option<Self>, window: &Window) {
        if inspector.is_some() != window.sidebar().is_open() {
            *inspector = inspector.is_none().then(|| Self::start(window.sidebar().clone()));
        }
    }

    fn start(sidebar: Arc<Sidebar>) -> Self {
        let ((news, mailbox), (wish, wishes)) = (mpsc::channel(), mpsc::channel());
        let thread = thread::Builder::new().name("inspector".into());
        thread.spawn(move || serve(&sidebar, &mailbox, &wish)).expect("the system can start threads");
        Self { news, wishes, reported_at: None, lights: Default::default() }
    }

    pub fn next_wish(&self) -> Option<Wish> {
        self.wishes.try_recv().ok()
    }

    pub fn frame_landed(&self, row: Row, passes_ms: Vec<(&'static str, f32)>) {
        self.send(News::Landed(Sample { row, passes_ms }));
    }

    /// Calls `report` only a few times a second.
    pub fn frame_planned(&mut self, content: &Arc<Content>, view: DebugView, report: impl FnOnce() -> Report) {
        if self.reported_at.is_none_or(|then| then.elapsed() >= BETWEEN_REPORTS) {
            self.reported_at = Some(Instant::now());
            if self.lights.0.as_ptr() != Arc::as_ptr(content) {
                self.lights = (Arc::downgrade(content), content.scene.lights[..].into());
            }
            self.send(News::Planned(Snapshot { lights: self.lights.1.clone(), view, report: report() }));
        }
    }

    fn send(&self, news: News) {
        // The thread ends first only by a panic, which has been printed.
        let _ = self.news.send(news);
    }
}

/// Ends when the frame loop has let go.
fn serve(sidebar: &Sidebar, mailbox: &Receiver<News>, wishes: &Sender<Wish>) -> Option<()> {
    let (context, started) = (style::context(), Instant::now());
    let (mut page, mut font) = (Page::default(), Arc::<ColorImage>::default());
    loop {
        match mailbox.try_recv() {
            Ok(news) => page.note(news),
            Err(TryRecvError::Disconnected) => return None,
            Err(TryRecvError::Empty) => {
                if let Some(input) = sidebar.take_input() {
                    let drawing = lay_out(&context, input, started.elapsed(), &mut page, &mut font);
                    sidebar.show(drawing, context.text_edit_focused());
                    page.wishes.drain(..).try_for_each(|wish| wishes.send(wish)).ok()?;
                }
                thread::sleep(BETWEEN_DRAWINGS);
            }
        }
    }
}

fn lay_out(
    context: &Context,
    SidebarInput { size_px, px_per_pt, events }: SidebarInput,
    time: Duration,
    page: &mut Page,
    font: &mut Arc<ColorImage>,
) -> Drawing {
    let size_pt = egui::Vec2::from(size_px.as_vec2().to_array()) / px_per_pt;
    let screen_rect = Some(Rect::from_min_size(egui::Pos2::ZERO, size_pt));
    let mut input = RawInput { screen_rect, time: Some(time.as_secs_f64()), events, ..RawInput::default() };
    input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(px_per_pt);
    let mut output = context.run_ui(input, |ui| page.show(ui));
    // The whole font goes with each drawing, so a new display's device needs no earlier changes.
    if !output.textures_delta.is_empty() {
        output.textures_delta.clear();
        *font = Arc::new(context.fonts(|fonts| fonts.image()));
    }
    Drawing::new(context.tessellate(output.shapes, px_per_pt), font.clone(), size_px, px_per_pt)
}
