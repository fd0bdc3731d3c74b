//! Collecting what the tasks of a search produce, in the order of the tasks.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{CandidateBatch, Sink};
use crate::error::Error;
use crate::parallel;
use crate::profile::zone;
use crate::simd::LANES;

/// A list for each task. A task takes only its own lock, so none ever waits.
#[derive(Debug)]
pub(crate) struct Output<T> {
    parts: Vec<Mutex<Vec<T>>>,
    /// A task stops once its list is longer than this. The caller must then report the overflow.
    pub limit: usize,
}

impl<T> Default for Output<T> {
    fn default() -> Self {
        Self { parts: vec![Mutex::default()], limit: usize::MAX }
    }
}

struct Collector<'a, T, F> {
    parts: &'a mut Vec<Mutex<Vec<T>>>,
    limit: usize,
    convert: F,
    is_out_of_memory: AtomicBool,
}

impl<T: Copy + Send + Sync> Output<T> {
    /// Runs `search`, and fills `list` with what `convert` makes of the batches that it finds.
    /// After an error the list is empty.
    pub fn collect<R>(
        &mut self,
        list: &mut Vec<T>,
        convert: impl Fn(&CandidateBatch<'_>, &mut Vec<T>) + Sync,
        search: impl FnOnce(&mut dyn Sink) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let capacity = list.capacity();
        // The first task writes straight into the caller's list.
        std::mem::swap(list, &mut lock(&self.parts[0]));
        let (parts, is_out_of_memory) = (&mut self.parts, AtomicBool::new(false));
        let mut collector = Collector { parts, limit: self.limit, convert, is_out_of_memory };
        collector.start(1);
        let outcome = search(&mut collector);
        let outcome =
            if *collector.is_out_of_memory.get_mut() { Err(Error::OutOfMemory) } else { outcome };
        std::mem::swap(list, &mut lock(&self.parts[0]));
        let outcome = outcome.and_then(|found| self.append_later_parts(list).map(|()| found));
        if outcome.is_err() {
            list.clear();
        } else if list.capacity() != capacity {
            // Room, where the system has it, lets a scene's small changes allocate nothing.
            _ = list.try_reserve_exact(list.len() / 4 + 2 * super::BATCH);
        }
        outcome
    }

    fn append_later_parts(&self, list: &mut Vec<T>) -> Result<(), Error> {
        let later = &self.parts[1..];
        if !later.is_empty() {
            zone!("join");
            list.try_reserve_exact(later.iter().map(|part| lock(part).len()).sum())?;
            later.iter().for_each(|part| parallel::append(list, &mut lock(part)));
        }
        Ok(())
    }
}

impl<T: Send, F: Fn(&CandidateBatch<'_>, &mut Vec<T>) + Sync> Sink for Collector<'_, T, F> {
    fn start(&mut self, tasks: usize) {
        parallel::states(self.parts, tasks);
        self.parts.iter().for_each(|part| lock(part).clear());
    }

    fn accept(&self, task: usize, batch: &CandidateBatch<'_>) -> ControlFlow<()> {
        let mut part = lock(&self.parts[task]);
        let (len, needed) = (part.len(), batch.len + LANES);
        // Doubling would waste up to a gigabyte near the pair limit.
        if part.capacity() - len < needed && part.try_reserve_exact(len / 4 + needed).is_err() {
            self.is_out_of_memory.store(true, Ordering::Relaxed);
            return ControlFlow::Break(());
        }
        (self.convert)(batch, &mut part);
        if part.len() > self.limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

fn lock<T>(part: &Mutex<T>) -> MutexGuard<'_, T> {
    part.lock().unwrap_or_else(PoisonError::into_inner)
}
