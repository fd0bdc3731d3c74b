//! Moving platforms, sliding bodies and characters, one at a time.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::Vec2;
use hitgrid::{Moved, Mover, Response, Target};

use super::displacement;
use super::stage::{Actor, ActorItem, HeedsMotion, MovesItself, Stage};
use crate::character::CharacterController;
use crate::complaints::{Cause, Failure};
use crate::events::{Crushed, Impact};
use crate::motion::{BlockedBy, LinearVelocity, Motion};
use crate::options::{ColliderDisabled, CollisionEventsEnabled};
use crate::placement::to_bevy;
use crate::report::Report;
use crate::tiles::TileCollider;

const UP: [f32; 2] = [0.0, 1.0];

type Platform = (Actor, &'static LinearVelocity, &'static Motion, Has<TileCollider>);

pub(crate) fn move_platforms(mut stage: Stage, platforms: Query<Platform, HeedsMotion>) {
    for (actor, velocity, &motion, has_tiles) in platforms {
        if motion == Motion::Platform {
            let outcome = move_platform(&mut stage, &actor, velocity, has_tiles);
            stage.end_move(Failure::Motion(actor.entity), outcome);
        }
    }
}

fn move_platform(
    stage: &mut Stage,
    actor: &ActorItem,
    velocity: &LinearVelocity,
    has_tiles: bool,
) -> Result<(), Cause> {
    let by = displacement(velocity, &stage.time)?;
    if by == Vec2::ZERO {
        return Ok(());
    }
    let moved = if has_tiles {
        let Some(layer) = stage.collisions.tiles.placed(actor.entity) else { return Ok(()) };
        stage.set_descendants_aside(actor.entity);
        stage.arrivals.tile_layers.push(actor.entity);
        stage.collisions.world.move_tile_platform(layer, by.to_array(), UP)?
    } else {
        let Some(body) = stage.begin_move(actor)? else { return Ok(()) };
        stage.arrivals.bodies.push(actor.entity);
        stage.collisions.world.move_platform(body, by.to_array(), UP)?
    };
    stage.note_displaced(
        moved.carried().iter().chain(moved.pushed()).chain(moved.crushed()).copied(),
    )?;
    let crushed =
        moved.crushed().iter().filter_map(|&body| stage.collisions.entity(Target::Body(body)));
    stage.reports.0.extend(crushed.map(|entity| Report::Crushed(Crushed { entity })));
    Ok(())
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Moving {
    actor: Actor,
    velocity: &'static mut LinearVelocity,
    motion: Option<&'static Motion>,
    controller: Option<&'static mut CharacterController>,
    blocked_by: Option<&'static BlockedBy>,
    asks_for_events: Has<CollisionEventsEnabled>,
    is_disabled: Has<ColliderDisabled>,
}

pub(crate) fn move_bodies(mut stage: Stage, mut moving: Query<Moving, MovesItself>) {
    if stage.time.delta_secs() == 0.0 {
        return;
    }
    for mut item in &mut moving {
        if item.is_disabled {
            item.controller.iter_mut().for_each(|controller| controller.touch_nothing());
            continue;
        }
        let response = match item.motion {
            _ if item.controller.is_some() => Response::Slide,
            Some(Motion::Slide) => Response::Slide,
            Some(&Motion::Bounce(restitution)) => Response::Bounce(restitution),
            Some(Motion::Stick) => Response::Stick,
            Some(Motion::Free | Motion::Crowd | Motion::Platform) | None => continue,
        };
        let outcome = move_body(&mut stage, &mut item, response);
        stage.end_move(Failure::Motion(item.actor.entity), outcome);
    }
}

fn move_body(stage: &mut Stage, item: &mut MovingItem, response: Response) -> Result<(), Cause> {
    let by = displacement(&item.velocity, &stage.time)?;
    // A character that stands still may yet be carried, or lose its ground.
    if by == Vec2::ZERO && item.controller.is_none() {
        return Ok(());
    }
    let Some(body) = stage.begin_move(&item.actor)? else { return Ok(()) };
    let mover = Mover::new(response).velocity(item.velocity.to_array());
    let mover = item.blocked_by.map_or(mover, |layers| mover.mask(layers.0));
    let moved = match item.controller.as_deref_mut() {
        Some(CharacterController { character, ground, ground_velocity }) => {
            let moved =
                stage.collisions.world.move_character(body, character, by.to_array(), mover)?;
            *ground = character.ground().and_then(|target| stage.collisions.entity(target));
            *ground_velocity = to_bevy(character.ground_velocity()) / stage.time.delta_secs();
            moved
        }
        None => stage.collisions.world.move_body(body, by.to_array(), mover)?,
    };
    item.velocity.set_if_neq(LinearVelocity(to_bevy(moved.velocity)));
    stage.arrivals.bodies.push(item.actor.entity);
    stage.note_displaced(moved.pushed().iter().map(|pushed| pushed.body))?;
    report(stage, item, &moved);
    Ok(())
}

fn report(stage: &mut Stage, item: &MovingItem, moved: &Moved) {
    let (entity, reports) = (item.actor.entity, &mut stage.reports.0);
    reports.extend(moved.crushed.then_some(Report::Crushed(Crushed { entity })));
    let hits =
        moved.hits().iter().filter(|hit| item.asks_for_events && hit.response != Response::Pass);
    reports.extend(hits.filter_map(|hit| {
        let (other, tile) = (stage.collisions.entity(hit.target)?, hit.target.tile());
        let (point, normal) = (to_bevy(hit.point), to_bevy(hit.normal));
        Some(Report::Impact(Impact { entity, other, tile, point, normal, blocked: true }))
    }));
}
