//! Buffers that are reused from frame to frame.

use std::collections::TryReserveError;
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

/// The spare items that a buffer for `len` gets, so that a scene's small changes allocate nothing.
/// Short lists vary by the most for their length, and for long ones the memory matters.
#[inline]
fn headroom(len: usize) -> usize {
    const SHORT_LIST: usize = 1024;
    len / 32 + len.min(SHORT_LIST) / 2 + 64
}

/// The size that a buffer grows to. The quarter keeps a buffer that grows often from being copied
/// too often.
#[inline]
fn grown_size(old: usize, len: usize) -> usize {
    (len + headroom(len)).max(old + old / 4)
}

/// Whether a buffer has so little to spare that a slightly busier frame would outgrow it.
#[inline]
fn is_tight(capacity: usize, len: usize) -> bool {
    capacity < len + headroom(len) / 3
}

/// The first `len` items of a buffer, holding stale values. The buffer never shrinks.
#[inline]
pub(crate) fn room<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    room_of(buffer, len, T::default())
}

/// As [`room`], for items that have no default.
#[inline]
pub(crate) fn room_of<T: Copy>(buffer: &mut Vec<T>, len: usize, blank: T) -> &mut [T] {
    if buffer.len() < len {
        grow(buffer, len, blank);
    }
    &mut buffer[..len]
}

#[cold]
fn grow<T: Copy>(buffer: &mut Vec<T>, len: usize, blank: T) {
    let len = grown_size(buffer.len(), len);
    buffer.reserve_exact(len - buffer.len());
    buffer.resize(len, blank);
}

/// Makes room in a list for `len` items in all.
#[inline]
pub(crate) fn reserve<T>(list: &mut Vec<T>, len: usize) {
    if list.capacity() < len {
        list.reserve_exact(grown_size(list.capacity(), len) - list.len());
    }
}

/// As [`reserve`], for a list whose length follows the number of pairs.
#[inline]
pub(crate) fn try_reserve<T>(list: &mut Vec<T>, len: usize) -> Result<(), TryReserveError> {
    if list.capacity() < len {
        list.try_reserve_exact(
            grown_size(list.capacity(), len.min(isize::MAX as usize)) - list.len(),
        )?;
    }
    Ok(())
}

/// Leaves room after a list that was just filled.
#[inline]
pub(crate) fn keep_headroom<T>(list: &mut Vec<T>) {
    if !list.is_empty() && is_tight(list.capacity(), list.len()) {
        list.reserve_exact(grown_size(list.capacity(), list.len()) - list.len());
    }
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
        grow(&mut self.items, len + CACHE_LINE, T::default());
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

/// Double buffering: makes `next` the current list, and leaves in its place an empty one with as
/// much capacity.
pub(crate) fn publish<T>(current: &mut Vec<T>, next: &mut Vec<T>) {
    /// For longer lists, a second buffer costs more than the allocations that it would save.
    const LONGEST_DOUBLED: usize = 1 << 23;
    // Only a list that grew gets more headroom. Otherwise one close to the threshold would allocate
    // in a steady-state frame.
    if next.capacity() != current.capacity() && !next.is_empty() {
        next.reserve_exact(headroom(next.len()));
    }
    std::mem::swap(current, next);
    next.clear();
    next.reserve_exact(current.capacity().min(LONGEST_DOUBLED));
}

/// Implements `Clone` with a `clone_from` that reuses each field's buffers, which a derived one
/// does not.
macro_rules! clone_by_field {
    (<$item:ident> $($rest:tt)+) => {
        clone_by_field!(@impl [$item: Clone] $($rest)+);
    };
    (@impl [$($generics:tt)*] $type:ty { $($field:ident),+ $(,)? }) => {
        impl<$($generics)*> Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),+ }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)+
            }
        }
    };
    ($($rest:tt)+) => {
        clone_by_field!(@impl [] $($rest)+);
    };
}
pub(crate) use clone_by_field;
