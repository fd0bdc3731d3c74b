//! Sharing an object between Python's threads, with no wait that could last for ever.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::IntoPyDict;

/// How many forks lie between the process that loaded this module and this one.
static FORKS: AtomicU32 = AtomicU32::new(0);

thread_local! {
    /// Whether this thread is in a signal's handler that has interrupted one of its own calls.
    static IS_IN_HANDLER: Cell<bool> = const { Cell::new(false) };
}

pub fn count_forks(py: Python<'_>) -> PyResult<()> {
    #[pyfunction]
    fn count_fork() {
        FORKS.fetch_add(1, Ordering::Relaxed);
    }
    // A system with no fork has no such function.
    if let Some(register) = py.import("os")?.getattr_opt("register_at_fork")? {
        let hooks = [("after_in_child", wrap_pyfunction!(count_fork, py)?)].into_py_dict(py)?;
        register.call((), Some(&hooks))?;
    }
    Ok(())
}

/// Runs Python's handlers for the signals that came during a call.
pub fn run_signal_handlers(py: Python<'_>) -> PyResult<()> {
    let outer = IS_IN_HANDLER.replace(true);
    let outcome = py.check_signals();
    IS_IN_HANDLER.set(outer);
    outcome
}

/// A value that Python's threads take turns with.
///
/// The caller's Python code must not run while it is locked, since that code could use the same
/// object. So arguments are converted before, and results after.
pub struct Shared<T> {
    value: Mutex<T>,
    /// [`FORKS`] when it was last found unlocked. If that has risen since, whoever has it locked
    /// is a thread of another process.
    forks: AtomicU32,
}

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), forks: FORKS.load(Ordering::Relaxed).into() }
    }

    /// Waits with the GIL released. Any call of the library is then safe to make on this thread.
    pub fn lock(&self, py: Python<'_>) -> PyResult<MutexGuard<'_, T>> {
        hitgrid::keep_work_on_this_thread(true);
        // The GIL keeps any fork from coming between these steps.
        let forks = FORKS.load(Ordering::Relaxed);
        let guard = match self.value.try_lock() {
            Ok(guard) => guard,
            Err(TryLockError::Poisoned(error)) => error.into_inner(),
            Err(TryLockError::WouldBlock) if self.forks.load(Ordering::Relaxed) != forks => {
                return Err(PyRuntimeError::new_err(
                    "another thread was using this object when the process forked, so it may be \
                     half changed; make a new one, or fork while it is idle",
                ));
            }
            Err(TryLockError::WouldBlock) if IS_IN_HANDLER.get() => {
                let cause =
                    "a signal's handler cannot use an object that is in the middle of a call";
                return Err(PyRuntimeError::new_err(cause));
            }
            Err(TryLockError::WouldBlock) => {
                self.value.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
            }
        };
        self.forks.store(forks, Ordering::Relaxed);
        Ok(guard)
    }
}
