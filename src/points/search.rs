//! [`PointSearch`], the public entry point: its settings and the checks of its arguments.

use std::fmt;
use std::ops::Range;

use super::engine::Coordinate;
use super::engine::{DynPointSearch, PointSets};
use super::index::Settings;
use super::near::NearPoints;
use super::results::{Nearest, PointStats};
use super::space::Period;
use crate::error::Error;
use crate::fault::{Fault, MAX_COORDINATE};
use crate::fault::{check_coordinate, check_length};
use crate::simd::{Isa, SimdLevel};

/// Finds the neighbors of points that share one cutoff, as in a fluid, a molecular simulation or a
/// crowd. `D` is 2 or 3.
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
/// beyond [`MAX_COORDINATE`]. So is a distance that is negative, not finite or beyond that limit.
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
    /// A point is not its own neighbor.
    ///
    /// # Errors
    /// As for [every search](Self#errors), if the cutoff is more than half a period, or if Verlet
    /// lists would pass the [pair limit](Self::set_pair_limit).
    pub fn within(&mut self, points: [&[T]; D], cutoff: T) -> Result<NearPoints<'_, D, T>, Error> {
        self.index((points, None), cutoff)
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
        self.index((queries, Some(points)), cutoff)
    }

    /// The `k` nearest others of each point, of those less than `max_distance` away if that is
    /// given. A list is shorter where there are fewer. Ties go to the lower index.
    ///
    /// On a periodic axis each point counts once, at its nearest image, however far that is.
    ///
    /// # Errors
    /// As for [every search](Self#errors), or if `k` for each point would pass the
    /// [pair limit](Self::set_pair_limit).
    pub fn nearest(
        &mut self,
        points: [&[T]; D],
        k: usize,
        max_distance: Option<T>,
    ) -> Result<Nearest<'_, D, T>, Error> {
        self.select((points, None), k, max_distance)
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
        self.select((queries, Some(points)), k, max_distance)
    }

    /// Makes each axis that has a range periodic, so that the range's ends are the same place, and
    /// the others open. Points may lie outside the range: a copy is moved into it, and rounded to
    /// `T`.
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
        self.settings.space.periods = periods;
        Ok(())
    }

    /// Sets the Verlet skin; zero, the default, is none.
    ///
    /// With a skin, [`within`](Self::within) and [`between`](Self::between) list what lies within
    /// the cutoff plus the skin, and keep those lists until some point has moved more than half the
    /// skin, or the cutoff, the periods or the number of points change. The pairs are the same as
    /// with no skin. Their order, and so the last bits of a sum, depend on when the lists were
    /// made.
    ///
    /// # Errors
    /// If the skin is negative, not finite or beyond the coordinate limit.
    pub fn set_skin(&mut self, skin: T) -> Result<(), Error> {
        check_length("skin", skin).map_err(Error::argument("skin"))?;
        self.settings.skin = skin;
        Ok(())
    }

    /// Replaces [`DEFAULT_PAIR_LIMIT`](crate::DEFAULT_PAIR_LIMIT), the most pairs in a list.
    /// Sums and batches store no pairs, and have no limit.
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

    fn index(
        &mut self,
        sets: PointSets<'_, T, D>,
        cutoff: T,
    ) -> Result<NearPoints<'_, D, T>, Error> {
        check_length("cutoff", cutoff).map_err(Error::argument("cutoff"))?;
        let limits = [
            "at most half the period of x",
            "at most half the period of y",
            "at most half the period of z",
        ];
        for (period, must_be) in self.settings.space.periods.iter().zip(limits) {
            if period.is_some_and(|period| cutoff > period.half) {
                return Err(Error::argument("cutoff")(Fault::OutOfRange {
                    name: "cutoff",
                    must_be,
                }));
            }
        }
        self.engine.index(&self.settings, sets, cutoff)?;
        Ok(NearPoints::new(&mut *self.engine, &self.settings, sets, cutoff))
    }

    fn select(
        &mut self,
        sets: PointSets<'_, T, D>,
        k: usize,
        max_distance: Option<T>,
    ) -> Result<Nearest<'_, D, T>, Error> {
        max_distance.map_or(Ok(()), |distance| {
            check_length("max_distance", distance).map_err(Error::argument("max_distance"))
        })?;
        let beyond_all = T::nearest_to((4.0 * MAX_COORDINATE).into());
        self.engine.nearest(&self.settings, sets, k, max_distance.unwrap_or(beyond_all))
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
