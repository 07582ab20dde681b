//! Where a frame's time goes.

use egui::{Color32, Rect, Ui};

use super::{
    history::{History, Sample},
    style::{self, Column, FAINT, TEXT},
};

const PASSES: [(&str, Color32, &str); 8] = [
    ("upload", Color32::from_rgb(150, 150, 160), "Copies the frame's plan to the GPU."),
    ("skin", Color32::from_rgb(190, 130, 90), "Skins and morphs meshes. Grows with their vertices."),
    ("shadow atlas", Color32::from_rgb(230, 140, 50), "Draws the stale shadow tiles. The list of lights says whose."),
    ("light bins", Color32::from_rgb(150, 190, 80), "Finds each part of the view's lights. Grows with those in view."),
    ("depth", Color32::from_rgb(150, 110, 210), "Clears depth, and draws that of masked surfaces."),
    ("forward", Color32::from_rgb(60, 125, 200), "Shades the scene. The views lights and overdraw say where it costs."),
    ("resolve", Color32::from_rgb(60, 170, 160), "Averages the samples. Grows with the scale and image.msaa."),
    ("mirror", Color32::from_rgb(190, 100, 130), "Copies the eyes for this window, in some of the frames."),
];
const OTHER: Color32 = Color32::from_gray(110);

const NAME: Column = Column::text(0.0, 0.22);
const BAR: Column = Column::text(0.23, 0.58);
const SHARE: Column = Column::number(0.58, 0.68);
const TIME: Column = Column::number(0.68, 0.85);
const WORST: Column = Column::number(0.85, 1.0);

pub fn color(pass: &str) -> Color32 {
    PASSES.iter().find(|known| known.0 == pass).map_or(OTHER, |known| known.1)
}

pub fn show(ui: &mut Ui, history: &History, picked: Option<&Sample>) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let heading = style::row(ui).rect;
    NAME.write(ui, heading, "GPU pass", FAINT);
    TIME.write(ui, heading, if picked.is_some() { "this frame" } else { "mean ms" }, FAINT);
    WORST.write(ui, heading, "worst", FAINT);

    let total_ms = history.value(picked, |sample| sample.passes_ms.iter().map(|(_, ms)| ms).sum());
    for pass in &history.passes {
        let (row, ms) = (style::row(ui), history.value(picked, |sample| sample.pass_ms(pass)));
        let track = BAR.within(row.rect).shrink2(egui::vec2(0.0, 3.0));
        let share = ms / total_ms.max(f32::MIN_POSITIVE);
        let width_pt = (track.width() * share).max(2.0);
        ui.painter().rect_filled(track, 2.0, style::WELL);
        ui.painter().rect_filled(
            Rect { max: egui::pos2(track.min.x + width_pt, track.max.y), ..track },
            2.0,
            color(pass),
        );
        NAME.write(ui, row.rect, pass, TEXT);
        SHARE.write(ui, row.rect, &format!("{:.0}%", 100.0 * share), FAINT);
        TIME.write(ui, row.rect, &style::figure(ms), TEXT);
        WORST.write(ui, row.rect, &style::figure(history.worst(|sample| sample.pass_ms(pass))), FAINT);
        if let Some((.., meaning)) = PASSES.iter().find(|known| known.0 == *pass) {
            row.on_hover_text_at_pointer(*meaning);
        }
    }
}
