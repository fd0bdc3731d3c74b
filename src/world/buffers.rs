//! Buffer reuse, so that a world stops allocating once its lists have reached their working size.

use std::hash::Hash;

use crate::hash::HashMap;

/// A constant amount of spare capacity, since short lists vary by more than any fixed fraction of
/// their length.
const LEAST_HEADROOM: usize = 32;
/// For longer lists, spare room costs more than the allocations that it would save.
const LONGEST_WITH_HEADROOM: usize = 1 << 22;

/// Leaves room after a list that was just filled, so that a frame a little busier than this one
/// allocates nothing.
#[inline]
pub(super) fn keep_headroom<T>(list: &mut Vec<T>) {
    let is_tight = list.capacity() - list.len() < list.len() / 8 + LEAST_HEADROOM;
    if is_tight {
        list.reserve_exact(headroom(list.len()));
    }
}

#[inline]
fn headroom(len: usize) -> usize {
    if (1..=LONGEST_WITH_HEADROOM).contains(&len) { len / 2 + 2 * LEAST_HEADROOM } else { 0 }
}

/// Double buffering: makes `next` the current list, and leaves in its place an empty one with as
/// much capacity.
pub(super) fn publish<T>(current: &mut Vec<T>, next: &mut Vec<T>) {
    // Only a list that grew gets more headroom. Otherwise one close to the threshold would allocate
    // in a steady-state frame.
    if next.capacity() != current.capacity() {
        next.reserve_exact(headroom(next.len()));
    }
    std::mem::swap(current, next);
    next.clear();
    next.reserve_exact(current.capacity().min(2 * LONGEST_WITH_HEADROOM));
}

/// A map whose `clone_from` reuses its table. A plain map's allocates whenever the capacities
/// differ.
#[derive(Debug)]
pub(super) struct ReusedMap<K, V>(pub HashMap<K, V>);

impl<K, V> Default for ReusedMap<K, V> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Copy + Eq + Hash, V: Copy> Clone for ReusedMap<K, V> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clear();
        self.0.extend(&source.0);
    }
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
pub(super) use clone_by_field;
