//! Buffers that are reused from frame to frame.

use std::fmt;
use std::ops::{Deref, DerefMut};

/// In bytes.
pub(crate) const CACHE_LINE: usize = 64;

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
    room_of(buffer, len, T::default())
}

/// As [`room`], for items that have no default.
#[inline]
pub(crate) fn room_of<T: Copy>(buffer: &mut Vec<T>, len: usize, blank: T) -> &mut [T] {
    if buffer.len() < len {
        grow(buffer, len + len / 4, blank);
    }
    &mut buffer[..len]
}

/// Ensures spare room beyond `len` items, for a buffer that has just grown in steps and may have
/// none.
pub(crate) fn leave_room<T: Copy>(buffer: &mut Vec<T>, len: usize, blank: T) {
    room_of(buffer, len + len / 8, blank);
}

/// As [`room`], with less to spare, for a large buffer whose length hardly changes.
pub(crate) fn snug_room<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    snug_room_of(buffer, len, T::default())
}

/// As [`snug_room`], for items that have no default.
pub(crate) fn snug_room_of<T: Copy>(buffer: &mut Vec<T>, len: usize, blank: T) -> &mut [T] {
    if buffer.len() < len {
        grow(buffer, len + len / 32 + 64, blank);
    }
    &mut buffer[..len]
}

#[cold]
fn grow<T: Copy>(buffer: &mut Vec<T>, len: usize, blank: T) {
    buffer.reserve_exact(len - buffer.len());
    buffer.resize(len, blank);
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
        let kept = self.start..self.items.len();
        grow(&mut self.items, (len + CACHE_LINE) * 5 / 4, T::default());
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

/// Prefetches the cache line at an address, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch_address<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, and it never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    let _ = address;
}
