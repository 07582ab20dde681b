//! Frame time and scale over the last frames.

use egui::{Color32, Rect, Stroke, Ui, Vec2, pos2};
use egui_plot::{AxisHints, FilledArea, GridMark, HLine, Line, LineStyle, Plot};

use super::{
    history::{History, Sample},
    passes,
    style::ALARM,
};

const GPU: Color32 = Color32::from_gray(235);
const CPU: Color32 = Color32::from_rgb(255, 150, 220);
const BUDGET: Color32 = Color32::from_rgb(250, 225, 90);
const SCALE: Color32 = Color32::from_rgb(110, 215, 225);
const MARK_SPACING_PT: f32 = 16.0;
const MISS_PT: Vec2 = Vec2::new(2.0, 9.0);
const FEWEST_SLOTS: usize = 120;
/// The pointer picks the slowest frame within this distance, since a frame is narrower than a pixel.
const PICKING_PT: f64 = 3.0;

/// Returns the frame under the pointer. There is at least one sample.
pub fn show<'a>(ui: &mut Ui, history: &'a History) -> Option<&'a Sample> {
    let samples = &history.samples;
    let budget_ms = samples.back()?.row.budget_ms;
    let first_x = 1.0 - samples.len() as f64;
    let xs: Vec<_> = (0..samples.len()).map(|index| first_x + index as f64).collect();
    let line = |of: fn(&Sample) -> f32, color| {
        let points = xs.iter().zip(samples).map(|(&x, sample)| [x, of(sample).into()]);
        Line::new("", points.collect::<Vec<_>>()).color(color).width(1.0).allow_hover(false)
    };
    let plot = |name, height_pt: f32, [low, high]: [f32; 2]| {
        Plot::new(name)
            .height(height_pt)
            .min_size(Vec2::splat(1.0))
            .default_x_bounds(1.0 - samples.len().max(FEWEST_SLOTS) as f64, 0.0)
            .default_y_bounds(low.into(), high.into())
            .reset()
            .sense(egui::Sense::hover())
            .allow_scroll(false)
            .allow_zoom(false)
            .allow_axis_zoom_drag(false)
            .show_x(false)
            .show_y(false)
            .show_axes([false, true])
            .show_grid([false, true])
            .grid_color(Color32::from_gray(70))
            .grid_spacing(1.0..=10.0)
            .y_grid_spacer(move |_| round_marks(low.into(), high.into(), (height_pt / MARK_SPACING_PT).into()))
            .custom_y_axes(vec![AxisHints::new_y().min_thickness(36.0).label_spacing(1.0..=2.0)])
    };

    let shown = plot("times", 120.0, [0.0, ceiling_ms(history, budget_ms)]).show(ui, |plot| {
        let mut below_ms = vec![0.0; samples.len()];
        for pass in &history.passes {
            let tops_ms = below_ms.iter().zip(samples).map(|(below, sample)| below + f64::from(sample.pass_ms(pass)));
            let tops_ms: Vec<_> = tops_ms.collect();
            plot.add(FilledArea::new("", &xs, &below_ms, &tops_ms).fill_color(passes::color(pass)));
            below_ms = tops_ms;
        }
        plot.line(line(|sample| sample.row.gpu_ms, GPU));
        plot.line(line(|sample| sample.row.cpu_ms, CPU));
        if let Some(budget_ms) = budget_ms {
            plot.hline(
                HLine::new("", budget_ms).color(BUDGET).width(2.0).style(LineStyle::dashed_dense()).allow_hover(false),
            );
        }
    });
    let frame = shown.transform.frame();
    for (&x, _) in xs.iter().zip(samples).filter(|(_, sample)| sample.is_missed()) {
        let centre = pos2(shown.transform.position_from_point_x(x), frame.top() + MISS_PT.y / 2.0);
        ui.painter().rect_filled(Rect::from_center_size(centre, MISS_PT), 0.0, ALARM);
    }
    let picked = shown.response.hover_pos().and_then(|pointer| {
        let x = shown.transform.value_from_position(pointer).x;
        let reach = (PICKING_PT / shown.transform.dpos_dvalue_x()).max(0.5);
        let near = xs.iter().zip(samples).filter(|(at, _)| (*at - x).abs() <= reach);
        near.max_by(|a, b| slowness_ms(a.1).total_cmp(&slowness_ms(b.1)))
    });
    if let Some((&x, _)) = picked {
        let stroke = Stroke::new(1.0, Color32::WHITE);
        ui.painter().vline(shown.transform.position_from_point_x(x), frame.y_range(), stroke);
    }

    if budget_ms.is_some() {
        let highest = history.worst(|sample| sample.row.scale).max(1.0);
        let lowest = samples.iter().map(|sample| sample.row.scale).fold(1.0, f32::min);
        plot("scale", 56.0, [lowest - 0.08, highest + 0.08])
            .show(ui, |plot| plot.line(line(|sample| sample.row.scale, SCALE).width(1.5)));
    }
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 12.0;
        ui.weak(format!("{} frames, in ms:", samples.len()));
        let keys = [(GPU, "GPU"), (CPU, "CPU"), (BUDGET, "budget"), (ALARM, "missed"), (SCALE, "scale")];
        for (color, name) in &keys[..if budget_ms.is_some() { keys.len() } else { 2 }] {
            ui.colored_label(*color, *name);
        }
    });
    picked.map(|(_, sample)| sample)
}

/// Steps of 1, 2 or 5 times a power of ten.
fn round_marks(low: f64, high: f64, most_steps: f64) -> Vec<GridMark> {
    let least_step = (high - low) / most_steps;
    let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * 10f64.powf(least_step.log10().floor()));
    let step_size = steps.into_iter().find(|&step| step >= least_step).unwrap_or(least_step);
    let multiples = (low / step_size).ceil() as i64..=(high / step_size).floor() as i64;
    multiples.map(|multiple| GridMark { value: multiple as f64 * step_size, step_size }).collect()
}

fn slowness_ms(sample: &Sample) -> f32 {
    sample.row.gpu_ms.max(sample.row.cpu_ms)
}

/// A rare hitch runs off the top, so that it does not flatten the rest.
fn ceiling_ms(history: &History, budget_ms: Option<f32>) -> f32 {
    let mut times_ms: Vec<_> = history.samples.iter().map(slowness_ms).collect();
    let rank = times_ms.len() * 49 / 50;
    let usual_ms = *times_ms.select_nth_unstable_by(rank, f32::total_cmp).1;
    1.25 * usual_ms.max(budget_ms.unwrap_or(0.0)).max(0.1)
}
