//! [`PointIndex`], the public handle of a cloud that is sorted once.

use std::fmt;

use super::cloud_batches::{DynCloud, IndexAnswers, Question};
use super::engine::{Coordinate, bound_of};
use super::reach::Reach;
use super::results::{NeighborLists, PointNeighbor};
use crate::error::Error;

/// Points that are sorted once, by [`PointSearch::index`](crate::PointSearch::index), and then asked any
/// number of times, from any thread. A query's cost hardly grows with the cloud.
///
/// It has its own copy of the points, and the cell, SIMD level and pair limit that the search had.
///
/// ```
/// use hitgrid::{IndexAnswers, PointSearch, Reach};
///
/// let (xs, ys, zs) = ([0.0, 1.0, 5.0], [0.0; 3], [0.0; 3]);
/// let index = PointSearch::<3>::new().index([&xs, &ys, &zs])?;
/// let (probe, mut answers) = ([&[4.0][..], &[0.0], &[0.0]], IndexAnswers::new());
/// let nearest = index.nearest(probe, 1, None, &mut answers)?.of(0usize)[0];
/// assert_eq!((xs[nearest.index], nearest.distance), (5.0, 1.0));
/// assert_eq!(index.within(probe, Reach::Cutoff(3.5), &mut answers)?.of(0usize).len(), 2);
/// # Ok::<(), hitgrid::Error>(())
/// ```
pub struct PointIndex<const D: usize, T: Coordinate = f32> {
    pub(super) cloud: Box<dyn DynCloud<T, D>>,
    pub(super) len: usize,
}

impl<const D: usize, T: Coordinate> PointIndex<D, T> {
    /// The `k` nearest points of each query, nearest first, of those less than `max_distance` away if
    /// that is given. Ties go to the lower index, and each point counts once, at its nearest image.
    ///
    /// # Errors
    /// As for [every search](crate::PointSearch#errors).
    pub fn nearest<'a>(
        &self,
        queries: [&[T]; D],
        k: usize,
        max_distance: Option<T>,
        answers: &'a mut IndexAnswers<D, T>,
    ) -> Result<NeighborLists<'a, PointNeighbor<D, T>>, Error> {
        self.cloud.answer(
            queries,
            Question::Nearest { k, max_distance: bound_of(max_distance)? },
            answers,
        )
    }

    /// The points within reach of each query, in no particular order, and once for each of their images
    /// that is. Sizes are those of the queries.
    ///
    /// # Errors
    /// As for [every search](crate::PointSearch#errors), if there are more than the pair limit, or for
    /// [`Reach::RadiiBetween`], since the indexed points have no sizes.
    pub fn within<'a>(
        &self,
        queries: [&[T]; D],
        reach: Reach<'_, T>,
        answers: &'a mut IndexAnswers<D, T>,
    ) -> Result<NeighborLists<'a, PointNeighbor<D, T>>, Error> {
        self.cloud.answer(queries, Question::Within(reach), answers)
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl<const D: usize, T: Coordinate> fmt::Debug for PointIndex<D, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PointIndex").field("len", &self.len).finish_non_exhaustive()
    }
}
