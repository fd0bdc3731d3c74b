//! What every move among solids reads and writes.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemParam;
use bevy_time::Time;
use hitgrid::{BodyHandle, Layers, Target};

use crate::character::CharacterController;
use crate::collider::Collider;
use crate::collision_world::CollisionWorld;
use crate::complaints::{Cause, Failure};
use crate::hierarchy::Hierarchy;
use crate::motion::{LinearVelocity, Motion};
use crate::options::{ColliderDisabled, Pushable, StaticCollider};
use crate::report::Reports;
use crate::write_back::Arrivals;

pub(super) type MovesItself = Or<(With<Motion>, With<CharacterController>)>;

/// What others may push or carry, whatever its ancestors are.
type IsLoose = Or<(With<LinearVelocity>, With<Pushable>)>;
/// An entity whose descendants are its parts, as a level's are not.
type OwnsChildren = Or<(With<LinearVelocity>, (With<Collider>, Without<StaticCollider>))>;
/// The entities whose [`Motion`] is heeded.
pub(super) type HeedsMotion = (Without<CharacterController>, Without<ColliderDisabled>);

#[derive(QueryData)]
pub(crate) struct Actor {
    pub entity: Entity,
    has_collider: Has<Collider>,
    has_children: Has<Children>,
}

#[derive(SystemParam)]
pub(crate) struct Stage<'w, 's> {
    pub time: Res<'w, Time>,
    pub collisions: ResMut<'w, CollisionWorld>,
    pub arrivals: ResMut<'w, Arrivals>,
    pub reports: ResMut<'w, Reports>,
    hierarchy: Hierarchy<'w, 's>,
    moves_itself: Query<'w, 's, (), MovesItself>,
    loose: Query<'w, 's, (), IsLoose>,
    owners: Query<'w, 's, (), OwnsChildren>,
    /// The bodies that meet nothing during the present move, and their masks.
    set_aside: Local<'s, Vec<(BodyHandle, Layers)>>,
}

impl Stage<'_, '_> {
    /// The body that is to move, with its solid descendants set aside. An entity whose collider is not
    /// valid has none, which the sync has logged.
    pub fn begin_move(&mut self, actor: &ActorItem) -> Result<Option<BodyHandle>, Cause> {
        if !actor.has_collider {
            return Err("its Motion or CharacterController needs a Collider".into());
        }
        if actor.has_children {
            self.set_descendants_aside(actor.entity);
        }
        Ok(self.collisions.bodies.placed(actor.entity))
    }

    /// They go along with the entity, so they must not block it, nor be carried or pushed by it.
    pub fn set_descendants_aside(&mut self, entity: Entity) {
        let CollisionWorld { world, bodies, .. } = &mut *self.collisions;
        self.hierarchy.visit_descendants(entity, |descendant, _| {
            let goes_along = !self.moves_itself.contains(descendant);
            let body = bodies.placed(descendant).and_then(|body| world.body(body).ok());
            let solid = body
                .filter(|body| goes_along && !body.is_sensor())
                .map(|body| (body.handle(), body.mask()));
            if let Some((body, mask)) = solid
                && let Ok(mut edit) = world.body_mut(body)
            {
                edit.set_mask(Layers::NONE);
                self.set_aside.push((body, mask));
            }
            goes_along
        });
    }

    /// Restores the descendants, and logs the outcome if it is a failure.
    pub fn end_move(&mut self, failure: Failure, outcome: Result<(), Cause>) {
        for (body, mask) in self.set_aside.drain(..) {
            if let Ok(mut edit) = self.collisions.world.body_mut(body) {
                edit.set_mask(mask);
            }
        }
        if let Err(cause) = outcome {
            self.collisions.complaints.log(failure, cause);
        }
    }

    /// Notes that a move has pushed or carried some bodies. One that is a part of another entity goes back,
    /// since it would otherwise come off its owner.
    pub fn note_displaced(
        &mut self,
        bodies: impl IntoIterator<Item = BodyHandle>,
    ) -> Result<(), Cause> {
        for body in bodies {
            let Some(entity) = self.collisions.entity(Target::Body(body)) else { continue };
            let is_part = !self.loose.contains(entity)
                && self.hierarchy.ancestors(entity).any(|ancestor| self.owners.contains(ancestor));
            match self.collisions.bodies.get(entity).map(|link| link.seen.position) {
                Some(position) if is_part => {
                    self.collisions.world.teleport(body, position.to_array())?
                }
                _ => self.arrivals.bodies.push(entity),
            }
        }
        Ok(())
    }
}
