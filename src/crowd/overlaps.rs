//! Finding the overlaps for one round.
//!
//! Where geometry leaves the direction of a push ambiguous, the tie is broken by the bodies' own
//! properties before their handles, so that the order of insertion does not decide it.

use std::ops::Range;

use super::shares::for_each_share;
use super::stage::Stage;
use crate::bodies::{BodyId, BodyRef, BodyStore, Flags};
use crate::detector::Contact;
use crate::error::Error;
use crate::geometry::real::Real;
use crate::geometry::{Rotation, ShapeKind, Sides, Vec2};
use crate::ids::BodyIndex;
use crate::profile::zone;
use crate::scratch::keep_headroom;

/// In degrees. Its multiples spread evenly around a circle, however many are taken.
const GOLDEN_ANGLE: f32 = 137.507_77;
/// How many contacts are filtered for a task's own rows at a time.
const BATCH: usize = 64;
/// No batch has more overlaps than this.
pub(super) const MOST_IN_BATCH: usize = 2 * BATCH;

/// An overlap as one of its bodies sees it.
#[derive(Clone, Copy, Default)]
pub(super) struct Overlap {
    pub row: u32,
    pub other: BodyId,
    /// A unit vector: the direction of least penetration, out of the other body.
    pub away: Vec2,
    pub depth: f32,
}

/// The buffers for spreading out piles. A pile is a group of bodies with the same center.
#[derive(Default)]
pub(super) struct Piles {
    /// The positions of their contacts in the list.
    contacts: Vec<usize>,
    places: Vec<PileRank>,
}

/// A body's place in its pile.
#[derive(Clone, Copy, Default)]
struct PileRank {
    /// How many other bodies share its center, and how many of those sort before it.
    others: u32,
    rank: u32,
}

impl Stage<'_> {
    /// Lists the overlaps of the bodies that take part, and returns the depth of the deepest.
    pub(super) fn find_overlaps(&mut self, piles: &mut Piles) -> Result<f32, Error> {
        let found = &mut *self.found;
        self.pipeline.detect(self.store, self.detector, found)?;
        zone!("list overlaps");
        let (store, contacts) = (&*self.store, &mut found.circles);
        let all_take_part =
            store.sets().iter().all(|set| set.counts.sensors + set.counts.partly_solid == 0);
        let counts = |&Contact { a, b, .. }: &Contact| {
            all_take_part || (takes_part(store.get(a.0)) & takes_part(store.get(b.0)))
        };
        if !all_take_part {
            contacts.retain(counts);
        }

        piles.contacts.clear();
        let mut deepest = 0.0;
        for (at, contact) in contacts.iter_mut().enumerate() {
            deepest = contact.depth.most(deepest);
            if contact.normal.y == 0.0 && is_concentric(store, contact) {
                if tie_break_key(store.get(contact.b.0)) < tie_break_key(store.get(contact.a.0)) {
                    std::mem::swap(&mut contact.a, &mut contact.b);
                }
                contact.normal = Vec2::X;
                piles.note(store, at, contact);
            }
        }

        let circles = contacts.len();
        let shapes = found.shapes.iter().map(|&([a, b], manifold)| Contact {
            a: BodyIndex(a),
            b: BodyIndex(b),
            normal: manifold.normal,
            depth: manifold.depth,
        });
        contacts.extend(shapes.filter(counts));
        keep_headroom(contacts);
        for_each_share(&mut Vec::new(), &mut contacts[circles..], |(), _, contacts| {
            contacts.iter_mut().for_each(|contact| *contact = break_tie(store, *contact));
        });
        for (at, contact) in contacts.iter().enumerate().skip(circles) {
            deepest = contact.depth.most(deepest);
            if is_concentric(store, contact) {
                piles.note(store, at, contact);
            }
        }
        piles.fan_out(contacts, store.moving.len());
        Ok(deepest)
    }

    /// The overlaps that were last found. Each index is a [`BodyId`].
    pub(super) fn overlaps(&self) -> &[Contact] {
        &self.found.circles
    }
}

/// Visits overlaps in batches, once for each of their bodies in a
/// range of rows. A batch lets the visitor prefetch its bodies before it reads any.
#[inline(always)]
pub(super) fn for_each_batch(
    contacts: &[Contact],
    rows: Range<usize>,
    mut visit: impl FnMut(&[Overlap]),
) {
    let mut overlaps = [Overlap::default(); MOST_IN_BATCH];
    for batch in contacts.chunks(BATCH) {
        let mut count = 0;
        for &Contact { a, b, normal, depth } in batch {
            for (own, other, away) in [(a, b, -normal), (b, a, normal)] {
                overlaps[count % MOST_IN_BATCH] =
                    Overlap { row: own.0, other: other.0, away, depth };
                // Which task owns the body is unpredictable, so count without a branch. A fixed
                // body's id is above every row, so it is never counted.
                count += usize::from(own.get().wrapping_sub(rows.start) < rows.len());
            }
        }
        visit(&overlaps[..count]);
    }
}

#[inline]
pub(super) fn takes_part(body: BodyRef) -> bool {
    !body.set.flags[body.row].any(Flags::SENSOR) && body.solid_sides() == Sides::ALL
}

/// The key that decides which of two bodies goes in which direction, where geometry does not.
fn tie_break_key(body: BodyRef) -> impl PartialOrd {
    let (bounds, at) = (body.bounds(), body.position());
    let place = [bounds.min, bounds.max, at].map(<[f32; 2]>::from);
    (body.is_fixed(), place, body.priority(), body.user_data(), body.handle())
}

/// Whether two bodies have the same center. Equal positions are not enough, because a shape may be
/// offset from its body's position.
fn is_concentric(store: &BodyStore, contact: &Contact) -> bool {
    let middle = |body: BodyRef| body.shape().turned_bounds(body.rotation()).center();
    let [a, b] = [contact.a, contact.b].map(|id| store.get(id.0));
    a.position() == b.position() && middle(a) == middle(b)
}

/// Where two directions have equal penetration, the narrow phase chooses by handle. This returns
/// the contact as it would be if [`tie_break_key`] chose instead.
fn break_tie(store: &BodyStore, contact: Contact) -> Contact {
    let [a, b] = [contact.a, contact.b].map(|id| store.get(id.0));
    if !can_tie(a, b) {
        return contact;
    }
    let reversed = Contact { a: contact.b, b: contact.a, normal: -contact.normal, ..contact };
    let (contact, first, second) =
        if tie_break_key(b) < tie_break_key(a) { (reversed, b, a) } else { (contact, a, b) };
    if first.handle() < second.handle() {
        return contact;
    }
    let found = first.placed().contact(second.placed());
    found.map_or(contact, |found| Contact { normal: found.normal, depth: found.depth, ..contact })
}

fn can_tie(a: BodyRef, b: BodyRef) -> bool {
    let are_upright = [a, b].iter().all(|body| body.rotation() == Rotation::IDENTITY);
    match (&a.shape().0, &b.shape().0) {
        (ShapeKind::Circle { .. }, ShapeKind::Circle { .. }) => a.position() == b.position(),
        (ShapeKind::Box(_), ShapeKind::Box(_)) if are_upright => {
            let offset = a.bounds().center() - b.bounds().center();
            offset.x == 0.0 || offset.y == 0.0
        }
        _ => true,
    }
}

impl Piles {
    fn note(&mut self, store: &BodyStore, at: usize, contact: &Contact) {
        if !store.get(contact.a.0).is_fixed() && !store.get(contact.b.0).is_fixed() {
            self.contacts.push(at);
        }
    }

    /// Gives the contacts in a pile of three or more bodies distinct normals. Ties all resolve
    /// along one axis, so the pile would otherwise spread into a line and stay in it. The bodies
    /// part as if they stood on a sunflower (Vogel) spiral, in order of [`tie_break_key`].
    fn fan_out(&mut self, contacts: &mut [Contact], rows: usize) {
        if self.contacts.len() < 2 {
            return;
        }
        keep_headroom(&mut self.contacts);
        self.places.clear();
        self.places.resize(rows, PileRank::default());
        for contact in self.contacts.iter().map(|&at| contacts[at]) {
            self.places[contact.a].others += 1;
            self.places[contact.b].others += 1;
            self.places[contact.b].rank += 1;
        }
        let offset_of = |PileRank { rank, .. }| {
            let turn = Rotation::from_degrees(rank as f32 * GOLDEN_ANGLE);
            turn.apply(Vec2::X) * (rank as f32 + 0.5).sqrt()
        };
        for &at in &self.contacts {
            let contact = &mut contacts[at];
            let (a, b) = (self.places[contact.a], self.places[contact.b]);
            if a.others.max(b.others) > 1 {
                contact.normal =
                    (offset_of(b) - offset_of(a)).normalized().unwrap_or(contact.normal);
            }
        }
    }
}
