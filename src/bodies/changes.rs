//! The bodies that have changed since the last update, for as long as they are few.

use crate::ids::BodyHandle;
use crate::scratch::{clone_by_field, reserve};

/// Searching around one changed body costs about as much as this many bodies' share of a search of
/// them all.
const COST_OF_ONE: usize = 28;

/// The most bodies that are quicker to search around, one by one, than all of `unfixed` are.
#[inline]
pub(crate) fn most_searched_alone(unfixed: usize) -> usize {
    unfixed / COST_OF_ONE + 2
}

/// It decides the order of contacts, so it is cloned and saved with the bodies.
#[derive(Debug, Default)]
pub(crate) struct Changes {
    /// Those that were inserted, removed, moved or edited, some more than once.
    pub bodies: Vec<BodyHandle>,
    /// If false, any body may have changed.
    pub is_complete: bool,
}
clone_by_field!(Changes { bodies, is_complete });

impl Changes {
    #[inline]
    pub fn note(&mut self, body: BodyHandle, unfixed: usize) {
        if self.is_complete {
            self.bodies.push(body);
            if self.bodies.len() > 2 * most_searched_alone(unfixed) {
                self.tidy(unfixed);
            }
        }
    }

    pub fn note_all(&mut self) {
        self.bodies.clear();
        self.is_complete = false;
    }

    /// Puts the list in order of handle with no repeats, or gives it up if it is long.
    pub fn tidy(&mut self, unfixed: usize) {
        self.bodies.sort_unstable();
        self.bodies.dedup();
        if self.bodies.len() > most_searched_alone(unfixed) {
            self.note_all();
        }
    }

    #[inline]
    pub fn few(&self) -> Option<&[BodyHandle]> {
        self.is_complete.then_some(&self.bodies)
    }

    pub fn restart(&mut self, unfixed: usize) {
        self.bodies.clear();
        reserve(&mut self.bodies, 2 * most_searched_alone(unfixed) + 1);
        self.is_complete = true;
    }
}
