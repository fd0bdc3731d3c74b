//! Sorting lists that are nearly always short.
//!
//! The standard sort is several kilobytes of code for each type and each order, which adds up in
//! the library's build time. Here all callers share one copy of it.

use std::cmp::Ordering;

use smallvec::SmallVec;

/// Up to this many items, the standard sort is an insertion sort too.
const FEW: usize = 20;
/// Longer lists allocate.
const MOST_ON_STACK: usize = 512;

/// Stable sorts.
pub(crate) trait ShortSort<T> {
    fn sort_short_by(&mut self, order: impl Fn(&T, &T) -> Ordering);

    #[inline]
    fn sort_short_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.sort_short_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> ShortSort<T> for [T] {
    fn sort_short_by(&mut self, order: impl Fn(&T, &T) -> Ordering) {
        if self.len() <= FEW {
            for mut at in 1..self.len() {
                while at > 0 && order(&self[at], &self[at - 1]).is_lt() {
                    self.swap(at, at - 1);
                    at -= 1;
                }
            }
            return;
        }
        let mut sources = sorted_positions(self.len(), &|a, b| order(&self[a], &self[b]));
        // Follow each cycle of the permutation, and mark its places as done.
        for start in 0..self.len() {
            let mut at = start;
            loop {
                let from = std::mem::replace(&mut sources[at], at as u32) as usize;
                if from == start || from == at {
                    break;
                }
                self.swap(at, from);
                at = from;
            }
        }
    }
}

fn sorted_positions(
    len: usize,
    order: &dyn Fn(usize, usize) -> Ordering,
) -> SmallVec<[u32; MOST_ON_STACK]> {
    let mut positions: SmallVec<[u32; MOST_ON_STACK]> = (0..len as u32).collect();
    positions.sort_unstable_by(|&a, &b| order(a as usize, b as usize).then(a.cmp(&b)));
    positions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        for len in (0..60).chain([700]) {
            let mut ours: Vec<_> = (0..len).map(|at| (at * at * 79 % 23, at)).collect();
            let mut expected = ours.clone();
            ours.sort_short_by_key(|&(key, _)| key);
            expected.sort_by_key(|&(key, _)| key);
            assert_eq!(ours, expected);
        }
    }
}
