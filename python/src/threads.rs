//! Which threads a call runs on, and how Ctrl-C ends it.
//!
//! Rayon's global pool is never used: after a fork its threads are gone, and it cannot be remade.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::arguments::{Arg, named};
use crate::shared;

const MAX_THREADS: usize = 1024;

/// A call on fewer rows than this is over before other threads would wake.
const LEAST_SHARED_ROWS: usize = 2048;

/// A long call takes the GIL back this often, to let Python handle its signals.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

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

/// Runs a bulk call with the GIL released, on several threads if it has enough rows. If a signal's
/// handler raises meanwhile, as that of Ctrl-C does, the call ends early with that exception.
pub fn run<R: Send>(py: Python<'_>, rows: usize, call: impl FnOnce() -> R + Send) -> PyResult<R> {
    let pool = if rows < LEAST_SHARED_ROWS { None } else { Workers::lock(py).pool()? };
    let raised = OnceLock::new();
    let handle_signals = || {
        if let Some(Err(error)) = Python::try_attach(shared::run_signal_handlers) {
            raised.get_or_init(|| error);
        }
        raised.get().is_some()
    };
    let result = py.detach(|| match pool {
        Some(pool) => run_in_pool(&pool, handle_signals, call),
        None => run_here(handle_signals, call),
    });
    raised.into_inner().map_or(Ok(result), Err)
}

/// Python handles signals on its own threads only, so this one waits for the pool and does that.
fn run_in_pool<R: Send>(
    pool: &ThreadPool,
    should_stop: impl Fn() -> bool,
    call: impl FnOnce() -> R + Send,
) -> R {
    let ((sender, receiver), must_stop) = (mpsc::sync_channel(1), &AtomicBool::new(false));
    let result = pool.in_place_scope(|scope| {
        scope.spawn(move |_| {
            _ = sender.send(hitgrid::interruptible(&|| must_stop.load(Ordering::Relaxed), call));
        });
        loop {
            match receiver.recv_timeout(SIGNAL_INTERVAL) {
                Err(RecvTimeoutError::Timeout) => must_stop.store(should_stop(), Ordering::Relaxed),
                result => return result,
            }
        }
    });
    result.expect("only a panic sends nothing, and the scope passes that on")
}

fn run_here<R>(should_stop: impl Fn() -> bool + Sync, call: impl FnOnce() -> R) -> R {
    let last_asked = Mutex::new(Instant::now());
    let ask_if_due = || {
        let mut last_asked = last_asked.lock().unwrap_or_else(PoisonError::into_inner);
        let is_due = last_asked.elapsed() >= SIGNAL_INTERVAL;
        is_due && {
            let answer = should_stop();
            *last_asked = Instant::now();
            answer
        }
    };
    hitgrid::keep_work_on_this_thread(true);
    hitgrid::interruptible(&ask_if_due, call)
}

/// Runs `task` on each of some parts of `rows` rows, as [`run`] runs a call.
pub fn for_each<T: Send>(
    py: Python<'_>,
    rows: usize,
    mut parts: impl Iterator<Item = T>,
    task: impl Fn(T) + Send + Sync,
) -> PyResult<()> {
    /// Signals are handled after each round of this many parts.
    const PARTS_PER_ROUND: usize = 128;
    loop {
        let round: Vec<T> = parts.by_ref().take(PARTS_PER_ROUND).collect();
        let is_last = round.len() < PARTS_PER_ROUND;
        run(py, rows, || match rayon::current_thread_index() {
            Some(_) => round.into_par_iter().for_each(&task),
            None => round.into_iter().for_each(&task),
        })?;
        if is_last {
            return Ok(());
        }
        shared::run_signal_handlers(py)?;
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
