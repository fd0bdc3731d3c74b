//! Options that contradict each other, and builder methods that are called twice.

use hitgrid::{Body, Character, Error, Fault, Overlaps, Response, Shape, Target, Vec2, World};

use crate::{ALL, add, ball, position};

fn crate_at_ten() -> Body {
    Body::new(Shape::rectangle([4.0, 4.0])).at([10.0, 0.0]).pushable()
}

#[test]
fn a_fixed_body_is_never_pushed() {
    let moves: [fn(&mut World, hitgrid::BodyHandle); 3] = [
        |world, body| _ = world.move_body(body, [20.0, 0.0], Response::Slide).unwrap(),
        |world, body| world.move_crowd(&[body], &[200.0], &[0.0]).unwrap(),
        |world, body| {
            let character = &mut Character::new([0.0, -1.0]).push_up_slopes(true);
            world.move_character(body, character, [20.0, 0.0], Response::Slide).unwrap();
        },
    ];
    for go in moves {
        let mut world = World::new();
        let [mover, frozen] = add(&mut world, [ball(0.0, 0.0, 1.0), crate_at_ten()]);
        world.set_fixed(frozen, true).unwrap();
        go(&mut world, mover);
        assert_eq!([mover, frozen].map(|body| position(&world, body).x), [7.0, 10.0]);
    }
}

#[test]
fn a_mover_that_blocks_nothing_pushes_nothing() {
    for ghost in [ball(0.0, 0.0, 1.0).sensor(), ball(0.0, 0.0, 1.0).disabled()] {
        let mut world = World::new();
        let [ghost, parcel] = add(&mut world, [ghost, crate_at_ten()]);
        world.move_body(ghost, [20.0, 0.0], Response::Slide).unwrap();
        assert_eq!([ghost, parcel].map(|body| position(&world, body).x), [7.0, 10.0]);
    }
}

#[test]
fn setting_an_option_of_the_sweep_makes_a_body_fast_as_the_builder_does() {
    let mut world = World::new();
    let bodies = add(&mut world, [(); 4].map(|()| ball(0.0, 0.0, 1.0)));
    world.body_mut(bodies[0]).unwrap().set_stops_at_solids(true);
    world.body_mut(bodies[1]).unwrap().set_swept_along_moves(true);
    world.body_mut(bodies[2]).unwrap().set_swept_with_rotation(true).set_stops_at_solids(false);
    world.body_mut(bodies[3]).unwrap().set_stops_at_solids(false);
    assert_eq!(bodies.map(|body| world.body(body).unwrap().is_fast()), [true, true, true, false]);
}

#[test]
fn a_filter_skips_all_that_it_was_told_to_or_is_refused() {
    let mut world = World::new();
    let bodies = add(&mut world, [(); 33].map(|()| ball(0.0, 0.0, 1.0)));
    let filter = bodies[..32].iter().fold(ALL, |filter, &body| filter.ignore(body));
    assert_eq!(world.query_point(Vec2::ZERO, filter).unwrap()[..], [Target::Body(bodies[32])]);
    let error = world.query_point(Vec2::ZERO, filter.ignore(bodies[32])).unwrap_err();
    assert!(matches!(error, Error::InvalidArgument { fault: Fault::TooMany(_, 32), .. }));

    let [not_first, not_second] = [0, 1].map(|at| move |target| target != Target::Body(bodies[at]));
    let [not_third, not_fourth] =
        [2, 3].map(|at| move |_, target| target != Target::Body(bodies[at]));
    let filter = ALL.predicate(&not_first).predicate(&not_second);
    let (filter, mut found) =
        (filter.batch_predicate(&not_third).batch_predicate(&not_fourth), Overlaps::new());
    world.query_points(&[Vec2::ZERO; 40], filter, &mut found).unwrap();
    assert!(found.bodies.iter().all(|list| list == &bodies[4..]));
}
