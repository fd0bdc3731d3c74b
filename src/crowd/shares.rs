//! Sharing the rows of a column among tasks.

use std::ops::Range;

use crate::parallel;

/// With fewer bodies than this for each task, waking a thread costs more than it saves.
const LEAST_BODIES_PER_TASK: usize = 2048;

/// Splits a column among parallel tasks. Each gets its own state, its range of rows and their
/// items.
pub(super) fn for_each_share<State: Default + Send, Item: Send>(
    states: &mut Vec<State>,
    mut column: &mut [Item],
    run: impl Fn(&mut State, Range<usize>, &mut [Item]) + Sync,
) {
    let len = column.len();
    let count = parallel::task_count(len, LEAST_BODIES_PER_TASK);
    let jobs = parallel::states(states, count).iter_mut().enumerate().map(|(task, state)| {
        let rows = parallel::share(len, task, count);
        (state, parallel::take(&mut column, rows.len()), rows)
    });
    parallel::for_each_job(jobs, |(state, items, rows)| run(state, rows, items));
}
