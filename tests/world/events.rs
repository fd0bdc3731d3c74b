//! Contacts that begin and end.

use hitgrid::EventKind::{Began, Ended};
use hitgrid::{BodyHandle, EventKind, World};

use crate::{add, ball, block, worlds};

/// Updates, and lists the events.
pub fn events(world: &mut World) -> Vec<(EventKind, BodyHandle, BodyHandle)> {
    world.update().unwrap();
    world.events().iter().map(|event| (event.kind, event.a, event.b)).collect()
}

#[test]
fn a_contact_ends_even_if_its_body_is_removed_at_once() {
    for mut world in worlds() {
        let square = |left: f32| block([left, left + 4.0], [0.0, 4.0]).events();
        let [a, b] = add(&mut world, [square(0.0), square(3.0)]);
        assert_eq!(events(&mut world), [(Began, a, b)]);

        world.remove(b).unwrap();
        let [c] = add(&mut world, [square(3.0)]);
        assert_eq!(world.contacts_of(c).unwrap().count(), 0);
        assert_eq!(events(&mut world), [(Ended, a, b), (Began, a, c)]);

        let [d] = add(&mut world, [square(0.0)]);
        world.remove(d).unwrap();
        assert_eq!(events(&mut world), []);

        world.set_position(c, [1.0, 0.0]).unwrap();
        assert_eq!(events(&mut world), [(Ended, a, c)]);
    }
}

#[test]
fn only_sensors_and_those_who_ask_get_events() {
    let mut world = World::new();
    let (quiet, far) = (ball(0.0, 0.0, 1.0), ball(9.0, 0.0, 1.0));
    let [_, _, walker, coin] =
        add(&mut world, [quiet.clone(), quiet, far.clone(), far.fixed().sensor()]);
    assert_eq!(events(&mut world), [(Began, walker, coin)]);
    assert_eq!(world.contacts().filter(|contact| contact.sensor).count(), 1);
    assert_eq!(world.contacts().len(), 2);
    assert_eq!(world.events()[0].other(coin), Some(walker));
}

#[test]
fn every_way_of_leaving_ends_a_contact() {
    let ways: [fn(&mut World, BodyHandle); 5] = [
        |world, body| _ = world.body_mut(body).unwrap().set_enabled(false),
        |world, body| _ = world.body_mut(body).unwrap().set_mask(2),
        |world, body| _ = world.body_mut(body).unwrap().set_sensor(false),
        |world, body| world.teleport(body, [9.0, 9.0]).unwrap(),
        |world, _| world.retain(|_| false),
    ];
    for leave in ways {
        for sensor in [ball(0.0, 0.0, 1.0).sensor(), ball(0.0, 0.0, 1.0).sensor().fixed()] {
            let mut world = World::new();
            let [a, b] = add(&mut world, [ball(1.0, 0.0, 1.0), sensor]);
            assert_eq!(events(&mut world), [(Began, a, b)]);
            leave(&mut world, b);
            assert_eq!(events(&mut world), [(Ended, a, b)]);
            assert_eq!(events(&mut world), []);
        }
    }
}
