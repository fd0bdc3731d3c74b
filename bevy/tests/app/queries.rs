//! Each query names entities, and heeds its filter.

use crate::support::*;

fn scene() -> (Game, [Entity; 3]) {
    let mut game = Game::new();
    let sensor = game.spawn([5.0, 0.0], (Collider::circle(1.0), Sensor));
    let rock = game.spawn([10.0, 0.0], (Collider::circle(1.0), CollisionLayers::new(2, 0)));
    let tiles = game
        .spawn([20.0, -4.0], TileCollider::from_rows(Vec2::splat(4.0), &["#", "#"], []).unwrap());
    game.run(1);
    (game, [sensor, rock, tiles])
}

#[test]
fn rays_and_shapes_hit_what_the_filter_lets_them_see() {
    let (mut game, [sensor, rock, tiles]) = scene();
    let cases = [
        (SpatialQueryFilter::default(), Some((sensor, 4.0))),
        (SpatialQueryFilter::default().solid_only(), Some((rock, 9.0))),
        (SpatialQueryFilter::from_mask(1).with_excluded_entities([sensor]), Some((tiles, 20.0))),
        (SpatialQueryFilter::from_excluded_entities([sensor, tiles]).with_mask(1), None),
    ];
    for (filter, expected) in cases {
        let hits = game.ask(move |query| {
            let ray = query.cast_ray(Vec2::ZERO, Dir2::X, f32::INFINITY, &filter);
            let first = query.ray_hits(Vec2::ZERO, Dir2::X, 99.0, &filter).first().copied();
            let batch = query.cast_rays([(Ray2d::new(Vec2::ZERO, Dir2::X), 99.0)], &filter)[0];
            let shape = |far| {
                query.cast_shape(&Collider::circle(0.5), Vec2::X * -0.5, 0.0, Dir2::X, far, &filter)
            };
            [ray, first, batch, shape(64.0), shape(f32::INFINITY)]
        });
        for hit in hits {
            assert_eq!(
                hit.map(|hit| (hit.entity, hit.tile.is_some())),
                expected.map(|(entity, _)| (entity, entity == tiles))
            );
            if let Some((hit, (_, x))) = hit.zip(expected) {
                assert_near([hit.distance, hit.normal.x], [x, -1.0]);
                assert_near(hit.point.into(), [x, 0.0]);
            }
        }
    }
    assert_eq!(game.ask(|query| query.cast_ray(Vec2::ZERO, Dir2::X, 3.9, &default())), None);
}

#[test]
fn overlaps_name_a_tile_collider_once() {
    let (mut game, [sensor, rock, tiles]) = scene();
    assert_eq!(
        game.ask(|query| query.rect_intersections(Rect::new(7.0, -9.0, 99.0, 9.0), &default())),
        [rock, tiles]
    );
    let plank = Collider::rectangle(0.5, 4.0);
    let crossed = game.ask(move |query| {
        [0.0, 1.57].map(|turn| query.shape_intersections(&plank, Vec2::X * 7.5, turn, &default()))
    });
    assert_eq!(crossed, [vec![], vec![sensor, rock]]);
}

#[test]
fn the_nearest_and_a_slide_read_the_same_world() {
    let (mut game, [sensor, rock, _]) = scene();
    let near = game.ask(|query| query.nearest(Vec2::X * 8.0, 5, f32::INFINITY, &default()));
    assert_eq!(
        Vec::from_iter(near.iter().map(|near| (near.entity, near.distance, near.point.x))),
        [(rock, 1.0, 9.0), (sensor, 2.0, 6.0)]
    );
    let end = game.ask(|query| {
        query.move_and_slide(
            &Collider::circle(1.0),
            Vec2::X * 15.0,
            0.0,
            Vec2::new(10.0, 2.0),
            &default(),
        )
    });
    assert_eq!(end, Vec2::new(19.0, 2.0));
}

#[test]
fn a_despawned_entity_is_gone_at_once() {
    let (mut game, [sensor, _, tiles]) = scene();
    assert_eq!([game.at([5.0, 0.0]), game.at([21.0, 1.0])], [[sensor], [tiles]]);
    game.entity(sensor).despawn();
    game.entity(tiles).despawn();
    assert_eq!([game.at([5.0, 0.0]), game.at([21.0, 1.0])], [[]; 2]);
}

#[test]
fn systems_that_query_can_run_in_parallel() {
    let (mut game, _) = scene();
    let mut access =
        || IntoSystem::into_system(|_: SpatialQuery| {}).initialize(game.0.world_mut());
    assert!(access().is_compatible(&access()));
}
