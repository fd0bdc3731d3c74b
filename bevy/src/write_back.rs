//! Giving each entity that the plug-in moved its new `Transform`.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::system::SystemParam;
use bevy_math::{Affine3A, Mat2, Vec2, Vec3Swizzles};
use bevy_transform::components::Transform;

use crate::collision_world::CollisionWorld;
use crate::hierarchy::Hierarchy;
use crate::placement::{Placement, affine_of, to_bevy};

/// The entities whose bodies or tile layers may be elsewhere than their transforms say.
#[derive(Resource, Default)]
pub(crate) struct Arrivals {
    pub bodies: Vec<Entity>,
    pub tile_layers: Vec<Entity>,
}

type Placed = (&'static mut Transform, Has<ChildOf>, Has<Children>);

#[derive(SystemParam)]
pub(crate) struct Transforms<'w, 's> {
    access: ParamSet<'w, 's, (Query<'w, 's, Placed, Allow<Disabled>>, Hierarchy<'w, 's>)>,
    children: Local<'s, Vec<Goal>>,
}

/// Where an entity is to be, in the world's coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub entity: Entity,
    pub position: Vec2,
}

/// What [`Transforms::place`] did with one entity.
pub(crate) struct Placing {
    pub entity: Entity,
    /// Where its transform now puts it, or nothing if its parent has no area to move in.
    pub position: Option<Vec2>,
    pub has_children: bool,
}

impl Transforms<'_, '_> {
    /// Moves each entity to its goal, and keeps its z. The list is left empty.
    pub fn place(&mut self, goals: &mut Vec<Goal>, mut done: impl FnMut(Placing)) {
        let mut placed = self.access.p0();
        for Goal { entity, position: goal } in goals.drain(..) {
            match placed.get_mut(entity) {
                Ok((_, true, _)) => self.children.push(Goal { entity, position: goal }),
                Ok((transform, false, has_children)) => {
                    set_translation(transform, goal);
                    done(Placing { entity, position: Some(goal), has_children });
                }
                Err(_) => {}
            }
        }
        // A child's transform depends on where its parent ends.
        let hierarchy = self.access.p1();
        self.children.sort_by_cached_key(|goal| hierarchy.depth(goal.entity));
        for Goal { entity, position: goal } in self.children.drain(..) {
            let of_parent = self.access.p1().of_parent(entity);
            if let Ok((transform, _, has_children)) = self.access.p0().get_mut(entity) {
                done(Placing {
                    entity,
                    position: place_child(transform, of_parent, goal),
                    has_children,
                });
            }
        }
    }
}

/// An entity that has not moved does not count as changed.
fn set_translation(transform: Mut<Transform>, to: Vec2) {
    let to = to.extend(transform.translation.z);
    transform.map_unchanged(|transform| &mut transform.translation).set_if_neq(to);
}

fn place_child(mut transform: Mut<Transform>, of_parent: Affine3A, goal: Vec2) -> Option<Vec2> {
    let position =
        |transform: &Transform| Placement::from(of_parent * affine_of(transform)).position;
    // Inverting only the plane allows a parent whose scale along z is zero.
    let axes = Placement::from(of_parent).axes;
    let inverse = Mat2::from_cols(axes.x, axes.y).inverse_or_zero();
    if inverse == Mat2::ZERO {
        return None;
    }
    let to = transform.translation.xy() + inverse * (goal - position(&transform));
    set_translation(transform.reborrow(), to);
    Some(position(&transform))
}

/// It returns whether any of the entities has children, which have then moved too.
pub(crate) fn write_back(
    mut collisions: ResMut<CollisionWorld>,
    mut arrivals: ResMut<Arrivals>,
    mut transforms: Transforms,
    mut goals: Local<Vec<Goal>>,
) -> bool {
    let CollisionWorld { world, bodies, tiles, .. } = &mut *collisions;
    let mut moved_a_parent = false;

    goals.extend(arrivals.tile_layers.drain(..).filter_map(|entity| {
        let link = tiles.get_mut(entity)?;
        Some(Goal {
            entity,
            position: to_bevy(world.tile_layer(link.id).ok()?.origin()) - link.offset,
        })
    }));
    transforms.place(&mut goals, |Placing { entity, position, has_children }| {
        moved_a_parent |= has_children;
        if let Some(seen) = tiles.get_mut(entity).and_then(|link| link.seen.as_mut()) {
            seen.position = position.unwrap_or(seen.position);
        }
    });

    goals.extend(arrivals.bodies.drain(..).filter_map(|entity| {
        Some(Goal {
            entity,
            position: to_bevy(world.body(bodies.get(entity)?.body).ok()?.position()),
        })
    }));
    transforms.place(&mut goals, |Placing { entity, position, has_children }| {
        moved_a_parent |= has_children;
        match (bodies.get_mut(entity), position) {
            (Some(link), Some(position)) => link.seen.position = position,
            // The transform cannot follow the body, so the body goes back to where it was valid.
            (Some(link), None) => _ = world.teleport(link.body, link.seen.position.to_array()),
            (None, _) => {}
        }
    });
    moved_a_parent
}
