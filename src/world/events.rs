//! Contacts that began and ended.

use std::cmp::Ordering;
use std::hash::Hasher;

use super::World;
use super::body::Flags;
use super::buffers::{clone_by_field, keep_headroom, publish};
use super::frame::Found;
use super::query::Target;
use super::sort::PairSorter;
use super::store::{BodyId, Store};
use super::sweep::BodyImpact;
use crate::ids::BodyHandle;
use crate::profile::zone;
use crate::scratch::Scratch;
use crate::simd::Isa;

/// Whether a contact began or ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// The bodies came to overlap.
    Began,
    /// They parted, or one was removed or disabled, or they no longer meet or ask for events.
    Ended,
}

/// A change in whether two bodies overlap, where one is a sensor or asks for events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The lesser handle. After a removal, either may be stale.
    pub a: BodyHandle,
    /// The greater handle.
    pub b: BodyHandle,
    /// The user data of `a` at the update, or at its removal.
    pub user_data_a: u64,
    /// The same for `b`.
    pub user_data_b: u64,
}

impl Event {
    #[inline]
    fn new(store: &Store, kind: EventKind, (a, b): HandlePair) -> Self {
        Self { kind, a, b, user_data_a: store.user_data(a), user_data_b: store.user_data(b) }
    }

    /// The body that `body` met or left, if the event is about `body`.
    pub fn other(self, body: BodyHandle) -> Option<BodyHandle> {
        (body == self.a).then_some(self.b).or((body == self.b).then_some(self.a))
    }
}

type HandlePair = (BodyHandle, BodyHandle);

#[derive(Default)]
pub(super) struct Events {
    pub latest: Vec<Event>,
    /// The pairs that began and have not ended, in order.
    pub running: Vec<HandlePair>,
    scratch: Scratch<Buffers>,
}
clone_by_field!(Events { latest, running, scratch });

#[derive(Default)]
struct Buffers {
    /// Living bodies sort by slot alone.
    slot_pairs: PairSorter,
    overlapping: Vec<HandlePair>,
}

impl Events {
    pub fn advance(&mut self, isa: Isa, store: &Store, found: &Found, impacts: &[BodyImpact]) {
        zone!("events");
        self.latest.clear();
        let anyone_listens = store.sets().iter().any(|set| set.census.listening > 0);
        if anyone_listens {
            self.scratch.list_overlapping(isa, store, found);
        }
        self.compare(store);
        if anyone_listens {
            self.add_fleeting(store, impacts);
        }
        keep_headroom(&mut self.latest);
        publish(&mut self.running, &mut self.scratch.overlapping);
    }

    fn compare(&mut self, store: &Store) {
        let (mut before, mut now) = (&self.running[..], &self.scratch.overlapping[..]);
        loop {
            let order = match (before.first(), now.first()) {
                (Some(old), Some(new)) => old.cmp(new),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => return,
            };
            let mut report = |kind, pair| self.latest.push(Event::new(store, kind, pair));
            match order {
                Ordering::Less => report(EventKind::Ended, before[0]),
                Ordering::Greater => report(EventKind::Began, now[0]),
                Ordering::Equal => {}
            }
            before = &before[usize::from(order.is_le())..];
            now = &now[usize::from(order.is_ge())..];
        }
    }

    /// A fast body that went right through something both began and ended its contact.
    fn add_fleeting(&mut self, store: &Store, impacts: &[BodyImpact]) {
        let listens = |handle| store.find(handle).is_ok_and(|b| b.is_sensor() || b.has_events());
        let lasting = self.latest.len();
        // One that got there at the very end only touches.
        for impact in impacts.iter().filter(|impact| impact.hit.t < 1.0) {
            let Target::Body(other) = impact.hit.target else { continue };
            let (a, b) = (impact.body.min(other), impact.body.max(other));
            let known = |pairs: &[HandlePair]| pairs.binary_search(&(a, b)).is_ok();
            if (listens(a) || listens(b))
                && !known(&self.running)
                && !known(&self.scratch.overlapping)
            {
                let kinds = [EventKind::Began, EventKind::Ended];
                self.latest.extend(kinds.map(|kind| Event::new(store, kind, (a, b))));
            }
        }
        if self.latest.len() > lasting {
            self.latest.sort_unstable_by_key(|event| (event.a, event.b, event.kind));
            // Two fast bodies each have an impact with the other.
            self.latest.dedup();
        }
    }

    pub fn hash_into(&self, hasher: &mut impl Hasher) {
        hasher.write_u64(self.running.len() as u64);
        for (a, b) in &self.running {
            hasher.write_u64(a.to_bits());
            hasher.write_u64(b.to_bits());
        }
    }
}

impl Buffers {
    fn list_overlapping(&mut self, isa: Isa, store: &Store, found: &Found) {
        let listens = |id: BodyId| store.has_flag(id, Flags::LISTENING);
        self.slot_pairs.clear();
        for pair in found.pairs().filter(|&[a, b]| listens(a) || listens(b)) {
            let [a, b] = pair.map(|id| store.handle(id).slot);
            self.slot_pairs.push([a.min(b), a.max(b)]);
        }
        let sorted = self.slot_pairs.sorted_by(isa, |slot| slot);
        self.overlapping
            .extend(sorted.iter().map(|&[a, b]| (store.handle_in(a), store.handle_in(b))));
    }
}

impl World {
    /// The contacts that began or ended at the last update, in order of their handles.
    ///
    /// Every `Began` gets its `Ended`. A fast body that passed right through another gives
    /// both in one update.
    pub fn events(&self) -> &[Event] {
        &self.events.latest
    }
}
