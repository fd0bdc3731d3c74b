//! Places where movers have stuck, hung or fallen through.

use std::f32::consts::{FRAC_PI_2, PI};

use hitgrid::{
    Aabb, Body, Character, Layers, Mover, QueryFilter, Ray, Response, Rotation, Shape, Side,
    TileFilter, TileKind, TileLayer, Vec2, World,
};

use crate::levels::UP;
use crate::support::{Random, assert_near, each_shape, level, v};

const ALL: QueryFilter = QueryFilter::new();

fn world_of(bodies: impl IntoIterator<Item = Body>) -> World {
    let mut world = World::new();
    bodies.into_iter().for_each(|body| _ = world.insert(body.fixed()).unwrap());
    world
}

/// Where a character ends, and its velocity, after some steps under gravity.
fn walk(
    world: &mut World,
    shape: Shape,
    character: &mut Character,
    from: [f32; 2],
    run: f32,
    steps: usize,
) -> [Vec2; 2] {
    let body = world.insert(Body::new(shape).at(from)).unwrap();
    let step = |[_, velocity]: [Vec2; 2], _| {
        let moved = world
            .move_character(body, character, [run, velocity.y + 0.3], Mover::default())
            .unwrap();
        [moved.position, moved.velocity]
    };
    let end = (0..steps).fold([Vec2::ZERO; 2], step);
    world.remove(body).unwrap();
    end
}

#[test]
fn a_capsule_rests_in_the_dip_of_a_one_way_floor() {
    let floor = [[0.0, 100.0], [32.0, 100.0], [48.0, 113.0], [69.0, 100.0], [300.0, 100.0]];
    let world = world_of([Body::new(Shape::polyline(floor).unwrap()).solid_sides(Side::MinY)]);
    let capsule = Shape::capsule([0.0, -4.0], [0.0, 4.0], 5.0);
    let slide =
        |at, _| world.move_shape(&capsule, at, [0.0, 4.0], Response::Slide, ALL).unwrap().position;
    assert_near((0..200).fold(v(40.0, 70.0), slide), [48.39, 102.88], 0.01);
}

#[test]
fn a_head_in_one_floor_of_a_one_way_body_does_not_drop_the_feet_through_the_next() {
    let floors =
        Shape::polyline([[50.0, -10.0], [-50.0, -10.0], [-50.0, 0.0], [50.0, 0.0]]).unwrap();
    let mut world = world_of([Body::new(floors).solid_sides(Side::MinY)]);
    for shape in each_shape(12.0, 12.0) {
        assert_eq!(
            walk(&mut world, shape, &mut Character::new(UP), [0.0, -6.0], 1.0, 20)[0],
            v(20.0, -6.0)
        );
    }
}

#[test]
fn a_large_capsule_walks_over_a_lip_on_a_slope() {
    let slope = [[-300.0, 300.0], [0.0, 0.0], [0.0, -1.0], [300.0, -301.0], [300.0, 300.0]];
    let mut world = world_of([Body::new(Shape::polygon(slope).unwrap())]);
    for (shape, step_height) in
        each_shape(50.0, 90.0).iter().flat_map(|shape| [(shape, 4.0), (shape, 8.0)])
    {
        let mut character = Character::new(UP).step_height(step_height);
        let [end, _] =
            walk(&mut world, shape.clone(), &mut character, [-100.0, 20.0], 200.0 / 60.0, 60);
        assert!((end.x - 100.0).abs() < 0.01 && character.on_ground(), "{shape:?} at {end:?}");
    }
}

#[test]
fn a_notch_between_a_steep_slope_and_a_wall_is_ground() {
    let notch = Shape::polyline([[-50.0, -100.0], [0.0, 0.0], [0.0, -100.0]]).unwrap();
    let (mut world, mut character) = (world_of([Body::new(notch)]), Character::new(UP));
    let [end, velocity] =
        walk(&mut world, Shape::rectangle([8.0, 12.0]), &mut character, [-20.0, -90.0], 0.0, 100);
    assert_near(end, [-4.0, -22.0], 1e-5);
    assert!(character.on_ground() && velocity == Vec2::ZERO);
}

#[test]
fn a_box_turned_by_a_float_near_a_quarter_turn_makes_no_seam() {
    for angle in [PI, FRAC_PI_2, -FRAC_PI_2, 2.0 * PI, 7.0 * FRAC_PI_2, PI.next_up()] {
        let block = |x| Body::new(Shape::rectangle([16.0, 16.0])).at([x, 8.0]);
        let mut world = world_of([block(8.0), block(24.0).rotated(Rotation::from_radians(angle))]);
        let [end, _] = walk(
            &mut world,
            Shape::rectangle([8.0, 12.0]),
            &mut Character::new(UP),
            [8.0, -6.0],
            1.0,
            20,
        );
        assert_eq!(end, v(28.0, -6.0));
    }
    assert_eq!(Rotation::from_radians(PI), Rotation::from_degrees(180.0));
}

#[test]
fn every_way_to_compute_a_quarter_turn_gives_it_exactly() {
    let mut sum = 0.0;
    for quarters in 1..=24 {
        let (angle, exact) =
            (quarters as f32 * FRAC_PI_2, Rotation::from_degrees(quarters as f32 * 90.0));
        sum += FRAC_PI_2;
        assert_eq!([angle, sum].map(Rotation::from_radians), [exact; 2], "{quarters}");
        assert_eq!(Rotation::from_degrees(angle.to_degrees()), exact, "{quarters}");
        if quarters <= 4 {
            assert_eq!(Rotation::from_direction([angle.cos(), angle.sin()]), Some(exact));
        }
    }
    for degrees in [1.0, 10.0, 30.0, 37.5, 45.0, 89.0] {
        let [part, rest, back] = [degrees, 90.0 - degrees, -degrees].map(Rotation::from_degrees);
        assert_eq!([part.then(rest), part.then(back)], [90.0, 0.0].map(Rotation::from_degrees));
    }
    // A real turn stays, however small.
    assert_eq!(Rotation::IDENTITY.then(Rotation::from_radians(1e-9)).sin(), 1e-9);
    assert_ne!(Rotation::from_radians(PI + 1e-5).sin(), 0.0);
}

#[test]
fn a_ceiling_within_the_step_height_does_not_keep_a_character_off_steps() {
    for shape in crate::support::each_shape(8.0, 12.0) {
        let block =
            |min: [f32; 2], max: [f32; 2]| Body::new(Shape::aabb(hitgrid::Aabb::new(min, max)));
        let mut world = world_of([
            block([-50.0, 0.0], [99.0, 9.0]),
            block([10.0, -3.0], [99.0, 0.0]),
            block([20.0, -6.0], [99.0, -3.0]),
            block([-50.0, -29.0], [99.0, -19.0]),
        ]);
        let feet = shape.at(Vec2::ZERO).unwrap().bounds().max.y;
        let mut character = Character::new(UP).step_height(30.0);
        let [end, _] = walk(&mut world, shape, &mut character, [0.0, -feet], 0.1, 300);
        assert_near(end, [30.0, -6.0 - feet], 0.01);
    }
}

#[test]
fn a_segment_does_not_get_into_the_seam_of_a_mover() {
    let halves =
        Shape::compound([-2.0, 2.0].map(|y| (Shape::rectangle([4.0, 4.0]), [0.0, y]))).unwrap();
    let spikes = [
        Shape::segment([10.0, 0.0], [30.0, 0.0]),
        Shape::polyline([[10.0, 0.0], [20.0, 0.0], [30.0, 0.0]]).unwrap(),
    ];
    for spike in spikes {
        let world = world_of([Body::new(spike)]);
        let slide =
            |at| world.move_shape(&halves, at, [20.0, 0.0], Response::Slide, ALL).unwrap().position;
        assert_eq!([slide(Vec2::ZERO), slide(v(8.0, 0.0))], [v(8.0, 0.0); 2]);
        assert_eq!(
            world.cast_shape(&halves, Vec2::ZERO, [20.0, 0.0], ALL).unwrap().unwrap().t,
            0.4
        );
    }
}

#[test]
fn a_ball_bounces_along_a_corridor_of_its_own_height() {
    let corridor = level(16.0, &["####", "....", "####"]);
    for radius in [8.0, 7.99999] {
        let moved = corridor
            .move_shape(&Shape::circle(radius), [16.0, 24.0], [10.0, 1.0], Response::Bounce(1.0))
            .unwrap();
        assert_near(moved.position, [26.0, 24.0], 1e-4);
        assert_eq!(moved.hits().len(), 2);
    }
}

#[test]
fn a_cast_that_is_flush_with_one_body_and_inside_another_started_inside() {
    let square = Shape::rectangle([2.0, 2.0]);
    for places in [[2.0, -1.0], [-1.0, 2.0]] {
        let world = world_of(places.map(|x| Body::new(square.clone()).at([x, 0.0])));
        assert!(
            world.cast_shape(&square, Vec2::ZERO, [1.0, 0.0], ALL).unwrap().unwrap().started_inside
        );
    }
}

#[test]
fn a_steep_one_way_face_stops_rays_whether_it_is_a_body_or_a_tile() {
    let steep = Shape::polygon([[0.0, 16.0], [4.0, 0.0], [4.0, 16.0]]).unwrap();
    let kind = TileKind::shape(steep.clone()).solid_sides(Side::MinY);
    let mut tiles = World::new();
    tiles.insert_tile_layer(
        TileLayer::from_rows([16.0, 16.0], &["s"], [('s', kind)]).unwrap(),
        Layers::DEFAULT,
    );
    for world in [tiles, world_of([Body::new(steep).solid_sides(Side::MinY)])] {
        assert_eq!(
            world.cast_ray(Ray::new([2.0, -4.0], [0.0, 1.0]), ALL).unwrap().unwrap().t,
            12.0
        );
    }
}

#[test]
fn a_body_deep_in_a_crowd_is_crushed_or_gets_free() {
    let (mut world, random, disc) = (World::new(), &mut Random(1), Shape::circle(0.5));
    let add = |_| {
        world
            .insert(Body::new(disc.clone()).at([(); 2].map(|()| random.between(0.0, 15.0))))
            .unwrap()
    };
    let mut crushed = 0;
    for body in (0..300).map(add).collect::<Vec<_>>() {
        let moved = world.preview_move(body, [0.1, 0.0], Response::Slide).unwrap();
        assert_eq!(world.fits(&disc, moved.position, ALL.ignore(body)).unwrap(), !moved.crushed);
        crushed += usize::from(moved.crushed);
    }
    assert!((1..299).contains(&crushed));
}

#[test]
fn a_long_move_asks_only_about_what_lies_before_its_first_hit() {
    let disc = |index: u32| {
        Body::new(Shape::circle(0.5)).at([(index % 60) as f32 * 2.0, (index / 60) as f32 * 2.0])
    };
    let (world, asked) = (world_of((0..3600).map(disc)), std::cell::Cell::new(0));
    let count = |_| {
        asked.set(asked.get() + 1);
        Response::Stick
    };
    let moved = world.move_shape(
        &Shape::circle(0.5),
        [1.0, 1.0],
        [110.0, 110.0],
        Mover::default().choose(&count),
        ALL,
    );
    assert!(
        moved.unwrap().position.x < 1.3 && asked.get() < 200,
        "{} were asked about",
        asked.get()
    );
}

#[test]
fn a_long_slanted_shape_finds_the_same_tiles_as_a_test_of_each() {
    let rock = TileLayer::from_ids([1.0; 2], 40, &[1u8; 1600], |_| TileKind::full()).unwrap();
    let random = &mut Random(2);
    for round in 0..60 {
        let [a, b, c] = [(); 3].map(|()| v(random.between(0.0, 40.0), random.between(0.0, 40.0)));
        let shapes = [
            Ok(Shape::capsule(a, b, 0.7)),
            Shape::polyline([a, b, c]),
            Shape::convex_hull([a, b, b + c * 0.05]),
        ];
        let shape = shapes[round % 3].clone().unwrap();
        let overlaps = |cell: Aabb| {
            shape.at(Vec2::ZERO).unwrap().overlaps(Shape::aabb(cell).at(Vec2::ZERO).unwrap())
        };
        let mut expected: Vec<_> =
            rock.tiles().filter(|tile| overlaps(rock.cell_bounds(tile.cell))).collect();
        expected.sort();
        assert_eq!(
            Vec::from_iter(rock.query_shape(&shape, Vec2::ZERO, TileFilter::ALL).unwrap()),
            expected
        );
    }
}

#[test]
fn a_ring_of_many_parts_moves_inside_another() {
    let ring = |radius: f32| {
        Shape::polyline(
            (0..=2000).map(|at| Rotation::from_degrees(at as f32 * 0.18).apply([radius, 0.0])),
        )
        .unwrap()
    };
    let (inner, outer) = (ring(90.0), ring(100.0));
    assert!(
        (inner.at(Vec2::ZERO).unwrap().distance(outer.at(Vec2::ZERO).unwrap()).distance - 10.0)
            .abs()
            < 1e-3
    );
    let moved = world_of([Body::new(outer)]).move_shape(
        &inner,
        Vec2::ZERO,
        [30.0, 0.0],
        Response::Stick,
        ALL,
    );
    assert_near(moved.unwrap().position, [10.0, 0.0], 1e-3);
}

#[test]
fn every_shape_steps_onto_a_lip_in_a_one_way_floor() {
    let shapes = [
        Shape::rectangle([8.0, 12.0]),
        Shape::circle(6.0),
        Shape::capsule([0.0, -2.0], [0.0, 2.0], 4.0),
    ];
    for (shape, lip) in shapes.iter().flat_map(|shape| [(shape, 1.0), (shape, 3.5)]) {
        let mut world = World::new();
        let floor = Shape::polyline([[0.0, 0.0], [20.0, 0.0], [20.0, -lip], [90.0, -lip]]).unwrap();
        world.insert(Body::new(floor).solid_sides(Side::MinY).fixed()).unwrap();
        let body = world.insert(Body::new(shape.clone()).at([10.0, -6.0])).unwrap();
        let mut character = Character::new([0.0, -1.0]).step_height(4.0);
        for _ in 0..25 {
            world.move_character(body, &mut character, [2.0, 0.25], Mover::default()).unwrap();
            assert!(character.on_ground(), "{shape:?} at a lip of {lip}");
        }
        let end = world.body(body).unwrap().position();
        assert!((end - Vec2::new(60.0, -6.0 - lip)).length() < 1e-3, "{shape:?} ends at {end:?}");
    }
}
