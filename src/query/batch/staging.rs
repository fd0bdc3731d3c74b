//! Assembling the tasks' results into compressed sparse row (CSR) lists in query order.
//!
//! Tasks answer queries in spatial order. Their lists are either staged and then scattered to
//! offsets from a prefix sum, or written directly to fixed-size slots that are compacted
//! afterwards.

use crate::parallel::{self, Scatter};
use crate::query::lists::MatchLists;
use crate::scratch::keep_headroom;

/// The prefetch distance, in lists, for the destinations of the copy.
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

/// A fixed-size output slot for each query's list.
pub(super) struct ListSlots<'a, T> {
    items: Scatter<'a, T>,
    lens: Scatter<'a, usize>,
    size: usize,
}

impl<T: Copy> ListSlots<'_, T> {
    #[inline]
    pub fn prefetch(&self, query: usize) {
        self.items.prefetch_all(query * self.size..(query + 1) * self.size);
        self.lens.prefetch(query);
    }

    /// # Safety
    /// No other task may write this query's list.
    #[inline]
    pub unsafe fn write(&self, query: usize, list: &[T]) {
        assert!(list.len() <= self.size);
        let start = query * self.size;
        // SAFETY: these places belong to the query, which the caller has to itself.
        unsafe {
            self.items.part(start..start + list.len()).copy_from_slice(list);
            self.lens.write(query, list.len());
        }
    }
}

impl<T: Copy + Send + Sync> MatchLists<T> {
    /// Replaces the lists with those that `fill` writes, of at most `size` items each. Where all
    /// are that long, no item is copied again.
    pub(super) fn fill_in_place(
        &mut self,
        queries: usize,
        size: usize,
        filler: T,
        fill: impl FnOnce(&ListSlots<T>),
    ) {
        self.starts.clear();
        self.starts.resize(queries + 1, 0);
        self.items.resize(queries * size, filler);
        keep_headroom(&mut self.items);
        keep_headroom(&mut self.starts);
        let (items, lens) = (Scatter::new(&mut self.items), Scatter::new(&mut self.starts));
        fill(&ListSlots { items, lens, size });
        let mut total = 0;
        for (query, start) in self.starts.iter_mut().enumerate() {
            let (slot, len) = (query * size, std::mem::replace(start, total));
            if slot != total {
                self.items.copy_within(slot..slot + len, total);
            }
            total += len;
        }
        self.items.truncate(total);
    }

    /// Replaces the lists with those of the tasks, in which no query has more than one.
    pub(super) fn collect<Task: Send>(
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
