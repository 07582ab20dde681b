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
fn bad_files_are_named_and_the_input_is_never_overwritten() {
    let (folder, load) = (Folder::new(), "fixed_ms,pixel_ms\n1,2\n");
    folder.write("load.csv", load);
    folder.write("cut.csv", "frame,scale,gpu_ms\n0,1,5\n1,1");
    folder.write("nan.csv", "frame,scale,gpu_ms\n0,1,5\n1,1,NaN");
    for (arguments, status, says) in [
        ("load.csv -o ./load.csv", 2, "is the input"),
        ("load.csv --plot load.csv", 2, "is the input"),
        ("load.csv --plot no/plot.svg", 1, "cannot write no/plot.svg"),
        ("absent.csv", 1, "absent.csv does not exist"),
        ("cut.csv", 1, "line: 3"),
        ("nan.csv", 1, "nan.csv: frame 1 has an impossible"),
    ] {
        let (got, _, messages) = governor(&folder, arguments);
        assert!(got == status && messages.contains(says), "{arguments}: {messages}");
    }
    assert_eq!(read(&folder, "load.csv"), load);
}
