//! Version stamps, which show whether a copy of some data is current without comparing the data.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

/// Names one state of some data, in its world and in every clone that still has that state. It only
/// says whether a copy is current, so no result depends on it.
#[derive(Debug, Default)]
pub(crate) struct StateVersion(OnceLock<u64>);

impl StateVersion {
    /// A number that no other state has. It is drawn only when asked for, so edits stay cheap.
    pub fn get(&self) -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        *self.0.get_or_init(|| NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// To be called with every change to the data.
    #[inline]
    pub fn outdate(&mut self) {
        self.0.take();
    }
}

impl Clone for StateVersion {
    fn clone(&self) -> Self {
        Self(self.get().into())
    }
}
