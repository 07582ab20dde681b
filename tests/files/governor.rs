//! `vrlab governor`.

use crate::support::Folder;

/// The exit status, standard output and standard error.
fn governor(folder: &Folder, arguments: &str) -> (i32, String, String) {
    let output = folder.vrlab(&format!("governor {arguments}"));
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn read(folder: &Folder, name: &str) -> String {
    std::fs::read_to_string(folder.0.path().join(name)).unwrap()
}

#[test]
fn each_frame_is_chosen_from_times_two_frames_old() {
    let folder = Folder::new();
    folder.write("load.csv", format!("fixed_ms,pixel_ms\n{}{}1,99\n", "1,7\n".repeat(10), "1,12\n".repeat(6)));
    let (status, table, messages) = governor(&folder, "load.csv --set governor.policy=valve");
    assert_eq!(status, 0);
    let rows: Vec<(u64, f32, f32)> =
        csv::Reader::from_reader(table.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert!(table.starts_with("frame,scale,gpu_ms\n") && rows.len() == 17);
    for (frame, scale, gpu_ms) in &rows[10..16] {
        let expected = [1.058, 1.058, 0.92, 0.92, 0.92, 0.8][*frame as usize - 10];
        assert!((scale - expected).abs() < 1e-4 && (gpu_ms - 1.0 - 12.0 * scale * scale).abs() < 1e-4, "{frame}");
    }
    // Pixels are (12 × 1.058² + 3 × 0.92² + 2 × 0.8²) / 17, and travel is ln(1.058 / 0.8).
    assert!(messages.contains("17 frames, 6 missed (5 avoidable), pixels 1.015, travel 0.28"), "{messages}");

    let (_, summary, _) = governor(&folder, "load.csv -o frames.csv --set governor.policy=valve");
    assert!(read(&folder, "frames.csv") == table && summary.starts_with("17 frames"));
    let (_, pinned, _) = governor(&folder, "load.csv -aqoverride 1");
    assert!(pinned.lines().skip(1).all(|line| line.contains(",0.8,")), "{pinned}");
}

#[test]
fn a_stats_file_is_scored_by_the_compositors_misses_and_plotted() {
    let folder = Folder::new();
    let rows = "0,1.0,10,0,12.0,\n1,2.0,10,1,5.0,a=1 b=2\n2,1.0,10,1,5.0,\n3,1.0,,,40.0,\n";
    folder.write("stats.csv", format!("frame,scale,budget_ms,missed,gpu_ms,runtime_counters\n{rows}"));
    let (status, summary, _) = governor(&folder, "stats.csv --plot plot.svg");
    assert_eq!((status, summary.as_str()), (0, "4 frames, 2 missed, pixels 1.750, travel 1.39\n"));
    let plot = read(&folder, "plot.svg");
    assert!(plot.starts_with("<svg") && plot.contains(summary.trim()));
    assert_eq!(plot.matches("#D62728").count(), 2, "a red mark for each miss");

    folder.write("long.csv", format!("fixed_ms,pixel_ms\n{}", "1,5\n1,6\n1,30\n".repeat(40_000)));
    assert_eq!(governor(&folder, "long.csv --plot plot.svg").0, 0);
    assert!(read(&folder, "plot.svg").len() < 200_000);
}

#[test]
fn frames_without_a_budget_have_no_count_of_misses() {
    let folder = Folder::new();
    folder.write("load.csv", "fixed_ms,pixel_ms\n20,1\n");
    let (_, summary, _) = governor(&folder, "load.csv -o frames.csv");
    assert_eq!(summary, "1 frames, 1 missed (0 avoidable), pixels 1.000, travel 0.00\n");
    let (_, summary, _) = governor(&folder, "frames.csv --plot plot.svg");
    assert_eq!(summary, "1 frames, misses unknown, pixels 1.000, travel 0.00\n");
}

#[test]
fn files_that_a_spreadsheet_has_saved_are_read() {
    let folder = Folder::new();
    folder.write("stats.csv", "Frame,Scale,Budget_ms,GPU_ms\r\n0,1,10,12\r\n,,,\r\n1,1,10,5\r\n,,,\r\n");
    assert!(governor(&folder, "stats.csv --plot plot.svg").1.starts_with("2 frames, 1 missed,"));
    folder.write("both.csv", "fixed_ms,pixel_ms,scale,gpu_ms\n1,20,1,3\n");
    assert_eq!(governor(&folder, "both.csv").1, "frame,scale,gpu_ms\n0,1.0,21.0\n");
}

#[test]
fn long_numbers_move_the_axis_clear_of_its_name() {
    let folder = Folder::new();
    let [short, long] = [5, 5000].map(|gpu_ms| {
        folder.write("stats.csv", format!("frame,scale,gpu_ms\n0,1,{gpu_ms}\n"));
        governor(&folder, "stats.csv --plot plot.svg");
        let plot = read(&folder, "plot.svg");
        let (_, axis) = plot.split_once("points=\"").unwrap();
        axis.split(',').next().unwrap().parse::<u32>().unwrap()
    });
    assert!(long >= short + 16, "{short}, {long}");
}

#[test]
fn stats_are_never_written_over_the_load() {
    let (folder, load) = (Folder::new(), "fixed_ms,pixel_ms\n1,2\n");
    folder.write("load.csv", load);
    let output = folder.vrlab("--desktop --frames 1 --stats ./load.csv --set debug.load=load.csv");
    assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("is the load"));
    assert_eq!(read(&folder, "load.csv"), load);
}

#[test]
#[cfg(target_os = "linux")]
fn the_closed_loop_script_says_how_it_is_used() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/closed-loop");
    let output = std::process::Command::new(script).output().unwrap();
    assert!(output.status.code() == Some(2) && output.stderr.starts_with(b"usage: "));
}

#[test]
fn bad_files_are_named_and_the_input_is_never_overwritten() {
    let (folder, load) = (Folder::new(), "fixed_ms,pixel_ms\n1,2\n");
    folder.write("load.csv", load);
    folder.write("cut.csv", "frame,scale,gpu_ms\n0,1,5\n1,1");
    folder.write("huge.csv", "fixed_ms,pixel_ms\n3e38,3e38\n");
    folder.write("semicolons.csv", "frame;scale;gpu_ms\n0;1,0;5,5\n");
    folder.write("word.csv", "frame,scale,gpu_ms\r\n0,1,5\r\n\r\n1,big,5\r\n");
    folder.write("nan.csv", "frame,scale,gpu_ms\n0,1,5\n1,1,NaN");
    for (arguments, status, says) in [
        ("load.csv -o ./load.csv", 2, "is the input"),
        ("load.csv --plot load.csv", 2, "is the input"),
        ("load.csv --plot no/plot.svg", 1, "cannot write no/plot.svg"),
        ("absent.csv", 1, "absent.csv does not exist"),
        ("load.csv -o same.svg --plot ./same.svg", 2, "both name"),
        ("load.csv --plot plot.png", 2, "name a .svg file"),
        ("huge.csv --plot plot.svg", 1, "huge.csv:2: fixed_ms"),
        ("semicolons.csv", 1, "semicolons.csv:1: the columns need commas"),
        ("word.csv", 1, "word.csv:4: scale cannot be read"),
        ("cut.csv", 1, "cut.csv:3: the row is cut short"),
        ("nan.csv", 1, "nan.csv: frame 1 has an impossible"),
    ] {
        let (got, _, messages) = governor(&folder, arguments);
        assert!(got == status && messages.contains(says), "{arguments}: {messages}");
    }
    assert_eq!(read(&folder, "load.csv"), load);
}
