//! The contacts of the last update, stored compactly and expanded as they are read.
//!
//! The narrow phase's output names bodies by row. Handles, user data and the contact points of
//! circles come from the body columns when a [`BodyContact`] is read, so an edit to a body first
//! saves a copy of its row (copy on write).

use smallvec::SmallVec;

use std::hint::select_unpredictable;

use super::contact::BodyContact;
use super::kept::KeptContacts;
use super::raw::{RawContacts, RawContactsView};
use crate::bodies::{BodyId, BodyReader, BodyRef, BodyStore, Flags};
use crate::broad::pair_sort::PairSorter;
use crate::detector::Contact;
use crate::geometry::basic_overlap::{Disc, Penetration};
use crate::geometry::{Vec2, leaving_disc};
use crate::hash::ReusedMap;
use crate::ids::BodyHandle;
use crate::lazy::Lazy;
use crate::parallel;
use crate::profile::zone;
use crate::scratch::{clone_by_field, keep_headroom, publish};
use crate::simd::Isa;
use crate::sort::ShortSort;

/// This many rows may always be preserved before the contacts are written out in full.
const LEAST_PRESERVED: usize = 64;

/// What a contact reads of each of its bodies.
#[derive(Clone, Copy)]
struct ContactBody {
    handle: BodyHandle,
    user_data: u64,
    /// Meaningful for a circle.
    disc: Disc,
    is_sensor: bool,
}

impl ContactBody {
    /// The row always exists, but the reads use defaults so that they cannot panic. That lets the
    /// compiler drop the loads of columns that the caller does not use.
    #[inline(always)]
    fn of(BodyRef { set, row }: BodyRef) -> Self {
        // An unfixed body may have moved since the update. Its sweep start is its position at that
        // update.
        let (xs, ys) =
            if set.is_fixed { (&set.xs, &set.ys) } else { (&set.start_xs, &set.start_ys) };
        let (x, y) = (xs.get(row).map_or(0.0, |&x| x), ys.get(row).map_or(0.0, |&y| y));
        let radius = set.radii.get(row).map_or(0.0, |&radius| radius);
        Self {
            handle: set.handles.get(row).map_or(BodyHandle::from_bits(u64::MAX), |&handle| handle),
            user_data: set.user_data.get(row).map_or(0, |&data| data),
            disc: Disc { center: Vec2::new(x, y), radius },
            is_sensor: set.counts.listening > 0
                && set.flags.get(row).is_some_and(|flags| flags.any(Flags::SENSOR)),
        }
    }
}

/// The rows that have changed since the update, as they were then.
type Preserved = ReusedMap<BodyId, ContactBody>;

/// The narrow phase's raw output, which is read together with the body columns. A row is copied to
/// `preserved` before any change that would alter its contacts, such as a removal.
#[derive(Default)]
pub(crate) struct Contacts {
    found: RawContacts,
    preserved: Preserved,
    /// The contacts written out in full. If there are any, `found` is empty.
    pub settled: KeptContacts,
    /// For each end of each contact, the body's slot and the contact's position. It is sorted by
    /// the slot and then by the other body.
    by_body: Lazy<Vec<[u32; 2]>, PairSorter>,
}
clone_by_field!(Contacts { found, preserved, settled, by_body });

impl Contacts {
    /// Takes the new contacts, and gives back the old ones' buffers.
    pub fn replace(&mut self, found: &mut RawContacts) {
        publish(&mut self.found.circles, &mut found.circles);
        publish(&mut self.found.shapes, &mut found.shapes);
        self.preserved.0.clear();
        self.settled.refill();
        self.by_body.discard();
    }

    /// Replaces the contacts of the bodies that have changed, and calls `ended` with each old one.
    pub fn replace_those_of(
        &mut self,
        store: &BodyStore,
        changed: &[BodyHandle],
        found: &RawContacts,
        ended: impl FnMut(&BodyContact),
    ) {
        self.settle(store);
        let new = found.shapes.iter().map(|&(pair, manifold)| {
            let [a, b] = pair.map(|id| ContactBody::of(store.get(id)));
            let sensor = a.is_sensor | b.is_sensor;
            BodyContact::new([a.handle, b.handle], [a.user_data, b.user_data], sensor, manifold)
        });
        self.settled.replace(changed, new, ended);
        self.by_body.discard();
    }

    /// To be called before a body's properties, shape or start change, or a fixed body moves.
    #[inline]
    pub fn preserve(&mut self, store: &BodyStore, id: BodyId) {
        // Past this, writing the contacts out costs less than preserving ever more rows would.
        if self.preserved.0.len() > self.found.len() / 2 + LEAST_PRESERVED {
            self.settle(store);
        }
        if self.found.len() > 0 {
            self.preserved.0.entry(id).or_insert_with(|| ContactBody::of(store.get(id)));
        }
    }

    /// To be called before a body leaves its set, whose last body then takes its row.
    #[inline]
    pub fn preserve_for_removal(&mut self, store: &BodyStore, id: BodyId) {
        let set = store.get(id).set;
        self.preserve(store, id);
        self.preserve(store, BodyRef { set, row: set.len() - 1 }.id());
    }

    /// Writes the contacts out in full, after which any body may change.
    pub fn settle(&mut self, store: &BodyStore) {
        if self.found.len() > 0 {
            zone!("settle contacts");
            let mut settled = std::mem::take(self.settled.refill());
            self.copy_into(store, &mut settled);
            keep_headroom(&mut settled);
            *self.settled.refill() = settled;
            self.found.clear();
            self.preserved.0.clear();
        }
    }

    #[inline]
    pub fn iter<'a>(
        &'a self,
        store: &'a BodyStore,
    ) -> impl ExactSizeIterator<Item = BodyContact> + Clone {
        let (list, mut next) = (self.list(store), 0);
        (0..self.len()).map(
            #[inline(always)]
            move |at| {
                if !list.is_changed {
                    return list.get(at);
                }
                while self.settled.get(next).is_none() && next < self.settled.positions() {
                    next += 1;
                }
                next += 1;
                list.get(next - 1)
            },
        )
    }

    pub fn copy_into(&self, store: &BodyStore, contacts: &mut Vec<BodyContact>) {
        if self.settled.positions() > 0 {
            contacts.clear();
            return contacts.extend(self.iter(store));
        }
        let list = self.list(store);
        parallel::collect_into(contacts, self.len(), |at| list.get(at));
    }

    /// One body's contacts, with that body as `a`, in order of `b`.
    pub fn of<'a>(
        &'a self,
        isa: Isa,
        store: &'a BodyStore,
        body: BodyHandle,
    ) -> impl Iterator<Item = BodyContact> + Clone {
        let mut linked = SmallVec::<[u32; 32]>::new();
        let mut ends = &[][..];
        if let Some(positions) = self.settled.of(body.slot) {
            linked.extend(positions);
            let slots = |at: u32| {
                self.settled.get(at as usize).map(|contact| [contact.a.slot, contact.b.slot])
            };
            linked.sort_short_by_key(|&at| (slots(at), at));
        } else {
            ends = self.by_body(isa, store);
            ends = &ends[ends.partition_point(|&[slot, _]| slot < body.slot)..];
        }
        let sorted = ends.iter().take_while(move |end| end[0] == body.slot).map(|end| end[1]);
        linked.into_iter().chain(sorted).filter_map(move |at| {
            let contact = self.list(store).get(at as usize);
            // Neither end is this body if it took over the slot since the update.
            (contact.a == body)
                .then_some(contact)
                .or_else(|| (contact.b == body).then(|| contact.swapped()))
        })
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.found.len() + self.settled.len()
    }

    #[inline(always)]
    fn list<'a>(&'a self, store: &'a BodyStore) -> ContactReader<'a> {
        let is_changed = !(self.settled.positions() == 0 && self.preserved.0.is_empty());
        ContactReader {
            contacts: self,
            found: self.found.view(),
            bodies: store.reader(),
            is_changed,
        }
    }

    #[inline(never)]
    fn get_after_changes(&self, store: &BodyStore, at: usize) -> BodyContact {
        let rows = (store, &self.preserved);
        self.settled.get(at).copied().unwrap_or_else(|| self.found.view().contact(at, rows))
    }

    fn by_body(&self, isa: Isa, store: &BodyStore) -> &[[u32; 2]] {
        self.by_body.get_or_build(|ends, sorter| {
            zone!("contacts by body");
            let list = self.list(store);
            let slots = |at: usize| {
                let contact = list.get(at);
                [contact.a.slot, contact.b.slot]
            };
            sorter.clear();
            let kept = (0..self.settled.positions()).filter(|&at| self.settled.get(at).is_some());
            for at in (0..self.found.len()).chain(kept) {
                slots(at).into_iter().for_each(|slot| sorter.push([slot, at as u32]));
            }
            sorter.sorted_by(isa, |at| (slots(at as usize), at)).clone_into(ends);
            keep_headroom(ends);
        })
    }
}

/// The contacts and the columns needed to expand them, as one `Copy` value that a loop can keep in
/// registers.
#[derive(Clone, Copy)]
struct ContactReader<'a> {
    contacts: &'a Contacts,
    found: RawContactsView<'a>,
    bodies: BodyReader<'a>,
    is_changed: bool,
}

impl ContactReader<'_> {
    #[inline(always)]
    fn get(&self, at: usize) -> BodyContact {
        if self.is_changed {
            return self.contacts.get_after_changes(self.bodies.store, at);
        }
        self.found.prefetch_handles(&self.bodies, at);
        self.found.contact(at, self.bodies)
    }
}

/// A source of body data as it was at the last update.
trait BodySource: Copy {
    fn handle(self, id: BodyId) -> BodyHandle;

    fn end(self, id: BodyId) -> ContactBody;
}

impl BodySource for BodyReader<'_> {
    #[inline(always)]
    fn handle(self, id: BodyId) -> BodyHandle {
        BodyReader::handle(&self, id)
    }

    #[inline(always)]
    fn end(self, id: BodyId) -> ContactBody {
        ContactBody::of(self.store.get(id))
    }
}

impl BodySource for (&BodyStore, &Preserved) {
    fn handle(self, id: BodyId) -> BodyHandle {
        self.end(id).handle
    }

    fn end(self, id: BodyId) -> ContactBody {
        let (store, ReusedMap(preserved)) = self;
        preserved.get(&id).copied().unwrap_or_else(|| ContactBody::of(store.get(id)))
    }
}

impl RawContactsView<'_> {
    /// The contact with the lesser handle as `a`, bit for bit as `geometry` gives it for that
    /// order.
    ///
    /// Each value is selected on its own and without a branch, so that the compiler can drop the
    /// loads of those that the caller ignores.
    #[inline(always)]
    fn contact(&self, at: usize, rows: impl BodySource) -> BodyContact {
        let [first, second] = self.pair(at);
        let (one, other) = (rows.handle(first), rows.handle(second));
        let is_reversed = one.slot > other.slot;
        let [a, b] = in_order(is_reversed, one.to_bits(), other.to_bits());
        let handles = [BodyHandle::from_bits(a), BodyHandle::from_bits(b)];
        let [a, b] = in_order(is_reversed, first, second);
        let (a, b) = (rows.end(a), rows.end(b));
        let turned = |Vec2 { x, y }: Vec2| {
            // The sign bit is flipped as an integer, since the compiler turns any choice between two
            // floats into a branch. Adding zero turns -0 into 0.
            let flip = |value: f32| f32::from_bits(value.to_bits() ^ u32::from(is_reversed) << 31);
            Vec2::new(flip(x) + 0.0, flip(y) + 0.0)
        };
        let manifold = match self.circles.get(at) {
            Some(&Contact { normal, depth, .. }) => {
                let is_tie =
                    normal.y == 0.0 && rows.end(first).disc.center == rows.end(second).disc.center;
                let normal = if is_tie { normal } else { turned(normal) };
                leaving_disc(a.disc, Penetration { normal, depth })
            }
            None => {
                // Only pairs of boxes may be reversed, and their parts are both zero.
                let mut manifold = self.shapes[at - self.circles.len()].1;
                manifold.normal = turned(manifold.normal);
                manifold
            }
        };
        BodyContact::new(handles, [a.user_data, b.user_data], a.is_sensor | b.is_sensor, manifold)
    }
}

#[inline(always)]
fn in_order<T: Copy>(is_reversed: bool, first: T, second: T) -> [T; 2] {
    [
        select_unpredictable(is_reversed, second, first),
        select_unpredictable(is_reversed, first, second),
    ]
}
