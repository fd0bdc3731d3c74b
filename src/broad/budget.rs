//! A limit on work or output that the tasks of a search share.

use std::sync::atomic::{AtomicU64, Ordering};

/// A count that all tasks add to. As it only rises, whether it passes its limit does not
/// depend on the order in which they run.
#[derive(Debug)]
pub(crate) struct Budget {
    spent: AtomicU64,
    pub(super) limit: u64,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { spent: AtomicU64::new(0), limit }
    }

    /// Adds to the count, and returns whether it is still within the limit.
    pub fn spend(&self, amount: u64) -> bool {
        self.spent.fetch_add(amount, Ordering::Relaxed) + amount <= self.limit
    }

    pub fn allows(&self, amount: u64) -> bool {
        self.spent().saturating_add(amount) <= self.limit
    }

    pub fn spent(&self) -> u64 {
        self.spent.load(Ordering::Relaxed)
    }

    pub fn is_exceeded(&self) -> bool {
        !self.allows(0)
    }
}
