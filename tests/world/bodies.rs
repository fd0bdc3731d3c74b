//! Handles, columns and refusals.

use hitgrid::{Body, BodyIndex, Culprit, Error, Layers, Rotation, Shape, Side, Target, World};

use crate::{ALL, add, area, ball, block, bodies_in, pairs, position, worlds};

#[test]
fn a_nan_box_is_refused_and_changes_nothing() {
    for mut world in worlds() {
        let mut boxes = Vec::new();
        for i in 0..12 {
            let left = 3.0 * i as f32;
            boxes.push(world.insert(block([left, left + 4.0], [0.0, 1.0])).unwrap());
            if i == 4 {
                let error = world.insert(block([f32::NAN, 1.0], [0.0, 1.0])).unwrap_err();
                assert_eq!(error.to_string(), "the new body: min_x is not a finite number");
            }
        }
        let error = world.set_position(boxes[2], [f32::NAN, 0.0]).unwrap_err();
        assert!(
            matches!(error, Error::InvalidBody { body, .. } if body == Culprit::Handle(boxes[2]))
        );
        assert_eq!(pairs(&mut world), Vec::from_iter(boxes.windows(2).map(|b| (b[0], b[1]))));
    }
}

#[test]
fn bodies_can_be_removed_while_walking_a_query() {
    for (mut world, fixed) in worlds().flat_map(|world| [(world.clone(), false), (world, true)]) {
        let edges = |i: usize| area([10.0 * i as f32, 10.0 * i as f32 + 4.0], [0.0, 4.0]);
        let coins = [0, 1, 2, 3, 4, 5].map(|i| Body::new(Shape::aabb(edges(i))).sensor());
        let coins = add(&mut world, coins.map(|coin| if fixed { coin.fixed() } else { coin }));
        let (strip, mut seen) = (area([0.0, 40.0], [1.0, 3.0]), Vec::new());
        for coin in world.query_box(strip, ALL).unwrap().filter_map(Target::body) {
            world.remove(coin).unwrap();
            seen.push(coin);
        }
        assert_eq!(seen, coins[..4]);
        assert_eq!(bodies_in(&world, strip), []);
        for i in [4, 5] {
            assert_eq!(world.body(coins[i]).unwrap().bounds(), edges(i));
            assert_eq!(bodies_in(&world, edges(i)), [coins[i]]);
        }
    }
}

#[test]
fn a_stale_handle_never_reaches_the_body_that_took_its_slot() {
    for mut world in worlds() {
        let old = world.insert(block([0.0, 1.0], [0.0, 1.0])).unwrap();
        world.remove(old).unwrap();
        let new = world.insert(block([50.0, 51.0], [0.0, 1.0])).unwrap();
        assert_ne!(old, new);
        assert_eq!(world.body(old).unwrap_err(), Error::NoSuchBody(old));
        assert_eq!(world.set_position(old, [9.0, 9.0]), Err(Error::NoSuchBody(old)));
        assert_eq!(world.remove(old), Err(Error::NoSuchBody(old)));
        assert_eq!(world.body(new).unwrap().bounds(), area([50.0, 51.0], [0.0, 1.0]));
        assert_eq!((world.len(), world.contains(old), world.contains(new)), (1, false, true));
    }
}

#[test]
fn a_body_reads_back_and_comes_out_as_it_went_in() {
    let turn = Rotation::from_degrees(30.0);
    let plain =
        ball(1.0, 2.0, 3.0).rotated(turn).layers(6).mask(5).priority(-4).user_data(u64::MAX);
    let body = plain.solid_sides(Side::MinY).sensor().events().fast().pushable().disabled();
    let mut world = World::new();
    let handle = world.insert(body.clone().fixed()).unwrap();
    let read = world.body(handle).unwrap();
    assert_eq!((read.layers(), read.mask()), (Layers::from(6), Layers::from(5)));
    assert_eq!((read.priority(), read.user_data(), read.rotation()), (-4, u64::MAX, turn));
    assert!(read.is_sensor() && read.has_events() && read.is_fast() && read.is_pushable());
    assert!(read.is_fixed() && !read.is_enabled());
    assert_eq!(world.remove(handle), Ok(body.fixed()));
    assert!(world.is_empty());
}

#[test]
fn columns_stay_dense_and_leave_out_fixed_bodies() {
    let mut world = World::new();
    let bodies = [0.0, 1.0, 2.0, 3.0].map(|x| ball(x, -x, 0.1));
    let [a, b, c, d] = world.insert_many(&bodies).unwrap()[..] else { panic!() };
    let [wall] = add(&mut world, [ball(9.0, 9.0, 1.0).fixed()]);
    world.body_mut(c).unwrap().set_enabled(false);
    world.remove_many(&[a, a]).unwrap();
    assert_eq!(world.handles(), [d, b, c]);
    assert_eq!([a, b, d, wall].map(|body| world.index_of(body)), [None, Some(1), Some(0), None]);
    assert_eq!(world.positions(), (&[3.0, 1.0, 2.0][..], &[-3.0, -1.0, -2.0][..]));
    world.set_positions(&[5.0, 6.0, 7.0], &[0.0; 3]).unwrap();
    assert_eq!([d, b, c].map(|body| position(&world, body).x), [5.0, 6.0, 7.0]);
}

#[test]
fn a_refused_bulk_call_names_the_culprit() {
    let mut world = World::new();
    let error = world.insert_many(&[ball(0.0, 0.0, 1.0), ball(0.0, 0.0, -1.0)]).unwrap_err();
    let second = Culprit::Index(BodyIndex::new(1));
    assert!(matches!(error, Error::InvalidBody { body, .. } if body == second));
    assert!(world.is_empty());

    let [_, b] = add(&mut world, [ball(0.0, 0.0, 1.0), ball(0.0, 0.0, 1.0)]);
    let error = world.set_positions(&[1.0, 1.0], &[1.0, f32::NAN]).unwrap_err();
    assert_eq!(error.to_string(), format!("body {b}: y is not a finite number"));
    let error = world.set_positions(&[1.0, 1.0], &[1.0]).unwrap_err();
    assert_eq!(error.to_string(), "ys has 1 values for 2 bodies");
    assert_eq!(world.positions().0, [0.0; 2]);
}

#[test]
fn retain_sees_each_body_once() {
    let mut world = World::new();
    for id in 0..40 {
        let body = ball(id as f32, 0.0, 0.7).user_data(id);
        world.insert(if id % 4 == 0 { body.fixed() } else { body }).unwrap();
    }
    let before = pairs(&mut world);
    let mut seen = Vec::new();
    world.retain(|body| {
        seen.push(body.user_data());
        body.user_data() % 3 == 0
    });
    seen.sort();
    assert_eq!(seen, Vec::from_iter(0..40));
    assert!(world.bodies().all(|body| body.user_data() % 3 == 0));
    assert_eq!((world.len(), world.contacts().len()), (14, before.len()));
    assert_eq!(pairs(&mut world), []);
}
