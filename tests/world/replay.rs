//! The same calls give the same bits: anywhere, and again after a rollback.

use hitgrid::{
    BodyHandle, Layers, Rotation, Shape, Side, SimdLevel, Strategy, TileLayer, TileLayerId, World,
};

use crate::long_run::{Game, PINNED_HASH, run};
use crate::{ALL, add, ball, on_threads};

#[test]
fn a_long_run_has_one_hash_at_every_simd_level_and_thread_count() {
    for simd in SimdLevel::available() {
        for threads in [1, 2, 8] {
            let hash = on_threads(threads, || run(Strategy::Auto, simd));
            assert_eq!(hash, PINNED_HASH, "{hash:#018x} with {simd} on {threads} threads");
        }
    }
}

#[test]
fn a_long_run_has_one_hash_for_every_strategy() {
    for &strategy in Strategy::ALL.iter().filter(|&&strategy| strategy != Strategy::Auto) {
        assert_eq!(run(strategy, SimdLevel::best()), PINNED_HASH, "{strategy}");
    }
}

#[test]
fn a_rollback_replays_bit_for_bit_and_in_the_same_order() {
    let play = |game: &mut Game| {
        let frames = (100..110).map(|frame| {
            game.step(frame);
            (game.hash, game.world.contacts().collect::<Vec<_>>())
        });
        frames.collect::<Vec<_>>()
    };
    let mut game = Game::new(World::new());
    (60..80).for_each(|frame| game.step(frame));
    let (snapshot, hash) = (game.clone(), game.world.state_hash());
    assert!(snapshot.world.contacts().eq(game.world.contacts()));
    assert_eq!(snapshot.world.events(), game.world.events());
    let first = play(&mut game);
    assert_eq!(snapshot.world.state_hash(), hash, "the snapshot is not touched");

    assert_eq!(play(&mut snapshot.clone()), first);
    game.world.clone_from(&snapshot.world);
    (game.random, game.hash) = (snapshot.random, snapshot.hash);
    assert_eq!(game.world.state_hash(), hash);
    assert_eq!(play(&mut game), first);
}

#[test]
fn a_rollback_forgets_the_layers_of_the_abandoned_future() {
    let mut world = World::new();
    let [a, _] = add(&mut world, [ball(0.0, 0.0, 1.0), ball(1.0, 0.0, 1.0)]);
    world.update().unwrap();
    let snapshot = world.clone();
    world.body_mut(a).unwrap().set_mask(Layers::NONE);
    assert!(crate::pairs(&mut world).is_empty());
    world.clone_from(&snapshot);
    assert_eq!(crate::pairs(&mut world).len(), 1);
}

#[test]
fn the_state_hash_sees_every_change_and_no_query_or_setting() {
    type Change = fn(&mut World, BodyHandle, TileLayerId);
    let changes: [Change; 17] = [
        |w, b, _| w.set_position(b, [0.5, 0.0]).unwrap(),
        |w, b, _| w.teleport(b, [0.5, 0.0]).unwrap(),
        |w, b, _| w.set_rotation(b, Rotation::from_degrees(1.0)).unwrap(),
        |w, b, _| w.set_shape(b, Shape::circle(2.0)).unwrap(),
        |w, b, _| _ = w.body_mut(b).unwrap().set_enabled(false),
        |w, b, _| _ = w.body_mut(b).unwrap().set_layers(2),
        |w, b, _| _ = w.body_mut(b).unwrap().set_mask(2),
        |w, b, _| _ = w.body_mut(b).unwrap().set_priority(2),
        |w, b, _| _ = w.body_mut(b).unwrap().set_user_data(2),
        |w, b, _| _ = w.body_mut(b).unwrap().set_pushable(true),
        |w, b, _| _ = w.body_mut(b).unwrap().set_solid_sides(Side::MinY),
        |w, b, _| _ = w.remove(b).unwrap(),
        |w, b, _| _ = w.remove(b).and_then(|body| w.insert(body)).unwrap(),
        |w, _, _| w.update().unwrap(),
        |w, _, t| _ = w.tile_layer_mut(t).unwrap().set([5, 5], '#').unwrap(),
        |w, _, t| w.set_tile_layer_bits(t, 2).unwrap(),
        |w, _, t| _ = w.remove_tile_layer(t).unwrap(),
    ];
    let mut world = World::new();
    let bodies = add(&mut world, [ball(0.0, 0.0, 1.0).events(), ball(1.0, 0.0, 1.0).fixed()]);
    let tiles = world.insert_tile_layer(TileLayer::from_rows([1.0, 1.0], &["#"], []).unwrap(), 1);
    let hash = world.state_hash();
    for body in bodies {
        let mut hashes = vec![hash];
        for (index, change) in changes.iter().enumerate() {
            let mut changed = world.clone();
            change(&mut changed, body, tiles);
            assert!(!hashes.contains(&changed.state_hash()), "change {index} to {body}");
            hashes.push(changed.state_hash());
        }
    }
    world.set_strategy(Strategy::RTree);
    world.set_simd(SimdLevel::Scalar).unwrap();
    world.nearest([0.0, 0.0], 2, ALL).unwrap();
    assert_eq!(world.state_hash(), hash);
}
