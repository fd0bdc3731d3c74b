//! What an entity system needs: user data in results, switching bodies, and moving subsets.

use hitgrid::{Body, BodyContact, BodyHandle, Error, EventKind, Ray, Shape, Vec2, World};

use crate::counting::BYTES;
use crate::long_run::Random;
use crate::{ALL, add, area, ball, block, bodies_in, on_threads, pairs, position};

#[test]
fn every_result_gives_the_user_data_of_its_bodies() {
    let mut world = World::new();
    let [bullet, ..] = add(
        &mut world,
        [
            ball(0.0, 0.0, 1.0).fast().events().user_data(1),
            ball(11.0, 0.0, 1.0).user_data(2),
            block([9.0, 10.0], [0.5, 2.0]).fixed().user_data(3),
        ],
    );
    world.set_position(bullet, [10.0, 0.0]).unwrap();
    world.update().unwrap();
    world.body_mut(bullet).unwrap().set_user_data(9);

    let mut contacts: Vec<_> = world.contacts().map(|c| [c.user_data_a, c.user_data_b]).collect();
    contacts.sort_unstable();
    assert_eq!(contacts, [[1, 2], [1, 3]]);
    let of_other = world.contacts_of(world.handles()[1]).unwrap().next().unwrap();
    assert_eq!([of_other.user_data_a, of_other.user_data_b], [2, 1]);
    assert!(world.events().iter().map(|e| [e.user_data_a, e.user_data_b]).eq(contacts));
    assert!(world.impacts().iter().map(|i| [i.user_data, i.hit.user_data]).eq([[1, 3], [1, 2]]));

    let hit = world.cast_ray(Ray::new([20.0, 0.0], [-1.0, 0.0]), ALL).unwrap().unwrap();
    assert_eq!(hit.user_data, 2);
    assert!(world.nearest([20.0, 0.0], 3, ALL).unwrap().map(|near| near.user_data).eq([2, 9, 3]));
    let near = world.pairs_within(0.01, ALL).unwrap()[0];
    assert_eq!([near.user_data_a, near.user_data_b], [9, 2]);
}

#[test]
fn the_last_event_of_a_removed_body_gives_its_user_data() {
    let mut world = World::new();
    let [body, _] = add(
        &mut world,
        [ball(0.0, 0.0, 1.0).user_data(42), ball(1.0, 0.0, 1.0).sensor().user_data(7)],
    );
    world.update().unwrap();
    world.remove(body).unwrap();
    // Its slot is used again, and left again, before the update.
    let passing = world.insert(ball(50.0, 0.0, 1.0).user_data(5)).unwrap();
    world.remove(passing).unwrap();
    for mut world in [world.clone(), world] {
        world.update().unwrap();
        let [event] = world.events() else { panic!("{:?}", world.events()) };
        assert_eq!((event.kind, event.user_data_a, event.user_data_b), (EventKind::Ended, 42, 7));
    }
}

#[test]
fn switched_bodies_keep_their_handles_and_pair_as_what_they_are_now() {
    let (mut world, mut random) = (World::new(), Random(4));
    let mut bodies = Vec::new();
    for _ in 0..300 {
        let body = Body::new(random.shape()).at([random.within(25.0), random.within(25.0)]);
        let fixed = random.below(2) == 0;
        bodies.push((world.insert(if fixed { body.fixed() } else { body }).unwrap(), fixed));
    }
    for _ in 0..12 {
        for _ in 0..40 {
            let at = random.below(bodies.len());
            bodies[at].1 = random.below(2) == 0;
            world.set_fixed(bodies[at].0, bodies[at].1).unwrap();
        }
        world.remove(bodies.swap_remove(random.below(bodies.len())).0).unwrap();
        bodies.sort_unstable();

        let placed = |handle| world.body(handle).unwrap().placed();
        let mut expected = Vec::new();
        for (at, &(a, fixed)) in bodies.iter().enumerate() {
            assert_eq!(world.body(a).unwrap().is_fixed(), fixed);
            assert_eq!(world.index_of(a).map(|row| world.handles()[row]), (!fixed).then_some(a));
            for &(b, _) in bodies[at + 1..].iter().filter(|other| !(fixed && other.1)) {
                expected.extend(placed(a).contact(placed(b)).map(|found| (a, b, found.normal)));
            }
        }
        world.update().unwrap();
        let mut found: Vec<_> = world.contacts().map(|c| (c.a, c.b, c.normal)).collect();
        found.sort_by_key(|&(a, b, _)| (a, b));
        assert!(!found.is_empty() && found == expected);
    }
}

#[test]
fn a_contact_goes_on_through_a_switch_unless_both_bodies_are_fixed() {
    let mut world = World::new();
    let [a, b] = add(&mut world, [ball(0.0, 0.0, 1.0).events(), ball(1.0, 0.0, 1.0)]);
    world.update().unwrap();
    world.set_fixed(a, true).unwrap();
    assert_eq!(
        world.contacts().map(|contact| (contact.a, contact.b)).collect::<Vec<_>>(),
        [(a, b)]
    );
    assert_eq!((pairs(&mut world), world.events()), (vec![(a, b)], &[][..]));
    world.separate(4).unwrap();
    assert_eq!([position(&world, a).x, position(&world, b).x], [0.0, 2.0]);
    world.set_position(b, [1.0, 0.0]).unwrap();
    world.set_fixed(b, true).unwrap();
    assert_eq!((pairs(&mut world), world.events()[0].kind), (vec![], EventKind::Ended));
}

#[test]
fn moving_a_subset_is_moving_its_bodies_one_by_one() {
    let (mut world, mut random) = (World::new(), Random(2));
    let handles: Vec<BodyHandle> = (0..200)
        .map(|at| {
            let body = ball(random.within(20.0), random.within(20.0), 1.0).fast();
            world.insert(if at % 3 == 0 { body.fixed() } else { body }).unwrap()
        })
        .collect();
    let mut twin = world.clone();
    for (count, teleports) in [(3, false), (3, true), (150, false), (150, true)] {
        let some: Vec<_> = (0..count).map(|_| handles[random.below(200)]).collect();
        let [xs, ys] =
            [(); 2].map(|()| (0..count).map(|_| random.within(20.0)).collect::<Vec<_>>());
        let all = if teleports { World::teleport_many } else { World::set_positions_of };
        let one: fn(&mut World, BodyHandle, Vec2) -> Result<(), Error> =
            if teleports { World::teleport } else { World::set_position };
        all(&mut world, &some, &xs, &ys).unwrap();
        (0..count).for_each(|at| one(&mut twin, some[at], Vec2::new(xs[at], ys[at])).unwrap());
        assert!(world.contacts().eq(twin.contacts()));
        let seen = area([-9.0, 9.0], [-9.0, 9.0]);
        assert_eq!(bodies_in(&world, seen), bodies_in(&twin, seen));
        assert_eq!(world.state_hash(), twin.state_hash());
        assert_eq!(pairs(&mut world), pairs(&mut twin));
        assert_eq!(world.impacts().is_empty(), teleports);
    }
}

#[test]
fn a_refused_subset_moves_nobody() {
    let mut world = World::new();
    let [a, b, gone] = add(&mut world, [(); 3].map(|()| ball(0.0, 0.0, 1.0)));
    world.remove(gone).unwrap();
    let before = world.state_hash();
    assert_eq!(world.teleport_many(&[a, gone], &[1.0; 2], &[1.0; 2]), Err(Error::NoSuchBody(gone)));
    let error = world.set_positions_of(&[a, b], &[1.0, f32::NAN], &[1.0; 2]).unwrap_err();
    assert!(error.to_string().starts_with(&format!("body {b}")), "{error}");
    let error = world.set_positions_of(&[a, b], &[1.0; 2], &[1.0]).unwrap_err();
    assert_eq!(error.to_string(), "ys has 1 values for 2 bodies");
    assert_eq!(world.state_hash(), before);
}

fn scattered(count: usize, fixed: bool) -> (World, Vec<BodyHandle>) {
    let (mut world, mut random) = (World::new(), Random(6));
    let half_side = (count as f32).sqrt();
    let bodies = (0..count).map(|_| {
        let body = Body::new(Shape::circle(1.0)).at([(); 2].map(|()| random.within(half_side)));
        world.insert(if fixed { body.fixed() } else { body }).unwrap()
    });
    let handles = bodies.collect();
    (world, handles)
}

#[test]
fn contacts_go_into_a_buffer_on_any_number_of_threads() {
    let (mut world, _) = scattered(10_000, false);
    world.update().unwrap();
    let mut buffer: Vec<BodyContact> = world.contacts().take(3).collect();
    for threads in [1, 3] {
        on_threads(threads, || world.contacts_into(&mut buffer));
        assert!(buffer.len() > 10_000 && world.contacts().eq(buffer.iter().copied()));
    }
}

#[test]
fn changing_a_fixed_body_after_a_snapshot_copies_few_others() {
    let empty = BYTES.get();
    let (mut world, handles) = scattered(200_000, true);
    let (door, far_away) = (handles[777], area([990.0, 1010.0], [-1.0, 1.0]));
    assert_eq!(bodies_in(&world, far_away), []);
    let (snapshot, hash, before) = (world.clone(), world.state_hash(), BYTES.get());
    world.set_position(door, [1000.0, 0.0]).unwrap();
    world.body_mut(handles[5]).unwrap().set_enabled(false);
    world.remove(handles[9000]).unwrap();
    assert_eq!(bodies_in(&world, far_away), [door]);
    let (copied, whole) = (BYTES.get() - before, before - empty);
    assert!(copied < whole / 30, "{copied} bytes of {whole}");
    assert_eq!((bodies_in(&snapshot, far_away), snapshot.state_hash()), (vec![], hash));
    assert!(snapshot.contains(handles[9000]));
}

#[test]
fn a_call_gives_back_the_memory_of_removed_bodies() {
    for fixed in [false, true] {
        on_threads(1, || {
            let empty = BYTES.get();
            let (mut world, handles) = scattered(50_000, fixed);
            let everywhere = area([-999.0, 999.0], [-999.0, 999.0]);
            world.update().unwrap();
            assert_eq!(bodies_in(&world, everywhere).len(), 50_000);
            world.remove_many(&handles[100..]).unwrap();
            let (gone, hash) = (handles[49_999], {
                world.update().unwrap();
                world.state_hash()
            });
            drop(handles);
            world.shrink_to_fit();
            assert!(BYTES.get() - empty < 50_000 * 14, "{} bytes", BYTES.get() - empty);
            assert_eq!((world.state_hash(), bodies_in(&world, everywhere).len()), (hash, 100));
            assert!(!world.contains(gone));
        });
    }
}
