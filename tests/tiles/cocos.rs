//! Moves recorded from cocos2d, with an exact solver's answers.

use std::path::PathBuf;

use hitgrid::{Aabb, Mover, Response, TileFilter, TileLayer, Vec2};
use serde_json::Value;

use crate::support::{corner_box, v};

fn pair(value: &Value, first: usize) -> Vec2 {
    let number = |index: usize| value[index].as_f64().unwrap() as f32;
    v(number(first), number(first + 1))
}

/// Whether a box's leading corner is on a tile's corner, with neither leading face against a tile.
fn is_corner_tie(layer: &TileLayer, edges: Aabb, by: Vec2) -> bool {
    // Every number in the vectors is a multiple of twice this.
    let nudge = v(by.x.signum(), by.y.signum()) / 16.0;
    let is_blocked = |by: Vec2| layer.overlaps(&edges.into(), by, TileFilter::ALL).unwrap();
    is_blocked(nudge) && !is_blocked(v(nudge.x, 0.0)) && !is_blocked(v(0.0, nudge.y))
}

#[test]
#[ignore = "needs HITGRID_TEST_DATA"]
fn every_vector_ends_where_the_exact_solver_does() {
    let data = PathBuf::from(std::env::var_os("HITGRID_TEST_DATA").expect("HITGRID_TEST_DATA"));
    let text = std::fs::read_to_string(data.join("cocos/vectors.jsonl")).unwrap();
    let (mut ends, mut ties, mut velocities) = (0, 0, 0);
    for line in text.lines() {
        let vector: Value = serde_json::from_str(line).unwrap();
        let rows = vector["rows"].as_array().unwrap().iter().map(|row| row.as_str().unwrap());
        let rows: Vec<&str> = rows.collect();
        let layer = TileLayer::from_rows(pair(&vector["tile_size"], 0), &rows, []).unwrap();
        let (start, by) = (pair(&vector["start"], 0), pair(&vector["displacement"], 0));
        let size = pair(&vector["start"], 2) - start;
        let run = |response| {
            let mover = Mover::new(response).velocity(pair(&vector["velocity_in"], 0));
            layer.move_shape(&corner_box(size.x, size.y), start, by, mover).unwrap()
        };

        let (moved, end) = (run(Response::Slide), pair(&vector["swept_end"], 0));
        let flags = ["swept_bumped_x", "swept_bumped_y"].map(|flag| vector[flag] == true);
        if flags == [true; 2] && is_corner_tie(&layer, Aabb::new(end, end + size), by) {
            // The solver stops both axes there. We stop y, and let x go on.
            assert!(moved.blocked_y && moved.position.y == end.y, "{line}");
            assert!((moved.position.x - end.x) * by.x > 0.0, "{line}");
            ties += 1;
            continue;
        }
        assert_eq!((moved.position, [moved.blocked_x, moved.blocked_y]), (end, flags), "{line}");
        ends += 1;

        let response = match vector["mode"].as_str().unwrap() {
            "slide" => Response::Slide,
            "stick" => Response::Stick,
            _ => continue,
        };
        if vector["swept_agrees"] == true {
            assert_eq!(run(response).velocity, pair(&vector["velocity_out"], 0), "{line}");
            velocities += 1;
        }
    }
    // Six ties are marked as differences; in two more, cocos also stops both axes.
    assert_eq!((ends, ties), (592, 8));
    assert!(velocities > 300);
}
