//! The inspector in the mirror, by real clicks and keys.

use image::RgbImage;

use crate::{
    layer,
    rig::{self, Compositor::Null},
    run::{Run, Setup, messages},
    support::{inspector::*, landmarks, screen::Screen, wait_until},
};

const BUDGET: [u8; 3] = [250, 225, 90];
const MISSED: [u8; 3] = [255, 92, 92];

/// Along the top of the graph.
fn missed_px(window: &RgbImage) -> usize {
    (40..WIDTH_PT).filter(|&x| window[(x, 84)].0 == MISSED).count()
}

#[test]
fn the_inspector_works_in_the_mirror_stays_out_of_the_headset_and_holds_up_no_frame() {
    rig::with(Null, || {
        let folder = tempfile::tempdir().unwrap();
        std::env::set_current_dir(&folder).unwrap();
        // SAFETY: this process runs one test, and no other thread of it is at work yet.
        unsafe { std::env::set_var("XDG_CONFIG_HOME", folder.path()) };
        layer::script(|script| script.capture = true);
        let screen = Screen::sized(536, 560);
        let settings = &["window.size=[536,560]"];
        let mut run = Run::start(Setup { settings, screen: Some(&screen), ..Setup::default() });
        run.draw(3);
        let window = screen.window();
        let await_look = |run: &mut Run, what: &str, wanted: &dyn Fn(&RgbImage) -> bool| {
            screen.await_look(window, what, |picture| {
                run.draw(1);
                wanted(picture)
            })
        };

        screen.act("key F1");
        let opened = await_look(&mut run, "it shows the budget", &|picture| {
            tabs_y(picture).is_some() && count(picture, BUDGET) > 0
        });
        assert_eq!(missed_px(&opened), 0);
        layer::script(|script| script.skips_display_times = true);
        await_look(&mut run, "it shows a miss", &|picture| missed_px(picture) > 0);
        layer::script(|script| script.skips_display_times = false);

        let created = run.rows().pop().unwrap().objects_created;
        let layer = screen.frozen(|| run.draw(20)).pop().unwrap();
        layer.assert_landmarks();
        assert!(layer.views.iter().all(|view| count(&view.picture(), GROUND) < 20));
        assert!(run.rows().iter().all(|row| row.objects_created == created), "it is on the headset's device");

        // No frame is let through here, as when the headset lies on the desk.
        screen.click(PAUSE);
        screen.await_look(window, "it answers", |picture| picture[(PAUSE[0] + 10, 8)].0 == SELECTED);
        screen.act("key F12");
        wait_until("the screenshot is saved", || messages().contains("vrlab-0001.png"));
        let [inspector, view] = split(&image::open("vrlab-0001.png").unwrap().into_rgb8(), WIDTH_PT);
        assert_eq!((inspector[(2, 2)].0, view.width()), (GROUND, rig::EYE_PX.x));
        let eye = image::imageops::crop_imm(&view, 0, (560 - rig::EYE_PX.y) / 2, rig::EYE_PX.x, rig::EYE_PX.y);
        landmarks::check(&eye.to_image(), layer.views[0].world_from_eye(), layer.views[0].fov).unwrap();

        screen.click(OVERDRAW);
        wait_until("the headset shows overdraw", || is_overdraw(&run.draw_one().views[1].picture()));
        screen.act("key F1");
        screen.await_look(window, "it has gone", |picture| picture[(2, 2)].0 != GROUND);
        run.finish();
    });
}
