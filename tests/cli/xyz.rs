//! XYZ and extended XYZ.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{pairs, pairs_with};

const WATER: &str = "3\n\nO 0 0 0\nH 0 0.75 0.5\nH 0 -0.75 0.5\n";

#[test]
fn each_frame_is_searched_in_space() {
    let file = format!("{WATER}0\nnothing\n 2 \n i = 1, E = -17.1\nO 0 0 0 9\nO 0 0 1.0D+00 9\n\n");
    assert_eq!(
        pairs_with("--within 1.2", &file).quiet_success(),
        "frame,a,b\n0,0,1\n0,0,2\n2,0,1\n"
    );
    assert_eq!(pairs_with("--within 0.8", WATER).quiet_success(), "frame,a,b\n");
    assert_eq!(pairs_with("--within 0.8 --2d", WATER).quiet_success(), "frame,a,b\n0,0,1\n0,0,2\n");
    pairs(WATER).refusal(&["no radius column", "--within"]);
}

#[test]
fn the_comment_gives_the_cell_and_the_columns() {
    let atoms = "7 C 6 0.5 1 1 1\n3 C 6 9.5 1 2 1\n";
    let properties = "Properties=id:I:1:species:S:1:Z:I:1:pos:R:3:Radius:R:1";
    let frame = |keys: &str| format!("2\n{keys} {properties}\n{atoms}");
    let cells = [
        ("Lattice=\"10 0 0 0 10 0 0 0 10\"", true),
        ("note=\"pbc=F\" lattice = [[10, 0, 0], [0, 10, 0], [0, 0, 10]] pbc=[T, F, F]", true),
        ("Lattice=\"10 0 0 0 0 0 0 0 0\" pbc=\"T F F\"", true),
        ("Lattice=\"10 0 0 0 10 0 0 0 10\" pbc=\"F T T\"", false),
        ("Lattice=\"10 0 0 0 10 0 0 0 10\" empty= pbc=\"F F F\"", false),
        ("pbc=\"F F F\"", false),
    ];
    for (keys, meets) in cells {
        let expected = if meets { "frame,a,b\n0,3,7\n" } else { "frame,a,b\n" };
        assert_eq!(pairs(frame(keys)).quiet_success(), expected, "{keys}");
        assert_eq!(pairs_with("--wrap none", frame(keys)).quiet_success(), "frame,a,b\n");
    }
    pairs(frame("Lattice=\"1 0 0\"")).refusal(&["line 2", "nine numbers"]);
    pairs(frame("Lattice=\"1 0 0 2 0 0 0 0 1\"")).refusal(&["line 2", "flat"]);
    pairs_with("--2d", frame("Lattice=\"9 0 0 0 9 0 3 0 9\""))
        .refusal(&["tilted out of the plane", "--wrap"]);
}

#[test]
fn a_table_under_a_count_is_still_a_table() {
    assert_eq!(pairs("2\nid x y r\n5 0 0 1\n6 1 0 1\n").quiet_success(), "a,b\n5,6\n");
    assert_eq!(
        pairs_with("--columns -,x,y,r", "2\n5 0 0 1\n6 1 0 1\n").quiet_success(),
        "a,b\n0,1\n"
    );
}

#[test]
fn a_damaged_file_is_refused_with_its_line() {
    let files = [
        (WATER.replacen('3', "4", 1) + WATER, "line 1: frame 0 should have 4 atoms, but has 3"),
        (WATER.replacen('3', "2", 1), "line 5: expected the number of atoms"),
        (format!("{WATER}3\n\nO 0 0\n"), "line 8: expected 4 fields"),
        (format!("{WATER}3\n"), "line 6: the file ends"),
        ("2\n\nH 0 0 0.0000\nH 0 0 1".into(), "line 4: the file ends in the middle"),
        ("1\n\n0.5 0 0 1\n".into(), "line 3: expected a species"),
        (
            WATER.replace("\n\n", "\npbc=\"T T T\"\n"),
            "line 2: pbc is true, but there is no Lattice",
        ),
        (
            WATER.replace("\n\n", &format!("\nProperties=species:S:1:pos:R:{}\n", usize::MAX)),
            "line 2: expected name:type:columns",
        ),
        (WATER.replace("-0.75", "nan"), "line 5: y is \"nan\""),
    ];
    for (file, cause) in files {
        pairs_with("--within 1", file).refusal(&[cause]);
    }
}

/// The squared distance of the nearest image.
fn nearest(offset: [i64; 3], cell: [[i64; 3]; 3], periodic: [bool; 3]) -> i64 {
    let range = |axis: usize| if periodic[axis] { -9..=9 } else { 0..=0 };
    let shifts =
        range(0).flat_map(|a| range(1).flat_map(move |b| range(2).map(move |c| [a, b, c])));
    let along = |shift: [i64; 3], axis: usize| {
        offset[axis] + (0..3).map(|at| shift[at] * cell[at][axis]).sum::<i64>()
    };
    shifts.map(|shift| (0..3).map(|axis| along(shift, axis).pow(2)).sum()).min().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_pair_comes_once_at_its_nearest_image(
        atoms in prop::collection::vec((prop::array::uniform3(-10..20i64), 0..9i64), 2..14),
        tilts in prop::array::uniform3(-6..=6i64),
        periodic in any::<[bool; 3]>(),
        is_flat in any::<bool>(),
        cutoff in prop::option::of(prop_oneof![1..20i64, Just(10_000)]),
    ) {
        let height = i64::from(!is_flat);
        let cell = [[12, 0, 0], [tilts[0], 14, 0], [tilts[1] * height, tilts[2] * height, 10]];
        let (lattice, flags) = (cell.as_flattened(), periodic.map(u8::from));
        let mut file = format!("{}\nLattice={lattice:?} pbc={flags:?} Properties=pos:R:3:radius:R:1\n", atoms.len());
        let mut expected = Vec::new();
        for (a, &([x, y, z], radius)) in atoms.iter().enumerate() {
            writeln!(file, "{x} {y} {} {radius}", z * height)?;
            for (b, &(other, other_radius)) in atoms.iter().enumerate().skip(a + 1) {
                let square = nearest([other[0] - x, other[1] - y, (other[2] - z) * height], cell, periodic);
                let reach = cutoff.unwrap_or(radius + other_radius);
                expected.extend((square < reach * reach).then(|| (format!("0,{a},{b}"), reach as f64 - (square as f64).sqrt())));
            }
        }
        let size = cutoff.map(|cutoff| format!(" --within {cutoff}")).unwrap_or_default();
        let plain = pairs_with(&format!("--threads 1{size}"), &file).quiet_success();
        prop_assert_eq!(Vec::from_iter(plain.lines().skip(1)), Vec::from_iter(expected.iter().map(|(pair, _)| pair)));
        let detailed = pairs_with(&format!("--contacts{size}"), &file).quiet_success();
        prop_assert_eq!(detailed.lines().count(), plain.lines().count());
        for (row, (_, depth)) in detailed.lines().skip(1).zip(expected) {
            prop_assert!((row.rsplit(',').next().unwrap().parse::<f64>()? - depth).abs() < 1e-5, "{row} {depth}");
        }
    }
}
