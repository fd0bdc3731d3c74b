//! Fork-join parallelism in the caller's rayon pool. Without the `parallel` feature, tasks run one
//! after another.
//!
//! Tasks cover consecutive ranges of the work and their outputs are joined in that order, so
//! results do not depend on the number of threads.

mod buckets;
mod scatter;
mod tasks;

pub(crate) use buckets::CountingScatter;
pub(crate) use scatter::Scatter;
pub(crate) use tasks::{
    append, collect_into, for_each, for_each_job, share, states, take, task_count,
    uneven_task_count,
};
