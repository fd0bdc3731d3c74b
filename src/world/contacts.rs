//! The contacts of the last update.

use super::World;
use super::body::Flags;
use super::buffers::{clone_by_field, keep_headroom, publish};
use super::frame::Found;
use super::lazy::Lazy;
use super::sort::PairSorter;
use super::store::Store;
use crate::detector::Contact;
use crate::error::Error;
use crate::geometry::basic_overlap::{Disc, WayOut};
use crate::geometry::{Manifold, Vec2, leaving_disc};
use crate::ids::BodyHandle;
use crate::parallel;
use crate::profile::zone;
use crate::simd::Isa;

/// Two bodies in a world that overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyContact {
    /// The first body.
    pub a: BodyHandle,
    /// The second body.
    pub b: BodyHandle,
    /// The user data of `a`.
    pub user_data_a: u64,
    /// The user data of `b`.
    pub user_data_b: u64,
    /// A unit vector from `a` to `b`.
    pub normal: Vec2,
    /// Moving `b` by `normal * depth` is its shortest way out of `a`. For compounds, that holds
    /// for the named parts, which are the pair that overlaps most deeply.
    pub depth: f32,
    /// Whether either body is a sensor, so that nothing should be pushed.
    pub sensor: bool,
    manifold: Manifold,
}

impl BodyContact {
    #[inline]
    pub(super) fn new(
        [a, b]: [BodyHandle; 2],
        [user_data_a, user_data_b]: [u64; 2],
        sensor: bool,
        manifold: Manifold,
    ) -> Self {
        let Manifold { normal, depth, .. } = manifold;
        Self { a, b, user_data_a, user_data_b, normal, depth, sensor, manifold }
    }

    /// The same contact, seen from `b`.
    fn swapped(self) -> Self {
        let user_data = [self.user_data_b, self.user_data_a];
        Self::new([self.b, self.a], user_data, self.sensor, self.manifold.swapped())
    }

    /// One or two points, midway between the two surfaces, deepest first.
    #[inline]
    pub fn points(&self) -> &[Vec2] {
        self.manifold.points()
    }

    /// The position of `a`'s part in its [compound](crate::ShapeView::Compound), or else zero.
    #[inline]
    pub fn part_a(&self) -> usize {
        self.manifold.part_a()
    }

    /// The position of `b`'s part in its compound, or else zero.
    #[inline]
    pub fn part_b(&self) -> usize {
        self.manifold.part_b()
    }
}

/// Contacts stay as the kernels left them, and are read together with the columns. Only a change
/// that would spoil that reading, such as a removal, has them written out in full.
#[derive(Default)]
pub(super) struct Contacts {
    found: Found,
    /// Empty, or all of the contacts while `found` is empty.
    pub settled: Vec<BodyContact>,
    /// For each end of each contact, the body's slot and the contact's position. It is sorted by
    /// the slot and then by the other body.
    by_body: Lazy<Vec<[u32; 2]>, PairSorter>,
}
clone_by_field!(Contacts { found, settled, by_body });

impl Contacts {
    /// Takes the new contacts, and gives back the old ones' buffers.
    pub fn replace(&mut self, found: &mut Found) {
        publish(&mut self.found.circles, &mut found.circles);
        publish(&mut self.found.shapes, &mut found.shapes);
        self.settled.clear();
        self.by_body.discard();
    }

    #[inline]
    pub fn settle(&mut self, store: &Store) {
        if self.found.len() > 0 {
            zone!("settle contacts");
            self.settled.extend((0..self.found.len()).map(|at| self.found.contact(store, at)));
            keep_headroom(&mut self.settled);
            self.found.clear();
        }
    }

    #[inline]
    fn len(&self) -> usize {
        self.found.len() + self.settled.len()
    }

    #[inline]
    fn get(&self, store: &Store, at: usize) -> BodyContact {
        self.settled.get(at).copied().unwrap_or_else(|| self.found.contact(store, at))
    }

    fn by_body(&self, isa: Isa, store: &Store) -> &[[u32; 2]] {
        self.by_body.get_or_build(|ends, sorter| {
            zone!("contacts by body");
            let slots = |at: usize| {
                let contact = self.get(store, at);
                [contact.a.slot, contact.b.slot]
            };
            sorter.clear();
            for at in 0..self.len() {
                slots(at).into_iter().for_each(|slot| sorter.push([slot, at as u32]));
            }
            sorter.sorted_by(isa, |at| slots(at as usize)).clone_into(ends);
            keep_headroom(ends);
        })
    }
}

impl Found {
    #[inline]
    fn contact(&self, store: &Store, at: usize) -> BodyContact {
        if let Some(&contact) = self.circles.get(at) {
            return circle_contact(store, contact);
        }
        let ([a, b], manifold) = self.shapes[at - self.circles.len()];
        let sensor = store.has_flag(a, Flags::SENSOR) || store.has_flag(b, Flags::SENSOR);
        let user_data = [store.get(a).user_data(), store.get(b).user_data()];
        BodyContact::new([store.handle(a), store.handle(b)], user_data, sensor, manifold)
    }
}

/// The same bits as the narrow phase for shapes gives.
#[inline]
fn circle_contact(store: &Store, Contact { a, b, normal, depth, .. }: Contact) -> BodyContact {
    let (set, mut a, mut b, mut normal) = (&store.moving, a.get(), b.get(), normal);
    if set.handles[a].slot > set.handles[b].slot {
        (a, b) = (b, a);
        if set.start(a) != set.start(b) {
            normal = Vec2::ZERO - normal;
        }
    }
    let sensor = set.census.listening > 0
        && (set.flags[a].any(Flags::SENSOR) || set.flags[b].any(Flags::SENSOR));
    let disc = Disc { center: set.start(a), radius: set.radii[a] };
    let manifold = leaving_disc(disc, WayOut { normal, depth });
    BodyContact::new(
        [set.handles[a], set.handles[b]],
        [set.user_data[a], set.user_data[b]],
        sensor,
        manifold,
    )
}

impl World {
    /// Every overlap at the last update, once each, with the lesser handle as `a`. Bodies that were
    /// inserted as fixed have the greater handles. Later changes to the bodies do not show here.
    ///
    /// Their order may differ between strategies and releases.
    #[inline]
    pub fn contacts(&self) -> impl ExactSizeIterator<Item = BodyContact> + Clone {
        (0..self.contacts.len()).map(|at| self.contacts.get(&self.store, at))
    }

    /// The same contacts, in place of what `contacts` held, so that the world can be changed while
    /// they are read. A long list is written by all threads.
    pub fn contacts_into(&self, contacts: &mut Vec<BodyContact>) {
        parallel::collect_into(contacts, self.contacts.len(), |at| {
            self.contacts.get(&self.store, at)
        });
    }

    /// One body's contacts at the last update, with that body as `a`, in order of `b`.
    /// The first call after an update indexes the contacts, so later ones scan nothing.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn contacts_of(
        &self,
        body: BodyHandle,
    ) -> Result<impl Iterator<Item = BodyContact> + Clone, Error> {
        self.store.find(body)?;
        let ends = self.contacts.by_body(self.detector.isa(), &self.store);
        let ends = ends[ends.partition_point(|&[slot, _]| slot < body.slot)..].iter();
        Ok(ends.take_while(move |end| end[0] == body.slot).filter_map(move |&[_, at]| {
            let contact = self.contacts.get(&self.store, at as usize);
            // Neither end is this body if it took over the slot since the update.
            (contact.a == body)
                .then_some(contact)
                .or_else(|| (contact.b == body).then(|| contact.swapped()))
        }))
    }
}
