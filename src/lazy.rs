//! An index that is built by the first query that needs it, through a shared reference.

use std::sync::{Mutex, OnceLock, PoisonError};

/// A derived value, with the buffers `B` that building it takes.
#[derive(Debug, Default)]
pub(crate) struct Lazy<T, B = ()> {
    built: OnceLock<T>,
    /// The memory of the last value, for the next.
    spare: Mutex<(T, B)>,
}

impl<T: Default, B: Default> Lazy<T, B> {
    /// `build` must stay on this thread: a rayon worker that waited for tasks in it could pick
    /// up another query and wait for itself.
    #[inline]
    pub fn get_or_build(&self, build: impl FnOnce(&mut T, &mut B)) -> &T {
        self.built.get_or_init(|| {
            let (value, buffers) = &mut *self.spare.lock().unwrap_or_else(PoisonError::into_inner);
            build(value, buffers);
            std::mem::take(value)
        })
    }

    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.built.get()
    }

    #[inline]
    pub fn if_built(&mut self) -> Option<&mut T> {
        self.built.get_mut()
    }

    #[inline]
    pub fn discard(&mut self) {
        if let Some(value) = self.built.take() {
            self.spare.get_mut().unwrap_or_else(PoisonError::into_inner).0 = value;
        }
    }

    /// A copy that keeps the built value, which `clone` does not.
    pub fn duplicate(&self) -> Self
    where
        T: Clone,
    {
        Self { built: self.built.clone(), spare: Mutex::default() }
    }
}

/// A clone builds its own value when asked, so snapshots that nobody queries stay cheap.
impl<T: Default, B: Default> Clone for Lazy<T, B> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _source: &Self) {
        self.discard();
    }
}
