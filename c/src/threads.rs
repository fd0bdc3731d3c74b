//! The threads that a handle searches on.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::JoinHandle;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::status::{Failure, HitgridStatus};

const MAX_THREADS: usize = 1024;
/// With fewer bodies than this, handing a search to another thread takes longer than it can save.
const LEAST_BODIES_FOR_A_POOL: usize = 4096;

/// Handles that ask for the same number of threads share a pool, which ends with the last of them. So a
/// program that frees its handles leaves no thread running, and can unload the library.
static POOLS: Mutex<BTreeMap<usize, Weak<Pool>>> = Mutex::new(BTreeMap::new());

struct Pool {
    /// Absent only while it is dropped.
    pool: Option<ThreadPool>,
    workers: Vec<JoinHandle<()>>,
    /// The id of the process that has its threads.
    process: u32,
}

impl Pool {
    fn shared(count: usize) -> Result<Arc<Self>, Failure> {
        let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pool) =
            pools.get(&count).and_then(Weak::upgrade).filter(|pool| !pool.is_inherited())
        {
            return Ok(pool);
        }
        let mut workers = Vec::new();
        let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|worker| {
            let thread = std::thread::Builder::new().name(format!("hitgrid {}", worker.index()));
            thread.spawn(|| worker.run()).map(|handle| workers.push(handle))
        });
        let refusal = |error| {
            Failure::new(HitgridStatus::OutOfMemory, format_args!("cannot start threads: {error}"))
        };
        let pool = Arc::new(Self {
            pool: Some(builder.build().map_err(refusal)?),
            workers,
            process: std::process::id(),
        });
        pools.insert(count, Arc::downgrade(&pool));
        Ok(pool)
    }

    /// Whether this is a child of a fork, which has none of the threads.
    fn is_inherited(&self) -> bool {
        self.process != std::process::id()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        if self.is_inherited() {
            // Stopping the lost threads would take locks that they may have held, and wait for them forever.
            return std::mem::forget((self.pool.take(), std::mem::take(&mut self.workers)));
        }
        self.pool = None;
        self.workers.drain(..).for_each(|worker| drop(worker.join()));
        // Rayon's queues keep a record of each thread that has ended until another one collects it. A leak
        // checker would report those.
        crossbeam_epoch::pin().flush();
    }
}

#[derive(Default)]
pub(crate) struct Threads {
    /// Zero is one for each core.
    count: usize,
    pool: Option<Arc<Pool>>,
}

impl Threads {
    pub fn set(&mut self, count: usize) -> Result<(), Failure> {
        if count > MAX_THREADS {
            return Err(Failure::invalid(format_args!(
                "threads: {count} is more than the limit of {MAX_THREADS}"
            )));
        }
        *self = Self { count, pool: None };
        Ok(())
    }

    pub fn run<R: Send>(
        &mut self,
        bodies: usize,
        search: impl FnOnce() -> R + Send,
    ) -> Result<R, Failure> {
        let wants_pool = self.count != 1 && bodies >= LEAST_BODIES_FOR_A_POOL;
        if wants_pool && self.pool.as_ref().is_none_or(|pool| pool.is_inherited()) {
            self.pool = Some(Pool::shared(self.count)?);
        }
        match self.pool.as_ref().and_then(|shared| shared.pool.as_ref()).filter(|_| wants_pool) {
            Some(pool) => Ok(pool.install(search)),
            None => {
                hitgrid::keep_work_on_this_thread(true);
                Ok(search())
            }
        }
    }
}
