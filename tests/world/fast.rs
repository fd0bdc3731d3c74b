//! Bodies that are swept between updates.

use hitgrid::EventKind::{Began, Ended};
use hitgrid::{Error, Shape, Target, World};

use crate::events::events;
use crate::{ALL, add, assert_near, ball, block, worlds};

#[test]
fn two_bodies_that_cross_between_updates_meet() {
    for (mut world, both) in worlds().flat_map(|world| [(world.clone(), false), (world, true)]) {
        let [a, b] = add(&mut world, [ball(0.0, 0.0, 1.0).fast(), ball(30.0, -40.0, 1.5)]);
        world.body_mut(b).unwrap().set_fast(both);
        let cast = world.cast_shape(&Shape::circle(1.0), [0.0, 0.0], [60.0, 0.0], ALL.ignore(a));
        assert_eq!(cast, Ok(None));
        world.set_positions(&[60.0, 30.0], &[0.0, 40.0]).unwrap();
        world.update().unwrap();

        assert_eq!((world.contacts().len(), world.impacts().len()), (0, 1 + usize::from(both)));
        let impact = world.impacts()[0];
        assert_eq!((impact.body, impact.hit.target), (a, Target::Body(b)));
        assert!((impact.hit.t - 0.475).abs() < 1e-6);
        assert_near(impact.position, [28.5, 0.0]);
        assert_near(impact.hit.normal, [-0.6, 0.8]);
        assert_near(impact.hit.point, [29.1, -0.8]);
        if both {
            assert_near(world.impacts()[1].position, [30.0, -2.0]);
            assert_near(world.impacts()[1].hit.normal, [0.6, -0.8]);
        }
        world.update().unwrap();
        assert_eq!(world.impacts(), []);
    }
}

#[test]
fn a_bullet_reports_what_it_passed_in_order_and_sets_off_sensors() {
    let mut world = World::new();
    let pane = |x: f32| block([x, x + 0.1], [-5.0, 5.0]);
    let panes = [pane(51.0).fixed(), pane(26.0).fixed().sensor(), pane(76.0), pane(11.0).layers(2)];
    let [wall, trigger, door, _] = add(&mut world, panes);
    let [bullet] = add(&mut world, [ball(0.0, 0.0, 1.0).fast().mask(1)]);
    world.set_position(bullet, [100.0, 0.0]).unwrap();
    assert_eq!(events(&mut world), [(Began, bullet, trigger), (Ended, bullet, trigger)]);
    let met =
        world.impacts().iter().map(|impact| (impact.hit.target.body().unwrap(), impact.hit.t));
    assert_eq!(Vec::from_iter(met), [(trigger, 0.25), (wall, 0.5), (door, 0.75)]);
    assert_eq!(events(&mut world), []);
}

#[test]
fn a_fast_body_that_ends_touching_or_inside_has_the_events_of_any_other() {
    let mut world = World::new();
    let [bullet, zone] =
        add(&mut world, [ball(0.0, 0.0, 1.0).fast(), block([9.0, 20.0], [-5.0, 5.0]).sensor()]);
    for (x, expected) in [(8.0, None), (15.0, Some(Began)), (16.0, None), (40.0, Some(Ended))] {
        world.set_position(bullet, [x, 0.0]).unwrap();
        assert_eq!(events(&mut world), Vec::from_iter(expected.map(|kind| (kind, bullet, zone))));
    }
}

#[test]
fn a_teleport_is_not_swept_but_the_move_after_it_is() {
    let mut world = World::new();
    let [bullet, _] = add(&mut world, [ball(0.0, 0.0, 1.0).fast(), ball(50.0, 0.0, 1.0).fixed()]);
    world.teleport(bullet, [100.0, 0.0]).unwrap();
    world.update().unwrap();
    assert_eq!(world.impacts(), []);
    world.teleport(bullet, [40.0, 0.0]).unwrap();
    world.set_position(bullet, [56.0, 0.0]).unwrap();
    world.update().unwrap();
    assert_eq!(world.impacts()[0].hit.t, 0.5);
}

#[test]
fn sweeps_keep_to_the_pair_limit() {
    let mut world = World::new();
    world.set_pair_limit(100);
    let ys = Vec::from_iter((0..20).map(|i| i as f32 * 3.0));
    world.insert_many(&Vec::from_iter(ys.iter().map(|&y| ball(0.0, y, 1.0).fast()))).unwrap();
    world.set_positions(&[0.0; 20], &Vec::from_iter(ys.into_iter().rev())).unwrap();
    assert!(matches!(world.update(), Err(Error::TooManyPairs { limit: 100, .. })));
    world.set_pair_limit(380);
    world.update().unwrap();
    assert_eq!(world.impacts().len(), 380);
}
