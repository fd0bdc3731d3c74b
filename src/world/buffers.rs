//! Keeping lists from allocating once a world is warm.

/// Lists this short vary by more than a share of their length.
const LEAST_HEADROOM: usize = 32;
/// For longer lists, spare room costs more than the allocations that it would save.
const LONGEST_WITH_HEADROOM: usize = 1 << 22;

/// Leaves room after a list that was just filled, so that a frame a little busier than this one
/// allocates nothing.
#[inline]
pub(super) fn keep_headroom<T>(list: &mut Vec<T>) {
    let is_tight = list.capacity() - list.len() < list.len() / 8 + LEAST_HEADROOM;
    if is_tight && (1..=LONGEST_WITH_HEADROOM).contains(&list.len()) {
        list.reserve_exact(list.len() / 2 + 2 * LEAST_HEADROOM);
    }
}

/// Makes `next` the current list, and leaves in its place an empty one with as much room.
pub(super) fn publish<T>(current: &mut Vec<T>, next: &mut Vec<T>) {
    keep_headroom(next);
    std::mem::swap(current, next);
    next.clear();
    next.reserve_exact(current.capacity().min(2 * LONGEST_WITH_HEADROOM));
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
