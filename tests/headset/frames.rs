//! What a frame holds, pixel by pixel, at scales that the test chooses.

use std::collections::HashSet;

use ash::vk::Format;
use glam::{Affine3A, UVec2, Vec2, Vec3};
use image::RgbImage;
use vrlab::{
    app::Stage,
    config::Config,
    display::{
        Begun, Display, Offscreen,
        xr::{self, EyeSize, Found, Headset, Session},
    },
    gpu::Gpu,
    plan::Eye,
    render::Renderer,
    scene::{Pose, Scene},
};

use crate::{
    layer::{self, Event, Layer, MAGENTA, Rect, SubImage, View},
    rig::{self, Compositor::Null, EYE_PX},
    run::{config, landmarks_scene},
    support::eventually,
};

/// The default ladder's, in an order that jumps up and down.
const SCALES: [f32; 9] = [1.399, 0.8, 1.305, 0.858, 1.217, 0.92, 1.135, 0.987, 1.058];
const GUARD_PX: UVec2 = UVec2::splat(2);
const WALL_Z_M: f32 = -3.0;

/// A headset with a scene on it, and no governor.
struct Bench<'a> {
    stage: Stage,
    scene: &'a Scene,
    headset: Headset,
}

impl<'a> Bench<'a> {
    fn open(scene: &'a Scene, config: &Config) -> Self {
        layer::script(|script| (script.capture, script.canted_and_asymmetric) = (true, true));
        let Found::System(system) = xr::find(&layer::loaders()) else { panic!("Monado has a headset") };
        let session = Session::open(system).unwrap();
        let size = EyeSize::of(&session, config).unwrap();
        let headset = Headset::new(session, size, 1.4, config, None).unwrap();
        Self { stage: Stage::new(&headset, scene, config).unwrap(), scene, headset }
    }

    fn draw(&mut self, scale: f32) -> Layer {
        eventually(|| match self.stage.begin(&mut self.headset).unwrap() {
            Begun::Frame(_) => Ok(()),
            _ => Err("no frame is wanted".into()),
        });
        self.stage.draw(&mut self.headset, self.scene, 0.0, scale, |_, _| Affine3A::IDENTITY).unwrap();
        layer::state().record.frames.pop().flatten().unwrap()
    }
}

fn all_px(size_px: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size_px.y).flat_map(move |y| (0..size_px.x).map(move |x| UVec2::new(x, y)))
}

/// The rectangle and its guard band are drawn, and nothing else is.
#[track_caller]
fn assert_covers_exactly(image: &SubImage, seen_px: UVec2) {
    assert_eq!(image.rect, Rect { origin_px: GUARD_PX, size_px: seen_px });
    let pixels = image.pixels.as_ref().unwrap();
    let is_drawn = |px: UVec2| px.cmplt(seen_px + 2 * GUARD_PX).all();
    assert_eq!(all_px(pixels.size_px).find(|&px| (pixels.at(px) != MAGENTA) != is_drawn(px)), None, "{seen_px}");
}

/// Decodes the depth of a pixel that shows the wall as a compositor would, and finds the wall there.
#[track_caller]
fn assert_wall_depth(view: &View) {
    let (depth, [at_zero_m, at_one_m]) = view.depth.as_ref().expect("depth is submitted");
    let px = depth.rect.size_px / UVec2::new(2, 4);
    let value = f32::from_le_bytes(depth.pixels.as_ref().unwrap().at(depth.rect.origin_px + px));
    let distance_m = 1.0 / (value / at_one_m + (1.0 - value) / at_zero_m);
    let share = (px.as_vec2() + 0.5) / depth.rect.size_px.as_vec2();
    let ray = (view.fov.top_left() + share * view.fov.span()).extend(-1.0);
    let point = view.world_from_eye().transform_point3(ray * distance_m);
    assert!((point.z - WALL_Z_M).abs() < 0.01, "the wall is at {point}");
}

fn sweep(settings: &[&str]) {
    let (scene, config) = (landmarks_scene(), config(settings));
    let mut bench = Bench::open(&scene, &config);
    for scale in SCALES {
        let (layer, seen_px) = (bench.draw(scale), (EYE_PX.as_vec2() * scale).round().as_uvec2());
        assert_eq!(layer.drawn, [Rect { origin_px: UVec2::ZERO, size_px: seen_px + 2 * GUARD_PX }; 3]);
        layer.assert_landmarks();
        for view in &layer.views {
            assert_covers_exactly(&view.color, seen_px);
            assert_eq!(view.depth.is_some(), config.headset.submit_depth);
            if let Some((depth, _)) = &view.depth {
                assert_covers_exactly(depth, seen_px);
                assert_wall_depth(view);
            }
        }
    }
    bench.headset.exit().unwrap();
}

#[test]
fn a_new_scale_in_every_frame_reaches_all_parts_at_once_with_4x_msaa() {
    rig::with(Null, || {
        sweep(&["image.msaa=4", "headset.submit_depth=false"]);
        sweep(&["image.msaa=4", "headset.submit_depth=true"]);
        assert_eq!(Vec::from_iter(layer::state().record.swapchains.iter().map(|made| made.layers)), [2, 2, 2]);
    });
}

#[test]
fn a_new_scale_in_every_frame_reaches_all_parts_at_once_without_msaa() {
    rig::with(Null, || {
        sweep(&["image.msaa=1", "headset.submit_depth=false"]);
        sweep(&["image.msaa=1", "headset.submit_depth=true"]);
    });
}

#[test]
fn a_swapchain_for_each_eye_gets_the_same_frames() {
    rig::with(Null, || {
        sweep(&["headset.swapchain_per_eye=true", "headset.submit_depth=true"]);
        assert_eq!(Vec::from_iter(layer::state().record.swapchains.iter().map(|made| made.layers)), [1; 4]);
    });
}

/// The layer's views, drawn into an image of just their size.
fn native_render(gpu: &std::sync::Arc<Gpu>, scene: &Scene, config: &Config, layer: &Layer) -> RgbImage {
    let display = Offscreen::on(gpu.clone(), layer.views[0].color.rect.size_px, 2).unwrap();
    let eyes = layer.views.each_ref().map(|view| Eye { world_from_eye: view.world_from_eye(), fov: view.fov });
    let mut pose = Pose::at_rest(scene);
    pose.animate(scene, 0.0);
    let mut renderer = Renderer::new(gpu, scene, config, &display.spec()).unwrap();
    gpu.run(|recorder| renderer.draw(recorder, scene, &pose, &display.target(&eyes))).unwrap();
    display.picture().unwrap()
}

#[test]
fn each_level_matches_a_native_render_of_its_size() {
    rig::with(Null, || {
        // The choice of tiles and meshes remembers earlier frames, which a fresh renderer has not had.
        // The guard band changes how the floor is clipped, and MSAA shades the pixels on those seams off centre.
        let settings =
            ["image.msaa=1", "headset.hidden_area=false", "shadows.adaptive=false", "image.detail_error_px=0"];
        let (scene, config) = (landmarks_scene(), config(&settings));
        let mut bench = Bench::open(&scene, &config);
        for scale in SCALES {
            let layer = bench.draw(scale);
            let native = native_render(bench.headset.gpu(), &scene, &config, &layer);
            for (view, native) in layer.views.iter().zip(crate::support::landmarks::halves(&native)) {
                // Rounding may tip a sample or two over an edge. A shift of one pixel changes hundreds.
                let picture = view.picture();
                let differing = picture.iter().zip(native.iter()).filter(|(a, b)| a.abs_diff(**b) > 2).count();
                assert!(differing <= 15, "{differing} values differ at scale {scale}");
            }
        }
    });
}

#[test]
fn colours_are_right_whichever_srgb_format_is_offered() {
    rig::with(Null, || {
        let (scene, config) = (landmarks_scene(), config(&[]));
        for format in [Format::R8G8B8A8_SRGB, Format::B8G8R8A8_SRGB] {
            layer::script(|script| script.formats = Some(vec![Format::R8G8B8A8_UNORM, format]));
            let layer = Bench::open(&scene, &config).draw(1.0);
            assert_eq!(layer::state().record.swapchains.last().unwrap().format, format);
            // The red ball is told from the blue one by its place.
            layer.assert_landmarks();
            let picture = layer.views[0].picture();
            let wall = picture.get_pixel(EYE_PX.x / 2, EYE_PX.y / 4).0;
            assert!(wall.iter().all(|value| value.abs_diff(188) <= 1), "linear 0.5 became {wall:?}");
            assert!(HashSet::<_>::from_iter(picture.pixels()).contains(&image::Rgb([255, 0, 0])));
        }
    });
}

#[test]
fn the_hidden_area_is_left_out_in_either_winding_and_follows_changes() {
    rig::with(Null, || {
        let (scene, config) = (landmarks_scene(), config(&[]));
        let mut bench = Bench::open(&scene, &config);
        let triangle = vec![[-0.2, 0.2], [0.2, 0.2], [0.0, 0.6]];
        let reversed = triangle.iter().rev().copied().collect();
        for (mask, is_hidden) in [(triangle, true), (Vec::new(), false), (reversed, true)] {
            layer::script(|script| {
                script.mask = Some(mask);
                script.events.push_back(Event::MaskChanged);
            });
            for view in bench.draw(1.0).views {
                let shows_wall = |tangent: Vec3| {
                    let share: Vec2 = (tangent.truncate() - view.fov.top_left()) / view.fov.span();
                    let px = (share * EYE_PX.as_vec2()).as_uvec2();
                    view.picture().get_pixel(px.x, px.y)[1].abs_diff(188) <= 1
                };
                assert_eq!([0.1, 0.35, 0.7].map(|up| shows_wall(Vec3::Y * up)), [true, !is_hidden, true]);
            }
        }
    });
}
