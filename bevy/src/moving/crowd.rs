//! Moving every member of the crowd in one call.

use bevy_ecs::prelude::*;
use hitgrid::BodyHandle;

use super::displacement;
use super::stage::{Actor, ActorItem, HeedsMotion, Stage};

use crate::complaints::{Cause, Failure};
use crate::motion::{CrowdProgress, LinearVelocity, Motion};
use crate::options::StaticCollider;

type Member = (Actor, &'static LinearVelocity, &'static Motion, Has<StaticCollider>);

/// The members, as hitgrid takes them. The lists are empty between steps.
#[derive(Default)]
pub(crate) struct Crowd {
    entities: Vec<Entity>,
    bodies: Vec<BodyHandle>,
    dxs: Vec<f32>,
    dys: Vec<f32>,
    progress: Vec<f32>,
}

impl Crowd {
    /// One bad member would have hitgrid refuse the whole crowd, so each is checked here.
    fn admit(
        &mut self,
        stage: &mut Stage,
        actor: &ActorItem,
        velocity: &LinearVelocity,
        is_static: bool,
    ) -> Result<(), Cause> {
        if is_static {
            return Err("a StaticCollider cannot be in a crowd".into());
        }
        let by = displacement(velocity, &stage.time)?;
        if let Some(body) = stage.begin_move(actor)? {
            self.entities.push(actor.entity);
            self.bodies.push(body);
            self.dxs.push(by.x);
            self.dys.push(by.y);
        }
        Ok(())
    }
}

pub(crate) fn move_crowd(
    mut stage: Stage,
    members: Query<Member, HeedsMotion>,
    mut progress_of: Query<&mut CrowdProgress>,
    mut crowd: Local<Crowd>,
) {
    if stage.time.delta_secs() == 0.0 {
        return;
    }
    members.iter().for_each(|(actor, velocity, &motion, is_static)| {
        if motion == Motion::Crowd
            && let Err(cause) = crowd.admit(&mut stage, &actor, velocity, is_static)
        {
            stage.collisions.complaints.log(Failure::Motion(actor.entity), cause);
        }
    });
    let (Crowd { entities, bodies, dxs, dys, progress }, world) =
        (&mut *crowd, &mut stage.collisions.world);
    let outcome = if bodies.is_empty() {
        Ok(())
    } else if progress_of.is_empty() {
        world.move_crowd(bodies, dxs, dys)
    } else {
        world.move_crowd_with_progress(bodies, dxs, dys, progress)
    };
    stage.end_move(Failure::Crowd, outcome.map_err(Cause::from));
    for (&entity, share) in entities.iter().zip(progress.drain(..)) {
        if let Ok(mut progress) = progress_of.get_mut(entity) {
            progress.set_if_neq(CrowdProgress(share));
        }
    }
    stage.arrivals.bodies.append(entities);
    bodies.clear();
    dxs.clear();
    dys.clear();
}
