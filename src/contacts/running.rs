//! The pairs that began and have not ended.

use std::cmp::Ordering;

use crate::ids::BodyHandle;
use crate::scratch::{clone_by_field, keep_headroom, publish};

pub(crate) type HandlePair = (BodyHandle, BodyHandle);

/// A pair is running if it is in just one of two sorted lists. A few events edit only the short one.
#[derive(Default)]
pub(crate) struct RunningPairs {
    settled: Vec<HandlePair>,
    toggled: Vec<HandlePair>,
}
clone_by_field!(RunningPairs { settled, toggled });

impl RunningPairs {
    #[inline]
    pub fn contains(&self, pair: HandlePair) -> bool {
        let is_in =
            |list: &[HandlePair]| list.binary_search_by_key(&sort_key(&pair), sort_key).is_ok();
        is_in(&self.settled) != is_in(&self.toggled)
    }

    /// False if no pair is running, unless some ended only lately.
    #[inline]
    pub fn may_have_any(&self) -> bool {
        self.settled.len() + self.toggled.len() > 0
    }

    /// In order.
    pub fn iter(&self) -> impl Iterator<Item = HandlePair> {
        let (mut settled, mut toggled) =
            (self.settled.iter().peekable(), self.toggled.iter().peekable());
        std::iter::from_fn(move || {
            loop {
                match settled.peek().zip(toggled.peek()).map(|(a, b)| a.cmp(b)) {
                    Some(Ordering::Equal) => _ = (settled.next(), toggled.next()),
                    Some(Ordering::Greater) => return toggled.next().copied(),
                    _ => return settled.next().or_else(|| toggled.next()).copied(),
                }
            }
        })
    }

    /// Makes them one list, in order. `spare` is an empty buffer, and is left empty.
    pub fn settle(&mut self, spare: &mut Vec<HandlePair>) -> &mut Vec<HandlePair> {
        if !self.toggled.is_empty() {
            toggle(&mut self.settled, self.toggled.drain(..), spare);
        }
        &mut self.settled
    }

    /// Starts those of some pairs that are not running, and ends the others. They must be in order.
    pub fn toggle(&mut self, pairs: impl Iterator<Item = HandlePair>, spare: &mut Vec<HandlePair>) {
        toggle(&mut self.toggled, pairs, spare);
        // This balances the copying of the two lists, at some tens of events in an update.
        if self.toggled.len() > 8 * self.settled.len().isqrt() {
            self.settle(spare);
        }
    }
}

fn toggle(
    list: &mut Vec<HandlePair>,
    pairs: impl Iterator<Item = HandlePair>,
    spare: &mut Vec<HandlePair>,
) {
    let mut rest = &list[..];
    for pair in pairs {
        let (earlier, later) =
            rest.split_at(rest.partition_point(|other| sort_key(other) < sort_key(&pair)));
        spare.extend_from_slice(earlier);
        rest = later.strip_prefix(&[pair]).unwrap_or(later);
        if rest.len() == later.len() && spare.pop_if(|last| *last == pair).is_none() {
            spare.push(pair);
        }
    }
    spare.extend_from_slice(rest);
    keep_headroom(spare);
    publish(list, spare);
}

/// The pair as one integer with the same ordering, for comparing without branches.
#[inline(always)]
pub(super) fn sort_key((a, b): &HandlePair) -> u128 {
    u128::from(a.to_bits()) << 64 | u128::from(b.to_bits())
}
