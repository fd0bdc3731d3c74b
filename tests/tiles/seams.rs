//! Long surfaces made of many tiles act as one face.

use hitgrid::{Aabb, Body, Response, Shape, Side, TileKind, TileLayer, World};

use crate::support::{Random, Turn, each_shape, level, ramp, seeds, slide, v};

const LENGTH: i32 = 24;

/// Ground that rises by one tile in `run`, or is flat if that is zero, with y down.
fn hillside(size: f32, run: i32, surface_sides: hitgrid::Sides) -> TileLayer {
    let mut layer = TileLayer::new([size, size]).unwrap();
    layer.define(1, TileKind::full().solid_sides(surface_sides)).unwrap();
    for part in 0..run {
        let share = |part: i32| part as f32 / run as f32;
        let kind = ramp(size, share(part), share(part + 1)).solid_sides(surface_sides);
        layer.define(2 + part as u32, kind).unwrap();
    }
    for column in -LENGTH..LENGTH {
        let row = if run == 0 { -1 } else { -1 - column.div_euclid(run) };
        if run > 0 {
            layer.set([column, row], 2 + column.rem_euclid(run) as u32).unwrap();
        }
        if run == 0 || surface_sides == hitgrid::Sides::ALL {
            layer.set([column, row + 1], 1).unwrap();
        }
    }
    layer
}

#[test]
fn sliding_along_floors_and_slopes_meets_only_their_surface() {
    for (seed, turn) in seeds(60).flat_map(|seed| Turn::all().map(move |turn| (seed, turn))) {
        let random = &mut Random(seed);
        let (size, run) = (random.pick(&[16.0, 1.0, 0.1, 7.3]), random.pick(&[0, 1, 2, 3]));
        let sides = random.pick(&[hitgrid::Sides::ALL, hitgrid::Sides::ALL, Side::MinY.into()]);
        let mut layer = hillside(size, run, sides);
        let origin = v(1.0, -0.7) * size * random.pick(&[0.0, 0.0, 0.37, 3000.1]);
        layer.set_origin(origin).unwrap();
        let layer = turn.layer(&layer);
        let uphill = if run == 0 { v(1.0, 0.0) } else { v(run as f32, -1.0).normalized().unwrap() };
        let (along, normal) = (turn.point(uphill), turn.point(-uphill.perpendicular()));
        let width = size * random.pick(&[1.0, 0.5, 0.3, 1.7]);

        for shape in each_shape(width, width * 1.5).map(|shape| turn.shape(&shape)) {
            let above = turn.point(origin) + normal * (size * 3.0);
            let mut position = slide(&layer, &shape, above, normal * (size * -4.0)).position;
            let tolerance = (size + origin.length() * 0.01) * 1e-4;
            for step in 0..40 {
                let pace =
                    size * random.pick(&[0.25, 0.5, 0.113]) * if step < 20 { 1.0 } else { -1.0 };
                let by = along * pace - normal * (size * random.pick(&[0.01, 0.25, 1.0]));
                let moved = slide(&layer, &shape, position, by);
                let context =
                    format!("seed {seed}, {turn:?}, {shape:?} at {position:?}: {moved:?}");
                assert!(!moved.hits().is_empty(), "{context}");
                for hit in moved.hits() {
                    assert!((hit.normal - normal).length() < 1e-3, "{context}");
                }
                let error = moved.position - position - along * pace;
                assert!(error.length() <= tolerance, "{context}");
                position = moved.position;
            }
        }
    }
}

#[test]
fn a_slide_goes_up_a_slope_from_its_very_foot_and_over_its_top() {
    for turn in Turn::all() {
        let layer = turn.layer(&level(16.0, &["....../##", "...../###", "#########"]));
        for shape in each_shape(8.0, 8.0).map(|shape| turn.shape(&shape)) {
            let mut position = turn.point([8.0, 28.0]);
            for _ in 0..90 {
                let moved = slide(&layer, &shape, position, turn.point([2.0, 0.5]));
                assert!(moved.hits().iter().all(|hit| turn.back(hit.normal).y < -0.7), "{moved:?}");
                position = moved.position;
            }
            assert!(turn.back(position).x > 112.0, "{turn:?} {shape:?} {position:?}");
        }
    }
}

#[test]
fn a_floor_of_separate_bodies_has_no_seams_either() {
    let mut world = World::new();
    for index in 0..20 {
        let edges = Aabb::new([index as f32 * 0.3, 0.1], [(index + 1) as f32 * 0.3, 1.0]);
        world.insert(Body::new(Shape::aabb(edges)).fixed()).unwrap();
    }
    for shape in each_shape(0.3, 0.7) {
        let body = world.insert(Body::new(shape).at([0.15, -1.0])).unwrap();
        for _ in 0..30 {
            assert!(!world.move_body(body, [0.15, 0.2], Response::Slide).unwrap().blocked_x);
        }
        world.remove(body).unwrap();
    }
}

#[test]
fn a_mover_without_width_gets_into_no_seam_and_through_no_corner() {
    let layer = level(10.0, &["..#", ".#.", "###"]);
    let line = Shape::segment([0.0, 0.0], [0.0, -2.0]);
    for shape in [Shape::point(), Shape::rectangle([0.0, 2.0]), line] {
        let down_a_seam = slide(&layer, &shape, [10.0, 0.0], [0.0, 50.0]).position;
        assert!(down_a_seam.y <= 20.0, "{shape:?} at {down_a_seam:?}");
        let mut position = v(15.0, 5.0);
        for _ in 0..3 {
            position = slide(&layer, &shape, position, [10.0, 10.0]).position;
            assert!(position.x <= 20.0 && position.y <= 10.0, "{shape:?} at {position:?}");
        }
        let back = slide(&layer, &shape, position, [-5.0, -5.0]);
        assert!(back.hits().is_empty(), "{shape:?} is caught: {back:?}");
    }
}
