//! Contact detection with persistent per-contact values, for circles that move little in a step. A
//! Verlet list lets most steps skip both the broad phase and the matching of keys.

use std::fmt;
use std::hash::Hash;

use super::verlet::VerletList;
use super::{ContactHistory, MAX_CONTACTS, resize};
use crate::broad::Bodies;
use crate::detector::{Contact, Detector};
use crate::error::{Culprit, Error};
use crate::geometry::check_length;
use crate::profile::zone;
use crate::scratch::Scratch;
use crate::scratch::try_reserve;
use crate::simd::SimdLevel;

/// A [`Detector`] and a [`ContactHistory`] in one, for circles that move a small part of their
/// size in a step, as grains do.
///
/// It keeps a Verlet list: the pairs that are less than a skin apart. Most steps test only those,
/// and need no search for pairs or for values. The list is remade when a circle has moved by half
/// the skin or the ids have changed, so the skin affects only the time, and never a result.
///
/// ```
/// use hitgrid::ContactTracker;
///
/// let (ids, xs, ys, radii) = ([70, 80, 90], [0.0, 1.5, 9.0], [0.0; 3], [1.0; 3]);
/// let mut tracker = ContactTracker::<_, u32>::new(0.8)?;
/// for step in 0..3 {
///     let (contacts, ages) = tracker.circles(&ids, &xs, &ys, &radii)?;
///     assert_eq!((contacts[0].depth, ages[0]), (0.5, step));
///     ages[0] += 1;
/// }
/// # Ok::<(), hitgrid::Error>(())
/// ```
#[derive(Clone)]
pub struct ContactTracker<Id, T> {
    skin: f32,
    detector: Detector,
    list: VerletList,
    ids: Vec<Id>,
    contacts: Vec<Contact>,
    /// A bit for each pair of the list that is among the contacts.
    touching: Vec<u64>,
    /// Its values are always those of `contacts`. Its keys are written only when they are needed.
    history: ContactHistory<(Id, Id), T>,
    was_touching: Scratch<Vec<u64>>,
}

impl<Id: Copy + Eq + Hash + Send + Sync, T: Default + Send> ContactTracker<Id, T> {
    /// A tracker with no contacts. A good skin is about half of a usual diameter.
    ///
    /// # Errors
    /// If the skin is negative or beyond the coordinate limit.
    pub fn new(skin: f32) -> Result<Self, Error> {
        check_length("skin", skin).map_err(Error::argument("skin"))?;
        let (detector, list, ids, contacts, touching, history, was_touching) = Default::default();
        Ok(Self { skin, detector, list, ids, contacts, touching, history, was_touching })
    }

    /// As [`ContactHistory::on_swap`]: `a` is the lower index, so reordering may swap a pair.
    #[must_use]
    pub fn on_swap(self, on_swap: fn(&mut T)) -> Self {
        Self { history: self.history.on_swap(on_swap), ..self }
    }

    /// Moves on by a step. Returns the contacts that [`Detector::circles`] finds, in order of `a`
    /// and then of `b`, and the value of each, as [`ContactHistory::update`] keeps it for `ids`.
    ///
    /// # Errors
    /// As for [every search](Detector#errors), where pairs within the skin count as candidates.
    pub fn circles(
        &mut self,
        ids: &[Id],
        xs: &[f32],
        ys: &[f32],
        radii: &[f32],
    ) -> Result<(&[Contact], &mut [T]), Error> {
        zone!("track contacts");
        let (circles, isa) = (Bodies::circles(xs, ys, radii), self.detector.isa());
        circles.check(isa, Culprit::Index)?;
        Error::check_len("ids", ids.len(), xs.len())?;
        if self.list.load(isa, circles) && self.ids == ids {
            std::mem::swap(&mut *self.was_touching, &mut self.touching);
            self.list.test(isa, &mut self.contacts, &mut self.touching);
            self.carry_over_by_bits();
        } else {
            if !self.ids.is_empty() {
                let old_keys = self.contacts.iter().map(|one| (self.ids[one.a], self.ids[one.b]));
                self.history.keys.clear();
                try_reserve(&mut self.history.keys, old_keys.len())?;
                self.history.keys.extend(old_keys);
            }
            let make_room = |most| try_reserve(&mut self.contacts, most);
            self.list.rebuild(&mut self.detector, [xs, ys, radii], self.skin, make_room)?;
            resize(&mut self.ids, ids.len(), || ids[0]);
            self.ids.copy_from_slice(ids);
            self.list.test(isa, &mut self.contacts, &mut self.touching);
            if let Err(error) = self.history.update(&self.contacts, |one| (ids[one.a], ids[one.b]))
            {
                // The history still has the last step's keys and values. With no ids, the next step
                // starts from those.
                self.ids.clear();
                self.contacts.clear();
                return Err(error);
            }
        }
        Ok((&self.contacts, &mut self.history.values))
    }

    /// Moves the last step's values to this step's contacts. Both follow the order of the Verlet
    /// list, so values move in long runs between the few contacts that began or ended.
    fn carry_over_by_bits(&mut self) {
        zone!("carry values");
        let (values, next) = (&mut self.history.values, &mut self.history.buffers.next_values);
        resize(next, self.contacts.len(), T::default);
        let (mut from, mut to, mut run) = (0, 0, 0);
        for (&was, &is) in self.was_touching.iter().zip(&self.touching) {
            let (mut lasting, mut changed) = (was & is, was ^ is);
            while changed != 0 {
                let pair = changed & changed.wrapping_neg();
                run += (lasting & (pair - 1)).count_ones() as usize;
                next[to..to + run].swap_with_slice(&mut values[from..from + run]);
                (from, to, run) = (from + run, to + run, 0);
                if was & pair != 0 {
                    values[from] = T::default();
                    from += 1;
                } else {
                    to += 1;
                }
                (lasting, changed) = (lasting & !(pair - 1), changed ^ pair);
            }
            run += lasting.count_ones() as usize;
        }
        next[to..].swap_with_slice(&mut values[from..]);
        std::mem::swap(values, next);
    }

    /// Forces a SIMD level.
    ///
    /// # Errors
    /// If this processor cannot run it.
    pub fn set_simd(&mut self, level: SimdLevel) -> Result<(), Error> {
        self.detector.set_simd(level)
    }

    /// As [`Detector::set_pair_limit`], up to 2³² − 1. It applies when the list is next remade.
    pub fn set_pair_limit(&mut self, limit: usize) {
        self.detector.set_pair_limit(limit.min(MAX_CONTACTS));
    }
}

impl<Id, T> fmt::Debug for ContactTracker<Id, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("ContactTracker");
        fields.field("skin", &self.skin).field("contacts", &self.contacts.len());
        fields.finish_non_exhaustive()
    }
}
