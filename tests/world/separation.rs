//! Pushing bodies apart.

use hitgrid::{Body, MAX_COORDINATE, Rotation, Shape, Side, TileLayer, Vec2, World};

use crate::crowd_moves::{is_in_a_wall, level, populate};
use crate::long_run::Random;
use crate::{ALL, add, assert_near, ball, block, pairs, position, worlds};

fn separated<const N: usize>(bodies: [Body; N]) -> [Vec2; N] {
    let mut world = World::new();
    let handles = add(&mut world, bodies);
    assert_eq!(world.separate(8).unwrap().deepest, 0.0);
    handles.map(|body| position(&world, body))
}

#[test]
fn equals_share_the_move_and_the_lower_priority_gives_way() {
    let (left, right) = (ball(0.0, 0.0, 1.0), ball(1.0, 0.0, 1.0));
    let xs = |bodies| separated(bodies).map(|position| position.x);
    assert_eq!(xs([left.clone(), right.clone()]), [-0.5, 1.5]);
    assert_eq!(xs([left.clone().priority(1), right.clone()]), [0.0, 2.0]);
    assert_eq!(xs([left.clone().priority(-1), right.clone()]), [-1.0, 1.0]);
    assert_eq!(
        xs([left.clone().fixed().priority(i32::MIN), right.clone().priority(9)]),
        [0.0, 2.0]
    );
    for bystander in [left.clone().sensor(), left.clone().mask(2), left.solid_sides(Side::MaxX)] {
        assert_eq!(xs([bystander, right.clone()]), [0.0, 1.0]);
    }
}

#[test]
fn two_floors_lift_a_body_once_and_a_wall_moves_it_too() {
    let floor = |left: f32| block([left, left + 9.0], [0.75, 9.0]).fixed();
    let body = block([-1.0, 1.0], [-1.0, 1.0]);
    assert_eq!(separated([body.clone(), floor(-9.0), floor(0.0)])[0], Vec2::new(0.0, -0.25));
    let wall = block([0.5, 9.0], [-9.0, 9.0]).fixed();
    assert_eq!(separated([body, floor(-4.0), wall])[0], Vec2::new(-0.5, -0.25));
}

#[test]
fn rounding_leaves_no_overlap_behind() {
    let mut random = Random(2);
    for offset in [0.0, 1000.3, 1e7] {
        for _ in 0..200 {
            let mut body = || ball(offset + random.within(0.7), offset + random.within(0.7), 1.6);
            let mut world = World::new();
            add(&mut world, [body(), body()]);
            assert!(world.separate(8).unwrap().rounds > 0);
            assert_eq!(pairs(&mut world), []);
        }
    }
}

#[test]
fn a_crowd_ends_up_the_same_in_any_order_and_with_any_strategy() {
    let mut random = Random(4);
    let mut bodies = Vec::from_iter((0..80).map(|id| {
        let shape = if id % 2 == 0 { Shape::circle(1.0) } else { Shape::rectangle([2.0, 1.0]) };
        let body = Body::new(shape).at(random.point(11.0)).user_data(id).priority(id as i32 % 2);
        if id % 3 == 0 { body.rotated(Rotation::from_degrees(20.0)) } else { body }
    }));
    // On one spot, where nothing but the order could otherwise decide who goes which way.
    let twins = [ball(50.0, 0.0, 1.0), ball(50.0, 0.0, 2.0), block([70.0, 72.0], [0.0, 5.0])];
    let twins = twins.into_iter().chain([block([70.0, 72.0], [0.0, 5.0])]);
    bodies.extend(twins.zip(80..).map(|(body, id)| body.user_data(id)));
    let outcome = |mut world: World, bodies: &[Body]| {
        world.insert_many(bodies).unwrap();
        let before = world.separate(0).unwrap().deepest;
        assert!(world.separate(12).unwrap().deepest < before / 2.0);
        let mut ends =
            Vec::from_iter(world.bodies().map(|body| (body.user_data(), body.position())));
        ends.sort_by_key(|end| end.0);
        ends
    };
    let expected = outcome(World::new(), &bodies);
    worlds().for_each(|world| assert_eq!(outcome(world, &bodies), expected));
    for _ in 0..5 {
        (1..bodies.len()).for_each(|i| bodies.swap(i, random.below(i + 1)));
        let ends = outcome(World::new(), &bodies);
        ends.iter().zip(&expected).for_each(|(end, expected)| assert_near(end.1, expected.1));
    }
}

#[test]
fn a_crowd_spawned_on_one_spot_fans_out_the_same_in_any_order() {
    let shapes: [fn(u64) -> Shape; 4] = [
        |_| Shape::circle(1.0),
        |id| Shape::circle(0.6 + id as f32 / 100.0),
        |_| Shape::rectangle([2.0, 1.5]),
        |_| Shape::capsule([-0.5, 0.0], [0.5, 0.0], 0.5),
    ];
    for shape in shapes {
        let body = |id| Body::new(shape(id)).at([30.3, -7.1]).user_data(id);
        let (mut world, mut reversed) = (World::new(), World::new());
        let handles = world.insert_many(&Vec::from_iter((0..40).map(body))).unwrap();
        let twins = reversed.insert_many(&Vec::from_iter((0..40).rev().map(body))).unwrap();
        world.separate(1).unwrap();
        reversed.separate(1).unwrap();
        for (&body, &twin) in handles.iter().zip(twins.iter().rev()) {
            assert_near(position(&world, body), position(&reversed, twin));
        }
        let deepest = world.separate(200).unwrap().deepest;
        assert!(deepest < 0.05, "{deepest} is left among {:?}", shape(0));
    }
}

#[test]
fn a_row_of_boxes_placed_by_their_edges_is_not_a_pile() {
    let row = [0.0, 1.5, 3.0].map(|left| block([left, left + 2.0], [0.0, 9.0]));
    let mut world = World::new();
    let handles = add(&mut world, row);
    world.separate(1).unwrap();
    let moves = handles.map(|body| position(&world, body));
    assert_eq!(moves, [-0.25, 0.0, 0.25].map(|x| Vec2::new(x, 0.0)));
}

#[test]
fn a_crowd_spreads_out_of_a_corner_without_entering_the_tiles() {
    let rows = ["#########", "#", "#", "#", "#", "#", "#", "#", "#"];
    let (mut world, mut random) = (World::new(), Random(6));
    world.insert_tile_layer(TileLayer::from_rows([3.3, 3.3], &rows, []).unwrap(), 1);
    for i in 0..40 {
        let shape = if i % 2 == 0 { Shape::circle(0.7) } else { Shape::rectangle([1.1, 0.9]) };
        world.insert(Body::new(shape).at(Vec2::new(5.1, 5.1) + random.point(1.0))).unwrap();
    }
    for _ in 0..30 {
        world.separate(20).unwrap();
        for body in world.bodies() {
            let under = world.query_shape(body.shape(), body.pose(), ALL).unwrap();
            assert!(under.iter().all(|target| target.tile().is_none()), "{body:?}");
            assert!(body.position().x > 3.3 && body.position().y > 3.3, "{body:?}");
        }
    }
    assert!(world.separate(0).unwrap().deepest < 0.05);
}

#[test]
fn a_packed_crowd_is_not_squeezed_through_thin_walls() {
    let corners = [[-6.0, 0.0], [0.0, -6.0], [6.0, 0.0], [0.0, 6.0], [-6.0, 0.0]];
    let shapes = [
        Shape::circle(1.0),
        Shape::rectangle([2.0, 1.0]),
        Shape::capsule([0.0, -0.5], [0.0, 0.5], 0.7),
    ];
    for (seed, center) in [Vec2::ZERO, Vec2::new(3000.0, -5000.0)].into_iter().enumerate() {
        for shape in &shapes {
            let (mut world, mut random) = (World::new(), Random(seed as u64));
            world.insert(Body::new(Shape::polyline(corners).unwrap()).at(center).fixed()).unwrap();
            for rank in 0..120 {
                let body = Body::new(shape.clone()).at(center + random.point(2.5));
                world.insert(body.priority(rank % 3)).unwrap();
            }
            assert!(world.separate(80).unwrap().deepest > 0.0, "the room is too small for them");
            let reaches = world.handles().iter().map(|&body| position(&world, body) - center);
            let farthest = reaches.map(|at| at.x.abs() + at.y.abs()).fold(0.0, f32::max);
            assert!((4.0..6.0).contains(&farthest), "{farthest} with {shape:?}");
        }
    }
}

#[test]
fn a_push_does_not_leak_along_the_seam_of_two_fixed_bodies() {
    let segment = |from: f32| Body::new(Shape::segment([0.0, from], [0.0, from + 5.0]));
    let halves: [&dyn Fn(f32) -> Body; 3] =
        [&segment, &|from| block([0.0, 0.2], [from, from + 5.0]), &|from| {
            block([0.0, 4.0], [from, from + 5.0])
        }];
    for half in halves {
        let (small, bully) = (ball(-1.0, 0.0, 1.0), ball(-3.0, 0.0, 3.0).priority(1));
        let mut world = World::new();
        let [small, ..] = add(&mut world, [small, bully, half(-5.0).fixed(), half(0.0).fixed()]);
        world.separate(8).unwrap();
        let end = position(&world, small);
        assert!((-1.0..-0.1).contains(&end.x), "{end:?}");
    }
}

#[test]
fn a_lopsided_shape_gets_out_of_a_fixed_body() {
    let triangle = Shape::convex_hull([[0.0, 0.0], [10.0, 0.0], [0.0, 10.0]]).unwrap();
    let ell = [[0.0, 0.0], [10.0, 0.0], [10.0, 1.0], [1.0, 1.0], [1.0, 10.0], [0.0, 10.0]];
    let line = |sum: f32| Body::new(Shape::segment([-20.0, sum + 20.0], [sum + 20.0, -20.0]));
    let cases = [
        (triangle.clone(), line(9.5)),
        // The shortest way out takes the triangle's centroid across the line.
        (triangle, line(5.5)),
        (Shape::polygon(ell).unwrap(), block([-5.0, 0.5], [-20.0, 20.0])),
    ];
    for (shape, wall) in cases {
        let mut world = World::new();
        add(&mut world, [Body::new(shape), wall.fixed()]);
        world.insert(ball(6.5, 5.0, 0.5).fixed()).unwrap();
        assert_eq!(world.separate(50).unwrap().deepest, 0.0);
    }
}

#[test]
fn a_circle_deep_in_a_narrow_wedge_works_its_way_out() {
    let mut world = World::new();
    let side = |y: f32| Body::new(Shape::segment([0.0, 0.0], [100.0, y])).fixed();
    let [circle, ..] = add(&mut world, [ball(0.6, 0.07, 1.0), side(20.0), side(-20.0)]);
    assert!(world.separate(400).unwrap().deepest < 0.01);
    let end = position(&world, circle);
    assert!(end.x > 5.0 && end.y.abs() < end.x * 0.2, "{end:?}");
}

#[test]
fn a_lopsided_shape_is_not_pushed_through_a_thin_wall() {
    let ell = [[0.0, 0.0], [4.0, 0.0], [4.0, 0.4], [0.4, 0.4], [0.4, 4.0], [0.0, 4.0]];
    let hammer = [(Shape::circle(1.0), [0.0, 0.0]), (Shape::rectangle([5.0, 0.2]), [2.5, 0.0])];
    let shapes = [
        Shape::convex_hull([[0.0, 0.0], [5.0, 0.0], [0.0, 1.0]]).unwrap(),
        Shape::polygon(ell).unwrap(),
        Shape::compound(hammer).unwrap(),
    ];
    for (shape, turn) in shapes.iter().flat_map(|shape| (0..24).map(move |turn| (shape, turn))) {
        let mut world = World::new();
        let body = Body::new(shape.clone()).rotated(Rotation::from_degrees(turn as f32 * 15.0));
        let wall = Body::new(Shape::segment([6.0, -999.0], [6.0, 999.0])).fixed();
        let bully = block([-90.0, -6.0], [-99.0, 99.0]).priority(1).layers(2).mask(4);
        let [body, bully, _] = add(&mut world, [body.layers(5), bully, wall]);
        for step in 1..9 {
            world.set_position(bully, [step as f32 * 3.0, 0.0]).unwrap();
            world.separate(3).unwrap();
            let is_before = position(&world, body).x <= 6.0 && !is_in_a_wall(&world, body);
            assert!(is_before, "{shape:?} at turn {turn}");
        }
        assert!(world.body(body).unwrap().bounds().max.x > 5.9);
    }
}

#[test]
fn no_push_takes_a_body_of_any_shape_into_a_wall() {
    for seed in 0..24 {
        let mut random = Random(seed);
        let origin =
            [Vec2::ZERO, Vec2::new(-20.3, 7.1), Vec2::new(30_000.0, -9000.0)][seed as usize % 3];
        let mut world = level(World::new(), &mut random, origin);
        populate(&mut world, &mut random, origin, 150);
        for _ in 0..4 {
            assert!(world.separate(3).unwrap().rounds > 0);
            for &body in world.handles() {
                assert!(!is_in_a_wall(&world, body), "seed {seed}: {:?}", world.body(body));
            }
        }
    }
}

#[test]
fn a_round_moves_each_body_by_the_scaled_sum_of_its_contacts() {
    let (mut world, mut random) = (World::new(), Random(8));
    for id in 0..500 {
        let at = random.point(20.0) + Vec2::X * (id as f32 * 1e-3);
        let radius = 0.1 + random.within(1.0).abs();
        world.insert(ball(at.x, at.y, radius).priority(id % 3 / 2)).unwrap();
    }
    world.update().unwrap();
    let before = world.clone();
    world.separate(1).unwrap();
    for body in before.bodies() {
        let (mut sum, mut squares) = (Vec2::ZERO, 0.0);
        for contact in before.contacts_of(body.handle()).unwrap() {
            let rank = before.body(contact.b).unwrap().priority() - body.priority();
            let push = contact.normal * (-contact.depth * (0.5 + 0.5 * rank as f32));
            (sum, squares) = (sum + push, squares + push.dot(push));
        }
        let share = if sum.dot(sum) > squares { squares / sum.dot(sum) } else { 1.0 };
        assert_near(position(&world, body.handle()), body.position() + sum * share);
    }
}

#[test]
fn a_body_in_a_tile_comes_out_as_from_a_fixed_body() {
    for shape in [Shape::circle(3.0), Shape::rectangle([6.0, 6.0])] {
        let (mut tiled, mut walled) = (World::new(), World::new());
        tiled.insert_tile_layer(TileLayer::from_rows([8.0, 8.0], &["###"], []).unwrap(), 1);
        walled.insert(block([0.0, 24.0], [0.0, 8.0]).fixed()).unwrap();
        for mut world in [tiled, walled] {
            let at = |y: f32| Body::new(shape.clone()).at([12.0, y]);
            let [body] = add(&mut world, [at(-1.0)]);
            assert_eq!(world.separate(0).unwrap().deepest, 2.0);
            let mut pressed = world.clone();
            assert_eq!(world.separate(10).unwrap().deepest, 0.0);
            add(&mut pressed, [at(-4.0).priority(1)]);
            pressed.separate(4).unwrap();
            assert_eq!([&world, &pressed].map(|it| position(it, body)), [Vec2::new(12.0, -3.0); 2]);
        }
    }
}

#[test]
fn bodies_stay_within_the_coordinate_limit() {
    let mut random = Random(1);
    for has_walls in [false, true] {
        let mut world = World::new();
        for id in 0..60 {
            let shape = [Shape::circle(300.0), Shape::rectangle([500.0, 400.0])][id % 2].clone();
            let inward = Vec2::new(random.within(900.0).abs(), -random.within(900.0).abs());
            let body =
                Body::new(shape).at(Vec2::new(1e9, -1e9) - inward).rotated(random.rotation());
            world.insert(if has_walls && id % 7 == 0 { body.fixed() } else { body }).unwrap();
        }
        for _ in 0..20 {
            world.separate(1).unwrap();
            let (xs, ys) = world.positions();
            assert!(xs.iter().chain(ys).all(|at| at.abs() <= MAX_COORDINATE));
        }
    }
}
