use anyhow::Result;
use vrlab::governor::Load;

use crate::support::{Folder, assert_refused, utf16};

fn read(contents: impl AsRef<[u8]>) -> Result<Load> {
    Load::read(&Folder::new().write("load.csv", contents))
}

#[test]
fn the_cost_grows_with_the_pixels_and_the_load_repeats() {
    let text = "fixed_ms,pixel_ms\n1,2\n0.5,4\n";
    for contents in [text.into(), utf16(text), "frame, Pixel_ms, fixed_ms\n0, 2, 1\n1, 4, 0.5\n,,\n".into()] {
        let load = read(contents).unwrap();
        assert_eq!([0, 1, 2].map(|frame| load.cost_ms(frame, 2.0)), [9.0, 16.5, 9.0]);
    }
}

#[test]
fn a_bad_load_is_refused_with_its_line() {
    assert_refused(read("fixed_ms;pixel_ms\n1;2"), &["load.csv:1", "commas"]);
    assert_refused(read("fixed_ms,pixel_ms\n"), &["no frames"]);
    assert_refused(read("fixed_ms,pixel_ms\n1,5,6,0"), &["load.csv:2", "point"]);
    for end in ["\n", "\r\n", "\r"] {
        assert_refused(read(["fixed_ms,pixel_ms", "1,2", "x,2"].join(end)), &["load.csv:3"]);
        assert_refused(read(["fixed_ms,pixel_ms", "1,2", "", "", "x,2"].join(end)), &["load.csv:5"]);
    }
    assert_refused(read("fixed_ms,pixel_ms,note\n1,2,\"5 inch\n1,2,a\n"), &["load.csv:2", "quote"]);
    for cost in ["3e38", "nan", "-1", "", "fast"] {
        assert_refused(read(format!("fixed_ms,pixel_ms\n1,2\n1,{cost}")), &["load.csv:3", "pixel_ms"]);
    }
}
