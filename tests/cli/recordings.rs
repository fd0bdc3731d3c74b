//! Recordings that are too long to be read in one part, and compressed files.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::support::{hitgrid, pairs, pairs_with};

const FRAMES: usize = 130;
const BODIES: usize = 1000;

/// The bodies stand in a row. In each frame, the one with the frame's number steps onto the next.
fn row(frame: usize, body: usize) -> String {
    format!("{frame},{body}.0,{},0,1\n", 3 * body + 2 * usize::from(body == frame))
}

fn recording(order: impl Fn(usize) -> (usize, usize)) -> String {
    let rows = (0..FRAMES * BODIES).map(order).map(|(frame, body)| row(frame, body));
    std::iter::once("frame,id,x,y,r\n".into()).chain(rows).collect()
}

fn in_order() -> String {
    recording(|at| (at / BODIES, at % BODIES))
}

fn answer() -> String {
    std::iter::once("frame,a,b\n".into())
        .chain((0..FRAMES).map(|at| format!("{at},{at},{}\n", at + 1)))
        .collect()
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn the_order_of_rows_does_not_matter() {
    let by_body = recording(|at| (at % FRAMES, at / FRAMES));
    let one_late = recording(|at| ((at + 1) / BODIES % FRAMES, (at + 1) % BODIES));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("long.csv");
    for file in [in_order(), by_body, one_late] {
        assert_eq!(pairs(file.replacen("frame", "time", 1)).quiet_success(), answer());
        std::fs::write(&path, file).unwrap();
        assert_eq!(hitgrid(&["pairs", path.to_str().unwrap()], "").quiet_success(), answer());
    }
}

#[test]
fn a_late_frame_counts_as_an_early_one_does() {
    pairs(in_order() + "200,1,0,0,-1\n").refusal(&["line 130002", "negative"]);
    pairs(in_order() + "200,1,0,0,1\n200,1,5,0,1\n")
        .refusal(&["line 130003", "repeated in frame 200"]);
    assert!(pairs(in_order() + "200,1.5,0,0,1\n").success().starts_with("frame,a,b\n0,0.0,1.0\n"));
    let flat =
        format!("1000\n\n{}", (0..BODIES).map(|at| format!("C {at} 0 0\n")).collect::<String>());
    let run = pairs_with(
        "--within 1 --contacts",
        flat.repeat(FRAMES) + "3\n\nC 0 0 0\nC 0 0 0.25\nC 0 0 9\n",
    );
    assert_eq!(
        run.quiet_success(),
        "frame,a,b,normal_x,normal_y,normal_z,depth\n130,0,1,0,0,1,0.75\n"
    );
}

#[test]
fn bench_replays_a_long_recording_from_a_pipe() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("report.html");
    let args =
        ["bench", "--input", "-", "--strategy", "grid,rtree", "--report", page.to_str().unwrap()];
    let run = hitgrid(&args, gzip(in_order()));
    assert!(run.stderr.contains("bodies: 1,000, frames: 130"), "{}", run.stderr);
    assert!(std::fs::read_to_string(page).unwrap().contains("1,000 of the busiest frame's 1,000"));
}

#[test]
fn gzip_is_read_in_one_member_or_several_and_refused_if_it_is_cut() {
    let file = in_order();
    let packed = [gzip(&file[..1001]), gzip(&file[1001..])].concat();
    assert_eq!(pairs(&packed).quiet_success(), answer());
    pairs(&packed[..packed.len() - 9]).refusal(&["cannot read"]);
}

#[test]
fn other_formats_are_refused_by_name() {
    let files: [(&[u8], &str); 6] = [
        (b"BZh91AY", "bzip2"),
        (b"\xFD7zXZ\0\0", "xz"),
        (b"\x28\xB5\x2F\xFD\0", "zstd"),
        (b"water\n 1\n    1SOL     OW    1   0.126   1.624   1.679\n   1.8 1.8 1.8\n", ".gro"),
        (b"HEADER    WATER\nATOM      1  O   HOH A   1      11.104   6.134  -6.504  1.00\n", "PDB"),
        (b"data\n\n2 atoms\n\n0 9 xlo xhi\n", "LAMMPS data"),
    ];
    for (file, name) in files {
        pairs_with("--within 1", file).refusal(&[name]);
    }
}

/// Tracy's threads would take much of the address space that this allows.
#[test]
#[ignore = "slow without --release"]
#[cfg(all(target_os = "linux", not(feature = "tracy")))]
fn a_recording_past_the_row_limit_takes_little_memory_if_it_is_in_order() {
    let run = |last: &str| {
        let script = format!(
            "(\"$0\" scene uniform --bodies 50000 --frames 203; printf '{last}') | \
             (ulimit -v 200000; MALLOC_ARENA_MAX=1 \"$0\" pairs - --radius 0.01 --threads 1 >/dev/null)"
        );
        let output = std::process::Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_hitgrid")])
            .output()
            .unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    let (code, summary) = run("");
    assert!(code == Some(0) && summary.contains("frames: 203, rows: 10150000"), "{summary}");
    let (code, message) = run("5,0,0,0,1\\n");
    assert!(
        code == Some(1) && message.contains("line 10150002: frame 5 comes after frame 202"),
        "{message}"
    );
}
