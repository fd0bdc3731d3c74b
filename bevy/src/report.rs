//! Updating hitgrid's world, and turning its results into messages, triggers and lists.

use std::collections::HashMap;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::system::SystemParam;
use bevy_math::Vec2;
use hitgrid::{BodyHandle, EventKind, TileEventKind};

use crate::collision_world::CollisionWorld;
use crate::complaints::Failure;
use crate::events::{
    CollidingEntities, CollisionEnd, CollisionStart, Crushed, Impact, TileEntered, TileLeft,
};
use crate::motion::LinearVelocity;
use crate::placement::to_bevy;
use crate::write_back::Arrivals;

#[derive(Clone, Copy)]
pub(crate) enum Report {
    Start(CollisionStart),
    End(CollisionEnd),
    Impact(Impact),
    Crushed(Crushed),
    TileEntered(TileEntered),
    TileLeft(TileLeft),
}

/// A step's events, in the order in which observers get them.
#[derive(Resource, Default)]
pub(crate) struct Reports(pub Vec<Report>);

pub(crate) fn update(
    mut collisions: ResMut<CollisionWorld>,
    mut reports: ResMut<Reports>,
    mut arrivals: ResMut<Arrivals>,
    mut velocities: Query<&mut LinearVelocity>,
    mut times: Local<HashMap<[BodyHandle; 2], f32>>,
    mut events: Local<Vec<hitgrid::Event>>,
) {
    let (collisions, reports) = (&mut *collisions, &mut reports.0);
    collisions.remove_orphans();
    if let Err(cause) = collisions.world.update() {
        // The world still has the last step's results, which were reported then.
        return collisions.complaints.log(Failure::Update, cause);
    }
    for impact in collisions.world.impacts() {
        let (entity, hit) = (Entity::from_bits(impact.user_data), impact.hit);
        reports.extend(collisions.entity(hit.target).map(|other| {
            let (point, normal) = (to_bevy(hit.point), to_bevy(hit.normal));
            Report::Impact(Impact {
                entity,
                other,
                tile: hit.target.tile(),
                point,
                normal,
                blocked: impact.stopped,
            })
        }));
        if impact.stopped {
            arrivals.bodies.push(entity);
            // It would otherwise strike again in every step.
            if let Ok(mut velocity) = velocities.get_mut(entity) {
                velocity.0 = Vec2::ZERO;
            }
        }
    }
    in_order_of_time(&collisions.world, &mut times, &mut events);
    reports.extend(events.iter().map(|event| {
        let [collider1, collider2] = [event.user_data_a, event.user_data_b].map(Entity::from_bits);
        match event.kind {
            EventKind::Began => Report::Start(CollisionStart { collider1, collider2 }),
            _ => Report::End(CollisionEnd { collider1, collider2 }),
        }
    }));
    reports.extend(collisions.world.tile_events().iter().filter_map(|event| {
        let (entity, tile) = (Entity::from_bits(event.user_data), event.tile);
        let tile_collider = collisions.tiles.entity_of(tile.layer)?;
        Some(match event.kind {
            TileEventKind::Entered => {
                Report::TileEntered(TileEntered { entity, tile_collider, tile })
            }
            _ => Report::TileLeft(TileLeft { entity, tile_collider, tile }),
        })
    }));
    collisions.tiles.forget_removed();
}

/// Lists the world's events with those of fast bodies in the order of their paths, so that a bullet that an
/// observer despawns has hit the nearest target.
fn in_order_of_time(
    world: &hitgrid::World,
    times: &mut HashMap<[BodyHandle; 2], f32>,
    events: &mut Vec<hitgrid::Event>,
) {
    const END_OF_STEP: f32 = 1.0;
    world.events().clone_into(events);
    times.clear();
    for impact in if events.len() > 1 { world.impacts() } else { &[] } {
        if let Some(other) = impact.hit.target.body() {
            times.entry([impact.body.min(other), impact.body.max(other)]).or_insert(impact.hit.t);
        }
    }
    if !times.is_empty() {
        // The sort is stable, so a pair's start stays before its end. The bits of times sort as they do.
        events.sort_by_cached_key(|event| {
            times.get(&[event.a, event.b]).map_or(END_OF_STEP, |&time| time.abs()).to_bits()
        });
    }
}

pub(crate) fn list_collisions(
    mut collisions: ResMut<CollisionWorld>,
    reports: Res<Reports>,
    mut lists: Query<&mut CollidingEntities, Allow<Disabled>>,
) {
    for report in if lists.is_empty() { &[][..] } else { &reports.0 } {
        let (pair, overlaps) = match *report {
            Report::Start(start) => ([start.collider1, start.collider2], true),
            Report::End(end) => ([end.collider1, end.collider2], false),
            _ => continue,
        };
        for [own, other] in [pair, [pair[1], pair[0]]] {
            if let Ok(mut list) = lists.get_mut(own) {
                _ = if overlaps { list.0.insert(other) } else { list.0.remove(&other) };
            }
        }
    }
    while let Some(entity) = collisions.unlisted.pop() {
        if let Ok(mut list) = lists.get_mut(entity)
            && let Some(body) = collisions.body(entity)
        {
            let contacts = collisions.world.contacts_of(body).into_iter().flatten();
            list.0 = contacts.map(|contact| Entity::from_bits(contact.user_data_b)).collect();
        }
    }
}

/// A new list has missed the starts of the overlaps that are running, and a cloned one has another
/// entity's.
pub(crate) fn on_new_list(
    insert: On<Insert, CollidingEntities>,
    mut collisions: ResMut<CollisionWorld>,
    mut lists: Query<&mut CollidingEntities, Allow<Disabled>>,
) {
    if let Ok(mut list) = lists.get_mut(insert.entity) {
        list.0.clear();
    }
    if collisions.body(insert.entity).is_some() {
        collisions.unlisted.push(insert.entity);
    }
}

#[derive(SystemParam)]
pub(crate) struct Writers<'w> {
    starts: MessageWriter<'w, CollisionStart>,
    ends: MessageWriter<'w, CollisionEnd>,
    impacts: MessageWriter<'w, Impact>,
    crushes: MessageWriter<'w, Crushed>,
    tile_entries: MessageWriter<'w, TileEntered>,
    tile_exits: MessageWriter<'w, TileLeft>,
}

pub(crate) fn write_messages(reports: Res<Reports>, mut writers: Writers) {
    for &report in &reports.0 {
        match report {
            Report::Start(event) => _ = writers.starts.write(event),
            Report::End(event) => _ = writers.ends.write(event),
            Report::Impact(event) => _ = writers.impacts.write(event),
            Report::Crushed(event) => _ = writers.crushes.write(event),
            Report::TileEntered(event) => _ = writers.tile_entries.write(event),
            Report::TileLeft(event) => _ = writers.tile_exits.write(event),
        }
    }
}

/// Each observer's commands are applied before the next trigger. So an entity that despawns in its first
/// collision of a step does not observe a second.
pub(crate) fn trigger_observers(world: &mut World) {
    // Observers may use any resource, so none stays borrowed.
    let mut reports = std::mem::take(&mut world.resource_mut::<Reports>().0);
    // Collisions are many, and even a trigger that nothing observes takes time.
    let (starts, ends) = (is_observed::<CollisionStart>(world), is_observed::<CollisionEnd>(world));
    for report in reports.drain(..) {
        match report {
            Report::Start(event @ CollisionStart { collider1, collider2 }) if starts => {
                trigger(world, event);
                trigger(world, CollisionStart { collider1: collider2, collider2: collider1 });
            }
            Report::End(event @ CollisionEnd { collider1, collider2 }) if ends => {
                trigger(world, event);
                trigger(world, CollisionEnd { collider1: collider2, collider2: collider1 });
            }
            Report::Start(_) | Report::End(_) => {}
            Report::Impact(event) => trigger(world, event),
            Report::Crushed(event) => trigger(world, event),
            Report::TileEntered(event) => trigger(world, event),
            Report::TileLeft(event) => trigger(world, event),
        }
    }
    world.resource_mut::<Reports>().0 = reports;
}

fn is_observed<E: Event>(world: &World) -> bool {
    world.event_key::<E>().is_some_and(|key| world.observers().try_get_observers(key).is_some())
}

fn trigger<'a, E: Event<Trigger<'a>: Default>>(world: &mut World, event: E) {
    world.trigger(event);
    world.flush();
}
