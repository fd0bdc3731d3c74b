//! Running tasks in the caller's rayon pool, or in turn without the `parallel` feature.
//!
//! Tasks cover consecutive ranges of the work and their outputs are joined in that order,
//! so results do not depend on the number of threads.

use std::ops::Range;

/// How many tasks to cut `work` into, so that each gets at least `least_per_task`.
/// One means that nothing leaves the calling thread.
pub(crate) fn task_count(work: usize, least_per_task: usize) -> usize {
    match work / least_per_task {
        0 | 1 => 1,
        most => most.min(thread_count()),
    }
}

#[cfg(feature = "parallel")]
fn thread_count() -> usize {
    rayon::current_num_threads()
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
    if tasks.len() > 1 {
        use rayon::prelude::*;
        return tasks.par_iter_mut().with_max_len(1).enumerate().for_each(|(index, task)| {
            crate::profile::zone!("task");
            run(index, task);
        });
    }
    tasks.iter_mut().enumerate().for_each(|(index, task)| run(index, task));
}

/// Moves the items of `part` to the end of `list`, on all threads if they are many.
pub(crate) fn append<T: Copy + Send + Sync>(list: &mut Vec<T>, part: &mut Vec<T>) {
    #[cfg(feature = "parallel")]
    {
        use rayon::prelude::*;
        const LEAST_PER_TASK: usize = 16_384;
        if part.len() >= 2 * LEAST_PER_TASK {
            list.par_extend(part.par_iter().copied().with_min_len(LEAST_PER_TASK));
            return part.clear();
        }
    }
    list.append(part);
}

/// The first `count` states of a reused list, which grows as needed.
pub(crate) fn states<T: Default>(list: &mut Vec<T>, count: usize) -> &mut [T] {
    if list.len() < count {
        list.resize_with(count, T::default);
    }
    &mut list[..count]
}
