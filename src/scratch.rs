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

/// A reused buffer that starts on a cache line, so that no whole vector in it straddles two.
#[derive(Debug, Default)]
pub(crate) struct Aligned<T> {
    items: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Aligned<T> {
    /// As [`room`].
    #[inline]
    pub fn room(&mut self, len: usize) -> &mut [T] {
        if self.len() < len {
            self.grow(len);
        }
        &mut self[..len]
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        const CACHE_LINE: usize = 64;
        let kept = self.start..self.items.len();
        grow(&mut self.items, len + CACHE_LINE);
        self.start = self.items.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<T>();
        self.items.copy_within(kept, self.start);
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[self.start..]
    }
}
