//! A detector's lists of neighbors, with directions.
//!
//! Their layout is private, so they stay in the order in which they are found. Unlike the CSR form
//! in `lists`, that takes no counting pass and no scattered writes, and is a third faster.

use std::ops::Range;

use super::columns::{Destination, Detail, ResultItem};
use super::real::SimdScalar;
use super::sweep::RowSweep;
use super::worker::{Tally, Worker};
use crate::error::Error;
use crate::geometry::Vec2;
use crate::ids::BodyIndex;
use crate::narrow::NearPair;
use crate::parallel::{self, Scatter};
use crate::profile::zone;
use crate::scratch::{leave_room, room, snug_room};
use crate::simd::prefetch;

/// A point near another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Neighbor {
    /// Which point it is.
    pub index: BodyIndex,
    /// A unit vector toward it. Two points that coincide get opposite directions along x.
    pub direction: Vec2,
    /// How far away it is.
    pub distance: f32,
}

impl ResultItem<f32, 2> for Neighbor {
    const DETAIL: Detail = Detail::Direction;

    #[inline(always)]
    fn new(_: BodyIndex, index: BodyIndex, [x, y]: [f32; 2], distance: f32) -> Self {
        Self { index, direction: Vec2::new(x, y), distance }
    }
}

/// Every point's neighbors, from [`Detector::neighbors`](crate::Detector::neighbors).
#[derive(Clone, Copy, Debug)]
pub struct Neighbors<'a> {
    spans: &'a [ListSpan],
    parts: &'a [Vec<Neighbor>],
}

/// Where one point's list is.
#[derive(Clone, Copy, Debug, Default)]
struct ListSpan {
    start: usize,
    len: u32,
    part: u32,
}

impl ListSpan {
    fn places(self) -> Range<usize> {
        self.start..self.start + self.len as usize
    }
}

impl<'a> Neighbors<'a> {
    /// The neighbors of the point at this position; none if there is no such point.
    #[inline]
    pub fn of(&self, point: impl Into<usize>) -> &'a [Neighbor] {
        /// The prefetch distance. Callers mostly visit the points in order, but consecutive points'
        /// lists are far apart in memory.
        const PREFETCH_DISTANCE: usize = 4;
        let point = point.into();
        if let Some(coming) = self.spans.get(point.wrapping_add(PREFETCH_DISTANCE)) {
            (0..16)
                .step_by(4)
                .for_each(|item| prefetch(&self.parts[coming.part as usize], coming.start + item));
        }
        self.spans.get(point).map_or(&[], |span| &self.parts[span.part as usize][span.places()])
    }

    /// Each point's neighbors, in the order of the points.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a [Neighbor]> + use<'a> {
        let all = *self;
        (0..self.spans.len()).map(move |point| all.of(point))
    }
}

/// The memory behind [`Neighbors`]: a part for each task.
#[derive(Debug, Default)]
pub struct SpatialLists {
    spans: Vec<ListSpan>,
    parts: Vec<Vec<Neighbor>>,
}

impl SpatialLists {
    pub(super) fn fill<T: SimdScalar, const D: usize>(
        &mut self,
        sweep: &RowSweep<'_, T, D>,
        workers: &mut [Worker<T, D>],
        limit: usize,
    ) -> Result<Neighbors<'_>, Error>
    where
        Neighbor: ResultItem<T, D>,
    {
        zone!("neighbor lists");
        let (budget, spans) =
            (sweep.stencil.budget(limit), snug_room(&mut self.spans, sweep.queries.len));
        let (places, parts) =
            (Scatter::new(spans), parallel::states(&mut self.parts, workers.len()));
        parallel::for_each_job(
            workers.iter_mut().zip(&mut *parts).enumerate(),
            |(part, (worker, list))| {
                let (mut tally, had_room) = (Tally::new(&budget), list.len());
                for number in worker.share.clone() {
                    worker.gather(sweep, number);
                    let Worker { candidates, columns, found, .. } = worker;
                    candidates.block.ids.iter().for_each(|&id| places.prefetch(id as usize));
                    let destination = Destination::of(list, *found);
                    let ends = columns.fill_by_point(
                        sweep.isa,
                        &sweep.cutoff,
                        candidates,
                        Detail::Direction,
                        destination,
                    );
                    let may_coincide =
                        columns.add_detail(sweep.isa, &sweep.cutoff, Detail::Direction);
                    if !tally.add(columns.len) {
                        return;
                    }
                    columns.write_all(sweep.isa, &mut room(list, *found + columns.len)[*found..]);
                    for (&id, ends) in candidates.block.points().iter().zip(ends.windows(2)) {
                        let span = ListSpan {
                            start: *found + ends[0],
                            len: (ends[1] - ends[0]) as u32,
                            part: part as u32,
                        };
                        // SAFETY: each point is in one block, and each block belongs to one task.
                        unsafe { places.write(id as usize, span) };
                        if may_coincide {
                            let is_behind =
                                |near: &&mut Neighbor| near.distance == 0.0 && near.index.0 < id;
                            list[span.places()]
                                .iter_mut()
                                .filter(is_behind)
                                .for_each(|near| near.direction = -near.direction);
                        }
                    }
                    *found += columns.len;
                }
                if worker.found > had_room {
                    leave_room(list, worker.found, Neighbor::default());
                }
            },
        );
        if budget.is_exceeded() {
            Err(Error::gave_up(limit))
        } else {
            Ok(Neighbors { spans, parts })
        }
    }

    /// Builds the lists from pairs that another search found, by a counting sort on the point
    /// index.
    pub fn regroup(&mut self, points: usize, pairs: &[NearPair]) -> Neighbors<'_> {
        /// The prefetch distance, in pairs. Without prefetching, each write would miss the cache.
        const PREFETCH_DISTANCE: usize = 32;
        zone!("neighbor lists");
        let (spans, parts) = (room(&mut self.spans, points), parallel::states(&mut self.parts, 1));
        spans.fill(ListSpan::default());
        for pair in pairs {
            spans[pair.a].len += 1;
            spans[pair.b].len += 1;
        }
        // Each `start` begins at the end of its list, and is decremented as the list fills.
        let total = spans.iter_mut().fold(0, |total, span| {
            span.start = total + span.len as usize;
            span.start
        });
        let all = room(&mut parts[0], total);
        for (at, &NearPair { a, b, direction, distance }) in pairs.iter().enumerate() {
            if let Some(coming) = pairs.get(at + PREFETCH_DISTANCE) {
                prefetch(all, spans[coming.a].start.wrapping_sub(1));
                prefetch(all, spans[coming.b].start.wrapping_sub(1));
            }
            for (point, index, direction) in [(a, b, direction), (b, a, -direction)] {
                spans[point].start -= 1;
                all[spans[point].start] = Neighbor { index, direction, distance };
            }
        }
        Neighbors { spans, parts }
    }
}
