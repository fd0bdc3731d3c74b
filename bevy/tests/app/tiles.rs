//! Tile colliders.

use crate::support::*;

fn level() -> TileCollider {
    let legend = [('~', TileKind::full().passable())];
    TileCollider::from_rows(Vec2::splat(10.0), &["#...", "#~~.", "####"], legend).unwrap()
}

#[test]
fn tiles_look_as_their_text_and_follow_edits_parents_and_scale() {
    let mut game = Game::new();
    let root = game.spawn([100.0, 0.0], ());
    let map = game.spawn([0.0, 0.0], (level(), ChildOf(root)));
    let ground = |game: &mut Game, x: f32| {
        game.run(1);
        let solid = SpatialQueryFilter::default().solid_only();
        let hit =
            game.ask(move |query| query.cast_ray(Vec2::new(x, 99.0), Dir2::NEG_Y, 999.0, &solid));
        hit.map(|hit| (hit.point.y, hit.tile.unwrap().cell))
    };
    assert_eq!(ground(&mut game, 105.0), Some((30.0, [0, 2].into())));
    game.edit::<TileCollider>(map).remove([0, 2]);
    assert_eq!(ground(&mut game, 105.0), Some((20.0, [0, 1].into())));
    game.put(root, [0.0, 5.0]);
    assert_eq!(ground(&mut game, 15.0), Some((15.0, [1, 0].into())));
    game.edit::<Transform>(root).scale = Vec3::new(2.0, 3.0, 1.0);
    assert_eq!(ground(&mut game, 15.0), Some((65.0, [0, 1].into())));
    game.entity(map).insert(ColliderDisabled);
    assert_eq!(ground(&mut game, 15.0), None);
    game.entity(map).remove::<ColliderDisabled>();
    assert_eq!(ground(&mut game, 75.0), Some((35.0, [3, 0].into())));
}

#[test]
fn each_entry_into_water_gets_its_exit_even_if_the_map_is_despawned() {
    let mut game = Game::new();
    let map = game.spawn([0.0, 0.0], level());
    let swimmer = game.spawn(
        [35.0, 15.0],
        (Collider::circle(2.0), Motion::Slide, each_frame(-4.0, 0.0), TileEventsEnabled),
    );
    let mut entries = Vec::new();
    for _ in 0..10 {
        game.run(1);
        entries.extend(
            game.drain::<TileEntered>()
                .iter()
                .map(|e| (e.entity, e.tile_collider, e.tile.kind == '~')),
        );
        assert_eq!(game.drain::<TileLeft>(), []);
    }
    assert_eq!((entries, game.position(swimmer)), (vec![(swimmer, map, true)], [12.0, 15.0]));
    game.entity(map).despawn();
    game.run(1);
    assert_eq!(
        Vec::from_iter(game.drain::<TileLeft>().iter().map(|e| (e.entity, e.tile_collider))),
        [(swimmer, map)]
    );
}
