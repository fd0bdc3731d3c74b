//! `--within`, in `pairs` and in `bench`.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::support::{STRATEGIES, hitgrid, pairs_with};

const TRACKER: &str = ",y,x,size,frame,particle\n0,15.0,15.0,2.5,0,100\n1,18.0,19.0,2.5,0,101\n\
                       2,15.0,16.0,2.5,1,100\n3,40.0,41.0,2.5,1,101\n";
/// Positions and lengths are whole numbers of this step, which `f32` cannot hold far from zero.
const STEP: f64 = 1.0 / 64.0;
const SIDE: i64 = 40;

#[test]
fn less_than_the_distance_is_a_pair_and_equal_is_not() {
    assert_eq!(pairs_with("--within 6", TRACKER).quiet_success(), "frame,a,b\n0,100,101\n");
    assert_eq!(pairs_with("--within 5", TRACKER).quiet_success(), "frame,a,b\n");
    let bare = "1 43 0.0 0.0 183\n2 43 30.0 40.0 171\n";
    let run = pairs_with("--columns id,frame,x,y,- --within 51", bare);
    assert_eq!(run.quiet_success(), "frame,a,b\n43,1,2\n");
    assert_eq!(pairs_with("--within 1", "x,y\n").success(), "a,b\n");
}

#[test]
fn no_span_of_coordinates_loses_detail() {
    let file =
        "x,y\n0,0\n0.001,0\n500000,540000000.001\n500000,540000000.002\n500000,540000000.005\n";
    assert_eq!(pairs_with("--within 0.002", file).quiet_success(), "a,b\n0,1\n2,3\n");
}

#[test]
fn contacts_are_those_of_circles_or_spheres_as_wide_as_the_distance() {
    let file = "x,y,z\n3,0,0\n0,0,-4\n";
    let flat = pairs_with("--within 7 --contacts --2d", file).quiet_success();
    assert_eq!(flat, pairs_with("--radius 3.5 --contacts --2d", file).success());
    let solid = pairs_with("--within 7 --contacts --3d", file).quiet_success();
    assert_eq!(solid, "a,b,normal_x,normal_y,normal_z,depth\n0,1,-0.6,0,-0.8,2\n");
    let same = pairs_with("--within 7 --contacts", "x,y\n1,1\n1,1\n").success();
    assert!(same.ends_with("\n0,1,1,0,7\n"), "{same}");
}

#[test]
fn what_the_search_cannot_do_is_refused() {
    pairs_with("--within 1 --3d", "x,y\n0,0\n").refusal(&["no z column"]);
    let heap = format!("frame,x,y\n{}", "4,0,0\n".repeat(50));
    pairs_with("--within 1 --pair-limit 1000", &heap).refusal(&["limit of 1000 in frame 4"]);
    let args = ["bench", "--input", "-", "--within", "1", "--3d", "--strategy", "grid"];
    assert_eq!(hitgrid(&args, "x,y,z\n0,0,0\n").code, Some(2));
}

#[test]
fn the_picture_marks_the_points_that_pair() {
    let folder = tempfile::tempdir().unwrap();
    let svg = folder.path().join("points.svg");
    for (distance, pairs) in [("2", 0), ("6", 1)] {
        let args = ["pairs", "-", "--3d", "--within", distance, "--svg", svg.to_str().unwrap()];
        hitgrid(&args, "x,y,z\n0,0,0\n1,0,5\n").success();
        let picture = std::fs::read_to_string(&svg).unwrap();
        assert!(picture.contains(&format!("2 bodies, {pairs} pairs, seen along z")));
        assert_eq!(picture.contains("body in contact"), pairs > 0);
    }
}

#[test]
fn bench_compares_the_point_search_with_the_strategies() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("report.html");
    let file = "step,x,y,z\n0,0,0,0\n1,0.25,0,0\n1,9.75,0,0\n1,5,5,0\n1,5,5.5,3\n1,2,2,2\n";
    let cases: [(&[&str], &[&str], u64); 4] = [
        (&["--2d"], &STRATEGIES, 1),
        (&["--2d", "--wrap", "0:10,0:10"], &STRATEGIES, 2),
        (&["--2d", "--strategy", "rtree"], &["rtree"], 1),
        (&["--3d", "--wrap", "0:10,-,-"], &[], 1),
    ];
    for (options, strategies, pairs) in cases {
        let args = [
            "bench",
            "--input",
            "-",
            "--within",
            "1",
            "--json",
            "--report",
            page.to_str().unwrap(),
        ];
        let run = hitgrid(&[&args, options].concat(), file);
        let runs: Vec<Value> = serde_json::from_str(&run.success()).unwrap();
        let names: Vec<_> = runs.iter().map(|run| &run["strategy"]).collect();
        assert_eq!(names, [&["points"], strategies].concat());
        assert!(runs.iter().all(|run| run["contacts"] == pairs && run["frames"] == 2), "{runs:?}");
        let html = std::fs::read_to_string(&page).unwrap();
        assert!(html.contains("<td>points</td>") && html.contains("less than 1 apart"));
    }
}

#[test]
fn bench_rounds_no_pair_away_and_runs_on_spheres() {
    let contacts = |args: &[&str], file: &str| {
        let json = hitgrid(&[&["bench", "--input", "-", "--json"], args].concat(), file).success();
        Vec::from_iter(
            serde_json::from_str::<Vec<Value>>(&json)
                .unwrap()
                .iter()
                .map(|run| run["contacts"].clone()),
        )
    };
    assert_eq!(contacts(&["--within", "1"], "x,y\n-0.5,0\n0.499999999999,0\n"), [1; 6]);
    assert_eq!(contacts(&["--3d", "--wrap", "-,-,0:3"], "x,y,z,r\n0,0,0,2\n0,0,1,2\n"), [1]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn points_and_circles_pair_as_exact_arithmetic_says(
        points in prop::collection::vec(prop::array::uniform3(-SIDE / 2..3 * SIDE / 2), 2..150),
        origin in prop::sample::select(vec![[0.0; 3], [500_000.0, 5_400_000.0, -700.0]]),
        wraps in any::<[bool; 3]>(),
        dimensions in 2..=3usize,
        cutoff in 1..=SIDE,
    ) {
        let place = |axis: usize, steps: i64| origin[axis] + steps as f64 * STEP;
        let (mut file, mut expected) = (String::from("x y z\n"), String::from("a,b\n"));
        for (a, point) in points.iter().enumerate() {
            writeln!(file, "{} {} {}", place(0, point[0]), place(1, point[1]), place(2, point[2]))?;
            for (b, other) in points.iter().enumerate().skip(a + 1) {
                let gap = |axis: usize| {
                    let gap = (point[axis] - other[axis]).abs();
                    if wraps[axis] { (gap % SIDE).min(SIDE - gap % SIDE) } else { gap }
                };
                if (0..dimensions).map(|axis| gap(axis).pow(2)).sum::<i64>() < cutoff.pow(2) {
                    writeln!(expected, "{a},{b}")?;
                }
            }
        }
        let range = |axis: usize| {
            if wraps[axis] { format!("{}:{}", place(axis, 0), place(axis, SIDE)) } else { "-".into() }
        };
        let wrap = (0..dimensions).map(range).collect::<Vec<_>>().join(",");
        let distance = cutoff as f64 * STEP;
        let searches = [format!("--within {distance}"), format!("--radius {}", distance / 2.0)];
        for search in searches {
            let found = pairs_with(&format!("{search} --{dimensions}d --wrap {wrap}"), &file).success();
            prop_assert_eq!(&found, &expected, "{}", search);
        }
    }
}
