//! Writing to one slice from several tasks.

use std::marker::PhantomData;
use std::ops::Range;

use crate::scratch::{CACHE_LINE, prefetch_address};

/// A slice that several tasks write to at disjoint indices. It lets a result go straight to its
/// index in the caller's order, with no intermediate copy in search order.
pub(crate) struct Scatter<'a, T> {
    items: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
    #[cfg(debug_assertions)]
    ledger: ledger::Ledger,
}

// SAFETY: sharing it only sends items to other threads, and no two of them get the same item.
unsafe impl<T: Send> Sync for Scatter<'_, T> {}

impl<'a, T> Scatter<'a, T> {
    pub fn new(items: &'a mut [T]) -> Self {
        Self {
            items: items.as_mut_ptr(),
            len: items.len(),
            borrow: PhantomData,
            #[cfg(debug_assertions)]
            ledger: ledger::Ledger::new(items.len()),
        }
    }

    /// # Safety
    /// None of these places may be asked for again, by any task.
    #[inline(always)]
    #[expect(clippy::mut_from_ref)]
    pub unsafe fn part(&self, places: Range<usize>) -> &mut [T] {
        assert!(places.start <= places.end && places.end <= self.len);
        #[cfg(debug_assertions)]
        self.ledger.take(places.clone());
        // SAFETY: the places are within the borrowed slice, and the caller has them to itself.
        unsafe { std::slice::from_raw_parts_mut(self.items.add(places.start), places.len()) }
    }

    /// # Safety
    /// This place may not be asked for again, by any task.
    #[inline(always)]
    pub unsafe fn write(&self, place: usize, item: T) {
        // SAFETY: the caller has the place to itself.
        unsafe { self.part(place..place + 1)[0] = item };
    }

    /// Prefetches the cache line at an index, which may be past the end.
    #[inline(always)]
    pub fn prefetch(&self, place: usize) {
        prefetch_address(self.items.wrapping_add(place));
    }

    /// Prefetches the cache lines of a range, up to as many as the processor fetches at once.
    #[inline(always)]
    pub fn prefetch_all(&self, places: Range<usize>) {
        const MOST_LINES: usize = 12;
        let first = self.items.wrapping_add(places.start).cast::<u8>();
        let lines = (places.len() * size_of::<T>()).div_ceil(CACHE_LINE) + 1;
        for line in 0..lines.min(MOST_LINES) {
            prefetch_address(first.wrapping_add(line * CACHE_LINE));
        }
    }
}

/// That no place is written twice depends on sorting code far from the writes, so builds with debug
/// assertions check it.
#[cfg(debug_assertions)]
mod ledger {
    use std::cell::RefCell;
    use std::ops::Range;
    use std::sync::atomic::{AtomicU8, Ordering};

    use crate::scratch::reserve;

    /// Short lists vary the most from frame to frame, so their ledgers all get this much room.
    const LEAST_BYTES: usize = 1 << 14;

    thread_local! {
        /// Ledgers are reused, so that warm frames allocate nothing in these builds either.
        static SPARE: RefCell<Vec<Vec<AtomicU8>>> = const { RefCell::new(Vec::new()) };
    }

    /// A bit for each place that has been handed out.
    pub struct Ledger(Vec<AtomicU8>);

    impl Ledger {
        pub fn new(places: usize) -> Self {
            let len = places.div_ceil(8);
            // Several may be in use at once, so take the least that is long enough, or else the longest.
            let spare = SPARE.try_with(|spare| {
                let spare = &mut *spare.borrow_mut();
                let misfit =
                    |at: &usize| (spare[*at].capacity() < len, spare[*at].capacity().abs_diff(len));
                (0..spare.len()).min_by_key(misfit).map(|at| spare.swap_remove(at))
            });
            let mut taken = spare.ok().flatten().unwrap_or_default();
            taken.clear();
            reserve(&mut taken, len.max(LEAST_BYTES));
            taken.resize_with(len, AtomicU8::default);
            Self(taken)
        }

        pub fn take(&self, places: Range<usize>) {
            for place in places {
                let bit = 1 << (place % 8);
                assert!(
                    self.0[place / 8].fetch_or(bit, Ordering::Relaxed) & bit == 0,
                    "place {place} is taken"
                );
            }
        }
    }

    impl Drop for Ledger {
        fn drop(&mut self) {
            let _ = SPARE.try_with(|spare| spare.borrow_mut().push(std::mem::take(&mut self.0)));
        }
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    #[test]
    #[should_panic = "place 2 is taken"]
    fn a_second_write_to_a_place_is_caught() {
        let mut items = [0; 4];
        let scatter = super::Scatter::new(&mut items);
        // SAFETY: the first write has ended, and the check stops the second.
        unsafe {
            scatter.part(1..3).fill(1);
            scatter.write(2, 2);
        }
    }
}
