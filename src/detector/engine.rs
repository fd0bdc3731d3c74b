//! Joining a broad phase to the narrow phase.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::FrameStats;
use crate::broad::{
    BATCH, Batch, BoundsColumns, BroadPhase, Method, Output, Pair, PairList, Records, Search, Sets,
    Sink, push_pairs,
};
use crate::error::Error;
use crate::geometry::Aabb;
use crate::narrow::{Finding, basic};
use crate::parallel;
use crate::profile::{Stopwatch, zone};
use crate::simd::{Isa, LANES};

/// With fewer pairs than this for each task, waking a thread costs more than it saves.
const PAIRS_PER_TASK: usize = 32_000;

#[derive(Clone)]
pub(super) enum Phase {
    BuiltIn(Method),
    Custom(Box<dyn BroadPhase>),
}

pub(super) struct Engine {
    pub phase: Phase,
    /// The candidates, the limit on them, the SIMD level and the built-in methods' memory.
    pub list: PairList,
    /// Whether the detector's last search was this engine's, and not the point search's.
    pub is_current: bool,
    bounds: [BoundsColumns; 2],
    records: [Records; 2],
}

impl Engine {
    pub fn new(phase: Phase) -> Self {
        Self {
            phase,
            list: PairList::new(),
            is_current: true,
            bounds: Default::default(),
            records: Default::default(),
        }
    }

    pub fn isa(&self) -> Isa {
        self.list.isa
    }

    /// Fills `found`. Of the statistics, it sets the strategy, candidates and narrow time.
    pub fn find<T: Finding>(
        &mut self,
        sets: Sets<'_>,
        parts: &mut Output<T>,
        found: &mut Vec<T>,
    ) -> Result<FrameStats, Error> {
        let narrow_nanos = AtomicU64::new(0);
        let narrow = |batch: &Batch<'_>, found: &mut Vec<T>| {
            let stopwatch = Stopwatch::start();
            basic::test_batch(batch, found);
            narrow_nanos.fetch_add(stopwatch.elapsed().as_nanos() as u64, Ordering::Relaxed);
        };
        let (stats, tasks) = parts.collect(found, narrow, |sink| match self.phase {
            Phase::BuiltIn(method) => self.run_built_in(method, sets, sink),
            Phase::Custom(_) => Ok((self.candidates(sets)?, self.feed(sets, sink))),
        })?;
        let narrow_time = Duration::from_nanos(narrow_nanos.into_inner() / tasks as u64);
        Ok(FrameStats { narrow_time, ..stats })
    }

    /// Fills the list of candidates.
    pub fn candidates(&mut self, sets: Sets<'_>) -> Result<FrameStats, Error> {
        self.list.clear();
        let isa = self.isa();
        let phase = match &mut self.phase {
            Phase::Custom(phase) => phase,
            &mut Phase::BuiltIn(method) => {
                let PairList { output, pairs, workspace, limit, .. } = &mut self.list;
                let outcome = output.collect(pairs, push_pairs, |sink| {
                    workspace.run(method, &mut Search::new(isa, sets, *limit, sink))
                })?;
                let stats = FrameStats::new(outcome.strategy.name(), isa.name);
                return Ok(FrameStats { candidates: outcome.candidates, ..stats });
            }
        };
        zone!("custom broad phase");
        self.list.workspace.forget_regions();
        let [first, second] = &mut self.bounds;
        let first = first.of(isa, sets.first);
        match sets.second {
            None => phase.find_pairs(first, &mut self.list)?,
            Some(bodies) => {
                phase.find_pairs_between(first, second.of(isa, bodies), &mut self.list)?
            }
        }
        if self.list.overflowed {
            return Err(Error::TooManyPairs { limit: self.list.limit });
        }
        self.list.pairs.iter_mut().try_for_each(|pair| check_pair(sets, pair))?;
        Ok(FrameStats {
            candidates: self.list.pairs.len(),
            ..FrameStats::new(phase.name(), isa.name)
        })
    }

    fn run_built_in(
        &mut self,
        method: Method,
        sets: Sets<'_>,
        sink: &mut dyn Sink,
    ) -> Result<(FrameStats, usize), Error> {
        let mut search = Search::new(self.isa(), sets, self.list.limit, sink);
        let outcome = self.list.workspace.run(method, &mut search)?;
        let stats = FrameStats::new(outcome.strategy.name(), self.isa().name);
        Ok((FrameStats { candidates: outcome.candidates, ..stats }, outcome.tasks))
    }

    /// Passes the list of candidates on in batches, and returns the number of tasks.
    fn feed(&mut self, sets: Sets<'_>, sink: &mut dyn Sink) -> usize {
        let (isa, pairs, same_set) = (self.isa(), &self.list.pairs, sets.second.is_none());
        self.records.iter_mut().zip(sets.iter()).for_each(|(records, set)| records.copy(isa, set));
        let (first, second) = (&self.records[0], &self.records[usize::from(!same_set)]);
        let tasks = parallel::task_count(pairs.len(), PAIRS_PER_TASK);
        sink.start(tasks);
        parallel::for_each(&mut vec![(); tasks], |task, ()| {
            let (a, b) = (&mut [0; BATCH + LANES], &mut [0; BATCH + LANES]);
            for pairs in pairs[parallel::share(pairs.len(), task, tasks)].chunks(BATCH) {
                for ((a, b), pair) in a.iter_mut().zip(&mut *b).zip(pairs) {
                    (*a, *b) = (pair.a.0, pair.b.0);
                }
                sink.accept(task, &Batch { isa, same_set, first, second, len: pairs.len(), a, b });
            }
        });
        tasks
    }

    pub fn regions(&self, view: Aabb, visit: &mut dyn FnMut(Aabb)) {
        self.list.workspace.regions(view, visit);
        if let Phase::Custom(phase) = &self.phase {
            phase.regions(view, visit);
        }
    }
}

/// Accepts a pair from a custom broad phase, and puts the lower index of one set first.
fn check_pair(sets: Sets<'_>, pair: &mut Pair) -> Result<(), Error> {
    let (a, b) = (pair.a.get(), pair.b.get());
    let exists = a < sets.first.len() && b < sets.second.unwrap_or(sets.first).len();
    if !exists || (sets.second.is_none() && a == b) {
        return Err(Error::InvalidPair { a, b });
    }
    if sets.second.is_none() && b < a {
        *pair = Pair { a: pair.b, b: pair.a };
    }
    Ok(())
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Engine");
        match &self.phase {
            Phase::BuiltIn(method) => fields.field("phase", method),
            Phase::Custom(phase) => fields.field("phase", &phase.name()),
        };
        fields.field("pair_limit", &self.list.limit).finish_non_exhaustive()
    }
}
