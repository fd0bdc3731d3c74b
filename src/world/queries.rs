//! Single queries.

use super::World;
use crate::error::Error;
use crate::geometry::{Aabb, Pose, Ray, Shape, Vec2};
use crate::query::{Hit, Matches, NearBodies, NearBody, QueryFilter, Target};

/// Queries for overlap. Touching is not overlapping. Answers list bodies in order of handle, then
/// tiles in order of layer and cell. A value that breaks the rules of geometry gives
/// [`Error::InvalidArgument`].
impl World {
    /// The bodies that a point is strictly inside, and the tile of each layer that it is in.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn query_point(
        &self,
        point: impl Into<Vec2>,
        filter: QueryFilter<'_>,
    ) -> Result<Matches<Target>, Error> {
        self.queries().query_point(point.into(), &filter.checked()?)
    }

    /// Everything that overlaps a box.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn query_box(&self, area: Aabb, filter: QueryFilter<'_>) -> Result<Matches<Target>, Error> {
        self.queries().query_box(area, &filter.checked()?)
    }

    /// Everything that a shape would overlap at a pose or a position.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn query_shape(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        filter: QueryFilter<'_>,
    ) -> Result<Matches<Target>, Error> {
        self.queries().query_shape(shape, pose.into(), &filter.checked()?)
    }

    /// Whether a shape would be clear of everything solid at a pose or a position. Sensors and
    /// passable tiles are never in the way.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn fits(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        filter: QueryFilter<'_>,
    ) -> Result<bool, Error> {
        self.queries().fits(shape, pose.into(), &filter.checked()?)
    }
}

/// Casts. One that starts inside something hits it at zero and says so. One that starts in contact
/// is stopped only if it heads inward, and grazing is a miss. Of hits at the same time, a start
/// inside comes first, and then the least [`Target`](crate::Target). A value that breaks the rules
/// of geometry gives [`Error::InvalidArgument`].
impl World {
    /// The first thing that a ray hits.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn cast_ray(&self, ray: Ray, filter: QueryFilter<'_>) -> Result<Option<Hit>, Error> {
        self.queries().cast_ray(ray, &filter.checked()?)
    }

    /// Everything that a ray hits, earliest first: each body once, and tiles as
    /// [`TileLayer::cast_ray_all`](crate::TileLayer::cast_ray_all) lists them.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn cast_ray_all(&self, ray: Ray, filter: QueryFilter<'_>) -> Result<Matches<Hit>, Error> {
        self.queries().cast_ray_all(ray, &filter.checked()?)
    }

    /// The first thing that a shape hits as it moves by `motion` from a pose or a position,
    /// without turning. With no motion, this is a test for overlap.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        motion: impl Into<Vec2>,
        filter: QueryFilter<'_>,
    ) -> Result<Option<Hit>, Error> {
        self.queries().cast_shape(shape, pose.into(), motion.into(), &filter.checked()?)
    }
}

/// Casts with rotation. The shape's origin moves steadily in a straight line, while it turns
/// steadily the shorter way round, so cut a swing of half a turn or more into several.
///
/// An overlap that stays shallower than a millionth of the shape's reach counts as grazing.
impl World {
    /// The first thing that a shape hits on its way from one pose to another.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn cast_turning(
        &self,
        shape: &Shape,
        from: Pose,
        to: Pose,
        filter: QueryFilter<'_>,
    ) -> Result<Option<Hit>, Error> {
        self.queries().cast_turning(shape, from, to, &filter.checked()?)
    }

    /// Every body and every tile that it hits on that way, once each, earliest first.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn cast_turning_all(
        &self,
        shape: &Shape,
        from: Pose,
        to: Pose,
        filter: QueryFilter<'_>,
    ) -> Result<Matches<Hit>, Error> {
        self.queries().cast_turning_all(shape, from, to, &filter.checked()?)
    }
}

/// Searches for the nearest bodies. They measure to the surfaces of bodies, and do not see tiles.
impl World {
    /// The `count` bodies nearest to a point, or as many as there are: nearest first, and then in
    /// order of handle.
    ///
    /// # Errors
    /// If the point is invalid.
    pub fn nearest(
        &self,
        point: impl Into<Vec2>,
        count: usize,
        filter: QueryFilter<'_>,
    ) -> Result<Matches<NearBody>, Error> {
        self.nearest_within(point, count, f32::INFINITY, filter)
    }

    /// As [`nearest`](Self::nearest), among the bodies that are at most `max_distance` away.
    ///
    /// # Errors
    /// If the point is invalid, or `max_distance` is negative or NaN. It may be infinite.
    pub fn nearest_within(
        &self,
        point: impl Into<Vec2>,
        count: usize,
        max_distance: f32,
        filter: QueryFilter<'_>,
    ) -> Result<Matches<NearBody>, Error> {
        self.queries().nearest_within(point.into(), count, max_distance, &filter.checked()?)
    }

    /// The pairs of bodies less than `distance` apart that the filter sees, in order of their
    /// handles. As with contacts, the two must be able to meet, and one must not be fixed.
    ///
    /// # Errors
    /// If the distance is invalid, or there are more candidates than the
    /// [pair limit](Self::set_pair_limit).
    pub fn pairs_within(
        &self,
        distance: f32,
        filter: QueryFilter<'_>,
    ) -> Result<Matches<NearBodies>, Error> {
        self.queries().pairs_within(distance, &filter.checked()?)
    }
}
