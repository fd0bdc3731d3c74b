//! Contacts as the narrow phase writes them.

use crate::bodies::{BodyId, BodyReader};
use crate::detector::Contact;
use crate::geometry::Manifold;
use crate::scratch::clone_by_field;

/// A frame's contacts as the narrow phase writes them. Each index is a [`BodyId`], and either body
/// may have the lesser handle.
#[derive(Default)]
pub(crate) struct RawContacts {
    /// Between circles. For two with one center, the normal is +x whichever is `a`.
    pub circles: Vec<Contact>,
    /// All others. The contacts of one pair's faces are next to each other.
    pub shapes: Vec<([BodyId; 2], Manifold)>,
}
clone_by_field!(RawContacts { circles, shapes });

impl RawContacts {
    #[inline]
    pub fn len(&self) -> usize {
        self.circles.len() + self.shapes.len()
    }

    pub fn clear(&mut self) {
        self.circles.clear();
        self.shapes.clear();
    }

    #[inline(always)]
    pub fn view(&self) -> RawContactsView<'_> {
        RawContactsView { circles: &self.circles, shapes: &self.shapes }
    }
}

/// The lists of a [`RawContacts`] as slices. The circles are numbered first.
#[derive(Clone, Copy)]
pub(crate) struct RawContactsView<'a> {
    pub circles: &'a [Contact],
    pub shapes: &'a [([BodyId; 2], Manifold)],
}

impl RawContactsView<'_> {
    #[inline(always)]
    fn get_pair(&self, at: usize) -> Option<[BodyId; 2]> {
        match self.circles.get(at) {
            Some(contact) => Some([contact.a.0, contact.b.0]),
            None => Some(self.shapes.get(at - self.circles.len())?.0),
        }
    }

    #[inline(always)]
    pub fn pair(&self, at: usize) -> [BodyId; 2] {
        self.get_pair(at).expect("the contact exists")
    }

    /// Prefetches the handles of a later contact, for a loop that has reached `at`.
    #[inline(always)]
    pub fn prefetch_handles(&self, bodies: &BodyReader, at: usize) {
        const FETCH_AHEAD: usize = 64;
        if let Some(coming) = self.get_pair(at + FETCH_AHEAD) {
            bodies.prefetch_handles(coming);
        }
    }
}
