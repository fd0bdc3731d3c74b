//! Rays, casts, overlaps and the nearest, with entities as their answers.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{Dir2, Ray2d, Rect, Vec2};
use hitgrid::{Aabb, Error, MAX_COORDINATE, Matches, QueryFilter, Ray, Response, Target, TileRef};

use crate::collider::Collider;
use crate::collision_world::CollisionWorld;
use crate::filter::SpatialQueryFilter;
use crate::placement::{pose_of, to_bevy};

/// Asks what lies at a place, along a line or near a point. It only reads, so systems that have it run in
/// parallel.
///
/// It sees colliders as they were at the last step or [`sync_colliders`](crate::sync_colliders), except
/// that one that is despawned or removed is gone at once. A query with bad input, such as a NaN, is
/// logged and finds nothing. Rotations are in radians, counterclockwise.
#[derive(SystemParam, Debug)]
pub struct SpatialQuery<'w> {
    collisions: Res<'w, CollisionWorld>,
}

/// Where a ray or a moving shape meets something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CastHit {
    /// The collider or tile collider.
    pub entity: Entity,
    /// The tile, if it is one.
    pub tile: Option<TileRef>,
    /// How far the ray or the shape went. It is zero if that started inside.
    pub distance: f32,
    /// Where they meet.
    pub point: Vec2,
    /// A unit vector out of what was hit.
    pub normal: Vec2,
}

/// A collider near a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearCollider {
    /// Its entity.
    pub entity: Entity,
    /// From the point to its surface: zero on or inside it.
    pub distance: f32,
    /// Its closest point.
    pub point: Vec2,
}

/// How two colliders overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColliderContact {
    /// The other collider.
    pub entity: Entity,
    /// A unit vector toward the other.
    pub normal: Vec2,
    /// Moving the other by `normal * depth` is its shortest way out.
    pub depth: f32,
    /// The deepest point, midway between the two surfaces.
    pub point: Vec2,
}

impl SpatialQuery<'_> {
    /// The first thing that a ray hits. `max_distance` may be infinite.
    pub fn cast_ray(
        &self,
        origin: Vec2,
        direction: Dir2,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Option<CastHit> {
        let ray = ray_of(Ray2d { origin, direction }, max_distance);
        let hit = self.ask("cast_ray", filter, |world, filter| world.cast_ray(ray, filter))??;
        self.hit_of(hit, 1.0)
    }

    /// Everything that a ray hits, nearest first.
    pub fn ray_hits(
        &self,
        origin: Vec2,
        direction: Dir2,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Vec<CastHit> {
        let ray = ray_of(Ray2d { origin, direction }, max_distance);
        let hits = self.ask("ray_hits", filter, |world, filter| world.cast_ray_all(ray, filter));
        hits.into_iter().flatten().filter_map(|hit| self.hit_of(hit, 1.0)).collect()
    }

    /// The first hit of each ray, in their order. Each comes with its greatest distance. For thousands of
    /// rays, this is several times as fast as [`Self::cast_ray`].
    pub fn cast_rays(
        &self,
        rays: impl IntoIterator<Item = (Ray2d, f32)>,
        filter: &SpatialQueryFilter,
    ) -> Vec<Option<CastHit>> {
        let (rays, mut hits) = (Vec::from_iter(rays), Vec::new());
        let batch =
            Vec::from_iter(rays.iter().map(|&(ray, max_distance)| ray_of(ray, max_distance)));
        match filter.with(&self.collisions, |filter| {
            self.collisions.world.cast_rays(&batch, filter, &mut hits)
        }) {
            Ok(()) => hits.into_iter().map(|hit| self.hit_of(hit?, 1.0)).collect(),
            // One bad ray has the batch refused, and must not cost the others their answers.
            Err(_) => rays
                .iter()
                .map(|&(ray, far)| self.cast_ray(ray.origin, ray.direction, far, filter))
                .collect(),
        }
    }

    /// The first thing that a shape hits as it moves. `max_distance` may be infinite.
    pub fn cast_shape(
        &self,
        shape: &Collider,
        origin: Vec2,
        rotation: f32,
        direction: Dir2,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Option<CastHit> {
        let length = max_distance.clamp(0.0, MAX_COORDINATE / 2.0);
        let (pose, motion) = (pose_of(origin, rotation), (direction * length).to_array());
        let hit = self.ask("cast_shape", filter, |world, filter| {
            world.cast_shape(shape.shape(), pose, motion, filter)
        })??;
        self.hit_of(hit, length)
    }

    /// Where a shape would end if it moved by `displacement`, sliding along the solids in its way. Nothing is
    /// moved. If the shape is an entity's own, exclude that entity.
    pub fn move_and_slide(
        &self,
        shape: &Collider,
        origin: Vec2,
        rotation: f32,
        displacement: Vec2,
        filter: &SpatialQueryFilter,
    ) -> Vec2 {
        let moved = self.ask("move_and_slide", filter, |world, filter| {
            world.move_shape(
                shape.shape(),
                pose_of(origin, rotation),
                displacement.to_array(),
                Response::Slide,
                filter,
            )
        });
        moved.map_or(origin, |moved| to_bevy(moved.position))
    }

    /// The colliders and tile colliders that a point is inside.
    pub fn point_intersections(&self, point: Vec2, filter: &SpatialQueryFilter) -> Vec<Entity> {
        self.entities_of(self.ask("point_intersections", filter, |world, filter| {
            world.query_point(point.to_array(), filter)
        }))
    }

    /// The colliders and tile colliders whose shapes overlap a rectangle.
    pub fn rect_intersections(&self, rect: Rect, filter: &SpatialQueryFilter) -> Vec<Entity> {
        let area = Aabb::new(rect.min.to_array(), rect.max.to_array());
        self.entities_of(
            self.ask("rect_intersections", filter, |world, filter| world.query_box(area, filter)),
        )
    }

    /// The colliders and tile colliders that overlap a shape.
    pub fn shape_intersections(
        &self,
        shape: &Collider,
        position: Vec2,
        rotation: f32,
        filter: &SpatialQueryFilter,
    ) -> Vec<Entity> {
        let pose = pose_of(position, rotation);
        self.entities_of(self.ask("shape_intersections", filter, |world, filter| {
            world.query_shape(shape.shape(), pose, filter)
        }))
    }

    /// Up to `count` colliders within `max_distance` of a point, nearest first. It does not see tiles.
    pub fn nearest(
        &self,
        point: Vec2,
        count: usize,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Vec<NearCollider> {
        let found = self.ask("nearest", filter, |world, filter| {
            world.nearest_within(point.to_array(), count, max_distance, filter)
        });
        let near = |near: hitgrid::NearBody| NearCollider {
            entity: Entity::from_bits(near.user_data),
            distance: near.distance,
            point: to_bevy(near.point),
        };
        found.into_iter().flatten().map(near).collect()
    }

    /// The overlaps that a collider had at the last step, whether or not it asks for events.
    pub fn contacts(&self, entity: Entity) -> impl Iterator<Item = ColliderContact> {
        let contacts = self
            .collisions
            .body(entity)
            .and_then(|body| self.collisions.world.contacts_of(body).ok());
        contacts.into_iter().flatten().map(|contact| ColliderContact {
            entity: Entity::from_bits(contact.user_data_b),
            normal: to_bevy(contact.normal),
            depth: contact.depth,
            point: to_bevy(contact.points()[0]),
        })
    }

    fn ask<T>(
        &self,
        name: &str,
        filter: &SpatialQueryFilter,
        query: impl FnOnce(&hitgrid::World, QueryFilter) -> Result<T, Error>,
    ) -> Option<T> {
        let answer = filter.with(&self.collisions, |filter| query(&self.collisions.world, filter));
        answer.inspect_err(|cause| log::error!("SpatialQuery::{name} finds nothing: {cause}")).ok()
    }

    /// `length` is the distance at which the hit's `t` would be one.
    fn hit_of(&self, hit: hitgrid::Hit, length: f32) -> Option<CastHit> {
        Some(CastHit {
            entity: self.collisions.entity(hit.target)?,
            tile: hit.target.tile(),
            distance: hit.t * length,
            point: to_bevy(hit.point),
            normal: to_bevy(hit.normal),
        })
    }

    fn entities_of(&self, targets: Option<Matches<Target>>) -> Vec<Entity> {
        let mut entities = Vec::from_iter(
            targets.into_iter().flatten().filter_map(|target| self.collisions.entity(target)),
        );
        // A layer's tiles come one after another.
        entities.dedup();
        entities
    }
}

fn ray_of(ray: Ray2d, max_distance: f32) -> Ray {
    Ray::new(ray.origin.to_array(), ray.direction.to_array()).with_max_t(max_distance)
}
