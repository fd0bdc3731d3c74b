//! Rays and shape casts in the situations that have tripped other engines.

use hitgrid::{Body, Ray, Shape, Side, Target, TileKind, TileLayer, Vec2, World};

use crate::{ALL, add, area, ball, block, worlds};

/// The time and normal of a ray's hit on a lone body, and whether it started inside.
fn cast(body: &Body, origin: [f32; 2], direction: [f32; 2]) -> Option<(f32, [f32; 2], bool)> {
    let hits = Vec::from_iter(worlds().flat_map(|world| {
        [body.clone(), body.clone().fixed()].map(|body| {
            let mut world = world.clone();
            add(&mut world, [body]);
            let hit = world.cast_ray(Ray::new(origin, direction), ALL).unwrap()?;
            Some((hit.t, hit.normal.into(), hit.started_inside))
        })
    }));
    assert!(hits.iter().all(|hit| *hit == hits[0]));
    hits[0]
}

#[test]
fn a_ray_parallel_to_an_edge_has_no_false_hit() {
    let outline = Shape::polygon([[4.0, 1.0], [6.0, 1.0], [6.0, 3.0], [4.0, 3.0]]).unwrap();
    for body in [block([4.0, 6.0], [1.0, 3.0]), Body::new(outline)] {
        assert_eq!(cast(&body, [0.0, 2.0], [1.0, 0.0]), Some((4.0, [-1.0, 0.0], false)));
        assert_eq!(cast(&body, [0.0, 5.0], [1.0, 0.0]), None);
        assert_eq!(cast(&body, [0.0, 3.0], [1.0, 0.0]), None);
        assert_eq!(cast(&body, [9.0, 2.0], [-1.0, -0.0]), Some((3.0, [1.0, 0.0], false)));
    }
    let segment = Body::new(Shape::segment([2.0, 7.0], [8.0, 7.0]));
    assert_eq!(cast(&segment, [0.0, 5.0], [1.0, 0.0]), None);
}

#[test]
fn a_ray_that_starts_inside_says_so() {
    let circle = ball(10.0, 10.0, 5.0);
    assert!(matches!(cast(&circle, [10.0, 13.0], [1.0, 0.0]), Some((0.0, _, true))));
    assert_eq!(cast(&circle, [15.0, 10.0], [1.0, 0.0]), None);
    assert_eq!(cast(&circle, [15.0, 10.0], [-1.0, 0.0]), Some((0.0, [1.0, 0.0], false)));
}

#[test]
fn a_ray_hits_however_short_or_long_its_direction() {
    for speed in [2f32.powi(-100), 2f32.powi(-20), 2f32.powi(29)] {
        let hit = cast(&block([4.0, 6.0], [-1.0, 1.0]), [0.0, 0.0], [speed, 0.0]);
        assert_eq!(hit, Some((4.0 / speed, [-1.0, 0.0], false)));
    }
}

#[test]
fn a_cast_that_starts_in_contact_is_stopped_only_going_in() {
    for mut world in worlds() {
        let [floor] = add(&mut world, [block([-10.0, 10.0], [0.0, 1.0]).fixed()]);
        let shape = Shape::aabb(area([0.0, 2.0], [-2.0, 0.0]));
        let cast = |world: &World, motion: [f32; 2]| {
            let hit = world.cast_shape(&shape, Vec2::ZERO, motion, ALL).unwrap()?;
            Some((hit.target, hit.t, hit.normal.into(), hit.side))
        };
        assert_eq!(cast(&world, [5.0, 0.0]), None);
        assert_eq!(cast(&world, [0.0, -3.0]), None);
        assert_eq!(
            cast(&world, [0.0, 3.0]),
            Some((Target::Body(floor), 0.0, [0.0, -1.0], Side::MinY))
        );
        let [wall] = add(&mut world, [block([6.0, 7.0], [-5.0, 0.0])]);
        assert_eq!(
            cast(&world, [5.0, 0.0]),
            Some((Target::Body(wall), 0.8, [-1.0, 0.0], Side::MinX))
        );
    }
}

#[test]
fn a_one_way_body_stops_rays_on_its_solid_side_alone() {
    let platform = block([0.0, 4.0], [0.0, 1.0]).solid_sides(Side::MinY);
    assert_eq!(cast(&platform, [2.0, -3.0], [0.0, 1.0]), Some((3.0, [0.0, -1.0], false)));
    assert_eq!(cast(&platform, [2.0, 3.0], [0.0, -1.0]), None);
    assert_eq!(cast(&platform, [2.0, 0.1], [0.0, 1.0]), None);
    assert!(matches!(cast(&platform, [2.0, 0.1], [0.0, 0.0]), Some((0.0, _, true))));
}

#[test]
fn a_ray_with_a_subnormal_direction_hits_the_nearest_body() {
    let mut world = World::new();
    let row: [_; 20] = std::array::from_fn(|i| ball(0.2 - 0.01 * i as f32, 0.0, 0.001));
    let nearest = Target::Body(add(&mut world, row)[19]);
    let xs = world.positions().0.to_vec();
    // The first round uses the index, and the second a scan.
    for _ in 0..2 {
        for direction in [[1e-39, 0.0], [2e-38, 1e-42]] {
            let hit = world.cast_ray(Ray::new([0.0, 0.0], direction), ALL).unwrap();
            assert_eq!(hit.map(|hit| hit.target), Some(nearest), "{direction:?}");
        }
        world.set_positions(&xs, &[0.0; 20]).unwrap();
    }
}

#[test]
fn a_start_inside_is_not_hidden_by_something_flush_ahead() {
    let tile = |origin: [f32; 2]| {
        let mut layer =
            TileLayer::from_rows([4.0, 4.0], &["#"], [('#', TileKind::full())]).unwrap();
        layer.set_origin(origin).unwrap();
        layer
    };
    for (flush_is_tile, around_is_tile) in
        [(false, false), (false, true), (true, false), (true, true)]
    {
        let mut world = World::new();
        for (is_tile, x) in [(flush_is_tile, 1.0), (around_is_tile, -2.0)] {
            if is_tile {
                world.insert_tile_layer(tile([x, -2.0]), 1);
            } else {
                world.insert(block([x, x + 4.0], [-2.0, 2.0])).unwrap();
            }
        }
        let cast = world.cast_shape(&Shape::rectangle([2.0, 2.0]), [0.0, 0.0], [3.0, 0.0], ALL);
        assert!(cast.unwrap().unwrap().started_inside);
        let ray = Ray::new([1.0, 0.0], [1.0, 0.0]);
        assert!(world.cast_ray(ray, ALL).unwrap().unwrap().started_inside);
        let all = world.cast_ray_all(ray, ALL).unwrap().map(|hit| (hit.t, hit.started_inside));
        assert_eq!(Vec::from_iter(all), [(0.0, true), (0.0, false)]);
    }
}
