//! Reading the inspector from pictures of its window, and clicking on it.

use image::RgbImage;

use super::{eventually, screen::Screen};

pub const WIDTH_PT: u32 = 440;

pub const GROUND: [u8; 3] = [28, 30, 34];
pub const PATCHED: [u8; 3] = [232, 200, 80];
pub const SELECTED: [u8; 3] = [0, 92, 128];

/// Where the buttons are, in points.
pub const LIT: [u32; 2] = [50, 15];
pub const OVERDRAW: [u32; 2] = [140, 15];
pub const PAUSE: [u32; 2] = [318, 15];
pub const SCREENSHOT: [u32; 2] = [395, 15];

/// The row with the tabs and the filter, once there is a graph above it.
pub fn tabs_y(window: &RgbImage) -> Option<u32> {
    (200..window.height()).find(|&y| (8..100).any(|x| window[(x, y)].0 == SELECTED)).map(|top| top + 9)
}

/// The landmarks' wall is grey. Overdraw shows it in brown.
pub fn is_overdraw(view: &RgbImage) -> bool {
    let [red, green, blue] = view[(view.width() / 2, view.height() / 2)].0;
    red > green + 20 && green > blue + 20
}

/// The inspector, and what is beside it.
pub fn split(window: &RgbImage, width_px: u32) -> [RgbImage; 2] {
    [(0, width_px), (width_px, window.width() - width_px)]
        .map(|(x, width)| image::imageops::crop_imm(window, x, 0, width, window.height()).to_image())
}

pub fn count(picture: &RgbImage, color: [u8; 3]) -> usize {
    picture.pixels().filter(|pixel| pixel.0 == color).count()
}

impl Screen {
    pub fn click(&self, [x, y]: [u32; 2]) {
        self.act(&format!("mousemove {x} {y} click 1"));
    }

    /// Waits for a picture of the window that is as `wanted`. The last that was not is kept for a look.
    #[track_caller]
    pub fn await_look(&self, window: u32, what: &str, mut wanted: impl FnMut(&RgbImage) -> bool) -> RgbImage {
        let (file, started) = (format!("{}/{what}.png", env!("CARGO_TARGET_TMPDIR")), std::time::Instant::now());
        eventually(|| {
            let picture = self.picture(window);
            if wanted(&picture) {
                return Ok(picture);
            }
            if started.elapsed() > super::PATIENCE / 2 {
                picture.save(&file).unwrap();
            }
            Err(format!("waiting until {what}: see {file}"))
        })
    }
}
