//! Predicting whether building an index will pay for itself.

use std::sync::atomic::{AtomicU32, Ordering};

/// Bringing the BVH up to date takes about as long as this many scans.
const SCANS_PER_BUILD: u32 = 8;

/// Counts the queries between two invalidations of the BVH, to predict whether the next build will
/// pay for itself.
#[derive(Debug, Default)]
pub(crate) struct QueryCounter {
    queries: AtomicU32,
    was_low: bool,
}

impl QueryCounter {
    /// Counts some queries, and says whether they should scan if the BVH is not built.
    #[inline]
    pub fn allows_scans(&self, queries: u32) -> bool {
        // Stop counting at the threshold, or concurrent queries would contend for the atomic.
        self.queries.load(Ordering::Relaxed) < SCANS_PER_BUILD
            && self.queries.fetch_add(queries, Ordering::Relaxed) + queries <= SCANS_PER_BUILD
            && self.was_low
    }

    pub fn restart(&mut self) {
        let queries = std::mem::take(self.queries.get_mut());
        if queries > 0 {
            self.was_low = queries < SCANS_PER_BUILD;
        }
    }
}

/// `clone_from` keeps the target's own history, since a world that is rolled back goes on being
/// queried at the same rate.
impl Clone for QueryCounter {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _source: &Self) {
        self.restart();
    }
}
