//! LAMMPS's text dumps.

use crate::support::{pairs, pairs_with};

const CLOSED: &str = "ff ff pp\n0 30\n0 30\n-0.5 0.5";
const COLUMNS: &str = "id type x y radius vx vy";
const ATOMS: &str = "2 1 1.5 0 1 0.3 0.1\n1 1 0 0 1 0.1 0.2\n3 1 29.5 0 1 0.5 0.3\n";

fn step(number: u32, bounds: &str, columns: &str, atoms: &str) -> String {
    let count = atoms.lines().count();
    format!(
        "ITEM: TIMESTEP\n{number}\nITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS {bounds}\n\
         ITEM: ATOMS {columns}\n{atoms}"
    )
}

#[test]
fn each_step_is_a_frame() {
    let file = [
        "ITEM: UNITS\nlj\nITEM: TIME\n0\n",
        &step(0, CLOSED, COLUMNS, ATOMS),
        "ITEM: TIME\n0.25\n",
        &step(50, CLOSED, COLUMNS, ""),
        &step(100, CLOSED, COLUMNS, "3 1 5 5 1 0 0 \n1 1 5 6 1 0 0 \n"),
    ];
    assert_eq!(pairs(file.concat()).quiet_success(), "frame,a,b\n0,1,2\n100,1,3\n");
}

#[test]
fn each_step_is_searched_in_its_own_box_unless_wrap_says_otherwise() {
    let periodic = step(0, "pp fs pp\n0 30\n0 30\n-0.5 0.5", COLUMNS, ATOMS);
    let (open, wrapped) = ("frame,a,b\n0,1,2\n", "frame,a,b\n0,1,2\n0,1,3\n");
    assert_eq!(pairs_with("--wrap 0:30,-", &periodic).quiet_success(), wrapped);
    assert_eq!(pairs_with("--wrap none", &periodic).quiet_success(), open);
    assert_eq!(
        pairs_with("--wrap 0:40,-", &periodic).warning(&["own box is not that of --wrap"]),
        open
    );

    let grown = step(1, "pp fs pp\n0 32\n0 30\n-0.5 0.5", COLUMNS, ATOMS);
    let tilted = step(
        2,
        "xy xz yz pp pp pp\n0 35 5\n0 30 0\n-0.5 0.5 0",
        COLUMNS,
        "1 1 1 0 1 0 0\n2 1 6 29 1 0 0\n",
    );
    let file = periodic + &grown + &tilted + &step(3, CLOSED, COLUMNS, ATOMS);
    assert_eq!(pairs(file).quiet_success(), format!("{wrapped}1,1,2\n2,1,2\n3,1,2\n"));
}

#[test]
fn radii_make_spheres_unless_z_never_varies() {
    let cube = "pp pp pp\n0 10\n0 10\n0 10";
    let file = step(0, cube, "id x y z diameter", "1 5 5 0.5 2\n2 5 5 9.75 1\n3 5 5 5 1\n");
    let header = "frame,a,b,normal_x,normal_y";
    assert_eq!(
        pairs_with("--contacts", &file).quiet_success(),
        format!("{header},normal_z,depth\n0,1,2,0,0,-1,0.75\n")
    );
    assert_eq!(pairs_with("--2d", &file).quiet_success().lines().count(), 4);
    pairs_with("--wrap 0:10,0:10", &file).refusal(&["third range", "--2d"]);
    let flat = step(0, cube, "id x y z radius", "1 0.5 5 3 1\n2 9.5 5 3 1\n");
    assert_eq!(
        pairs_with("--contacts", flat).quiet_success(),
        format!("{header},depth\n0,1,2,-1,0,1\n")
    );
}

#[test]
fn renamed_columns_keep_their_scale_and_their_period() {
    let file = |boundary: &str| {
        step(
            0,
            &format!("ff ff {boundary}\n0 1\n0 1\n0 10"),
            "id xs ys zs",
            "1 0.5 0.5 0.1\n2 0.5 0.5 0.9\n",
        )
    };
    assert_eq!(
        pairs_with("--columns id,x,-,y --within 3", file("ff")).quiet_success(),
        "frame,a,b\n"
    );
    assert_eq!(
        pairs_with("--columns id,x,-,y --within 3", file("pp")).quiet_success(),
        "frame,a,b\n0,1,2\n"
    );
}

#[test]
fn a_step_that_a_continued_run_repeats_counts_once_and_steps_are_sorted() {
    let at = |number: u32, atoms: &str| step(number, "pp pp pp\n0 10\n0 10\n0 1", "id x y", atoms);
    let (first, sorted_and_wrapped) = ("1 10.25 0\n2 1 0\n", "2 1 0\n1 0.25 0\n");
    let file = at(5, first) + &at(5, sorted_and_wrapped) + &at(2, first);
    assert_eq!(pairs_with("--within 1", file).quiet_success(), "frame,a,b\n2,1,2\n5,1,2\n");
    pairs_with("--within 1", at(5, first) + &at(5, "1 5 0\n2 1 0\n"))
        .refusal(&["line 13", "other atoms or positions"]);
}

#[test]
fn scaled_coordinates_are_read_in_each_steps_own_box() {
    // In each box, the second atom is at (3, 4) from the first.
    let boxes = [
        ("ff ff ff\n-2 10\n1 9\n0 1", "0.25 0.5 0"),
        ("xy xz yz ff ff ff\n-4 16 -4\n0 8 0\n0 1 0", "0.3125 0.5 0"),
        ("xy xz yz ff ff ff\n-2 10 2\n-4 12 -2\n0 1 -4", "0.375 0.5 0.5"),
        ("abc origin ff ff ff\n8 8 0 5\n-4 0 0 6\n0 0 1 7", "0.5 0.25 0"),
    ];
    for columns in ["id xs ys zs", "id xsu ysu zsu"] {
        let steps = (0..).zip(boxes).map(|(number, (bounds, atom))| {
            step(number, bounds, columns, &format!("1 0 0 0\n2 {atom}\n"))
        });
        let found = pairs_with("--radius 3 --contacts --2d", steps.collect::<String>()).success();
        let expected: String = (0..4).map(|frame| format!("{frame},1,2,0.6,0.8,1\n")).collect();
        assert_eq!(found, format!("frame,a,b,normal_x,normal_y,depth\n{expected}"));
    }
}

#[test]
fn plain_coordinates_win_over_unwrapped_and_scaled_ones() {
    for columns in ["xs ys xu yu", "xu yu x y"] {
        let file = step(0, CLOSED, columns, "0 0 0 0\n9 9 1 0\n");
        assert_eq!(pairs_with("--radius 1", file).success(), "frame,a,b\n0,0,1\n");
    }
}

#[test]
fn a_damaged_dump_is_refused_with_its_line() {
    let whole = step(0, CLOSED, COLUMNS, ATOMS);
    let next = step(1, CLOSED, COLUMNS, ATOMS);
    let files = [
        (
            whole.replace("3 1 29.5 0 1 0.5 0.3\n", ""),
            "line 4: step 0 should have 3 atoms, but has 2",
        ),
        (whole.replace("ATOMS\n3", "ATOMS\n2") + &next, "line 4: step 0 should have 2 atoms"),
        (whole.replace(" 0.5 0.3\n", " 0.5"), "line 12: the header has 7 fields"),
        (whole.replace("0 30\n-", "0 wide\n-"), "line 7: expected the box"),
        (whole.replace("ITEM: ATOMS", "ITEM: ENTRIES"), "no ITEM: ATOMS line"),
        (whole.replace("radius", "mass"), "line 9: the header has no radius column"),
        (whole.clone() + &next.replace("x y", "y x"), "line 21: the columns differ"),
        (whole.clone() + &next + &whole, "line 26: step 0 is repeated"),
        (whole.trim_end().into(), "line 12: the file ends in the middle of a line"),
        (whole.replace(" ff ff pp", " ff ff p"), "line 5: the box does not say"),
        (
            step(0, "xy xz yz pp pp pp\n0 9 3\n0 9 0\n0 9 0", "x yu r", "0 0 1\n"),
            "all wrapped or all unwrapped",
        ),
        (whole.replace(" ff ff pp", ""), "line 5: the box does not say"),
        (whole.clone() + "ITEM: TIMESTEP\n1\n", "ends before the atoms of step 1"),
        (
            step(0, "xy xz yz ff ff ff\n0 9 0\n0 9 1\n0 9 0", "xs ys r", "0 0 1\n"),
            "all of xs, ys and zs",
        ),
    ];
    for (file, cause) in files {
        pairs(file).refusal(&[cause]);
    }
}
