//! KTX2 images.

use serde_json::json;
use vrlab::scene::Image;

use crate::support::{Gltf, assert_refused, assert_warned};

const COLOR: [u8; 4] = [200, 100, 50, 255];

/// 3×2 texels in one UASTC block of mode 8, which is one colour.
fn ktx2() -> Vec<u8> {
    let header = [0, 1, 3, 2, 0, 0, 1, 1, 0, 104, 44, 148, 12, 0, 0, 0, 0];
    let level = [160, 0, 16, 0, 16, 0];
    let format = [44, 0, 2 | 40 << 16, 166 | 2 << 16, 3 | 3 << 8, 16, 0, 127 << 16, 0, 0, u32::MAX];
    let words: Vec<u32> = [&header[..], &level, &format].concat();
    let block = 0x17 | u128::from(u32::from_le_bytes(COLOR)) << 5;
    [b"\xABKTX 20\xBB\r\n\x1A\n", bytemuck::cast_slice(&words), b"\x08\0\0\0key\0val\0", &block.to_le_bytes()[..]]
        .concat()
}

fn with_texture(extension: &str, encoded: &[u8]) -> Gltf {
    let mut gltf = Gltf::square();
    gltf.texture(encoded);
    gltf.json["textures"][0] = json!({"extensions": {extension: {"source": 0}}});
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = 0.into();
    gltf
}

#[test]
fn a_basis_texture_is_transcoded() {
    let scene = with_texture("KHR_texture_basisu", &ktx2()).load();
    let texels = scene.images[scene.materials[0].base_color_map.unwrap().image].decode().unwrap();
    assert_eq!((texels.dimensions(), texels[(2, 1)].0), ((3, 2), COLOR));
}

#[test]
fn a_texture_of_an_unknown_kind_falls_back_to_the_factors() {
    let scene = with_texture("MSFT_texture_dds", b"DDS ").load();
    assert!(scene.materials[0].base_color_map.is_none() && scene.images.is_empty());
    assert_warned(&scene, &["DDS"]);
}

#[test]
fn damage_is_refused_or_harmless() {
    assert_refused(with_texture("KHR_texture_basisu", &ktx2()[..90]).try_load(), &["images[0]", "cut short"]);
    let mut zstandard = ktx2();
    (zstandard[44], zstandard[101]) = (2, 0x7f);
    assert_refused(with_texture("KHR_texture_basisu", &zstandard).try_load(), &["images[0]", "absurd"]);

    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let mut file = ktx2();
        for _ in 0..3 {
            let at = random.usize(..file.len());
            file[at] = if random.bool() { random.u8(..) } else { random.u8(..12) };
        }
        if let Ok(image) = Image::new("damaged".into(), file.into()) {
            assert!(image.decode().map_or(true, |texels| texels.dimensions() == image.size_px().unwrap()));
        }
    }
}
