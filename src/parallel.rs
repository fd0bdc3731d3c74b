//! Fork-join parallelism in the caller's rayon pool. Without the `parallel` feature, tasks run one
//! after another.
//!
//! Tasks cover consecutive ranges of the work and their outputs are joined in that order, so
//! results do not depend on the number of threads.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

#[cfg(feature = "parallel")]
use crate::caller;
use crate::scratch::{CACHE_LINE, prefetch_address};

/// How many tasks to cut `work` into, so that each gets at least `least_per_task`.
/// One means that nothing leaves the calling thread.
pub(crate) fn task_count(work: usize, least_per_task: usize) -> usize {
    match work / least_per_task {
        0 | 1 => 1,
        most => most.min(thread_count()),
    }
}

/// Like [`task_count`], with several tasks for each thread, for work whose cost is uneven.
pub(crate) fn uneven_task_count(work: usize, least_per_task: usize) -> usize {
    const TASKS_PER_THREAD: usize = 8;
    match task_count(work, least_per_task) {
        1 => 1,
        threads => (work / least_per_task).min(threads * TASKS_PER_THREAD),
    }
}

#[cfg(feature = "parallel")]
fn thread_count() -> usize {
    if caller::keeps_work() { 1 } else { rayon::current_num_threads() }
}

#[cfg(not(feature = "parallel"))]
fn thread_count() -> usize {
    1
}

/// The part of `0..len` that falls to one of `tasks` tasks.
pub(crate) fn share(len: usize, task: usize, tasks: usize) -> Range<usize> {
    let edge = |task: usize| (len as u64 * task as u64 / tasks as u64) as usize;
    edge(task)..edge(task + 1)
}

/// Calls `run` with the position of each task and its state.
pub(crate) fn for_each<T: Send>(tasks: &mut [T], run: impl Fn(usize, &mut T) + Sync) {
    #[cfg(feature = "parallel")]
    if tasks.len() > 1 && !caller::keeps_work() {
        let (count, tasks) = (tasks.len(), Scatter::new(tasks));
        return in_pool(count, &|index| {
            // SAFETY: each position comes once, so no other task has this state.
            run(index, unsafe { &mut tasks.part(index..index + 1)[0] })
        });
    }
    tasks.iter_mut().enumerate().for_each(|(index, task)| run(index, task));
}

/// Calls `run` once with each number below `count`. It is not generic, because a copy of rayon's
/// machinery for every caller would be a fifth of the library's code.
#[cfg(feature = "parallel")]
fn in_pool(count: usize, run: &(dyn Fn(usize) + Sync)) {
    use rayon::prelude::*;
    caller::with_interrupt(|interrupt| {
        waiting_for_pool(|| {
            (0..count).into_par_iter().with_max_len(1).for_each(|index| {
                crate::profile::zone!("task");
                caller::under(interrupt, || run(index));
            });
        });
    });
}

/// A thread that waits for the pool may run other callers' work, which its interrupt must not end.
#[cfg(feature = "parallel")]
fn waiting_for_pool(work: impl FnOnce()) {
    caller::under(None, work);
}

/// Calls `run` with each job. The jobs are made one at a time and in order, so each may [`take`]
/// the next part of a slice.
pub(crate) fn for_each_job<Job>(
    jobs: impl ExactSizeIterator<Item = Job> + Send,
    run: impl Fn(Job) + Sync,
) {
    let tasks = &mut vec![(); jobs.len()];
    let jobs = Mutex::new(jobs);
    for_each(tasks, |_, ()| {
        let job = jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
        job.into_iter().for_each(&run);
    });
}

/// Cuts the first `count` items off a slice.
#[inline]
pub(crate) fn take<'a, T>(rest: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    let (first, others) = std::mem::take(rest).split_at_mut(count);
    *rest = others;
    first
}

/// A slice that several tasks write to at disjoint indices. It lets a result go straight to its
/// index in the caller's order, with no intermediate copy in search order.
pub(crate) struct Scatter<'a, T> {
    items: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: sharing it only sends items to other threads, and no two of them get the same item.
unsafe impl<T: Send> Sync for Scatter<'_, T> {}

impl<T> Clone for Scatter<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// It is `Copy` so that a task can keep the pointer and the length in registers.
impl<T> Copy for Scatter<'_, T> {}

impl<'a, T> Scatter<'a, T> {
    pub fn new(items: &'a mut [T]) -> Self {
        Self { items: items.as_mut_ptr(), len: items.len(), borrow: PhantomData }
    }

    /// # Safety
    /// No other task may use any of these places while the result lives.
    #[inline(always)]
    #[expect(clippy::mut_from_ref)]
    pub unsafe fn part(&self, places: Range<usize>) -> &mut [T] {
        assert!(places.start <= places.end && places.end <= self.len);
        // SAFETY: the places are within the borrowed slice, and the caller has them to itself.
        unsafe { std::slice::from_raw_parts_mut(self.items.add(places.start), places.len()) }
    }

    /// # Safety
    /// No other task may use this place.
    #[inline(always)]
    pub unsafe fn write(&self, place: usize, item: T) {
        // SAFETY: the caller has the place to itself.
        unsafe { self.part(place..place + 1)[0] = item };
    }

    /// Prefetches the cache line at an index, which may be past the end.
    #[inline(always)]
    pub fn prefetch(&self, place: usize) {
        prefetch_address(self.items.wrapping_add(place));
    }

    /// Prefetches the cache lines of a range, up to as many as the processor fetches at once.
    #[inline(always)]
    pub fn prefetch_all(&self, places: Range<usize>) {
        const MOST_LINES: usize = 12;
        let first = self.items.wrapping_add(places.start).cast::<u8>();
        let lines = (places.len() * size_of::<T>()).div_ceil(CACHE_LINE) + 1;
        for line in 0..lines.min(MOST_LINES) {
            prefetch_address(first.wrapping_add(line * CACHE_LINE));
        }
    }
}

/// Moves the items of `part` to the end of `list`, on all threads if they are many.
pub(crate) fn append<T: Copy + Send + Sync>(list: &mut Vec<T>, part: &mut Vec<T>) {
    #[cfg(feature = "parallel")]
    {
        use rayon::prelude::*;
        const LEAST_PER_TASK: usize = 16_384;
        if task_count(part.len(), LEAST_PER_TASK) > 1 {
            let items = part.par_iter().copied().with_min_len(LEAST_PER_TASK);
            waiting_for_pool(|| list.par_extend(items));
            return part.clear();
        }
    }
    list.append(part);
}

/// Replaces the contents of `list` with `item(0)` to `item(len - 1)`, on all threads if they are
/// many.
pub(crate) fn collect_into<T: Send>(
    list: &mut Vec<T>,
    len: usize,
    item: impl Fn(usize) -> T + Send + Sync,
) {
    list.clear();
    #[cfg(feature = "parallel")]
    {
        use rayon::prelude::*;
        const LEAST_PER_TASK: usize = 4096;
        if task_count(len, LEAST_PER_TASK) > 1 {
            let items = (0..len).into_par_iter().with_min_len(LEAST_PER_TASK).map(item);
            return waiting_for_pool(|| list.par_extend(items));
        }
    }
    list.extend((0..len).map(item));
}

/// The first `count` states of a reused list, which grows as needed.
pub(crate) fn states<T: Default>(list: &mut Vec<T>, count: usize) -> &mut [T] {
    if list.len() < count {
        list.resize_with(count, T::default);
    }
    &mut list[..count]
}
