//! Finding the entities that changed, and bringing hitgrid's world up to date with them.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::system::SystemParam;
use bevy_math::Affine3A;
use bevy_transform::components::Transform;

use crate::character::CharacterController;
use crate::collider::Collider;
use crate::collision_world::CollisionWorld;
use crate::hierarchy::Hierarchy;
use crate::motion::Motion;
use crate::options::{
    AnyOption, CollisionLayers, CrowdPriority, OneWay, Options, SweptCcd, Teleport,
};
use crate::placement::{Placement, affine_of};
use crate::plugin::run;
use crate::tiles::TileCollider;

/// Makes queries see every collider as it is now. The plug-in does this in each step, and once after
/// `Startup`.
///
/// To see a change sooner, add this as a system between the one that makes the change and the one that
/// asks, or queue it as a command: `commands.queue(sync_colliders)`. It sends no events.
pub fn sync_colliders(world: &mut World) {
    // Every caller shares one system, so each change is handled once.
    run(world, sync);
}

/// A query that sees disabled entities too.
type All<'w, 's, Data, Filter = ()> = Query<'w, 's, Data, (Filter, Allow<Disabled>)>;

#[derive(SystemParam)]
struct Mirror<'w, 's> {
    collisions: ResMut<'w, CollisionWorld>,
    colliders: All<'w, 's, (&'static Collider, Options)>,
    tile_colliders: All<'w, 's, (&'static TileCollider, Options)>,
}

impl Mirror<'_, '_> {
    fn refresh(&mut self, entity: Entity, placement: Placement) {
        self.refresh_body(entity, placement);
        self.refresh_tiles(entity, placement);
    }

    #[inline(never)]
    fn refresh_body(&mut self, entity: Entity, placement: Placement) {
        if let Ok((collider, options)) = self.colliders.get(entity) {
            self.collisions.refresh_body(entity, collider, &options, placement);
        }
    }

    fn refresh_tiles(&mut self, entity: Entity, placement: Placement) {
        if let Ok((tiles, options)) = self.tile_colliders.get(entity) {
            self.collisions.refresh_tiles(entity, tiles, &options, placement);
        }
    }

    #[inline(always)]
    fn follow_body(&mut self, entity: Entity, placement: Placement) {
        if !self.collisions.bypass_change_detection().follow(entity, placement) {
            self.refresh_body(entity, placement);
        }
    }
}

/// Each is a query of its own, which is quicker to scan than one with an `Or`.
#[derive(SystemParam)]
struct Edits<'w, 's> {
    colliders: All<'w, 's, Entity, Changed<Collider>>,
    tile_colliders: All<'w, 's, Entity, Changed<TileCollider>>,
    layers: All<'w, 's, Entity, Changed<CollisionLayers>>,
    sweeps: All<'w, 's, Entity, Changed<SweptCcd>>,
    one_ways: All<'w, 's, Entity, Changed<OneWay>>,
    priorities: All<'w, 's, Entity, Changed<CrowdPriority>>,
    motions: All<'w, 's, Entity, Changed<Motion>>,
}

impl Edits<'_, '_> {
    /// Lists each entity once, in the order of their indices.
    fn list(&self, edited: &mut Vec<Entity>) {
        edited.clear();
        let Self { colliders, tile_colliders, layers, sweeps, one_ways, priorities, motions } =
            self;
        let all = colliders
            .iter()
            .chain(tile_colliders)
            .chain(layers)
            .chain(sweeps)
            .chain(one_ways)
            .chain(priorities)
            .chain(motions);
        all.for_each(|entity| edited.push(entity));
        edited.sort_by_key(|entity| entity.index_u32());
        edited.dedup();
    }
}

type MovedCollider = (Changed<Transform>, With<Collider>);
type MovedParent = (Changed<Transform>, With<Children>);

#[derive(SystemParam)]
struct Moves<'w, 's> {
    roots: All<'w, 's, (Entity, &'static Transform), (MovedCollider, Without<ChildOf>)>,
    children: All<'w, 's, (Entity, &'static Transform, &'static ChildOf), MovedCollider>,
    parents: All<'w, 's, (Entity, Option<&'static ChildOf>), MovedParent>,
    child_colliders: All<'w, 's, (), (With<Collider>, With<ChildOf>)>,
    tile_colliders: All<'w, 's, Entity, With<TileCollider>>,
}

impl Moves<'_, '_> {
    /// Each collider is followed from the highest of its ancestors that moved, or else by itself.
    fn follow(&self, hierarchy: &Hierarchy, mirror: &mut Mirror) {
        self.roots.iter().for_each(|(entity, transform)| {
            mirror.follow_body(entity, Placement::of_root(transform));
        });

        // Siblings often come one after another. The transform is `None` if the parent moved.
        let mut last_parent: (Entity, Option<Affine3A>) = (Entity::PLACEHOLDER, None);
        self.children.iter().for_each(|(entity, transform, &ChildOf(parent))| {
            if last_parent.0 != parent {
                last_parent =
                    (parent, (!hierarchy.has_moved(parent)).then(|| hierarchy.global(parent)));
            }
            if let Some(of_parent) = last_parent.1 {
                mirror.follow_body(entity, (of_parent * affine_of(transform)).into());
            }
        });

        if !self.child_colliders.is_empty() {
            for (parent, child_of) in &self.parents {
                if child_of.is_none_or(|child_of| !hierarchy.has_moved(child_of.parent())) {
                    hierarchy.visit_descendants(parent, |entity, global| {
                        mirror.follow_body(entity, global.into());
                        true
                    });
                }
            }
        }
        mirror.collisions.flush();

        for entity in self.tile_colliders.iter().filter(|&entity| hierarchy.has_moved(entity)) {
            let placement = hierarchy.global(entity).into();
            if !mirror.collisions.follow_tiles(entity, placement) {
                mirror.refresh_tiles(entity, placement);
            }
        }
    }
}

#[derive(SystemParam)]
struct Jumps<'w, 's> {
    teleported: All<'w, 's, Entity, With<Teleport>>,
    child_characters: All<'w, 's, (Entity, &'static ChildOf), With<CharacterController>>,
    commands: Commands<'w, 's>,
}

impl Jumps<'_, '_> {
    /// Lists the entities that are about to appear somewhere, and not to travel there.
    fn list(
        &mut self,
        hierarchy: &Hierarchy,
        collisions: &CollisionWorld,
        jumping: &mut Vec<Entity>,
    ) {
        for entity in &self.teleported {
            jumping.push(entity);
            hierarchy.visit_descendants(entity, |descendant, _| {
                jumping.push(descendant);
                true
            });
            self.commands.entity(entity).remove::<Teleport>();
        }
        // A character that an ancestor takes along must not be carried again by a floor that came too.
        for (entity, &ChildOf(parent)) in &self.child_characters {
            let is_taken_along = hierarchy.has_moved(parent)
                && collisions
                    .bodies
                    .get(entity)
                    .is_some_and(|link| link.seen != hierarchy.global(entity).into());
            jumping.extend(is_taken_along.then_some(entity));
        }
    }
}

fn sync(
    mut mirror: Mirror,
    (edits, mut edited): (Edits, Local<Vec<Entity>>),
    (mut jumps, mut jumping): (Jumps, Local<Vec<Entity>>),
    moves: Moves,
    hierarchy: Hierarchy,
) {
    jumps.list(&hierarchy, &mirror.collisions, &mut jumping);
    edits.list(&mut edited);
    for &entity in &*edited {
        mirror.refresh(entity, hierarchy.global(entity).into());
    }
    moves.follow(&hierarchy, &mut mirror);
    jumping.drain(..).for_each(|entity| mirror.collisions.restart(entity));
}

/// Bevy's change detection does not see a component leave, and would need a scan for each marker. So
/// observers mark the collider as changed instead.
pub(crate) fn on_option<Change: EntityEvent>(
    change: On<Change, AnyOption>,
    mut shapes: All<AnyOf<(&mut Collider, &mut TileCollider)>>,
) {
    if let Ok((collider, tiles)) = shapes.get_mut(change.event_target()) {
        collider.into_iter().for_each(|mut collider| collider.set_changed());
        tiles.into_iter().for_each(|mut tiles| tiles.set_changed());
    }
}

/// An entity that gets another parent, or loses its own, has moved.
pub(crate) fn on_parent<Change: EntityEvent>(
    change: On<Change, ChildOf>,
    mut transforms: All<&mut Transform>,
) {
    if let Ok(mut transform) = transforms.get_mut(change.event_target()) {
        transform.set_changed();
    }
}
