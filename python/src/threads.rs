//! Which threads a call runs on, and sharing an object between Python's threads.
//!
//! Rayon's global pool is never used: after a fork its threads are gone, and it cannot be remade.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::arguments::{Arg, named};

const MAX_THREADS: usize = 1024;

/// A call on fewer rows than this is over before other threads would wake.
const LEAST_SHARED_ROWS: usize = 2048;

struct Workers {
    /// Zero leaves the choice to rayon.
    wanted: usize,
    /// The pool, and the id of the process that has its threads.
    pool: Option<(Arc<ThreadPool>, u32)>,
}

/// It is locked only while the GIL is held, so no fork finds it locked.
static WORKERS: Mutex<Workers> = Mutex::new(Workers { wanted: 0, pool: None });

impl Workers {
    fn lock(_: Python<'_>) -> MutexGuard<'static, Self> {
        let mut workers = WORKERS.lock().unwrap_or_else(PoisonError::into_inner);
        // Dropping an inherited pool would take locks that its lost threads may have held.
        std::mem::forget(workers.pool.take_if(|(_, process)| *process != std::process::id()));
        workers
    }

    /// The pool, unless calls are to stay on their own threads.
    fn pool(&mut self) -> PyResult<Option<Arc<ThreadPool>>> {
        if self.pool.is_none() && self.wanted != 1 {
            let builder = ThreadPoolBuilder::new().num_threads(self.wanted);
            let pool = builder.thread_name(|index| format!("hitgrid-{index}")).build();
            self.pool = Some((Arc::new(pool.map_err(no_threads)?), std::process::id()));
        }
        let shared = self.pool.as_ref().filter(|(pool, _)| pool.current_num_threads() > 1);
        Ok(shared.map(|(pool, _)| Arc::clone(pool)))
    }
}

fn no_threads(error: ThreadPoolBuildError) -> PyErr {
    PyRuntimeError::new_err(format!("could not start threads: {error}"))
}

/// Makes this thread the one worker of a pool of its own, so that whatever the library hands to
/// rayon runs right here. Rayon never frees such a pool, which takes a few kilobytes.
fn keep_work_on_this_thread() -> PyResult<()> {
    if rayon::current_thread_index().is_none() {
        let pool = ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
        std::mem::forget(pool.map_err(no_threads)?);
    }
    Ok(())
}

/// Runs a bulk call with the GIL released, on several threads if it has enough rows.
pub fn run<R: Send>(py: Python<'_>, rows: usize, call: impl FnOnce() -> R + Send) -> PyResult<R> {
    keep_work_on_this_thread()?;
    let pool = if rows < LEAST_SHARED_ROWS { None } else { Workers::lock(py).pool()? };
    Ok(py.detach(|| match pool {
        Some(pool) => pool.install(call),
        None => call(),
    }))
}

/// A value that Python's threads take turns with.
///
/// The caller's Python code must not run while it is locked, since that code could use the same
/// object. So arguments are converted before, and results after.
pub struct Shared<T>(Mutex<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    /// Waits with the GIL released. Any call of the library is then safe to make on this thread.
    pub fn lock(&self, py: Python<'_>) -> PyResult<MutexGuard<'_, T>> {
        keep_work_on_this_thread()?;
        Ok(self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner))
    }
}

/// Sets how many threads a large call uses, in this process and in those forked from it.
///
/// With 1, every call stays on the thread that makes it. None restores the default, which is
/// RAYON_NUM_THREADS if that is set and otherwise one for each core. No result depends on it.
///
/// >>> hitgrid.set_threads(1)
/// >>> hitgrid.get_threads()
/// 1
/// >>> hitgrid.set_threads(None)
#[pyfunction]
pub fn set_threads(py: Python<'_>, count: Arg<Option<usize>>) -> PyResult<()> {
    named!(count);
    if let Some(count) = count.filter(|count| !(1..=MAX_THREADS).contains(count)) {
        let text = format!("count: expected 1 to {MAX_THREADS} threads, not {count}");
        return Err(PyValueError::new_err(text));
    }
    let (mut workers, wanted) = (Workers::lock(py), count.unwrap_or(0));
    if workers.wanted != wanted {
        *workers = Workers { wanted, pool: None };
    }
    Ok(())
}

/// The number of threads that a large call uses.
#[pyfunction]
pub fn get_threads(py: Python<'_>) -> PyResult<usize> {
    Ok(Workers::lock(py).pool()?.map_or(1, |pool| pool.current_num_threads()))
}
