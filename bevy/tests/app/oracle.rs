//! Random edits, against Bevy's own global transforms and a test of every pair.

use std::collections::BTreeSet;

use bevy_hitgrid::hitgrid::Shape;
use fastrand::Rng;

use crate::support::*;

/// The two round differently, so they may disagree about pairs this near to touching.
const DOUBT: f32 = 0.01;

fn collider(random: &mut Rng) -> Collider {
    let size = 0.5 + 2.0 * random.f32();
    match random.u8(..4) {
        0 => Collider::circle(size),
        1 => Collider::rectangle(3.0, size),
        2 => Collider::capsule(0.5, size),
        _ => Collider::convex_hull([Vec2::ZERO, Vec2::X * 4.0, Vec2::Y * size]).unwrap(),
    }
}

fn toggle<T: Component>(mut entity: EntityWorldMut, component: T) {
    _ = if entity.contains::<T>() { entity.remove::<T>() } else { entity.insert(component) };
}

/// A parent always comes earlier in `entities` than its child, so there are no cycles.
fn edit(game: &mut Game, entities: &mut Vec<Entity>, random: &mut Rng) {
    let spot = [(); 2].map(|()| 16.0 * random.f32() - 8.0);
    entities.retain(|&entity| game.0.world().get_entity(entity).is_ok());
    if entities.len() < 40 {
        return entities.push(game.spawn(spot, collider(random)));
    }
    let at = random.usize(1..entities.len());
    let mut entity = game.entity(entities[at]);
    match random.u8(..20) {
        0 => entity.despawn(),
        1 => toggle(entity, collider(random)),
        2 => toggle(entity, Sensor),
        3 => toggle(entity, CollisionEventsEnabled),
        4 => toggle(entity, CollidingEntities::default()),
        5 => toggle(entity, StaticCollider),
        6 => toggle(entity, ColliderDisabled),
        7 => toggle(entity, CollisionLayers::new(random.u32(1..4), 3)),
        8 => toggle(entity, ChildOf(entities[random.usize(..at)])),
        9 => _ = entity.insert(ChildOf(entities[random.usize(..at)])),
        10 => {
            _ = entity
                .get_mut::<CollisionLayers>()
                .map(|mut layers| layers.filters = random.u32(1..4))
        }
        11 => _ = entity.get_mut::<Collider>().map(|mut old| *old = collider(random)),
        12 => {
            let [x, y] = [(); 2].map(|()| [-1.0, 0.5, 1.0, 1.0, 1.5][random.usize(..5)]);
            entity.get_mut::<Transform>().unwrap().scale = Vec3::new(x, y, 1.0);
        }
        13 | 14 => entity.get_mut::<Transform>().unwrap().rotate_z(7.0 * random.f32()),
        15 => sync_colliders(game.0.world_mut()),
        16 => toggle(entity, [Motion::Slide, Motion::Crowd, Motion::Platform][random.usize(..3)]),
        17 => _ = entity.insert(each_frame(spot[0] / 32.0, spot[1] / 32.0)),
        _ => game.put(entities[at], spot),
    }
}

/// Whether the pair must be colliding, or nothing if it is too close to say.
fn expected(game: &Game, pair: [Entity; 2]) -> Option<bool> {
    let [Ok(a), Ok(b)] = pair.map(|entity| game.0.world().get_entity(entity)) else {
        return Some(false);
    };
    let is_in = |e: &EntityRef| e.contains::<Collider>() && !e.contains::<ColliderDisabled>();
    let asks = |e: &EntityRef| {
        e.contains::<Sensor>()
            || e.contains::<CollisionEventsEnabled>()
            || e.contains::<CollidingEntities>()
    };
    let layers = [a, b].map(|e| e.get::<CollisionLayers>().copied().unwrap_or_default());
    let meet = layers[0].memberships & layers[1].filters != 0
        && layers[1].memberships & layers[0].filters != 0;
    let are_static =
        [a, b].iter().all(|e| e.contains::<StaticCollider>() || e.get() == Some(&Motion::Platform));
    if !(is_in(&a) && is_in(&b) && (asks(&a) || asks(&b)) && meet) || are_static {
        return Some(false);
    }
    let shapes: [Shape; 2] = pair.map(|entity| {
        let axes = game.get::<GlobalTransform>(entity).affine().matrix3;
        let shape = game.get::<Collider>(entity).shape();
        shape.transformed(axes.x_axis.xy().to_array(), axes.y_axis.xy().to_array()).unwrap()
    });
    let [a, b] = [0, 1].map(|at| shapes[at].at(game.position(pair[at])).unwrap());
    match a.contact(b) {
        Some(contact) => (contact.depth > DOUBT).then_some(true),
        None => (a.distance(b).distance > DOUBT).then_some(false),
    }
}

#[test]
fn events_and_lists_agree_with_every_pair_after_random_edits() {
    let mut starts_in_all = 0;
    for seed in 0..14 {
        let (mut game, mut random) = (Game::new(), Rng::with_seed(seed));
        let (mut entities, mut running) = (Vec::new(), BTreeSet::new());
        for frame in 0..120 {
            // A few edits have the world search only around them, and many have it search everywhere.
            for _ in 0..[1, 2, 30][random.usize(..3)] {
                edit(&mut game, &mut entities, &mut random);
            }
            let (starts, ends) = game.step();
            starts_in_all += starts.len();
            assert!(
                starts.into_iter().all(|pair| running.insert(pair)),
                "seed {seed}, frame {frame}"
            );
            assert!(ends.iter().all(|pair| running.remove(pair)), "seed {seed}, frame {frame}");

            let all = entities
                .iter()
                .flat_map(|&a| entities.iter().filter(move |&&b| a < b).map(move |&b| [a, b]));
            for pair in all.chain(running.iter().copied()) {
                let is_right =
                    expected(&game, pair).is_none_or(|collide| collide == running.contains(&pair));
                assert!(is_right, "seed {seed}, frame {frame}, {pair:?}");
            }
            for &entity in &entities {
                if let Some(list) = game.0.world().get::<CollidingEntities>(entity) {
                    let listed = BTreeSet::from_iter(list.iter().map(|&other| pair(entity, other)));
                    assert!(
                        listed.iter().eq(running.iter().filter(|pair| pair.contains(&entity))),
                        "seed {seed}, frame {frame}"
                    );
                }
            }
            let colliders =
                entities.iter().filter(|&&entity| game.0.world().get::<Collider>(entity).is_some());
            assert_eq!(game.world().len(), colliders.count(), "seed {seed}, frame {frame}");
        }
    }
    assert!(starts_in_all > 2000, "{starts_in_all}");
}
