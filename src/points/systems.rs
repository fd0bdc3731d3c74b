//! Many small systems in one call. Each task searches a run of them, one after another.

use std::fmt;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::cell::PeriodicCell;
use super::input::Wrapped;
use super::pairs::PairBuffers;
use super::reach::{Reach, Sizes};
use super::real::SimdScalar;
use super::results::ImagePair;
use super::searcher::{Searcher, check};
use super::settings::Settings;
use super::space::Space;
use crate::broad::Budget;
use crate::error::Error;
use crate::parallel;
use crate::profile::zone;
use crate::scratch::{room_of, try_reserve};

/// With fewer points than this for each task, waking a thread costs more than it saves.
const POINTS_PER_TASK: usize = 256;

/// One of many systems whose points are consecutive in the caller's slices, such as a crystal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointSystem<const D: usize> {
    len: usize,
    cell: PeriodicCell<D>,
}

impl<const D: usize> PointSystem<D> {
    /// The next `len` points, in a cell of their own.
    pub fn new(len: usize, cell: PeriodicCell<D>) -> Self {
        Self { len, cell }
    }
}

/// The pairs of each of many systems. They name points by their indices in the whole slices.
#[derive(Clone, Copy)]
pub struct SystemPairs<'a, const D: usize> {
    lists: &'a [Vec<ImagePair<D>>],
    /// For each system, its list and its range there.
    places: &'a [(usize, [usize; 2])],
}

impl<'a, const D: usize> SystemPairs<'a, D> {
    /// Each system's pairs, in the order of the systems.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a [ImagePair<D>]> + Clone + use<'a, D> {
        let lists = self.lists;
        self.places.iter().map(move |&(list, [start, end])| &lists[list][start..end])
    }
}

impl<const D: usize> fmt::Debug for SystemPairs<'_, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

#[derive(Default)]
pub struct Systems<T: SimdScalar, const D: usize> {
    tasks: Vec<Task<T, D>>,
    lists: Vec<Vec<ImagePair<D>>>,
    places: Vec<(usize, [usize; 2])>,
    /// Where each system's points start, and where the last one's end.
    starts: Vec<usize>,
}

#[derive(Default)]
struct Task<T: SimdScalar, const D: usize> {
    searcher: Searcher<T, D>,
    buffers: PairBuffers<ImagePair<D>>,
    failure: Option<Error>,
}

impl<T: SimdScalar, const D: usize> Systems<T, D> {
    pub fn pairs(
        &mut self,
        settings: &Settings<T, D>,
        points: [&[T]; D],
        reach: Reach<'_, T>,
        systems: &[PointSystem<D>],
    ) -> Result<SystemPairs<'_, D>, Error> {
        zone!("point systems");
        let (len, limit) = (points[0].len(), settings.pair_limit);
        Sizes::new(reach, len, None)?;
        check(
            settings.isa,
            &Space::default(),
            (points, None),
            &mut <[Wrapped<T, D>; 2]>::default(),
        )?;
        let starts = room_of(&mut self.starts, systems.len() + 1, 0);
        (0..systems.len())
            .for_each(|at| starts[at + 1] = starts[at].saturating_add(systems[at].len));
        Error::check_len("systems", starts[systems.len()], len)?;

        let (starts, count, budget) = (
            &*starts,
            parallel::uneven_task_count(len, POINTS_PER_TASK),
            Budget::of_pairs(limit as u64),
        );
        let (tasks, lists) =
            (parallel::states(&mut self.tasks, count), parallel::states(&mut self.lists, count));
        let places = room_of(&mut self.places, systems.len(), (0, [0; 2]));
        let (mut rest, mut first) = (&mut *places, 0);
        let jobs = tasks.iter_mut().zip(&mut *lists).enumerate().map(|(number, (task, list))| {
            let end = parallel::share(len, number, count).end + usize::from(number + 1 == count);
            let own = first..starts[..systems.len()].partition_point(|&start| start < end);
            first = own.end;
            (number, task, list, parallel::take(&mut rest, own.len()), own)
        });
        parallel::for_each_job(jobs, |(number, task, list, places, own)| {
            list.clear();
            task.failure = own
                .zip(places)
                .try_for_each(|(index, place)| {
                    let mut settings = Settings { skin: T::ZERO, ..*settings };
                    settings.set_cell(systems[index].cell);
                    let before = list.len();
                    task.search(&settings, (points, reach), starts[index]..starts[index + 1], list)
                        .map_err(|error| match error {
                            Error::InvalidArgument { fault, .. } => {
                                Error::InvalidSystem { index, fault }
                            }
                            other => other,
                        })?;
                    *place = (number, [before, list.len()]);
                    if budget.spend((list.len() - before) as u64) {
                        Ok(())
                    } else {
                        Err(Error::gave_up(limit))
                    }
                })
                .err();
        });
        tasks
            .iter_mut()
            .find_map(|task| task.failure.take())
            .map_or(Ok(SystemPairs { lists, places }), Err)
    }
}

impl<T: SimdScalar, const D: usize> Task<T, D> {
    /// Appends the pairs among some of the points.
    fn search(
        &mut self,
        settings: &Settings<T, D>,
        (points, reach): ([&[T]; D], Reach<'_, T>),
        own: Range<usize>,
        list: &mut Vec<ImagePair<D>>,
    ) -> Result<(), Error> {
        self.searcher.index(
            settings,
            (points.map(|column| &column[own.clone()]), None),
            reach.of(own.clone()),
            true,
        )?;
        let output = Mutex::new(Ok(list));
        self.searcher.stream(&mut self.buffers, &|pairs, in_turn| {
            in_turn(&mut || {
                let output = &mut *output.lock().unwrap_or_else(PoisonError::into_inner);
                let Ok(list) = output else { return };
                if let Err(error) = try_reserve(list, list.len() + pairs.len()) {
                    return *output = Err(error.into());
                }
                list.extend(pairs.iter().map(|&(mut pair)| {
                    (pair.a.0, pair.b.0) =
                        (pair.a.0 + own.start as u32, pair.b.0 + own.start as u32);
                    pair
                }));
            });
        })?;
        output.into_inner().unwrap_or_else(PoisonError::into_inner).map(drop)
    }
}
