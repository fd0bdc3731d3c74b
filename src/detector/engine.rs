//! Running a broad phase, built in or custom, and passing its candidates to the narrow phase.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::FrameStats;
use super::proxies::{self, Proxies};
use crate::broad::{
    BATCH, BoundsColumns, BroadPhase, CandidateBatch, Filter, Method, Output, Pair, PairList,
    PairSearch, Records, Sets, Sink, push_pairs,
};
use crate::error::Error;
use crate::geometry::{Aabb, Vec2};
use crate::ids::BodyIndex;
use crate::narrow::Contact;
use crate::narrow::{basic, precise};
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

pub(super) struct PairEngine {
    pub phase: Phase,
    /// The candidates, the limit on them, the SIMD level and the built-in methods' memory.
    pub list: PairList,
    /// Whether the detector's last search was this engine's, and not the point search's.
    pub is_current: bool,
    bounds: [BoundsColumns; 2],
    records: [Records; 2],
    proxies: Proxies,
    last: LastSearch,
}

#[derive(Clone, Copy, Default)]
struct LastSearch {
    /// The number of bodies in the first set.
    bodies: usize,
    was_custom: bool,
    was_precise: bool,
}

impl Default for PairEngine {
    fn default() -> Self {
        Self::new(Phase::BuiltIn(Method::Auto))
    }
}

impl PairEngine {
    pub fn new(phase: Phase) -> Self {
        Self {
            phase,
            list: PairList::new(),
            is_current: true,
            bounds: Default::default(),
            records: Default::default(),
            proxies: Proxies::default(),
            last: LastSearch::default(),
        }
    }

    pub fn isa(&self) -> Isa {
        self.list.isa
    }

    /// Fills `found`. Of the statistics, it sets the strategy, candidates and narrow time.
    pub fn find(
        &mut self,
        sets: Sets<'_>,
        parts: &mut Output<Contact>,
        found: &mut Vec<Contact>,
    ) -> Result<FrameStats, Error> {
        let narrow_nanos = AtomicU64::new(0);
        let is_precise = sets.is_precise();
        let narrow = |batch: &CandidateBatch<'_>, found: &mut Vec<Contact>| {
            let stopwatch = Stopwatch::start();
            match is_precise {
                true => precise::test_batch(sets, batch, found),
                false => basic::test_batch(batch, found),
            }
            narrow_nanos.fetch_add(stopwatch.elapsed().as_nanos() as u64, Ordering::Relaxed);
        };
        let (stats, tasks) = parts.collect(found, narrow, |sink| self.search(sets, None, sink))?;
        let narrow_time = Duration::from_nanos(narrow_nanos.into_inner() / tasks as u64);
        Ok(FrameStats { narrow_time, ..stats })
    }

    /// Hands the candidates to a sink, and returns the number of tasks too. With a custom broad
    /// phase, `filter` is supported only for a single set with no passive entry.
    pub fn search(
        &mut self,
        sets: Sets<'_>,
        filter: Option<Filter<'_>>,
        sink: &mut dyn Sink,
    ) -> Result<(FrameStats, usize), Error> {
        self.in_f32(sets, |engine, sets| match engine.phase {
            Phase::BuiltIn(method) => engine.run_built_in(method, sets, filter, sink),
            Phase::Custom(_) => {
                if let Some(filter) = filter {
                    let layer_filter = |index| filter.bits(sets.first.label(index)).layer_filter;
                    engine.list.layer_filters.extend((0..sets.first.len()).map(layer_filter));
                }
                let stats = engine.fill_list(sets);
                engine.list.layer_filters.clear();
                Ok((stats?, engine.feed(sets, sink)))
            }
        })
    }

    /// Fills the list of candidates.
    pub fn candidates(&mut self, sets: Sets<'_>) -> Result<FrameStats, Error> {
        let stats = self.in_f32(sets, Self::fill_list)?;
        if sets.is_precise() {
            self.list.pairs.retain(|&pair| proxies::bounds_overlap(sets, pair));
        }
        Ok(stats)
    }

    /// Runs a search on the bodies, or on their proxies if they are in `f64`.
    fn in_f32<R>(&mut self, sets: Sets<'_>, search: impl FnOnce(&mut Self, Sets<'_>) -> R) -> R {
        let was_custom = matches!(self.phase, Phase::Custom(_));
        self.last =
            LastSearch { bodies: sets.first.len(), was_custom, was_precise: sets.is_precise() };
        if !sets.is_precise() {
            return search(self, sets);
        }
        let mut proxies = std::mem::take(&mut self.proxies);
        let boxes = proxies.of(self.isa(), sets);
        let outcome = search(self, boxes);
        self.proxies = proxies;
        outcome
    }

    fn fill_list(&mut self, sets: Sets<'_>) -> Result<FrameStats, Error> {
        self.list.clear();
        let isa = self.isa();
        let phase = match &mut self.phase {
            Phase::Custom(phase) => phase,
            &mut Phase::BuiltIn(method) => {
                let PairList { output, pairs, workspace, limit, .. } = &mut self.list;
                let outcome = output.collect(pairs, push_pairs, |sink| {
                    workspace.run(method, &mut PairSearch::new(isa, sets, *limit, sink))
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
            return Err(Error::gave_up(self.list.limit));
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
        filter: Option<Filter<'_>>,
        sink: &mut dyn Sink,
    ) -> Result<(FrameStats, usize), Error> {
        let mut search = PairSearch::new(self.isa(), sets, self.list.limit, sink).filtered(filter);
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
                let batch = CandidateBatch { isa, same_set, first, second, len: pairs.len(), a, b };
                if sink.accept(task, &batch).is_break() {
                    return;
                }
            }
        });
        tasks
    }

    /// Fills an empty list with the bodies of the last search's first set.
    pub fn spatial_order(&mut self, order: &mut Vec<BodyIndex>) {
        let (isa, workspace) = (self.isa(), &mut self.list.workspace);
        match self.last.was_custom {
            true => workspace.sort_along_curve(isa, self.bounds[0].last(self.last.bodies), order),
            false => workspace.spatial_order(isa, order),
        }
        if order.is_empty() {
            // The search neither sorted the bodies nor kept a copy, so use their given order.
            order.extend((0..self.last.bodies as u32).map(BodyIndex));
        }
    }

    pub fn regions(&self, view: Aabb, visit: &mut dyn FnMut(Aabb)) {
        if !self.last.was_precise {
            return self.regions_as_searched(view, visit);
        }
        let Some(origin) = self.proxies.origin() else { return };
        let moved = |aabb: Aabb, by: Vec2| Aabb::new(aabb.min + by, aabb.max + by);
        self.regions_as_searched(moved(view, -origin), &mut |region| visit(moved(region, origin)));
    }

    fn regions_as_searched(&self, view: Aabb, visit: &mut dyn FnMut(Aabb)) {
        self.list.workspace.regions(view, visit);
        if let Phase::Custom(phase) = &self.phase {
            phase.regions(view, visit);
        }
    }
}

/// Accepts a pair from a custom broad phase, and puts the lower index of one set first.
fn check_pair(sets: Sets<'_>, pair: &mut Pair) -> Result<(), Error> {
    let (a, b) = (pair.a.get(), pair.b.get());
    let exists = a < sets.first.len() && b < sets.last().len();
    if !exists || (sets.second.is_none() && a == b) {
        return Err(Error::InvalidPair { a, b });
    }
    if sets.second.is_none() && b < a {
        *pair = Pair { a: pair.b, b: pair.a };
    }
    Ok(())
}

impl fmt::Debug for PairEngine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Engine");
        match &self.phase {
            Phase::BuiltIn(method) => fields.field("phase", method),
            Phase::Custom(phase) => fields.field("phase", &phase.name()),
        };
        fields.field("pair_limit", &self.list.limit).finish_non_exhaustive()
    }
}
