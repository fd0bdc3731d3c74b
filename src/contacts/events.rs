//! Contact begin and end events.
//!
//! Each update sorts the overlapping pairs by handle and merges them with the previous update's
//! sorted list. A pair in only one list is an event. The merge needs no hash table, and gives the
//! events in the order of their handles.

use std::hash::Hasher;
use std::hint::select_unpredictable;

use super::contact::BodyContact;
use super::raw::RawContacts;
use super::running::{HandlePair, RunningPairs, sort_key};
use crate::bodies::{BodyId, BodyStore, Flags, PairTable, SlotPair};
use crate::ccd::BodyImpact;
use crate::ids::BodyHandle;
use crate::parallel;
use crate::profile::zone;
use crate::query::Target;
use crate::scratch::{Scratch, clone_by_field, keep_headroom, publish, room};
use crate::simd::Isa;

/// With fewer pairs than this for each task, waking a thread costs more than it saves.
const PAIRS_PER_TASK: usize = 4096;
/// Pairs are listed this many at a time.
const RUN: usize = 256;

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
    /// An event whose user data has yet to be filled in.
    #[inline(always)]
    fn new(kind: EventKind, (a, b): HandlePair) -> Self {
        Self { kind, a, b, user_data_a: 0, user_data_b: 0 }
    }

    /// The body that `body` met or left, if the event is about `body`.
    pub fn other(self, body: BodyHandle) -> Option<BodyHandle> {
        (body == self.a).then_some(self.b).or((body == self.b).then_some(self.a))
    }
}

#[derive(Default)]
pub(crate) struct Events {
    pub latest: Vec<Event>,
    pub running: RunningPairs,
    scratch: Scratch<Buffers>,
}
clone_by_field!(Events { latest, running, scratch });

impl SlotPair for HandlePair {
    #[inline(always)]
    fn key(&self) -> u64 {
        u64::from(self.0.slot) << 32 | u64::from(self.1.slot)
    }
}

#[derive(Default)]
struct Buffers {
    table: PairTable<HandlePair>,
    /// The pairs of the impacts that may give events, in order.
    struck: Vec<HandlePair>,
    struck_parts: Vec<Vec<HandlePair>>,
    whole: TaskOutput,
    parts: Vec<TaskOutput>,
    /// The pairs of the few bodies that have changed, before and after.
    before: Vec<HandlePair>,
    now: Vec<HandlePair>,
}

/// One task's output: the pairs that overlap, and the events, in its buckets.
#[derive(Default)]
struct TaskOutput {
    overlapping: Vec<HandlePair>,
    events: Vec<Event>,
    /// For one bucket: twice the position of each pair that ended, or that plus one if it began.
    changes: Vec<u32>,
}

impl Events {
    pub fn advance(
        &mut self,
        isa: Isa,
        store: &BodyStore,
        found: &RawContacts,
        impacts: &[BodyImpact],
    ) {
        zone!("events");
        self.latest.clear();
        let listeners: usize = store.sets().iter().map(|set| set.counts.listening).sum();
        let running = self.running.settle(&mut self.scratch.whole.overlapping);
        if listeners == 0 && running.is_empty() {
            return;
        }
        let all_listen = listeners == store.moving.len() + store.fixed().len();
        let bodies = store.reader();
        let listens = move |id: BodyId| all_listen || bodies.has_flag(id, Flags::LISTENING);
        self.scratch.list_struck(isa, store, impacts, listens);

        let Buffers { table, struck, whole, parts, .. } = &mut *self.scratch;
        let tasks = parallel::task_count(found.len(), PAIRS_PER_TASK);
        let has_faces = store.sets().iter().any(|set| set.counts.face_contacts > 0);
        table.fill(store, tasks, |task, buckets| {
            let (share, found) = (parallel::share(found.len(), task, tasks), found.view());
            // Filtering, prefetching and reading handles are separate short loops, so that their
            // cache misses overlap.
            let (mut ids, mut pairs) =
                ([[0; 2]; RUN], [(BodyHandle::from_bits(0), BodyHandle::from_bits(0)); RUN]);
            for start in share.clone().step_by(RUN) {
                let mut count = 0;
                for at in start..share.end.min(start + RUN) {
                    let pair @ [a, b] = found.pair(at);
                    let is_repeat = has_faces && at > 0 && found.pair(at - 1) == pair;
                    ids[count % RUN] = pair;
                    count += usize::from((listens(a) | listens(b)) & !is_repeat);
                }
                ids[..count].iter().for_each(|&pair| bodies.prefetch_handles(pair));
                for (pair, &[a, b]) in pairs.iter_mut().zip(&ids[..count]) {
                    *pair = in_order(bodies.handle(a), bodies.handle(b));
                }
                pairs[..count].iter().for_each(|&pair| buckets.push(pair));
            }
        });
        std::mem::swap(&mut self.latest, &mut whole.events);
        let later = table.visit(isa, PAIRS_PER_TASK, (&mut *whole, parts), |part, bucket| {
            part.compare(store, bucket.part_of(running), bucket.pairs, bucket.part_of(struck));
        });
        for part in later {
            parallel::append(&mut whole.overlapping, &mut part.overlapping);
            parallel::append(&mut whole.events, &mut part.events);
        }
        std::mem::swap(&mut self.latest, &mut whole.events);
        keep_headroom(&mut self.latest);
        publish(running, &mut whole.overlapping);
    }

    /// Notes that a changed body had a contact at the last update, for [`Self::advance_few`].
    #[inline]
    pub fn note_old(&mut self, contact: &BodyContact) {
        if self.running.contains((contact.a, contact.b)) {
            self.scratch.before.push((contact.a, contact.b));
        }
    }

    /// As [`Self::advance`], where `found` has only the contacts of the bodies that have changed.
    pub fn advance_few(
        &mut self,
        isa: Isa,
        store: &BodyStore,
        found: &RawContacts,
        impacts: &[BodyImpact],
    ) {
        zone!("events");
        let listens = |id: BodyId| store.has_flag(id, Flags::LISTENING);
        self.scratch.list_struck(isa, store, impacts, listens);
        let Buffers { struck, whole, before, now, .. } = &mut *self.scratch;
        let heard = found.shapes.iter().filter(|&&([a, b], _)| listens(a) || listens(b));
        now.extend(heard.map(|&([a, b], _)| (store.handle(a), store.handle(b))));
        for pairs in [&mut *before, now] {
            pairs.sort_unstable_by_key(HandlePair::key);
            pairs.dedup();
            keep_headroom(pairs);
        }
        self.latest.clear();
        std::mem::swap(&mut self.latest, &mut whole.events);
        whole.compare(store, before, now, struck);
        std::mem::swap(&mut self.latest, &mut whole.events);
        keep_headroom(&mut self.latest);
        whole.overlapping.clear();
        before.clear();
        now.clear();

        if !self.latest.is_empty() {
            self.running
                .toggle(self.latest.iter().map(|event| (event.a, event.b)), &mut whole.overlapping);
        }
    }

    pub fn hash_into(&self, hasher: &mut impl Hasher) {
        hasher.write_u64(self.running.iter().count() as u64);
        for (a, b) in self.running.iter() {
            hasher.write_u64(a.to_bits());
            hasher.write_u64(b.to_bits());
        }
    }
}

impl Buffers {
    fn list_struck(
        &mut self,
        isa: Isa,
        store: &BodyStore,
        impacts: &[BodyImpact],
        listens: impl Fn(BodyId) -> bool + Sync,
    ) {
        self.struck.clear();
        if impacts.is_empty() || store.sets().iter().all(|set| set.counts.listening == 0) {
            return;
        }
        let listens = |handle| store.id_of(handle).is_ok_and(&listens);
        let tasks = parallel::task_count(impacts.len(), PAIRS_PER_TASK);
        self.table.fill(store, tasks, |task, buckets| {
            for impact in &impacts[parallel::share(impacts.len(), task, tasks)] {
                // An impact at `t == 1` is a touch and not an overlap, so it gives no event.
                if let Target::Body(other) = impact.hit.target
                    && impact.hit.t < 1.0
                    && (listens(impact.body) || listens(other))
                {
                    buckets.push(in_order(impact.body, other));
                }
            }
        });
        let lists = (&mut self.struck, &mut self.struck_parts);
        let later = self.table.visit(isa, PAIRS_PER_TASK, lists, |struck, bucket| {
            // Two fast bodies each have an impact with the other.
            struck.extend(bucket.pairs.chunk_by(|a, b| a == b).map(|same| same[0]));
        });
        later.iter_mut().for_each(|part| parallel::append(&mut self.struck, part));
        keep_headroom(&mut self.struck);
    }
}

impl TaskOutput {
    /// Merges the previous and the present sorted pairs of one range of slots, and emits an event
    /// for each difference. `struck` holds the pairs that had an impact during the sweep.
    fn compare(
        &mut self,
        store: &BodyStore,
        before: &[HandlePair],
        now: &[HandlePair],
        struck: &[HandlePair],
    ) {
        self.overlapping.extend_from_slice(now);
        let first = self.events.len();
        let changes = room(&mut self.changes, before.len() + now.len());
        let (mut old, mut new, mut count) = (0, 0, 0);
        // Which list is behind cannot be predicted, so the loop has no branch on it.
        while let (Some(was), Some(is)) = (before.get(old), now.get(new)) {
            let (was, is) = (sort_key(was), sort_key(is));
            changes[count] = select_unpredictable(was < is, 2 * old, 2 * new + 1) as u32;
            count += usize::from(was != is);
            old += usize::from(was <= is);
            new += usize::from(was >= is);
        }
        let rest =
            (old..before.len()).map(|at| 2 * at).chain((new..now.len()).map(|at| 2 * at + 1));
        for change in rest {
            changes[count] = change as u32;
            count += 1;
        }
        let (bodies, sides) =
            (store.reader(), [(EventKind::Ended, before), (EventKind::Began, now)]);
        self.events.extend(changes[..count].iter().map(|&change| {
            let (kind, pairs) = sides[change as usize % 2];
            let pair = pairs[change as usize / 2];
            bodies.prefetch_slot(pair.0);
            bodies.prefetch_slot(pair.1);
            Event::new(kind, pair)
        }));

        // A fast body that went right through something both began and ended its contact.
        let (lasting, mut lists) = (self.events.len(), [before, now]);
        for pair in struck {
            for list in &mut lists {
                *list = &list[list.iter().take_while(|&other| other < pair).count()..];
            }
            if lists.iter().all(|list| list.first() != Some(pair)) {
                let kinds = [EventKind::Began, EventKind::Ended];
                self.events.extend(kinds.map(|kind| Event::new(kind, *pair)));
            }
        }
        let (has_passes, events) = (self.events.len() > lasting, &mut self.events[first..]);
        if has_passes {
            events.sort_unstable_by_key(|event| (event.a, event.b, event.kind));
        }
        for event in &*events {
            bodies.prefetch_user_data_of(event.a);
            bodies.prefetch_user_data_of(event.b);
        }
        for event in events {
            (event.user_data_a, event.user_data_b) =
                (bodies.user_data_of(event.a), bodies.user_data_of(event.b));
        }
    }
}

#[inline(always)]
fn in_order(a: BodyHandle, b: BodyHandle) -> HandlePair {
    let (a, b) = (a.to_bits(), b.to_bits());
    (BodyHandle::from_bits(a.min(b)), BodyHandle::from_bits(a.max(b)))
}
