//! State that lives as long as a contact.
//!
//! An update joins this frame's keys with the last frame's. Contacts come in much the same order in
//! every frame, so `window` matches most of them in one pass that stays in the cache, and `join`
//! matches the rest with a hash join. `tracker` needs this matching only when it rebuilds its
//! Verlet list (`verlet`).

mod join;
mod key;
mod tracker;
mod verlet;
mod window;

use std::fmt;
use std::hash::Hash;

use smallvec::SmallVec;

use self::join::{HashJoin, Leftovers};
use self::key::{Exact, Matching, Unordered};
pub use self::tracker::ContactTracker;
use self::window::{CHUNK, ContactSlice, SlidingWindow};
use crate::error::Error;
use crate::fault::Fault;
use crate::parallel;
use crate::profile::{plot, zone};
use crate::scratch::Scratch;
use crate::scratch::reserve;
use crate::scratch::try_reserve;

/// Positions are stored as `u32`, and its greatest value stands for none.
const MAX_CONTACTS: usize = u32::MAX as usize;

/// A list with one entry for each task. It stays on the stack unless there are very many threads.
type Tasks<T> = SmallVec<[T; 32]>;

/// A value of your own type `T` for each contact, such as the stretch of a friction spring.
///
/// Each update takes a frame's contacts and returns their values, in the same order. A new
/// contact starts with the default, and the value of one that ended is dropped. Contacts are known
/// by a key `K`, usually a pair of your own ids or of [handles](crate::BodyHandle), so bodies may
/// be reordered or removed between frames.
///
/// ```
/// use hitgrid::{ContactHistory, Detector};
///
/// let (ids, xs, ys, radii) = ([70, 80, 90], [0.0, 1.5, 9.0], [0.0; 3], [1.0; 3]);
/// let (mut detector, mut history) = (Detector::default(), ContactHistory::<_, u32>::new());
/// for frame in 0..3 {
///     let contacts = detector.circles(&xs, &ys, &radii)?;
///     let ages = history.update(contacts, |contact| (ids[contact.a], ids[contact.b]))?;
///     assert_eq!(ages, [frame]);
///     ages[0] += 1;
/// }
/// # Ok::<(), hitgrid::Error>(())
/// ```
///
/// If several contacts of a frame have one key, each has a value of its own, and no value is given
/// out twice. Which of them gets which is not specified, but is the same in every run.
#[derive(Clone)]
pub struct ContactHistory<K, T> {
    keys: Vec<K>,
    values: Vec<T>,
    on_swap: fn(&mut T),
    buffers: Scratch<Buffers<K, T>>,
}

struct Buffers<K, T> {
    next_keys: Vec<K>,
    /// Holds only defaults between updates, so a new contact's value needs no writing.
    next_values: Vec<T>,
    workers: Vec<(SlidingWindow, Leftovers<K, T>)>,
    join: HashJoin,
}

impl<K, T> ContactHistory<K, T> {
    /// A history with no contacts.
    pub fn new() -> Self {
        Self { keys: Vec::new(), values: Vec::new(), on_swap: |_| {}, buffers: Scratch::default() }
    }

    /// The key and value of each contact of the last update, in its order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, &T)> {
        self.keys.iter().zip(&self.values)
    }
}

impl<Id: Copy + Eq + Hash + Send + Sync, T: Default + Send> ContactHistory<(Id, Id), T> {
    /// Sets what happens to a value when its pair comes in the other order than in the last
    /// [`update`](Self::update). A vector that is measured from `a` to `b` must be negated.
    /// Unless this is set, the value stays as it is.
    #[must_use]
    pub fn on_swap(self, on_swap: fn(&mut T)) -> Self {
        Self { on_swap, ..self }
    }

    /// Moves on to a frame's contacts within one set of bodies, and returns a value for each.
    /// `ids` names a contact's two bodies, and `(a, b)` is the same contact as `(b, a)`.
    ///
    /// # Errors
    /// If there are 2³² contacts or more, or there is no memory for them.
    pub fn update<C: Sync>(
        &mut self,
        contacts: &[C],
        ids: impl Fn(&C) -> (Id, Id) + Sync,
    ) -> Result<&mut [T], Error> {
        self.advance::<C, Unordered>(contacts, ids)
    }
}

impl<K: Copy + Eq + Hash + Send + Sync, T: Default + Send> ContactHistory<K, T> {
    /// Like [`update`](Self::update), but only an equal key is the same contact. This suits
    /// contacts between two sets, such as a body's id and a [wall's
    /// face](crate::WallContact::face).
    ///
    /// # Errors
    /// If there are 2³² contacts or more, or there is no memory for them.
    pub fn update_by_key<C: Sync>(
        &mut self,
        contacts: &[C],
        key: impl Fn(&C) -> K + Sync,
    ) -> Result<&mut [T], Error> {
        self.advance::<C, Exact>(contacts, key)
    }

    fn advance<C: Sync, M: Matching<K>>(
        &mut self,
        contacts: &[C],
        key: impl Fn(&C) -> K + Sync,
    ) -> Result<&mut [T], Error> {
        zone!("history");
        if contacts.len() > MAX_CONTACTS {
            return Err(Error::argument("contacts")(Fault::TooMany("contacts", MAX_CONTACTS)));
        }
        let Buffers { next_keys, next_values, workers, join } = &mut *self.buffers;
        let (old_count, new_count) = (self.keys.len(), contacts.len());
        let most = old_count.max(new_count);
        // Whatever may fail comes before the first value is moved.
        for list in [&mut *next_keys, &mut self.keys] {
            try_reserve(list, new_count)?;
        }
        for list in [&mut *next_values, &mut self.values] {
            try_reserve(list, new_count)?;
        }
        let filler = contacts.first().map(&key);
        resize(next_keys, new_count, || filler.expect("there is a contact to make room for"));
        resize(next_values, new_count, T::default);

        // Chunk boundaries depend only on the contact counts, so duplicate keys are matched in the
        // same way on any number of threads.
        let chunks = most.div_ceil(CHUNK).max(1);
        let workers = parallel::states(workers, parallel::task_count(chunks, 1));
        let task_count = workers.len();
        let mut old = ContactSlice { keys: &mut self.keys, values: &mut self.values };
        let mut new = ContactSlice { keys: next_keys, values: next_values };
        let mut tasks = Tasks::new();
        for (task, worker) in workers.iter_mut().enumerate() {
            let own = parallel::share(chunks, task, task_count);
            let len = |count| own.clone().map(|at| parallel::share(count, at, chunks).len()).sum();
            let (old, new) = (old.split_off(len(old_count)), new.split_off(len(new_count)));
            // The other lists are appended to the first, so it needs room for all.
            worker.1.reset(if task == 0 { most } else { most.min(own.len() * CHUNK) })?;
            if task == 0 {
                join.reset(&worker.1)?;
            }
            tasks.push((own, old, new, worker));
        }
        parallel::for_each(&mut tasks, |_, (own, old, new, (window, leftovers))| {
            zone!("history window");
            for chunk in own.clone() {
                let range = parallel::share(new_count, chunk, chunks);
                let old = old.split_off(parallel::share(old_count, chunk, chunks).len());
                let new = new.split_off(range.len());
                let keys = contacts[range.clone()].iter().map(&key);
                window.carry_over(old, new, keys, range.start, leftovers);
            }
        });
        drop(tasks);

        let ((_, leftovers), others) = workers.split_first_mut().expect("there is a task");
        others.iter_mut().for_each(|(_, more)| leftovers.append(more));
        plot!("history leftovers", leftovers.new.len());
        join.carry_over::<K, T, M>(leftovers, next_values, self.on_swap);
        std::mem::swap(&mut self.keys, next_keys);
        std::mem::swap(&mut self.values, next_values);
        Ok(&mut self.values)
    }
}

fn resize<T>(list: &mut Vec<T>, len: usize, fill: impl FnMut() -> T) {
    reserve(list, len);
    list.resize_with(len, fill);
}

impl<K, T> Default for ContactHistory<K, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, T> Default for Buffers<K, T> {
    fn default() -> Self {
        let (next_keys, next_values, workers, join) = Default::default();
        Self { next_keys, next_values, workers, join }
    }
}

impl<K, T> fmt::Debug for ContactHistory<K, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ContactHistory").field("contacts", &self.keys.len()).finish_non_exhaustive()
    }
}
