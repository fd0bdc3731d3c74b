//! Contacts written out in full, so that they can stay from update to update while a few bodies
//! change.
//!
//! The contacts of a changed body are struck out where they stand, and new ones go at the end. So the
//! order of the others never changes, whenever the list happens to be compacted.

use super::contact::BodyContact;
use crate::hash::HashMap;
use crate::ids::BodyHandle;
use crate::profile::zone;
use crate::scratch::{keep_headroom, reserve};

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct KeptContacts {
    /// One that was struck out has the same body at both ends.
    items: Vec<BodyContact>,
    struck_out: usize,
    /// A linked list of each body's contacts, or nothing if they have not been linked. It has the
    /// latest end for each slot, and the one before each end. An end is twice a contact's position,
    /// plus one for `b`.
    latest: HashMap<u32, u32>,
    earlier: Vec<u32>,
}

impl Clone for KeptContacts {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, source: &Self) {
        self.refill().clone_from(&source.items);
        self.struck_out = source.struck_out;
    }
}

impl KeptContacts {
    #[inline]
    pub fn len(&self) -> usize {
        self.items.len() - self.struck_out
    }

    /// The number of positions, counting those of the contacts that were struck out.
    #[inline]
    pub fn positions(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub fn get(&self, at: usize) -> Option<&BodyContact> {
        self.items.get(at).filter(|contact| contact.a != contact.b)
    }

    /// Empties the list, and lends it to be filled.
    pub fn refill(&mut self) -> &mut Vec<BodyContact> {
        self.unlink();
        self.items.clear();
        self.struck_out = 0;
        &mut self.items
    }

    /// Replaces the contacts of some bodies with `new`, and calls `ended` with each old one.
    pub fn replace(
        &mut self,
        changed: &[BodyHandle],
        new: impl Iterator<Item = BodyContact>,
        mut ended: impl FnMut(&BodyContact),
    ) {
        zone!("keep contacts");
        if self.struck_out > self.len() / 2 {
            self.items.retain(|contact| contact.a != contact.b);
            self.struck_out = 0;
            self.unlink();
        }
        self.link();
        for body in changed {
            let mut end = self.latest.remove(&body.slot).unwrap_or(NONE);
            while end != NONE {
                let contact = &mut self.items[end as usize / 2];
                if contact.a != contact.b {
                    ended(contact);
                    (contact.b, self.struck_out) = (contact.a, self.struck_out + 1);
                }
                end = self.earlier[end as usize];
            }
        }
        let before = self.items.len();
        self.items.extend(new);
        // The list grows by half before it is compacted, and by an update's contacts beyond that.
        let most = self.len() * 3 / 2 + 2 * (self.items.len() - before);
        reserve(&mut self.items, most);
        reserve(&mut self.earlier, 2 * most);
        keep_headroom(&mut self.items);
        self.link();
    }

    /// The positions of a slot's contacts, latest first, if they are linked.
    pub fn of(&self, slot: u32) -> Option<impl Iterator<Item = u32>> {
        let earlier = |&end: &u32| Some(self.earlier[end as usize]).filter(|&end| end != NONE);
        let ends = std::iter::successors(self.latest.get(&slot).copied(), earlier);
        let positions = ends.map(|end| end / 2).filter(|&at| self.get(at as usize).is_some());
        (!self.earlier.is_empty()).then_some(positions)
    }

    fn link(&mut self) {
        for (at, contact) in self.items.iter().enumerate().skip(self.earlier.len() / 2) {
            for (body, end) in [contact.a, contact.b].into_iter().zip(2 * at as u32..) {
                self.earlier.push(self.latest.insert(body.slot, end).unwrap_or(NONE));
            }
        }
    }

    fn unlink(&mut self) {
        if !self.earlier.is_empty() {
            self.latest.clear();
            self.earlier.clear();
        }
    }
}
