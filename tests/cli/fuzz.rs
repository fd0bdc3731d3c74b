//! Damaged files give an answer or a clear refusal, and never a crash.
//! For a longer search, set `PROPTEST_CASES`.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::saved_files::{CLEAN, utf16};
use crate::support::hitgrid;

const SPLINTERS: &[&str] = &[
    "\"",
    ",",
    ";",
    "\t",
    " ",
    "\r",
    "\n",
    ".",
    "-",
    "−",
    "e",
    "e400",
    "e-60",
    "0",
    "000",
    "1e9",
    "999999999",
    "nan",
    "=",
    "#",
    "\0",
    "\u{FEFF}",
    "\u{A0}",
    "é",
    "x",
    "(",
    "frame,",
];

fn samples() -> Vec<Vec<u8>> {
    vec![
        CLEAN.into(),
        utf16(&format!("\u{FEFF}{CLEAN}"), u16::to_le_bytes),
        "Title\r\nframe;id;xmin;ymin;xmax;ymax\r\n2;1;0,5;0;1.000,5;2\r\n2;\"a\";0;0;1;1\r\n"
            .into(),
        "x y r\n5400000.25 1 2\n5400001 1 2e0\n0 0 0\n".into(),
        "# t id x/m y/m diameter/m\n0 1 0 0 2\n0 2 1 0 2\n0.5 1 0 0 2\n".into(),
        "\"x\" \"y\" \"r\" \"n\"\n\"1\" 0 0 1 \"\"\n\"2\" 1 0 1 \"a b\"\n".into(),
        "ITEM: TIMESTEP\n0\nITEM: BOX BOUNDS xy xz yz pp pp pp\n0 9 1\n0 9 0\n0 1 0\nITEM: ATOMS xs ys r\n0 0 1\n0.1 0 1\n".into(),
        "2\nLattice=\"9 0 0 1 9 0 0 0 9\" Properties=species:S:1:pos:R:3:r:R:1\nC 0 0 0 1\nC 1 0 1 1\n".into(),
        crate::arrays::npy("[('x', '<f4'), ('y', '|i1'), ('r', '|u1')]", "True", "2, 1", [1; 12]),
    ]
}

/// Where to cut, how many bytes, and what to put there.
fn damage() -> impl Strategy<Value = (Index, usize, Vec<u8>)> {
    let splinter = select(SPLINTERS).prop_map(|text| text.as_bytes().to_vec());
    (
        any::<Index>(),
        0..3usize,
        prop_oneof![4 => splinter, 1 => prop::collection::vec(any::<u8>(), 0..3)],
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_never_crashes(mut file in select(samples()), cuts in prop::collection::vec(damage(), 1..4)) {
        for (place, length, bytes) in cuts {
            let start = place.index(file.len());
            file.splice(start..file.len().min(start + length), bytes);
        }
        let run = hitgrid(&["pairs", "-", "--contacts", "--threads", "1"], &file);
        match run.code {
            Some(0) => prop_assert!(run.stdout.contains("a,b,normal_x") && !run.stdout.contains(",NaN")),
            Some(1) => prop_assert!(run.stdout.is_empty() && run.stderr.lines().last().unwrap().starts_with("error: standard input")),
            _ => prop_assert!(false, "{run:?}"),
        }
    }
}
