//! Batches of queries on a cloud, behind a trait object so that they are compiled with the library.

use std::fmt;

use super::cloud::{Cloud, Searching, neighbor};
use super::input::{Points, Wrapped};
use super::reach::{Reach, Sizes};
use super::real::SimdScalar;
use super::results::{NeighborLists, PointNeighbor};
use super::settings::Settings;
use super::space::Space;
use super::walk::QUERIES_SIDE_BY_SIDE;
use super::worker::Tally;
use crate::broad::Budget;
use crate::error::{Culprit, Error};
use crate::parallel;
use crate::profile::zone;
use crate::scratch::{room, try_reserve};

/// With fewer queries than this for each task, waking a thread costs more than it saves.
const QUERIES_PER_TASK: usize = 128;

/// The memory for the answers of a [`PointIndex`](crate::PointIndex). Keep one for each thread, so that
/// its queries allocate nothing.
#[derive(Default)]
pub struct IndexAnswers<const D: usize, T = f32> {
    starts: Vec<usize>,
    /// The first task's lists become the whole answer.
    tasks: Vec<Task<T, D>>,
}

impl<const D: usize, T> IndexAnswers<D, T> {
    /// An empty one.
    pub fn new() -> Self {
        Self { starts: Vec::new(), tasks: Vec::new() }
    }
}

impl<const D: usize, T> fmt::Debug for IndexAnswers<D, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IndexAnswers").finish_non_exhaustive()
    }
}

#[derive(Default)]
#[repr(align(128))]
struct Task<T, const D: usize> {
    searching: Searching,
    found: Vec<PointNeighbor<D, T>>,
    failure: Option<Error>,
}

#[derive(Clone, Copy)]
pub enum Question<'a, T> {
    Nearest { k: usize, max_distance: T },
    Within(Reach<'a, T>),
}

pub trait DynCloud<T, const D: usize>: Send + Sync {
    fn answer<'a>(
        &self,
        queries: [&[T]; D],
        question: Question<'_, T>,
        answers: &'a mut IndexAnswers<D, T>,
    ) -> Result<NeighborLists<'a, PointNeighbor<D, T>>, Error>;
}

impl<T: SimdScalar, const D: usize> DynCloud<T, D> for (Cloud<D>, Settings<T, D>) {
    fn answer<'a>(
        &self,
        queries: [&[T]; D],
        question: Question<'_, T>,
        answers: &'a mut IndexAnswers<D, T>,
    ) -> Result<NeighborLists<'a, PointNeighbor<D, T>>, Error> {
        zone!("index queries");
        let ((cloud, settings), mut unused) = (self, Wrapped::default());
        let queries =
            Points::new(settings.isa, &Space::default(), queries, Culprit::Index, &mut unused)?;
        let (sizes, limit) = match question {
            Question::Within(Reach::RadiiBetween(own, other)) => {
                (Sizes::new(Reach::RadiiBetween(own, other), queries.len(), None)?, 0)
            }
            Question::Within(reach) => {
                (Sizes::new(reach, queries.len(), Some(cloud.len))?, settings.pair_limit)
            }
            Question::Nearest { .. } => (Sizes::new(Reach::Cutoff(T::ZERO), 0, None)?, usize::MAX),
        };
        cloud.check(queries.magnitude(), sizes.longest())?;
        let (starts, budget) =
            (room(&mut answers.starts, queries.len() + 1), Budget::of_pairs(limit as u64));
        let count = parallel::uneven_task_count(queries.len(), QUERIES_PER_TASK);
        let (tasks, mut counts) = (parallel::states(&mut answers.tasks, count), &mut starts[1..]);
        let jobs = tasks.iter_mut().enumerate().map(|(at, task)| {
            let share = parallel::share(queries.len(), at, count);
            (task, parallel::take(&mut counts, share.len()), share)
        });
        parallel::for_each_job(jobs, |(Task { searching, found, failure }, counts, share)| {
            let (mut tally, mut goes_on) = (Tally::new(&budget), true);
            found.clear();
            *failure = None;
            for (id, count) in share.clone().zip(counts) {
                if (id - share.start) % QUERIES_SIDE_BY_SIDE == 0 {
                    cloud.prefetch(
                        &mut (id..share.end).map(|id| queries.record(id).at.map(T::into)),
                    );
                }
                let (query, before) = (queries.record(id).at.map(T::into), found.len());
                let mut make_room = |found: &mut Vec<_>, more: usize| {
                    *failure = try_reserve(found, found.len() + more).err().map(Error::from);
                    goes_on = failure.is_none() && tally.add(more);
                    goes_on
                };
                match question {
                    Question::Nearest { k, max_distance } => {
                        if make_room(found, k.min(cloud.len)) {
                            cloud.nearest(
                                (query, None),
                                k.min(cloud.len),
                                max_distance,
                                searching,
                                found,
                            );
                        }
                    }
                    Question::Within(_) => {
                        let (distance, longest) =
                            (sizes.sets[0].get(id), sizes.sets[0].get(id).step_down());
                        cloud.within(
                            query,
                            distance.into(),
                            searching,
                            &mut |id, offset, square| {
                                let has_room = make_room(found, 1);
                                found.extend(
                                    has_room.then(|| neighbor(id, offset, square, longest)),
                                );
                                has_room
                            },
                        );
                    }
                }
                *count = found.len() - before;
                if !goes_on {
                    return;
                }
            }
        });
        tasks.iter_mut().find_map(|task| task.failure.take()).map_or(Ok(()), Err)?;
        if budget.is_exceeded() {
            return Err(Error::gave_up(limit));
        }
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let (first, later) = tasks.split_at_mut(1);
        let items = &mut first[0].found;
        try_reserve(items, starts[queries.len()])?;
        later.iter_mut().for_each(|task| parallel::append(items, &mut task.found));
        Ok(NeighborLists { starts, items })
    }
}
