use std::{fs, io::Cursor, path::PathBuf};

use image::RgbaImage;

use super::*;

fn png(size_px: [u32; 2], texel: impl Fn(u32, u32) -> [u8; 4]) -> Image {
    let mut bytes = Cursor::new(Vec::new());
    let texels = RgbaImage::from_fn(size_px[0], size_px[1], |x, y| texel(x, y).into());
    texels.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    Image::new("test.png".into(), bytes.into_inner().into()).unwrap()
}

fn linear(image: &Image) -> Recipe<'_> {
    Recipe { image, srgb: false, bumps: None, cutoff: None }
}

fn levels(recipe: Recipe) -> Vec<Vec<[u8; 4]>> {
    let chain = recipe.uncompressed().unwrap();
    chain.layout.levels().map(|level| chain.bytes[level.bytes].as_chunks().0.to_vec()).collect()
}

fn entries(folder: &tempfile::TempDir) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn colours_are_averaged_as_light_and_alpha_as_it_is() {
    let image = png([2, 2], |x, _| [255 * x as u8; 4]);
    assert_eq!(levels(linear(&image))[1], [[128; 4]]);
    assert_eq!(levels(Recipe { srgb: true, ..linear(&image) })[1], [[188, 188, 188, 128]]);
}

#[test]
fn an_even_colour_stays_as_it_is() {
    for code in 0..=255 {
        let image = png([3, 2], |_, _| [code; 4]);
        assert_eq!(levels(Recipe { srgb: true, ..linear(&image) })[1], [[code; 4]]);
    }
}

#[test]
fn every_texel_of_an_odd_side_counts_the_same() {
    for lit in 0..5 {
        let image = png([5, 1], |x, _| [if x == lit { 250 } else { 0 }; 4]);
        assert_eq!(levels(linear(&image))[2], [[50; 4]]);
    }
}

#[test]
fn any_size_compresses_closely_at_every_level() {
    for size_px in [[1, 1], [3, 9], [30, 17], [64, 1]] {
        let image = png(size_px, |x, y| [3 * x as u8, 5 * y as u8, 90, if y < 8 { 255 } else { 40 }]);
        let compressed = linear(&image).compressed(&Cache::new(None, 0)).unwrap();
        for (level, wanted) in compressed.layout.levels().zip(levels(linear(&image))) {
            let (blocks, width) = (compressed.bytes[level.bytes].as_chunks().0, level.size_px.x as usize);
            for (index, wanted) in wanted.into_iter().enumerate() {
                let (x, y) = (index % width, index / width);
                let got = bc7::decompress_block(&blocks[y / 4 * width.div_ceil(4) + x / 4])[y % 4 * 4 + x % 4];
                // The smallest levels have the steepest ramps, in three directions at once.
                let tolerance = if level.size_px == size_px.into() { 6 } else { 32 };
                assert!((0..4).all(|c| got[c].abs_diff(wanted[c]) <= tolerance), "{got:?} for {wanted:?}");
            }
        }
    }
}

#[test]
fn a_block_with_two_ramps_gets_the_slower_search() {
    // No one line through colour space comes near both.
    let color = |x: usize, y: usize| if y < 2 { [x as u8 * 70, 20, 0, 255] } else { [30, x as u8 * 60, 250, 255] };
    let image = png([4, 4], |x, y| color(x as usize, y as usize));
    let compressed = linear(&image).compressed(&Cache::new(None, 0)).unwrap();
    for (at, got) in bc7::decompress_block(compressed.bytes.first_chunk().unwrap()).into_iter().enumerate() {
        assert!(got.into_iter().zip(color(at % 4, at / 4)).all(|(got, wanted)| got.abs_diff(wanted) <= 4), "{got:?}");
    }
}

#[test]
fn bumps_roughen_the_levels_that_cannot_show_them() {
    // Ridges four texels apart on the left, with slopes of ±0.2; flat on the right.
    let ridges =
        png(
            [16, 16],
            |x, _| if x < 8 { [[102, 153][x as usize / 2 % 2], 128, 253, 255] } else { [128, 128, 255, 255] },
        );
    let smooth = png([16, 16], |_, _| [10, 51, 30, 255]);
    let sides = |normal_scale, roughness| {
        let bumps = Some(Bumps { normal_map: &ridges, normal_scale, roughness });
        let levels = levels(Recipe { bumps, ..linear(&smooth) });
        assert!(levels.concat().iter().all(|&[r, _, b, a]| [r, b, a] == [10, 30, 255]));
        Vec::from_iter(levels[..4].iter().map(|level| [level[0][1], level[level.len() - 1][1]]))
    };
    // alpha² = 0.2⁴ + 2 × (1 / cos(atan 0.203) − 1), whose fourth root is 116 / 255.
    assert_eq!(sides(1.0, 1.0), [[51, 51], [51, 51], [116, 51], [116, 51]]);
    assert_eq!(sides(1.0, 0.5)[2], [229, 51]);
    assert_eq!(sides(0.0, 1.0), [[51, 51]; 4]);
}

#[test]
fn each_input_has_an_entry_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::new(Some(folder.path().into()), u64::MAX);
    let [a, b] = [0, 1].map(|code| png([4, 4], |_, _| [code; 4]));
    let renamed = Image { name: "other.png".into(), ..a.clone() };
    let bumpy = |normal_map, normal_scale, roughness| Recipe {
        bumps: Some(Bumps { normal_map, normal_scale, roughness }),
        ..linear(&a)
    };
    let plain = [linear(&a), linear(&renamed), linear(&b), Recipe { srgb: true, ..linear(&a) }];
    for recipe in [plain, [bumpy(&a, 1., 1.), bumpy(&b, 1., 1.), bumpy(&a, 2., 1.), bumpy(&a, 1., 0.5)]].concat() {
        recipe.compressed(&cache).unwrap();
    }
    assert_eq!(entries(&folder).len(), 7);
}

#[test]
fn a_sound_entry_is_used_and_a_damaged_one_is_rebuilt() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::new(Some(folder.path().into()), u64::MAX);
    let get = |fresh: u8| cache.get_or_make(7, 32, || Ok(vec![fresh; 32])).unwrap();
    let damages: [fn(&mut Vec<u8>); 4] = [|bytes| bytes[5] ^= 1, Vec::clear, |b| b.truncate(40), |b| b.push(0)];
    get(0);
    for (fresh, damage) in (1..).zip(damages) {
        assert_eq!(get(99), [fresh - 1; 32]);
        let [entry] = &entries(&folder)[..] else { panic!("a draft was left behind") };
        let mut bytes = fs::read(entry).unwrap();
        damage(&mut bytes);
        fs::write(entry, bytes).unwrap();
        assert_eq!(get(fresh), [fresh; 32]);
    }
}

#[test]
fn the_oldest_entries_make_room_and_other_files_stay() {
    let folder = tempfile::tempdir().unwrap();
    let [old, foreign] = ["old.bc7", "notes.txt"].map(|name| folder.path().join(name));
    for path in [&old, &foreign] {
        fs::write(path, [0; 60]).unwrap();
        fs::File::options().write(true).open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    let cache = Cache::new(Some(folder.path().into()), 100);
    cache.get_or_make(1, 32, || Ok(vec![0; 32])).unwrap();
    cache.trim();
    assert!(!old.exists() && foreign.exists());
    assert_eq!(entries(&folder).len(), 2);
}
