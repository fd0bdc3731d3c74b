//! Coordinates that `f32` cannot hold as they are.

use crate::support::{hitgrid, pairs};

#[test]
fn map_coordinates_keep_their_detail() {
    let file = "x,y,r\n500000.25,5400000.25,0.25\n500000.25,5400000.625,0.25\n500000.25,5400001.125,0.25\n";
    let run = hitgrid(&["pairs", "-", "--contacts"], file);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    assert_eq!(run.success(), "a,b,normal_x,normal_y,depth\n0,1,0,1,0.125\n");

    let boxes = "xmin,ymin,xmax,ymax\n5400000.01,0,5400000.12,1\n5400000.11,0,5400000.2,1\n5400000.2,0,5400000.3,1\n";
    assert_eq!(pairs(boxes).success(), "a,b\n0,1\n");
}

#[test]
fn far_bodies_do_not_drag_the_origin_from_small_ones() {
    let far: String =
        (0..9).map(|body| format!("{},0,1000\n", 900_000_000 + 6400 * body)).collect();
    let run = pairs(format!("x,y,r\n0.001,0,0.001\n0.002,0,0.001\n0.005,0,0.001\n{far}"));
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    assert_eq!(run.success(), "a,b\n0,1\n");
}

#[test]
fn small_bodies_keep_their_detail_wherever_the_others_are() {
    let file = "x,y,r\n100000,5,0.01\n100000.0199,5,0.01\n900000,0,0.01\n900000.03,0,0.01\n";
    assert_eq!(pairs(file).quiet_success(), "a,b\n0,1\n");
}
