//! Judging pictures. Errors are in 8-bit sRGB levels, of the worst channel.

use std::{fs, path::PathBuf};

use glam::{DVec3, UVec2};
use image::{GenericImageView, ImageBuffer, Luma, Rgb, RgbImage};

use crate::oracle::{levels_from_linear, linear_from_levels};

pub type ErrorMap = ImageBuffer<Luma<f32>, Vec<f32>>;

/// A mean hides a small defect, so the worst square region has a bound too.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    pub mean: f32,
    pub region: f32,
    pub region_px: u32,
}

impl Tolerance {
    /// Rounding to 8 bits alone gives a mean of 0.38.
    pub const ROUNDING: Self = Self { mean: 0.6, region: 2.0, region_px: 3 };
    /// The oracle allows for penumbrae, but not for the specks where a soft shadow's tip meets a silhouette.
    pub const SOFT_SHADOWS: Self = Self { mean: 0.6, region: 4.0, region_px: 6 };
    pub const ONE_LEVEL: Self = Self { mean: 1.0, region: 1.0, region_px: 1 };

    #[track_caller]
    pub fn assert_kept(self, label: &str, errors: &ErrorMap, actual: &RgbImage, expected: &RgbImage) {
        let mean_of = |x, y, width, height| {
            let sum: f64 = errors.view(x, y, width, height).pixels().map(|(_, _, error)| f64::from(error[0])).sum();
            (sum / f64::from(width * height)) as f32
        };
        let ((width, height), side) = (errors.dimensions(), self.region_px);
        let mean = mean_of(0, 0, width, height);
        let corners = |length: u32| (0..=length - side).step_by(side.div_ceil(4) as usize);
        let regions = corners(height).flat_map(|y| corners(width).map(move |x| (x, y)));
        let (region, place) =
            regions.map(|(x, y)| (mean_of(x, y, side, side), (x, y))).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();

        let report = format!("{label}: mean error {mean:.3}, worst region {region:.3} at {place:?}");
        println!("{report}");
        let kept = mean <= self.mean && region <= self.region;
        if !kept || keeps_all_pictures() {
            // Mid grey is the region's bound.
            let grey = |x, y| Rgb([(errors[(x, y)][0] / self.region * 128.0) as u8; 3]);
            save(&format!("{label} difference"), &RgbImage::from_fn(width, height, grey));
            save(&format!("{label} expected"), expected);
            let path = save(label, actual);
            assert!(kept, "{report}, beyond {self:?}; see {}", path.display());
        }
    }
}

/// What a pixel may be.
#[derive(Clone, Debug)]
pub struct Allowed {
    pub ideal: DVec3,
    /// Near an edge, the range of what lies on either side of it. Elsewhere only `ideal` will do.
    pub range: Option<[DVec3; 2]>,
    /// The lights that would plainly brighten the pixel if they were not blocked.
    pub in_shadow_of: Vec<usize>,
}

/// The eyes side by side, row by row.
pub struct Expected {
    pub eye_px: UVec2,
    pub eyes: u32,
    pub pixels: Vec<Allowed>,
}

impl Expected {
    #[track_caller]
    pub fn assert_met(&self, label: &str, actual: &RgbImage, tolerance: Tolerance) {
        let pinned = self.pixels.iter().filter(|pixel| pixel.range.is_none() && pixel.ideal.max_element() > 16.0);
        assert!(pinned.count() > self.pixels.len() / 20, "{label}: the scene is too dark or busy to prove anything");
        let errors = ErrorMap::from_fn(actual.width(), actual.height(), |x, y| {
            let (allowed, actual) = (self.at(x, y), levels(actual[(x, y)]));
            let [low, high] = allowed.range.unwrap_or([allowed.ideal; 2]);
            Luma([(actual - actual.clamp(low, high)).abs().max_element() as f32])
        });
        tolerance.assert_kept(label, &errors, actual, &self.picture());
    }

    /// Guards a test against itself: each eye must have a patch of the light's shadow that is clear of all edges.
    #[track_caller]
    pub fn assert_shows_shadow_of(&self, light: usize) {
        for eye in 0..self.eyes {
            let of_eye = self.pixels.chunks(self.eye_px.x as usize).skip(eye as usize).step_by(self.eyes as usize);
            let patch = of_eye.flatten().filter(|pixel| pixel.range.is_none() && pixel.in_shadow_of.contains(&light));
            assert!(patch.count() >= 9, "the scene shows eye {eye} too little of light {light}'s shadow");
        }
    }

    pub fn picture(&self) -> RgbImage {
        RgbImage::from_fn(self.eye_px.x * self.eyes, self.eye_px.y, |x, y| rounded(self.at(x, y).ideal))
    }

    fn at(&self, x: u32, y: u32) -> &Allowed {
        &self.pixels[(y * self.eye_px.x * self.eyes + x) as usize]
    }
}

pub fn differences(a: &RgbImage, b: &RgbImage) -> ErrorMap {
    assert_eq!(a.dimensions(), b.dimensions());
    let difference = |x, y| (levels(a[(x, y)]) - levels(b[(x, y)])).abs().max_element() as f32;
    ErrorMap::from_fn(a.width(), a.height(), |x, y| Luma([difference(x, y)]))
}

pub fn mean_difference(a: &RgbImage, b: &RgbImage) -> f32 {
    differences(a, b).iter().sum::<f32>() / (a.width() * a.height()) as f32
}

#[track_caller]
pub fn assert_alike(label: &str, actual: &RgbImage, expected: &RgbImage, tolerance: Tolerance) {
    tolerance.assert_kept(label, &differences(actual, expected), actual, expected);
}

/// For any other claim about a picture. Like the comparisons, it saves the picture when the claim is false.
#[track_caller]
pub fn assert_shows(label: &str, picture: &RgbImage, holds: bool, claim: &str) {
    println!("{label}: {claim}");
    if !holds || keeps_all_pictures() {
        let path = save(label, picture);
        assert!(holds, "{label}: {claim}; see {}", path.display());
    }
}

pub fn eye_of(picture: &RgbImage, eye: u32) -> RgbImage {
    let width = picture.width() / 2;
    picture.view(eye * width, 0, width, picture.height()).to_image()
}

/// Averages squares of pixels, as light.
pub fn shrink(picture: &RgbImage, factor: u32) -> RgbImage {
    RgbImage::from_fn(picture.width() / factor, picture.height() / factor, |x, y| {
        let square = picture.view(x * factor, y * factor, factor, factor);
        let sum: DVec3 = square.pixels().map(|(_, _, pixel)| linear(pixel)).sum();
        rounded(levels_from_linear(sum / f64::from(factor * factor)))
    })
}

pub fn levels(pixel: Rgb<u8>) -> DVec3 {
    pixel.0.map(f64::from).into()
}

pub fn linear(pixel: Rgb<u8>) -> DVec3 {
    linear_from_levels(levels(pixel))
}

fn rounded(levels: DVec3) -> Rgb<u8> {
    Rgb(levels.round().as_u8vec3().to_array())
}

fn keeps_all_pictures() -> bool {
    std::env::var_os("VRLAB_KEEP_PICTURES").is_some()
}

fn save(label: &str, picture: &RgbImage) -> PathBuf {
    let test = std::thread::current().name().unwrap_or_default().replace("::", "/");
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("pictures").join(test);
    let path = folder.join(label.replace(", ", "-").replace(' ', "-") + ".png");
    fs::create_dir_all(folder).unwrap();
    picture.save(&path).unwrap();
    path
}
