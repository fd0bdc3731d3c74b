//! Bad data is logged once with its entity, and stops nothing else.

use std::cell::RefCell;

use crate::support::*;

thread_local!(static LINES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

/// The step is an exclusive system, so it runs on the test's own thread.
struct Recorder;

impl log::Log for Recorder {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        LINES.with_borrow_mut(|lines| lines.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

fn recording() -> Game {
    // Only the first test to get here sets it.
    _ = log::set_logger(&Recorder);
    log::set_max_level(log::LevelFilter::Error);
    Game::new()
}

#[test]
fn one_bad_entity_is_named_once_and_the_others_go_on() {
    fn tiles() -> TileCollider {
        TileCollider::from_rows(Vec2::ONE, &["#"], []).unwrap()
    }
    type Spoil = fn(&mut EntityWorldMut) -> ();
    let cases: [(Spoil, &str); 12] = [
        (|e| _ = e.insert(Transform::from_xyz(f32::NAN, 0.0, 0.0)), "not finite"),
        (|e| _ = e.insert(Transform::from_xyz(1e20, 0.0, 0.0)), "beyond the coordinate limit"),
        (|e| _ = e.insert(Transform::from_rotation(Quat::NAN)), "not finite"),
        (|e| _ = e.insert(Transform::from_scale(Vec3::INFINITY)), "not finite"),
        (|e| _ = e.insert(Collider::circle(-1.0)), "radius is negative"),
        (|e| _ = e.insert(each_frame(f32::NAN, 0.0)), "LinearVelocity"),
        (|e| _ = e.insert((Motion::Free, each_frame(f32::NAN, 0.0))), "LinearVelocity"),
        (|e| _ = e.insert(Motion::Bounce(f32::NAN)), "restitution"),
        (|e| _ = e.insert(CharacterController::default().step_height(-1.0)), "step"),
        (|e| _ = e.insert(StaticCollider), "cannot be in a crowd"),
        (|e| _ = e.remove::<Collider>(), "needs a Collider"),
        (
            |e| {
                _ = e.insert((
                    tiles(),
                    Transform::from_xyz(0.0, 50.0, 0.0).with_scale(Vec3::NEG_ONE),
                ))
            },
            "mirrored",
        ),
    ];
    for (is_new, (spoil, cause)) in
        [false, true].into_iter().flat_map(|is_new| cases.map(|case| (is_new, case)))
    {
        let mut game = recording();
        let member = (Collider::circle(4.0), Motion::Crowd, each_frame(1.0, 0.0));
        let bad = game.spawn([0.0, 50.0], member.clone());
        game.run(usize::from(!is_new));
        let good = game.spawn([0.0, 0.0], member);
        let goal = game.spawn([7.5, 0.0], (Collider::circle(1.0), Sensor));
        spoil(&mut game.entity(bad));
        for _ in 0..2 {
            game.run(1);
            game.edit::<Transform>(bad).set_changed();
        }
        assert_eq!(game.step().0, [pair(good, goal)], "{cause}");
        let lines = LINES.take();
        assert!(
            matches!(&lines[..], [line] if line.contains(&format!("{bad} ")) && line.contains(cause)),
            "{cause}: {lines:?}"
        );
    }
}

#[test]
fn a_collider_comes_back_when_its_data_is_mended() {
    let mut game = recording();
    let parent = game.spawn([f32::NAN, 0.0], ());
    let child = game.spawn([0.0, 0.0], (Collider::circle(1.0), ChildOf(parent)));
    for _ in 0..2 {
        game.put(parent, [f32::NAN, 0.0]);
        game.run(2);
        assert_eq!((game.at([0.0, 0.0]), LINES.take().len()), (vec![], 1));
        game.put(parent, [0.0, 0.0]);
        game.run(1);
        assert_eq!(game.at([0.0, 0.0]), [child]);
    }
}

#[test]
fn a_nan_in_z_and_a_scale_of_zero_are_no_mistakes() {
    let mut game = recording();
    let [ball, map] = [
        game.spawn([0.0, 0.0], Collider::circle(1.0)),
        game.spawn([5.0, 0.0], TileCollider::from_rows(Vec2::ONE, &["#"], []).unwrap()),
    ];
    game.edit::<Transform>(ball).translation.z = f32::NAN;
    game.edit::<Transform>(map).scale = Vec3::ZERO;
    game.run(1);
    game.edit::<Transform>(map).scale = Vec3::ONE;
    game.run(1);
    assert_eq!(
        (game.at([0.0, 0.0]), game.at([5.5, 0.5]), LINES.take()),
        (vec![ball], vec![map], vec![])
    );
}

#[test]
fn a_cycle_of_parents_does_not_hang() {
    let mut game = recording();
    let a = game
        .spawn([0.0, 0.0], (Collider::circle(1.0), Motion::Slide, each_frame(1.0, 0.0), Teleport));
    let b = game.spawn([0.0, 0.0], ChildOf(a));
    game.entity(a).insert(ChildOf(b));
    sync_colliders(game.0.world_mut());
    assert!(LINES.take()[0].contains("cycle"));
}

#[test]
fn a_bad_ray_finds_nothing_and_spares_the_rest_of_its_batch() {
    let mut game = recording();
    let rock = game.spawn([5.0, 0.0], Collider::circle(1.0));
    game.run(1);
    let rays = [Vec2::NAN, Vec2::ZERO].map(|origin| (Ray2d::new(origin, Dir2::X), 9.0));
    let hits = game.ask(move |query| query.cast_rays(rays, &default()));
    assert_eq!(
        Vec::from_iter(hits.iter().map(|hit| hit.map(|hit| hit.entity))),
        [None, Some(rock)]
    );
    assert!(matches!(&LINES.take()[..], [line] if line.contains("cast_ray")));
}

#[test]
fn a_step_with_too_many_pairs_repeats_no_event_and_the_next_catches_up() {
    let mut game = recording();
    game.0.world_mut().resource_mut::<CollisionWorld>().set_pair_limit(100);
    let [a, b] = [0.0, 1.0].map(|x| game.spawn([x, 0.0], (Collider::circle(1.0), Sensor)));
    assert_eq!(game.step().0, [pair(a, b)]);
    let pile = [(); 100].map(|()| game.spawn([50.0, 0.0], Collider::circle(1.0)));
    game.entity(a).despawn();
    assert_eq!([game.step(), game.step()], [(vec![], vec![]), (vec![], vec![])]);
    assert_eq!(LINES.take().len(), 1);
    pile.into_iter().for_each(|entity| game.entity(entity).despawn());
    assert_eq!(game.step(), (vec![], vec![pair(a, b)]));
}
