//! What `pairs` prints for clean files.

use std::io::{BufRead, BufReader};

use crate::support::{STRATEGIES, hitgrid, pairs, spawn};

const BOXES: &str = "id,min_x,min_y,max_x,max_y\n10,5,5,35,35\n9,15,15,45,45\n3,45,15,55,45\n";

fn all_touching(ids: &[&str]) -> String {
    let rows: String = ids.iter().map(|id| format!("{id},0,0,1\n")).collect();
    pairs(format!("id,x,y,radius\n{rows}")).success()
}

#[test]
fn each_pair_is_printed_once_and_touching_is_not_a_pair() {
    for strategy in STRATEGIES {
        assert_eq!(
            hitgrid(&["pairs", "-", "--strategy", strategy], BOXES).success(),
            "a,b\n9,10\n"
        );
    }
}

#[test]
fn the_normal_points_from_a_to_b_whatever_the_order_of_rows() {
    let run = hitgrid(&["pairs", "-", "--contacts"], "id,x,y,radius\n2,0,0,3\n1,3,4,4\n");
    assert_eq!(run.success(), "a,b,normal_x,normal_y,depth\n1,2,-0.6,-0.8,2\n");
}

#[test]
fn frames_are_sorted_and_bodies_meet_only_within_one() {
    let file = "frame,id,x,y,radius\n10,1,0,0,1\n9,2,0,0,1\n11,1,0,0,1\n10.0,3,1,0,1\n9,1,1,0,1\n";
    assert_eq!(pairs(file).success(), "frame,a,b\n9,1,2\n10,1,3\n");
}

#[test]
fn frames_may_be_times() {
    let file = "frame;x;y;r\n0,5;0;0;1\n0,25;0;0;1\n0,50;0;0;1\n0,25;0;0;1\n";
    assert_eq!(pairs(file).success(), "frame,a,b\n0.25,0,1\n0.5,0,1\n");
    let nanoseconds = "frame,x,y,r\n1700000000000000001,0,0,1\n1700000000000000002,0,0,1\n";
    assert_eq!(pairs(nanoseconds).success(), "frame,a,b\n");
}

#[test]
fn without_ids_rows_count_from_zero() {
    assert_eq!(pairs("x,y,r\n9,9,1\n\n0,0,1\n1,0,1\n").success(), "a,b\n1,2\n");
}

#[test]
fn ids_sort_as_numbers_first_and_then_as_text() {
    assert_eq!(all_touching(&["10", "-3", "9"]), "a,b\n-3,9\n-3,10\n9,10\n");
    assert_eq!(all_touching(&["10", "b", "9.5"]), "a,b\n9.5,10\n9.5,b\n10,b\n");
    let (low, high) = ("99999999999999999999", "100000000000000000000");
    assert_eq!(all_touching(&[high, low]), format!("a,b\n{low},{high}\n"));
}

#[test]
fn ids_keep_their_spelling_unless_all_are_whole_floats() {
    assert_eq!(all_touching(&["007", "7"]), "a,b\n007,7\n");
    assert_eq!(all_touching(&["1e5", "12"]), "a,b\n12,1e5\n");
    assert_eq!(all_touching(&["1.10", "1.1"]), "a,b\n1.1,1.10\n");
    assert_eq!(all_touching(&["1.100.200", "2.0"]), "a,b\n2.0,1.100.200\n");
    assert_eq!(all_touching(&["\"2,0\"", "3"]), "a,b\n2,3\n");
    assert_eq!(all_touching(&["2.0", "1.000000e+01"]), "a,b\n2,10\n");
}

#[test]
fn text_ids_are_quoted_and_never_run_as_formulas() {
    assert_eq!(all_touching(&["=1+1", "@SUM(A1)"]), "a,b\n'=1+1,'@SUM(A1)\n");
    assert_eq!(all_touching(&["a;=1", "b\tc"]), "a,b\n\"a;=1\",\"b\tc\"\n");
    assert_eq!(all_touching(&["-x", "-2.5"]), "a,b\n-2.5,'-x\n");
    assert_eq!(all_touching(&[r#""+a,""b""""#, "c"]), "a,b\n\"'+a,\"\"b\"\"\",c\n");
}

#[test]
fn the_picture_shows_the_last_frame_and_leaves_the_pairs_as_they_are() {
    let folder = tempfile::tempdir().unwrap();
    let svg = folder.path().join("pairs.svg");
    let draw = |file: &str| {
        assert_eq!(
            hitgrid(&["pairs", "-", "--svg", svg.to_str().unwrap()], file).success(),
            pairs(file).success()
        );
        std::fs::read_to_string(&svg).unwrap()
    };
    let picture = draw("frame,x,y,r\n7,0,0,1\n7,1,0,1\n7,5,5,1\n2,0,0,1\n");
    assert!(
        picture.contains("3 bodies, 1 pairs in frame 7") && picture.contains("body in contact")
    );
    assert!(draw("x,y,r\n").contains("no bodies"));
}

#[test]
fn a_header_alone_has_no_pairs() {
    assert_eq!(pairs("id,x,y,radius").success(), "a,b\n");
    assert_eq!(pairs("frame,id,x,y,radius\n").success(), "frame,a,b\n");
}

#[test]
fn bad_usage_exits_with_two() {
    let usages: [&[&str]; 12] = [
        &[],
        &["pairs", "-", "--svg", "-"],
        &["map", "-", "--svg", "-"],
        &["bench", "--report", "-"],
        &["pairs"],
        &["pairs", "-", "--strategy", "octree"],
        &["pairs", "-", "--threads", "0"],
        &["pairs", "-", "--simd", "mmx"],
        &["scene", "nowhere"],
        &["bench", "--frames", "0"],
        &["bench", "--within", "1"],
        &["bench", "--scene", "dense", "--input", "-"],
    ];
    for args in usages {
        let run = hitgrid(args, BOXES);
        assert_eq!((run.code, run.stdout.as_str()), (Some(2), ""), "{args:?}");
    }
}

#[test]
fn a_missing_file_is_named() {
    hitgrid(&["pairs", "no such file.csv"], "").refusal(&["no such file.csv: "]);
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("heap.csv");
    std::fs::write(&file, format!("x,y,r\n{}", "0,0,1\n".repeat(600))).unwrap();
    for args in [["scene", "uniform"], ["pairs", file.to_str().unwrap()]] {
        let mut child = spawn(&args);
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{args:?}");
    }
}
