//! [`PointSearch`], the public entry point: its settings and the checks of its arguments.

use std::fmt;
use std::ops::Range;

use super::cell::PeriodicCell;
use super::engine::{Coordinate, DynPointSearch, bound_of};
use super::knn::KnnQuestion;
use super::lists::VisitList;
use super::near::NearPoints;
use super::point_index::PointIndex;
use super::reach::Reach;
use super::results::{ImagePair, Nearest, PointNeighbor, PointStats};
use super::searcher::PointSets;
use super::settings::Settings;
use super::space::{Period, Space};
use super::systems::{PointSystem, SystemPairs};
use crate::error::Error;
use crate::fault::{Fault, check_coordinate, check_length};
use crate::ids::BodyIndex;
use crate::simd::{Isa, SimdLevel};

/// Finds the neighbors of points or spheres, as in a fluid, a molecular simulation or a pile of
/// grains. `D` is 2 or 3.
///
/// Keep one from step to step, so that it reuses its memory. Points go in as one slice for each
/// axis. Two are a pair if `f64` arithmetic puts them less than the cutoff apart; equal is not.
///
/// ```
/// use hitgrid::PointSearch;
///
/// let (xs, ys) = ([0.5, 9.5, 5.0], [0.0; 3]);
/// let mut search = PointSearch::<2>::new();
/// search.set_periods([Some(0.0..10.0), None])?;
///
/// // A spring between each two points that are less than 2 apart.
/// let mut forces = [[0.0; 2]; 3];
/// search.within([&xs, &ys], 2.0)?.sum(&mut forces, |[dx, dy], _| [3.0 * dx, 3.0 * dy])?;
/// assert_eq!(forces, [[-3.0, 0.0], [3.0, 0.0], [0.0, 0.0]]);
/// # Ok::<(), hitgrid::Error>(())
/// ```
///
/// # Errors
/// Points are refused if their slices differ in length, or if a coordinate is not finite or is
/// beyond [`MAX_COORDINATE`](crate::MAX_COORDINATE). So is a distance or a size that is negative, not
/// finite or beyond that limit, and one so many cells long that it would need tens of millions of
/// periodic images. A result for which the system has no memory is [`Error::OutOfMemory`].
pub struct PointSearch<const D: usize, T: Coordinate = f32> {
    settings: Settings<T, D>,
    engine: Box<dyn DynPointSearch<T, D>>,
}

impl<const D: usize, T: Coordinate> PointSearch<D, T> {
    /// A search in open space, with no Verlet skin.
    #[expect(clippy::missing_panics_doc, reason = "any other dimension fails to compile")]
    pub fn new() -> Self {
        const { assert!(D == 2 || D == 3, "a point search has 2 or 3 dimensions") };
        let engine = T::new_search(D).downcast().expect("it is compiled for 2 and 3 dimensions");
        Self { settings: Settings::default(), engine: *engine }
    }

    /// Sorts one set of points, ready to give the pairs that are less than `cutoff` apart.
    /// A point is not its own neighbor, but its periodic images may be.
    ///
    /// # Errors
    /// As for [every search](Self#errors).
    pub fn within(&mut self, points: [&[T]; D], cutoff: T) -> Result<NearPoints<'_, D, T>, Error> {
        self.sort((points, None), Reach::Cutoff(cutoff))
    }

    /// Sorts two sets, ready to give the `points` that are less than `cutoff` from each query.
    /// Pairs within a set cost nothing.
    ///
    /// # Errors
    /// As for [`within`](Self::within).
    pub fn between(
        &mut self,
        queries: [&[T]; D],
        points: [&[T]; D],
        cutoff: T,
    ) -> Result<NearPoints<'_, D, T>, Error> {
        self.sort((queries, Some(points)), Reach::Cutoff(cutoff))
    }

    /// Like [`within`](Self::within), where each point may have a size of its own.
    ///
    /// ```
    /// use hitgrid::{PointSearch, Reach};
    ///
    /// let (xs, ys, zs, radii) = ([0.0, 2.5, 9.0], [0.0; 3], [0.0; 3], [1.0, 2.0, 4.0]);
    /// let mut search = PointSearch::<3>::new();
    /// let mut near = search.within_reach([&xs, &ys, &zs], Reach::Radii(&radii))?;
    /// let [contact] = near.contacts()? else { panic!() };
    /// assert_eq!((contact.normal, contact.depth), ([1.0, 0.0, 0.0], 0.5));
    /// # Ok::<(), hitgrid::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [every search](Self#errors).
    pub fn within_reach(
        &mut self,
        points: [&[T]; D],
        reach: Reach<'_, T>,
    ) -> Result<NearPoints<'_, D, T>, Error> {
        self.sort((points, None), reach)
    }

    /// Like [`between`](Self::between), where each query, or each point of both sets, may have a size.
    ///
    /// # Errors
    /// As for [every search](Self#errors).
    pub fn between_reach(
        &mut self,
        queries: [&[T]; D],
        points: [&[T]; D],
        reach: Reach<'_, T>,
    ) -> Result<NearPoints<'_, D, T>, Error> {
        self.sort((queries, Some(points)), reach)
    }

    /// Every pair of one set once, with the shift of its periodic image. Two points may have several
    /// pairs, and a point may pair with its own images.
    ///
    /// # Errors
    /// As for [every search](Self#errors), or if there are more than the
    /// [pair limit](Self::set_pair_limit).
    pub fn pairs_with_shifts(
        &mut self,
        points: [&[T]; D],
        reach: Reach<'_, T>,
    ) -> Result<&[ImagePair<D>], Error> {
        self.engine.index(&self.settings, (points, None), reach, true)?;
        self.engine.pairs_with_shifts()
    }

    /// Like [`pairs_with_shifts`](Self::pairs_with_shifts), for many systems in parallel. The search's
    /// own cell and skin play no part, and its statistics stay as they are.
    ///
    /// # Errors
    /// As for that, or if the systems do not have all the points between them.
    pub fn pairs_in_systems(
        &mut self,
        points: [&[T]; D],
        reach: Reach<'_, T>,
        systems: &[PointSystem<D>],
    ) -> Result<SystemPairs<'_, D>, Error> {
        self.engine.pairs_in_systems(&self.settings, points, reach, systems)
    }

    /// Sorts points into an index that can be kept, for many small batches of queries.
    ///
    /// # Errors
    /// As for [every search](Self#errors).
    pub fn index(&self, points: [&[T]; D]) -> Result<PointIndex<D, T>, Error> {
        Ok(PointIndex {
            cloud: self.engine.make_index(&self.settings, points)?,
            len: points[0].len(),
        })
    }

    /// The `k` nearest others of each point, of those less than `max_distance` away if that is
    /// given. A list is shorter where there are fewer. Ties go to the lower index.
    ///
    /// On a periodic axis each point counts once, at its nearest image, however far that is.
    ///
    /// # Errors
    /// As for [every search](Self#errors).
    pub fn nearest(
        &mut self,
        points: [&[T]; D],
        k: usize,
        max_distance: Option<T>,
    ) -> Result<Nearest<'_, D, T>, Error> {
        self.select((points, None), k, max_distance, None)
    }

    /// Like [`nearest`](Self::nearest), for the `k` of `points` that are nearest to each query.
    ///
    /// # Errors
    /// As for [`nearest`](Self::nearest).
    pub fn nearest_between(
        &mut self,
        queries: [&[T]; D],
        points: [&[T]; D],
        k: usize,
        max_distance: Option<T>,
    ) -> Result<Nearest<'_, D, T>, Error> {
        self.select((queries, Some(points)), k, max_distance, None)
    }

    /// Hands each list of [`nearest`](Self::nearest), or with `queries` of
    /// [`nearest_between`](Self::nearest_between), to `visit`, in parallel, and stores none.
    ///
    /// # Errors
    /// As for [`nearest`](Self::nearest).
    pub fn for_each_nearest(
        &mut self,
        queries: Option<[&[T]; D]>,
        points: [&[T]; D],
        k: usize,
        max_distance: Option<T>,
        visit: impl Fn(BodyIndex, &[PointNeighbor<D, T>]) + Sync,
    ) -> Result<(), Error> {
        let sets = queries.map_or((points, None), |queries| (queries, Some(points)));
        self.select(sets, k, max_distance, Some(&visit)).map(drop)
    }

    /// Makes space repeat by the vectors of a cell, in place of any periods. Points may lie outside it.
    pub fn set_cell(&mut self, cell: PeriodicCell<D>) {
        self.settings.set_cell(cell);
    }

    /// Makes each axis that has a range periodic, so that the range's ends are the same place, and
    /// the others open. Points may lie outside the range. For one cutoff of up to half a period, a copy is
    /// moved into it, and rounded to `T`.
    ///
    /// # Errors
    /// If a range is empty, not finite or beyond the coordinate limit.
    pub fn set_periods(&mut self, ranges: [Option<Range<T>>; D]) -> Result<(), Error> {
        let mut periods = [None; D];
        for (axis, range) in ranges.into_iter().enumerate() {
            let Some(Range { start, end }) = range else { continue };
            let blame = Error::argument(["period of x", "period of y", "period of z"][axis]);
            check_coordinate("start", start).and(check_coordinate("end", end)).map_err(&blame)?;
            if start >= end {
                return Err(blame(Fault::OutOfRange { name: "end", must_be: "above start" }));
            }
            periods[axis] = Some(Period::new(start, end));
        }
        self.settings.set_space(Space { periods });
        Ok(())
    }

    /// Sets the Verlet skin; zero, the default, is none.
    ///
    /// With a skin, a search keeps its sort, and a sum its lists of what lies within the cutoff plus the
    /// skin. They last until some point has moved or grown by more than half the skin, or the cutoff or
    /// the number of points changes. A change of the cell uses up a part of the skin. The pairs are the
    /// same as with no skin. Their order, and so the last bits of a sum, depend on when the sort was.
    ///
    /// # Errors
    /// If the skin is negative, not finite or beyond the coordinate limit.
    pub fn set_skin(&mut self, skin: T) -> Result<(), Error> {
        check_length("skin", skin).map_err(Error::argument("skin"))?;
        self.settings.skin = skin;
        Ok(())
    }

    /// Replaces [`DEFAULT_POINT_PAIR_LIMIT`](crate::DEFAULT_POINT_PAIR_LIMIT), the most pairs in a list.
    /// Sums, batches and the k nearest have no limit.
    pub fn set_pair_limit(&mut self, limit: usize) {
        self.settings.pair_limit = limit;
    }

    /// Forces a SIMD level. The default is the best that the processor has.
    ///
    /// # Errors
    /// If this processor cannot run it.
    pub fn set_simd(&mut self, level: SimdLevel) -> Result<(), Error> {
        self.settings.isa =
            Isa::new(Isa::BASELINE.filter(|_| level == SimdLevel::Scalar).unwrap_or(level))?;
        Ok(())
    }

    /// What was done with the last points that were accepted.
    pub fn stats(&self) -> PointStats {
        self.engine.stats()
    }

    fn sort(
        &mut self,
        sets: PointSets<'_, T, D>,
        reach: Reach<'_, T>,
    ) -> Result<NearPoints<'_, D, T>, Error> {
        let cutoff = self.engine.index(&self.settings, sets, reach, false)?;
        Ok(NearPoints::new(&mut *self.engine, &self.settings, sets, cutoff))
    }

    fn select(
        &mut self,
        sets: PointSets<'_, T, D>,
        k: usize,
        max_distance: Option<T>,
        visit: Option<&VisitList<'_, T, D>>,
    ) -> Result<Nearest<'_, D, T>, Error> {
        self.engine.nearest(
            &self.settings,
            sets,
            KnnQuestion { k, max_distance: bound_of(max_distance)?, visit },
        )
    }
}

impl<const D: usize, T: Coordinate> Default for PointSearch<D, T> {
    fn default() -> Self {
        Self::new()
    }
}

/// A clone has the same settings, and its own memory with no Verlet lists yet.
impl<const D: usize, T: Coordinate> Clone for PointSearch<D, T> {
    fn clone(&self) -> Self {
        Self { settings: self.settings, ..Self::new() }
    }
}

impl<const D: usize, T: Coordinate> fmt::Debug for PointSearch<D, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PointSearch").field("settings", &self.settings).finish_non_exhaustive()
    }
}
