//! Drawing a detector's plain bodies, contacts and regions.

use super::painter::{Painter, around};
use super::role::Role;
use crate::broad::Bodies;
use crate::broad::RowLayout;
use crate::detector::{Contact, Detector};
use crate::geometry::{Aabb, Vec2};

impl Painter<'_> {
    /// Draws the cells or nodes of a detector's last search.
    pub fn regions(&mut self, detector: &Detector) -> &mut Self {
        if self.shows(Role::Region) {
            detector.regions(self.view, |region| self.aabb(region, Role::Region));
        }
        self
    }

    /// Draws plain circles or boxes, and the contacts among them, which may be left empty.
    /// Slices of unequal length draw nothing.
    pub fn bodies(&mut self, bodies: Bodies<'_>, contacts: &[Contact]) -> &mut Self {
        if bodies.check_lengths().is_err() {
            return self;
        }
        let mut roles = vec![Role::Body; bodies.len()];
        let contacts =
            contacts.iter().filter(|contact| contact.a.max(contact.b).get() < bodies.len());
        for contact in contacts.clone() {
            (roles[contact.a], roles[contact.b]) = (Role::BodyInContact, Role::BodyInContact);
        }
        for (index, role) in roles.into_iter().enumerate() {
            match (bodies.kind, bodies.row(index)) {
                (RowLayout::Circles | RowLayout::Centered, [x, y, radius, _]) => {
                    self.circle(Vec2::new(x, y), radius, role);
                    self.aabb(around(Vec2::new(x, y), radius), Role::Bounds);
                }
                (RowLayout::Boxes, [left, top, right, bottom]) => {
                    self.aabb(Aabb::new([left, top], [right, bottom]), role)
                }
            }
        }
        for contact in contacts {
            self.normal(start_of(bodies, contact), contact.normal, contact.depth);
        }
        self
    }
}

/// The point of `b` that is deepest in `a`, so that the arrow spans their overlap.
fn start_of(bodies: Bodies<'_>, contact: &Contact) -> Vec2 {
    let (a, b) = (bodies.row(contact.a.get()), bodies.row(contact.b.get()));
    match bodies.kind {
        RowLayout::Circles | RowLayout::Centered => Vec2::new(b[0], b[1]) - contact.normal * b[2],
        RowLayout::Boxes => {
            let shared =
                Aabb::new([a[0].max(b[0]), a[1].max(b[1])], [a[2].min(b[2]), a[3].min(b[3])]);
            shared.center() - contact.normal * (contact.depth / 2.0)
        }
    }
}
