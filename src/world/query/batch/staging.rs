//! Putting lists that tasks found in their own order into the order of the queries.

use super::Task;
use crate::parallel::{self, Scatter};
use crate::world::buffers::keep_headroom;
use crate::world::query::MatchLists;

/// A list's final place is asked for this many lists ahead of the one that is being copied.
const FETCH_AHEAD: usize = 8;

/// The lists of one task, one after another.
pub(super) struct Staged<T> {
    pub items: Vec<T>,
    /// The query of each list that is not empty, and where the list ends.
    ends: Vec<(u32, usize)>,
}

impl<T> Default for Staged<T> {
    fn default() -> Self {
        Self { items: Vec::new(), ends: Vec::new() }
    }
}

impl<T> Staged<T> {
    pub fn clear(&mut self) {
        self.items.clear();
        self.ends.clear();
    }

    /// Gives a query the items that were added since the last call.
    #[inline]
    pub fn end_list(&mut self, query: u32) {
        if self.items.len() > self.ends.last().map_or(0, |&(_, end)| end) {
            self.ends.push((query, self.items.len()));
        }
    }

    fn lists(&self) -> impl Iterator<Item = (usize, &[T])> {
        let mut start = 0;
        self.ends.iter().map(move |&(query, end)| {
            (query as usize, &self.items[std::mem::replace(&mut start, end)..end])
        })
    }
}

impl<T: Copy + Send + Sync> MatchLists<T> {
    /// Replaces the lists with those of the tasks, in which no query has more than one.
    pub(super) fn collect(
        &mut self,
        queries: usize,
        tasks: &mut [Task],
        staged: fn(&mut Task) -> &mut Staged<T>,
    ) {
        self.starts.clear();
        self.starts.resize(queries + 1, 0);
        let mut filler = None;
        for (query, list) in tasks.iter_mut().flat_map(|task| staged(task).lists()) {
            self.starts[query] = list.len();
            filler = list.first();
        }
        let Some(&filler) = filler else { return self.items.clear() };
        let mut total = 0;
        for start in &mut self.starts {
            total += std::mem::replace(start, total);
        }
        self.items.resize(total, filler);
        keep_headroom(&mut self.items);
        keep_headroom(&mut self.starts);

        let (starts, items) = (&self.starts, Scatter::new(&mut self.items));
        let places = |query: usize| starts[query]..starts[query + 1];
        parallel::for_each(tasks, |_, task| {
            let staged = staged(task);
            for (at, (query, list)) in staged.lists().enumerate() {
                if let Some(&(coming, _)) = staged.ends.get(at + FETCH_AHEAD) {
                    items.prefetch_all(places(coming as usize));
                }
                // SAFETY: queries have separate places, and only this task has this query's list.
                unsafe { items.part(places(query)) }.copy_from_slice(list);
            }
            keep_headroom(&mut staged.items);
            keep_headroom(&mut staged.ends);
        });
    }
}
