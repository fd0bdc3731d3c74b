//! Keeping a body in hitgrid's world for each entity that has a [`Collider`].

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use hitgrid::{Body, BodyHandle, Target};

use crate::batch::Batch;
use crate::collider::Collider;
use crate::collision_world::CollisionWorld;
use crate::complaints::{Cause, Failure};
use crate::options::OptionsItem;
use crate::placement::{Axes, Placement, Split, is_within_limit};

#[derive(Clone, Copy)]
pub(crate) struct BodyLink {
    entity: Entity,
    pub body: BodyHandle,
    /// The entity's placement when it last agreed with the body. The body is left alone until that
    /// changes, since a child's transform holds the end of a move only to within rounding.
    pub seen: Placement,
    /// The body's rotation, and what was applied to its shape.
    split: Split,
    state: State,
}

/// A body outlives a spell of bad data, and a collider that is removed and put back within a step. If it
/// were replaced, a lasting overlap would end and start in one step, in either order.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Placed,
    Invalid,
    Removed,
}

#[derive(Default)]
pub(crate) struct BodyLinks {
    /// By the index of the entity.
    links: Vec<Option<BodyLink>>,
    /// The bodies whose entities lost their colliders in this step.
    removed: Vec<BodyHandle>,
    batch: Batch,
}

impl BodyLink {
    /// It returns false if the axes do more than turn the shape.
    #[inline(never)]
    fn turn(&mut self, axes: Axes, batch: &mut Batch) -> bool {
        let Split { rotation, stretch } = axes.split(self.split);
        let only_turns = stretch.is_close_to(self.split.stretch);
        if only_turns {
            self.split.rotation = rotation;
            batch.turn_to(self.body, rotation);
        }
        only_turns
    }
}

impl BodyLinks {
    pub fn get(&self, entity: Entity) -> Option<&BodyLink> {
        self.links.get(index_of(entity))?.as_ref().filter(|link| link.entity == entity)
    }

    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut BodyLink> {
        link_of(&mut self.links, entity)
    }

    /// The body of an entity whose collider and transform are valid.
    pub fn placed(&self, entity: Entity) -> Option<BodyHandle> {
        self.get(entity).filter(|link| link.state == State::Placed).map(|link| link.body)
    }
}

#[inline]
fn index_of(entity: Entity) -> usize {
    entity.index_u32() as usize
}

#[inline]
fn link_of(links: &mut [Option<BodyLink>], entity: Entity) -> Option<&mut BodyLink> {
    links.get_mut(index_of(entity))?.as_mut().filter(|link| link.entity == entity)
}

impl CollisionWorld {
    /// Queues a body's move and turn. It returns false if the body needs [`Self::refresh_body`] instead.
    #[inline(always)]
    pub(crate) fn follow(&mut self, entity: Entity, placement: Placement) -> bool {
        let BodyLinks { links, batch, .. } = &mut self.bodies;
        let Some(link) = link_of(links, entity) else { return false };
        if link.state != State::Placed || !is_within_limit(placement.position) {
            return false;
        }
        if placement.axes != link.seen.axes && !link.turn(placement.axes, batch) {
            return false;
        }
        if placement.position != link.seen.position {
            batch.move_to(link.body, placement.position);
        }
        link.seen = placement;
        true
    }

    /// Makes the moves and turns that [`Self::follow`] queued.
    pub(crate) fn flush(&mut self) {
        if let Err(cause) = self.bodies.batch.apply(&mut self.world) {
            self.complaints.log(Failure::Update, cause);
        }
    }

    /// Makes an entity's body agree with all its components, or disables it if they are not valid.
    pub(crate) fn refresh_body(
        &mut self,
        entity: Entity,
        collider: &Collider,
        options: &OptionsItem,
        placement: Placement,
    ) {
        if let Err(cause) = self.place(entity, collider, options, placement) {
            self.complaints.log(Failure::Collider(entity), cause);
            self.disable(entity, State::Invalid);
        }
    }

    fn place(
        &mut self,
        entity: Entity,
        collider: &Collider,
        options: &OptionsItem,
        placement: Placement,
    ) -> Result<(), Cause> {
        placement.check()?;
        let old = self.bodies.get(entity).copied();
        let Split { rotation, stretch } =
            placement.axes.split(old.map_or(Split::IDENTITY, |old| old.split));
        let stretch = stretch.rounded();
        let (shape, position) = (stretch.apply(collider.shape())?, placement.position.to_array());
        let body = match old {
            Some(BodyLink { body, seen, split, .. }) => {
                self.world.set_shape(body, shape)?;
                self.world.set_fixed(body, options.is_static())?;
                self.world.set_rotation(body, rotation)?;
                if seen.position != placement.position {
                    // A sword whose owner flips appears on the other side, and does not pass through.
                    match stretch.is_mirrored() != split.stretch.is_mirrored() {
                        true => self.world.teleport(body, position)?,
                        false => self.world.set_position(body, position)?,
                    }
                }
                body
            }
            None => {
                let body =
                    Body::new(shape).at(position).rotated(rotation).user_data(entity.to_bits());
                self.world.insert(if options.is_static() { body.fixed() } else { body })?
            }
        };
        let links = &mut self.bodies.links;
        links.resize(links.len().max(index_of(entity) + 1), None);
        links[index_of(entity)] = Some(BodyLink {
            entity,
            body,
            seen: placement,
            split: Split { rotation, stretch },
            state: State::Placed,
        });
        options.apply(self.world.body_mut(body)?);
        Ok(())
    }

    /// Takes an entity's body to have appeared where it is.
    pub(crate) fn restart(&mut self, entity: Entity) {
        let Some(body) = self.body(entity) else { return };
        let position = self.world.body(body).map(|body| body.position());
        if let Err(cause) = position.and_then(|position| self.world.teleport(body, position)) {
            self.complaints.log(Failure::Collider(entity), cause);
        }
    }

    fn disable(&mut self, entity: Entity, state: State) {
        if let Some(link) = self.bodies.get_mut(entity)
            && let Ok(mut body) = self.world.body_mut(link.body)
        {
            body.set_enabled(false);
            link.state = state;
        }
    }

    fn remove_body(&mut self, entity: Entity) {
        if let Some(body) = self.body(entity)
            && self.world.remove(body).is_ok()
        {
            self.bodies.links[index_of(entity)] = None;
        }
    }

    /// Removes the bodies whose colliders were taken away in this step, and not put back.
    pub(crate) fn remove_orphans(&mut self) {
        while let Some(body) = self.bodies.removed.pop() {
            let Some(entity) = self.entity(Target::Body(body)) else { continue };
            match self.bodies.get(entity) {
                Some(link) if link.state == State::Removed => self.remove_body(entity),
                Some(_) => {}
                // The entity was despawned since, and a new one with its index has taken the link.
                None => _ = self.world.remove(body),
            }
        }
    }
}

/// This is done at once, so that no query names an entity that is gone.
pub(crate) fn on_despawn(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut collisions) = world.get_resource_mut::<CollisionWorld>() {
        collisions.remove_body(context.entity);
    }
}

pub(crate) fn on_remove(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut collisions) = world.get_resource_mut::<CollisionWorld>()
        && let Some(body) = collisions.body(context.entity)
    {
        collisions.disable(context.entity, State::Removed);
        collisions.bodies.removed.push(body);
    }
}
