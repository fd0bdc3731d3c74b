//! The results of batched queries, in compressed sparse row (CSR) form: all the lists share one
//! array, so no query needs an allocation of its own.

use std::fmt;

use crate::ids::{BodyHandle, TileRef};

/// A list of answers for each query of a batch, in compressed sparse row (CSR) form. Keep it for
/// the next batch, which reuses its memory.
#[derive(Clone)]
pub struct MatchLists<T> {
    /// Empty before the first batch.
    pub(super) starts: Vec<usize>,
    pub(super) items: Vec<T>,
}

impl<T> MatchLists<T> {
    /// No lists.
    pub const fn new() -> Self {
        Self { starts: Vec::new(), items: Vec::new() }
    }

    /// The answers of the query at this position; none if there is no such query.
    #[inline]
    pub fn of(&self, query: usize) -> &[T] {
        match self.starts.get(query..) {
            Some(&[start, end, ..]) => &self.items[start..end],
            _ => &[],
        }
    }

    /// Each query's answers, in the order of the queries.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> {
        self.starts.windows(2).map(|ends| &self.items[ends[0]..ends[1]])
    }

    /// Where each query's list starts in [`items`](Self::items), and where the last one ends.
    pub fn starts(&self) -> &[usize] {
        if self.starts.is_empty() { &[0] } else { &self.starts }
    }

    /// All the lists, one after another.
    pub fn items(&self) -> &[T] {
        &self.items
    }
}

impl<T> Default for MatchLists<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: PartialEq> PartialEq for MatchLists<T> {
    fn eq(&self, other: &Self) -> bool {
        self.starts() == other.starts() && self.items == other.items
    }
}

impl<T: fmt::Debug> fmt::Debug for MatchLists<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// What each query of a batch overlaps. Keep it for the next batch, which reuses its memory.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Overlaps {
    /// Each query's bodies, in order of handle.
    pub bodies: MatchLists<BodyHandle>,
    /// Each query's tiles, in order of layer and cell.
    pub tiles: MatchLists<TileRef>,
}

impl Overlaps {
    /// No lists.
    pub const fn new() -> Self {
        Self { bodies: MatchLists::new(), tiles: MatchLists::new() }
    }
}
