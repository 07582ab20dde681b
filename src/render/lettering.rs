//! Sets a message in fixed-width type.

use glam::UVec2;
use image::GrayImage;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

const COLUMNS: usize = 60;
const MAX_LINES: usize = 12;
const WEIGHT: FontWeight = FontWeight::Regular;
const HEIGHT: RasterHeight = RasterHeight::Size20;
const CELL_TEXELS: UVec2 = UVec2::new(get_raster_width(WEIGHT, HEIGHT) as u32, HEIGHT.val() as u32);
const MARGIN_TEXELS: u32 = 12;

pub fn sheet_texels() -> UVec2 {
    CELL_TEXELS * UVec2::new(COLUMNS as u32, MAX_LINES as u32) + 2 * MARGIN_TEXELS
}

/// A whole sheet of ink coverage, and the size of the part at its top left that the text needs.
pub fn set(text: &str) -> (GrayImage, UVec2) {
    let lines = wrap(text);
    let mut sheet = GrayImage::new(sheet_texels().x, sheet_texels().y);
    for (row, line) in (0..).zip(&lines) {
        for (column, &letter) in (0..).zip(line) {
            let corner = UVec2::new(column, row) * CELL_TEXELS + MARGIN_TEXELS;
            let glyph = [letter, '?'].into_iter().find_map(|letter| get_raster(letter, WEIGHT, HEIGHT));
            for (y, inks) in (corner.y..).zip(glyph.iter().flat_map(|glyph| glyph.rows())) {
                (corner.x..).zip(inks).for_each(|(x, &ink)| sheet[(x, y)] = [ink].into());
            }
        }
    }
    let cells = UVec2::new(lines.iter().map(Vec::len).max().unwrap_or(0) as u32, lines.len() as u32);
    (sheet, cells * CELL_TEXELS + 2 * MARGIN_TEXELS)
}

/// Breaks at spaces where it can. Too long a text loses its middle, since the remedy comes last.
fn wrap(text: &str) -> Vec<Vec<char>> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut rest = &Vec::from_iter(paragraph.chars())[..];
        while rest.len() > COLUMNS {
            let space = rest[..=COLUMNS].iter().rposition(|&letter| letter == ' ');
            lines.push(rest[..space.unwrap_or(COLUMNS)].to_vec());
            rest = &rest[space.map_or(COLUMNS, |space| space + 1)..];
        }
        lines.push(rest.to_vec());
    }
    if lines.len() > MAX_LINES {
        lines.splice(MAX_LINES / 2 - 1..lines.len() - MAX_LINES / 2, [vec!['.'; 3]]);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(text: &str) -> Vec<String> {
        wrap(text).into_iter().map(String::from_iter).collect()
    }

    #[test]
    fn lines_break_at_spaces_and_inside_words_that_are_too_long() {
        let (word, path) = ("w".repeat(58), "é".repeat(60));
        assert_eq!(wrapped(&format!("a {word} b\n{path}.glb c")), [&format!("a {word}"), "b", &path, ".glb c"]);
    }

    #[test]
    fn any_text_fits_the_sheet_and_keeps_both_ends() {
        let text = format!("first {} last", "❤".repeat(5000));
        let lines = wrapped(&text);
        assert!(lines[0] == "first" && lines[MAX_LINES - 1].ends_with(" last"));
        assert_eq!(set(&text).1, sheet_texels());
        assert_eq!(set("❤").0, set("?").0);
    }
}
