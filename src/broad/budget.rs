//! A limit on work or output that the tasks of a search share.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::caller;

/// A count that all tasks add to. As it only rises, whether it passes its limit does not
/// depend on the order in which they run.
#[derive(Debug)]
pub(crate) struct Budget {
    spent: AtomicU64,
    pub(super) limit: u64,
    is_interruptible: bool,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { spent: AtomicU64::new(0), limit, is_interruptible: false }
    }

    /// A budget whose end is the search's failure. It also ends when the caller interrupts, so that
    /// an interrupted search stops and is undone as one with too many pairs is.
    pub fn of_pairs(limit: u64) -> Self {
        Self { is_interruptible: true, ..Self::new(limit) }
    }

    /// Adds to the count, and returns whether it is still within the limit.
    pub fn spend(&self, amount: u64) -> bool {
        self.spent.fetch_add(amount, Ordering::Relaxed) + amount <= self.limit
            && !(self.is_interruptible && caller::should_stop())
    }

    pub fn allows(&self, amount: u64) -> bool {
        self.spent().saturating_add(amount) <= self.limit
            && !(self.is_interruptible && caller::has_stopped())
    }

    pub fn spent(&self) -> u64 {
        self.spent.load(Ordering::Relaxed)
    }

    pub fn is_exceeded(&self) -> bool {
        !self.allows(0)
    }
}
