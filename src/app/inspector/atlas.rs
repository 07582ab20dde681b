//! A map of the shadow atlas: whose tiles are where, and which of them were drawn.

use std::collections::BTreeMap;

use egui::{Color32, Mesh, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, emath::GuiRounding};

use super::{Snapshot, style};
use crate::plan::{Report, TileReport};

const FACTS_WIDTH_PT: f32 = 130.0;

/// The tiles of lights that are not `passing` are dimmed.
pub fn show(ui: &mut Ui, snapshot: &Snapshot, passing: &[bool]) {
    let side_pt = (ui.available_size() - Vec2::X * FACTS_WIDTH_PT).min_elem().max(1.0);
    ui.horizontal_top(|ui| {
        show_map(ui, side_pt, snapshot, passing);
        ui.vertical(|ui| show_facts(ui, &snapshot.report));
    });
}

fn show_map(ui: &mut Ui, side_pt: f32, snapshot: &Snapshot, passing: &[bool]) {
    let Report { tiles, atlas_texels, .. } = &snapshot.report;
    let (response, painter) = ui.allocate_painter(Vec2::splat(side_pt), Sense::hover());
    let (map, px_per_pt) = (response.rect, ui.pixels_per_point());
    let place = |tile: &TileReport| {
        let pt_per_texel = side_pt / *atlas_texels as f32;
        let origin = map.min + Vec2::from(tile.square.origin_texels.as_vec2().to_array()) * pt_per_texel;
        Rect::from_min_size(origin, Vec2::splat(tile.square.side_texels as f32 * pt_per_texel))
            .round_to_pixels(px_per_pt)
    };

    let mut mesh = Mesh::default();
    mesh.add_colored_rect(map, style::WELL);
    for tile in tiles {
        let (mut rect, color) = (place(tile), style::name_and_color(tile.state).1);
        // A line between tiles, where that leaves something of them.
        if rect.width() * px_per_pt > 3.5 {
            rect.max -= Vec2::splat(px_per_pt.recip());
        }
        mesh.add_colored_rect(rect, if passing[tile.light] { color } else { color.gamma_multiply(0.15) });
    }
    painter.add(mesh);

    let pointed_at = response.hover_pos().and_then(|pointer| tiles.iter().find(|tile| place(tile).contains(pointer)));
    if let Some((light, entry)) = pointed_at.and_then(|tile| Some((tile.light, snapshot.entries().nth(tile.light)?))) {
        for tile in tiles.iter().filter(|tile| tile.light == light) {
            painter.rect_stroke(place(tile), 0.0, Stroke::new(1.5, Color32::WHITE), StrokeKind::Inside);
        }
        response.on_hover_ui_at_pointer(|ui| entry.describe(ui));
    }
}

fn show_facts(ui: &mut Ui, report: &Report) {
    let share = |texels: f32| 100.0 * texels / (report.atlas_texels as f32).powi(2);
    let mut tiles_by_side = BTreeMap::<_, usize>::new();
    for tile in &report.tiles {
        *tiles_by_side.entry(tile.square.side_texels).or_default() += 1;
    }
    let held_texels = tiles_by_side.iter().fold(0.0, |sum, (&side, &tiles)| sum + tiles as f32 * (side as f32).powi(2));
    ui.strong(format!("{0} × {0} texels", report.atlas_texels));
    ui.label(format!("{:.1}% in tiles", share(held_texels)));
    ui.label(format!("{:.1}% drawn", share(report.stats.shadow_texels as f32)));
    ui.add_space(6.0);
    for (side, tiles) in tiles_by_side.into_iter().rev() {
        ui.weak(format!("{} of side {side}", style::count(tiles)));
    }
}
