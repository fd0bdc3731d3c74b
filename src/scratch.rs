//! Buffers that are reused from frame to frame.

use std::fmt;
use std::ops::{Deref, DerefMut};

/// Working memory that no result depends on: a clone starts empty, and `clone_from`
/// keeps the buffers that it already has.
#[derive(Default)]
pub(crate) struct Scratch<T>(T);

impl<T: Default> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _source: &Self) {}
}

impl<T> fmt::Debug for Scratch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl<T> Deref for Scratch<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// The first `len` items of a buffer, holding stale values. The buffer never shrinks, and
/// grows by a quarter more than asked so that a scene's small changes allocate nothing.
#[inline]
pub(crate) fn room<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        grow(buffer, len);
    }
    &mut buffer[..len]
}

#[cold]
fn grow<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) {
    let len = len + len / 4;
    buffer.reserve_exact(len - buffer.len());
    buffer.resize(len, T::default());
}
