//! One search by a built-in broad phase: its input, its sink and the running of its tasks.

use super::hits::{Outlet, SearchStop};
use super::{Budget, Filter, Sets, Sink};
use crate::parallel;
use crate::simd::Isa;

/// What to search, and where the candidates go.
pub(crate) struct PairSearch<'a> {
    pub(super) isa: Isa,
    pub(super) sets: Sets<'a>,
    pub(super) filter: Option<Filter<'a>>,
    pub(super) candidates: Budget,
    sink: &'a mut dyn Sink,
    pub(super) tasks: usize,
}

impl<'a> PairSearch<'a> {
    /// The sets must be valid.
    pub fn new(isa: Isa, sets: Sets<'a>, pair_limit: usize, sink: &'a mut dyn Sink) -> Self {
        Self {
            isa,
            sets,
            filter: None,
            candidates: Budget::of_pairs(pair_limit as u64),
            sink,
            tasks: 1,
        }
    }

    pub fn filtered(self, filter: Option<Filter<'a>>) -> Self {
        Self { filter, ..self }
    }

    /// Runs a task for each state. The error of a task that stops early is dropped, because the
    /// caller learns the reason from the budgets.
    pub(super) fn run_tasks<T: Send>(
        &mut self,
        states: &mut [T],
        run: impl Fn(&mut T, Outlet<'_>) -> Result<(), SearchStop> + Sync,
    ) {
        self.tasks = states.len();
        self.candidates = Budget::of_pairs(self.candidates.limit);
        self.sink.start(states.len());
        let (isa, same_set) = (self.isa, self.sets.second.is_none());
        let (sink, candidates, filter) = (&*self.sink, &self.candidates, self.filter);
        parallel::for_each(states, |task, state| {
            let _ = run(state, Outlet { isa, same_set, filter, task, sink, candidates });
        });
    }
}
