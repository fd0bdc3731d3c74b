//! Starts and ends, as messages, triggers and lists.

use bevy::ecs::entity_disabling::Disabled;

use crate::support::*;

fn touching() -> (Game, Entity, Entity) {
    let mut game = Game::new();
    let coin = game.spawn([0.0, 0.0], (Collider::circle(1.0), Sensor));
    let player = game.spawn([1.5, 0.0], Collider::circle(1.0));
    assert_eq!(game.step(), (vec![pair(coin, player)], vec![]));
    (game, coin, player)
}

#[test]
fn each_way_of_parting_gives_an_end() {
    let ways: [fn(EntityWorldMut); 11] = [
        |coin| coin.despawn(),
        |mut coin| _ = coin.remove::<Collider>(),
        |mut coin| _ = coin.remove::<Sensor>(),
        |mut coin| _ = coin.clear(),
        |mut coin| _ = coin.insert(ColliderDisabled),
        |mut coin| _ = coin.insert(Disabled),
        |mut coin| _ = coin.insert(CollisionLayers::new(1, 2)),
        |mut coin| _ = coin.insert(Collider::circle(0.5)),
        |mut coin| coin.get_mut::<Transform>().unwrap().translation.x = -0.5,
        |mut coin| coin.get_mut::<Transform>().unwrap().translation.x = f32::NAN,
        |mut coin| coin.get_mut::<Transform>().unwrap().scale = Vec3::ZERO,
    ];
    for (number, part) in ways.into_iter().enumerate() {
        let (mut game, coin, player) = touching();
        part(game.entity(coin));
        assert_eq!(game.step(), (vec![], vec![pair(coin, player)]), "way {number}");
        assert_eq!(game.step(), (vec![], vec![]), "way {number}");
    }
}

#[test]
fn a_collider_that_is_put_back_within_a_step_keeps_its_collisions() {
    let (mut game, coin, _) = touching();
    game.entity(coin).remove::<Collider>();
    sync_colliders(game.0.world_mut());
    assert_eq!(game.at([-0.5, 0.0]), []);
    game.entity(coin).insert(Collider::circle(1.0));
    assert_eq!(game.step(), (vec![], vec![]));

    game.entity(coin).remove::<Collider>();
    game.run(1);
    assert_eq!(game.world().len(), 1);
}

#[test]
fn an_entity_that_loses_its_collider_and_then_its_index_leaves_no_body() {
    let mut game = Game::new();
    let spawn_row = |game: &mut Game| {
        Vec::from_iter((0..1000u16).map(|x| game.spawn([x.into(), 0.0], Collider::circle(0.25))))
    };
    let old = spawn_row(&mut game);
    game.run(1);
    for &entity in &old {
        game.entity(entity).remove::<Collider>();
        game.entity(entity).despawn();
    }
    let new = spawn_row(&mut game);
    assert!(new.iter().any(|new| old.iter().any(|old| old.index() == new.index())));
    game.run(1);
    assert_eq!(game.world().len(), new.len());
}

#[test]
fn a_list_that_is_added_late_has_the_running_collisions() {
    let (mut game, coin, player) = touching();
    game.entity(player).insert(CollidingEntities::default());
    assert_eq!(game.step(), (vec![], vec![]));
    assert!(game.get::<CollidingEntities>(player).iter().eq([&coin]));

    let clone = game.entity(player).clone_and_spawn();
    game.put(clone, [50.0, 0.0]);
    game.run(1);
    assert!(game.get::<CollidingEntities>(clone).is_empty());
}

#[derive(Resource, Default)]
struct Seen(Vec<(&'static str, Entity, Entity)>);

#[test]
fn an_observer_may_despawn_its_entity_and_the_other_still_gets_the_end() {
    let mut game = Game::new();
    game.0.init_resource::<Seen>();
    let coin = game.spawn([0.0, 0.0], (Collider::circle(1.0), Sensor));
    let players = [-1.5, 1.5].map(|x| game.spawn([x, 0.0], Collider::circle(1.0)));
    game.entity(coin).observe(
        |start: On<CollisionStart>, mut seen: ResMut<Seen>, mut commands: Commands| {
            seen.0.push(("taken", start.collider1, start.collider2));
            commands.entity(start.collider1).despawn();
            commands.queue(sync_colliders);
        },
    );
    game.entity(players[1]).observe(|end: On<CollisionEnd>, mut seen: ResMut<Seen>| {
        seen.0.push(("left", end.collider1, end.collider2));
    });
    game.run(2);
    assert_eq!(
        game.0.world().resource::<Seen>().0,
        [("taken", coin, players[0]), ("left", players[1], coin)]
    );
}

#[test]
fn colliders_that_do_not_ask_have_contacts_but_no_events() {
    let mut game = Game::new();
    let [a, b] = [0.0, 1.5].map(|x| game.spawn([x, 0.0], Collider::circle(1.0)));
    assert_eq!(game.step(), (vec![], vec![]));
    let contacts = game
        .ask(move |query| Vec::from_iter(query.contacts(b).map(|c| (c.entity, c.normal, c.depth))));
    assert_eq!(contacts, [(a, Vec2::NEG_X, 0.5)]);
    game.entity(a).insert(CollisionEventsEnabled);
    assert_eq!(game.step(), (vec![pair(a, b)], vec![]));
}

#[test]
fn a_fixed_schedule_steps_by_its_own_clock() {
    let mut game = Game::with(HitgridPlugin::new(FixedPostUpdate));
    game.0.insert_resource(Time::<Fixed>::from_hz(f64::from(RATE) * 4.0));
    let gate = game.spawn([2.0, 0.0], (Collider::rectangle(0.5, 9.0), Sensor));
    let ball = game.spawn([0.0, 0.0], (Collider::circle(0.25), each_frame(4.0, 0.0)));
    assert_eq!(game.step(), (vec![pair(gate, ball)], vec![pair(gate, ball)]));
    assert_eq!(game.position(ball), [4.0, 0.0]);
}
