//! Batches of queries.

use super::World;
use crate::error::Error;
use crate::geometry::{Aabb, Pose, Ray, Shape, Vec2};
use crate::query::NearestLimits;
use crate::query::{Hit, MatchLists, NearBody, Overlaps, QueryFilter};

/// Batches of queries for overlap. Each replaces what `found` held with what the single queries
/// give, and runs in parallel unless the filter has a plain [`predicate`](QueryFilter::predicate).
///
/// [`Error::InvalidQuery`] names the first bad query, and more answers in all than the
/// [pair limit](Self::set_pair_limit) give [`Error::TooManyPairs`]. `found` is then as it was.
impl World {
    /// What [`query_point`](Self::query_point) finds at each point.
    ///
    /// # Errors
    /// If a point is invalid, or there are too many answers.
    pub fn query_points(
        &self,
        points: &[Vec2],
        filter: QueryFilter<'_>,
        found: &mut Overlaps,
    ) -> Result<(), Error> {
        self.queries().query_points(&self.scratch.batches, points, &filter.checked()?, found)
    }

    /// What [`query_box`](Self::query_box) finds in each box.
    ///
    /// # Errors
    /// If a box is invalid, or there are too many answers.
    pub fn query_boxes(
        &self,
        boxes: &[Aabb],
        filter: QueryFilter<'_>,
        found: &mut Overlaps,
    ) -> Result<(), Error> {
        self.queries().query_boxes(&self.scratch.batches, boxes, &filter.checked()?, found)
    }

    /// What [`query_shape`](Self::query_shape) finds under each circle. `radii` has one for each
    /// center, or one for all.
    ///
    /// # Errors
    /// If `radii` has another length, a circle is invalid, or there are too many answers.
    pub fn query_circles(
        &self,
        centers: &[Vec2],
        radii: &[f32],
        filter: QueryFilter<'_>,
        found: &mut Overlaps,
    ) -> Result<(), Error> {
        self.queries().query_circles(
            &self.scratch.batches,
            centers,
            radii,
            &filter.checked()?,
            found,
        )
    }
}

/// Batches of casts. Each replaces what `hits` held with what the single casts give, and runs in
/// parallel unless the filter has a plain [`predicate`](QueryFilter::predicate). After an error in
/// the arguments, `hits` is as it was.
impl World {
    /// The first hit of each ray, as [`cast_ray`](Self::cast_ray) gives it.
    ///
    /// # Errors
    /// [`Error::InvalidRay`] names the first bad ray.
    pub fn cast_rays(
        &self,
        rays: &[Ray],
        filter: QueryFilter<'_>,
        hits: &mut Vec<Option<Hit>>,
    ) -> Result<(), Error> {
        self.queries().cast_rays(&self.scratch.batches, rays, &filter.checked()?, hits)
    }

    /// The first hit of a shape that makes each motion from its pose, as
    /// [`cast_shape`](Self::cast_shape) gives it. `shapes` has one for each pose, or one for all.
    ///
    /// # Errors
    /// If a slice has the wrong length. [`Error::InvalidQuery`] names the first bad cast.
    pub fn cast_shapes(
        &self,
        shapes: &[Shape],
        poses: &[Pose],
        motions: &[Vec2],
        filter: QueryFilter<'_>,
        hits: &mut Vec<Option<Hit>>,
    ) -> Result<(), Error> {
        self.queries().cast_shapes(
            &self.scratch.batches,
            shapes,
            poses,
            motions,
            &filter.checked()?,
            hits,
        )
    }

    /// What [`nearest_within`](Self::nearest_within) finds for each point, in place of what `found`
    /// held. It runs in parallel unless the filter has a plain
    /// [`predicate`](QueryFilter::predicate).
    ///
    /// # Errors
    /// If `max_distance` is negative or NaN. [`Error::InvalidQuery`] names the first bad point, and
    /// more answers in all than the [pair limit](Self::set_pair_limit) give
    /// [`Error::TooManyPairs`]. `found` is then as it was.
    pub fn nearest_many(
        &self,
        points: &[Vec2],
        count: usize,
        max_distance: f32,
        filter: QueryFilter<'_>,
        found: &mut MatchLists<NearBody>,
    ) -> Result<(), Error> {
        let (wanted, scratch) = (NearestLimits::new(count, max_distance)?, &self.scratch);
        self.queries().nearest_many(
            &scratch.batches,
            &scratch.cells,
            points,
            wanted,
            &filter.checked()?,
            found,
        )
    }
}
