//! Cutting work into tasks, and running them.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

#[cfg(feature = "parallel")]
use super::scatter::Scatter;
#[cfg(feature = "parallel")]
use crate::caller;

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

/// Moves the items of `part` to the end of `list`, on all threads if they are many.
pub(crate) fn append<T: Copy + Send + Sync>(list: &mut Vec<T>, part: &mut Vec<T>) {
    const LEAST_PER_TASK: usize = 16_384;
    match task_count(part.len(), LEAST_PER_TASK) {
        1 => list.append(part),
        tasks => {
            extend(list, part.len(), tasks, |at| part[at]);
            part.clear();
        }
    }
}

/// Replaces the contents of `list` with `item(0)` to `item(len - 1)`, on all threads if they are
/// many.
pub(crate) fn collect_into<T: Send>(
    list: &mut Vec<T>,
    len: usize,
    item: impl Fn(usize) -> T + Sync,
) {
    const LEAST_PER_TASK: usize = 4096;
    list.clear();
    extend(list, len, task_count(len, LEAST_PER_TASK), item);
}

fn extend<T: Send>(list: &mut Vec<T>, len: usize, tasks: usize, item: impl Fn(usize) -> T + Sync) {
    list.reserve(len);
    let per_task = len.div_ceil(tasks).max(1);
    for_each_job(
        list.spare_capacity_mut()[..len].chunks_mut(per_task).enumerate(),
        |(task, part)| {
            for (slot, at) in part.iter_mut().zip(task * per_task..) {
                slot.write(item(at));
            }
        },
    );
    // SAFETY: the jobs have written all `len` items, or else one has panicked.
    unsafe { list.set_len(list.len() + len) };
}

/// The first `count` states of a reused list, which grows as needed.
pub(crate) fn states<T: Default>(list: &mut Vec<T>, count: usize) -> &mut [T] {
    if list.len() < count {
        list.resize_with(count, T::default);
    }
    &mut list[..count]
}
