//! Faults that users have met in other engines. A mover's position is its least corner.

use hitgrid::{Character, Ray, Response, Shape, Side, TileFilter, TileLayer};

use crate::support::{Turn, corner_box, level, slide, v};

#[test]
fn a_diagonal_ray_hits_a_corner_grazes_one_and_is_stopped_between_two() {
    let cast = |rows: &[&str]| {
        let ray = Ray::new([5.0, 5.0], [1.0, 1.0]).with_max_t(40.0);
        level(10.0, rows).cast_ray(ray, TileFilter::ALL).unwrap()
    };
    let hit = cast(&["...", "...", "..#"]).unwrap();
    assert_eq!((hit.t, hit.point, hit.normal), (15.0, v(20.0, 20.0), v(0.0, -1.0)));
    assert_eq!(cast(&["...", "..#", "..."]), None);
    assert_eq!(cast(&["...", "..#", ".#."]).unwrap().t, 15.0);
}

#[test]
fn an_aligned_body_slides_along_a_wall_in_every_orientation() {
    for turn in Turn::all() {
        let layer = turn.layer(&level(16.0, &["#.."; 4]));
        let body = turn.shape(&corner_box(16.0, 16.0));
        for dy in [5.0, -5.0] {
            let moved = slide(&layer, &body, turn.point([16.0, 16.0]), turn.point([-3.0, dy]));
            assert_eq!(moved.position, turn.point([16.0, 16.0 + dy]));
            let wall_is_across_x = turn.point([1.0, 0.0]).x != 0.0;
            assert_eq!((moved.blocked_x, moved.blocked_y), (wall_is_across_x, !wall_is_across_x));
        }
    }
}

#[test]
fn a_body_pressed_to_the_floor_crosses_every_seam() {
    let layer = level(1.0, &["", &"#".repeat(20)]);
    let mut position = v(0.0, 0.0);
    for _ in 0..64 {
        let moved = slide(&layer, &corner_box(1.0, 1.0), position, [0.25, 0.125]);
        assert!(matches!(moved.hits(), [hit] if hit.normal == v(0.0, -1.0)), "{moved:?}");
        position = moved.position;
    }
    assert_eq!(position, v(16.0, 0.0));
}

#[test]
fn a_body_enters_a_gap_of_its_own_size_and_no_smaller() {
    let layer = level(16.0, &["...", "#.#", "#.#", "#.#"]);
    let moved = slide(&layer, &corner_box(16.0, 16.0), [16.0, 0.0], [0.0, 40.0]);
    assert_eq!((moved.position, moved.hits()), (v(16.0, 40.0), &[][..]));
    assert_eq!(slide(&layer, &Shape::circle(8.0), [24.0, 0.0], [0.0, 40.0]).position.y, 40.0);
    let wider = corner_box(16f32.next_up(), 16.0);
    assert_eq!(slide(&layer, &wider, [16.0, 0.0], [0.0, 40.0]).position, v(16.0, 0.0));
}

#[test]
fn corners_that_meet_exactly_neither_hit_falsely_nor_jam() {
    let (layer, body) = (level(16.0, &["..", ".#"]), corner_box(8.0, 8.0));
    for (by, end) in [([-2.0, -6.0], v(6.0, 26.0)), ([0.0, -6.0], v(8.0, 26.0))] {
        let moved = slide(&layer, &body, [8.0, 32.0], by);
        assert_eq!((moved.position, moved.hits()), (end, &[][..]));
    }
    let moved = slide(&layer, &body, [8.0, 32.0], [3.0, -3.0]);
    assert_eq!((moved.position, moved.blocked_x, moved.blocked_y), (v(11.0, 32.0), false, true));
}

#[test]
fn a_one_way_platform_stops_only_what_comes_down_on_it() {
    let table = [
        ([20.0, 22.0], [0.0, 3.0], [20.0, 25.0], false),
        ([20.0, 10.0], [0.0, 50.0], [20.0, 20.0], true),
        ([4.0, 30.0], [20.0, 1.0], [24.0, 31.0], false),
        ([20.0, 50.0], [0.0, -45.0], [20.0, 5.0], false),
        ([20.0, 20.0], [0.0, 1.0], [20.0, 20.0], true),
    ];
    for (turn, (from, by, end, lands)) in Turn::all().flat_map(|turn| table.map(|row| (turn, row)))
    {
        let layer = turn.layer(&level(16.0, &["", "", ".-"]));
        let (body, from, by) =
            (turn.shape(&corner_box(8.0, 12.0)), turn.point(from), turn.point(by));
        let moved = slide(&layer, &body, from, by);
        let struck: Vec<Side> = moved.hits().iter().map(|hit| hit.side).collect();
        let up = turn.point([0.0, -1.0]);
        assert_eq!(moved.position, turn.point(end));
        assert_eq!(struck, Vec::from_iter(lands.then(|| Side::facing(up))));

        let mut character = Character::new(up);
        let moved = layer.move_character(&body, from, &mut character, by, Response::Slide).unwrap();
        assert_eq!((moved.position, character.on_ground()), (turn.point(end), lands));
    }
}

#[test]
fn rounding_never_leaves_a_body_in_the_wall() {
    let layer = TileLayer::from_rows([16.0, 16.0], &["#"], []).unwrap();
    for shape in [Shape::rectangle([0.6, 0.6]), Shape::circle(0.3)] {
        let mut position = v(20.0, 8.0);
        for _ in 0..1000 {
            position = slide(&layer, &shape, position, [-5.0, 0.0]).position;
            assert_eq!(position, v(16.300_001, 8.0));
            assert!(!layer.overlaps(&shape, position, TileFilter::ALL).unwrap());
        }
        assert_eq!(slide(&layer, &shape, position, [-5.0, 2.0]).position, v(16.300_001, 10.0));
    }
}
