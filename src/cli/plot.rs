//! A trace as an SVG picture: GPU time above, with the budget and the misses, and scale below.

use anyhow::Result;
use plotters::{coord::Shift, prelude::*};

use crate::governor::{Trace, TracedFrame};

const SIZE_PX: (u32, u32) = (900, 360);
const TIME: RGBColor = RGBColor(31, 106, 176);
const SCALE: RGBColor = RGBColor(24, 128, 72);
const MISS: RGBColor = RGBColor(214, 39, 40);
const GRID: RGBColor = RGBColor(232, 232, 232);

pub fn svg(Trace(frames): &Trace, title: &str) -> Result<String> {
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, SIZE_PX).into_drawing_area();
        page.fill(&WHITE)?;
        let (above, below) = page.titled(title, ("sans-serif", 18))?.split_vertically(180);
        // One hitch must not flatten the rest.
        let mut times_ms: Vec<f32> = frames.iter().map(|frame| frame.gpu_ms).collect();
        let usual_ms = *times_ms.select_nth_unstable_by(frames.len() * 99 / 100, f32::total_cmp).1;
        let top_ms = 1.25 * frames.iter().filter_map(|frame| frame.budget_ms).fold(usual_ms.max(1.0), f32::max);
        // Room for the axis's name and its longest number.
        let left_px = 18 + 9 * format!("{top_ms:.1}").len().max(4) as u32;
        let mut chart = panel(&above, frames, left_px, "GPU ms", 0.0..top_ms, "")?;
        chart.draw_series(LineSeries::new(outline(frames, |frame| Some(frame.gpu_ms.min(top_ms))), TIME))?;
        chart.draw_series(LineSeries::new(outline(frames, |frame| frame.budget_ms), BLACK))?;
        let mut misses = outline(frames, |frame| frame.is_missed().then_some(top_ms));
        misses.dedup();
        chart.draw_series(misses.into_iter().map(|at| PathElement::new([at, (at.0, 0.92 * at.1)], MISS)))?;

        let scales = || frames.iter().map(|frame| frame.scale);
        let range = scales().fold(0.8, f32::min) - 0.05..scales().fold(1.4, f32::max) + 0.05;
        let mut chart = panel(&below, frames, left_px, "scale", range, "frame")?;
        chart.draw_series(LineSeries::new(outline(frames, |frame| Some(frame.scale)), SCALE))?;
        page.present()?;
    }
    Ok(svg)
}

type Axis = plotters::coord::types::RangedCoordf32;

fn panel<'a, 'b>(
    area: &'a DrawingArea<SVGBackend<'b>, Shift>,
    frames: &[TracedFrame],
    left_px: u32,
    name: &str,
    range: std::ops::Range<f32>,
    below: &str,
) -> Result<ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>> {
    let numbers = || frames.iter().map(|frame| frame.frame as f32);
    let first = numbers().fold(f32::MAX, f32::min);
    let mut chart = ChartBuilder::on(area)
        .margin(6)
        .margin_right(24)
        .x_label_area_size(if below.is_empty() { 0 } else { 36 })
        .y_label_area_size(left_px)
        .build_cartesian_2d(first..numbers().fold(first * 1.001 + 1.0, f32::max), range)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .label_style(("sans-serif", 15))
        .x_label_formatter(&|frame| format!("{frame:.0}"))
        .y_labels(6)
        .x_desc(below)
        .y_desc(name)
        .draw()?;
    Ok(chart)
}

/// The least and the most in each column of pixels, so that a long run makes no larger a file.
fn outline(frames: &[TracedFrame], value: impl Fn(&TracedFrame) -> Option<f32>) -> Vec<(f32, f32)> {
    let extremes = |column: &[TracedFrame]| {
        let values = || column.iter().filter_map(&value);
        let at = column[0].frame as f32;
        Some([(at, values().reduce(f32::min)?), (at, values().reduce(f32::max)?)])
    };
    let mut points: Vec<_> =
        frames.chunks(frames.len().div_ceil(SIZE_PX.0 as usize)).filter_map(extremes).flatten().collect();
    points.dedup();
    points
}
