//! The contacts of the last update.

use super::World;
use super::body::Flags;
use super::frame::Found;
use super::lazy::{Lazy, clone_by_field};
use super::sort::sort_by_high_half;
use super::store::Store;
use crate::detector::Contact;
use crate::error::Error;
use crate::geometry::basic_overlap::WayOut;
use crate::geometry::{Manifold, Vec2};
use crate::ids::BodyHandle;
use crate::profile::zone;

/// Two bodies in a world that overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyContact {
    /// The first body.
    pub a: BodyHandle,
    /// The second body.
    pub b: BodyHandle,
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
    fn new([a, b]: [BodyHandle; 2], sensor: bool, manifold: Manifold) -> Self {
        Self { a, b, normal: manifold.normal, depth: manifold.depth, sensor, manifold }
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
    settled: Vec<BodyContact>,
    /// For each end of each contact, the body's slot above the contact's position. It is sorted by
    /// the slot and then by the other body.
    by_body: Lazy<Vec<u64>, Vec<u64>>,
}
clone_by_field!(Contacts { found, settled, by_body });

impl Contacts {
    /// Takes the new contacts, and gives back the old ones' buffers.
    pub fn replace(&mut self, found: &mut Found) {
        std::mem::swap(&mut self.found, found);
        self.settled.clear();
        self.by_body.discard();
    }

    #[inline]
    pub fn settle(&mut self, store: &Store) {
        if self.found.len() > 0 {
            zone!("settle contacts");
            self.settled.extend((0..self.found.len()).map(|at| self.found.contact(store, at)));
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

    fn by_body(&self, store: &Store) -> &[u64] {
        self.by_body.get_or_build(|ends, spare| {
            zone!("contacts by body");
            let slots = |at: usize| {
                let contact = self.get(store, at);
                [contact.a.slot, contact.b.slot]
            };
            ends.clear();
            for at in 0..self.len() {
                ends.extend(slots(at).map(|slot| u64::from(slot) << 32 | at as u64));
            }
            sort_by_high_half(ends, spare);
            for of_one_body in ends.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
                of_one_body.sort_unstable_by_key(|&end| slots(end as u32 as usize));
            }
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
        BodyContact::new([store.handle(a), store.handle(b)], sensor, manifold)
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
    let point = set.start(a) + normal * (set.radii[a] - depth * 0.5);
    let manifold = Manifold::new(WayOut { normal, depth }, [point; 2]);
    BodyContact::new([set.handles[a], set.handles[b]], sensor, manifold)
}

impl World {
    /// Every overlap at the last update, once each, with the lesser handle as `a`. A fixed body is
    /// always `b`. Later changes to the bodies do not show here.
    ///
    /// Their order may differ between strategies and releases.
    #[inline]
    pub fn contacts(&self) -> impl ExactSizeIterator<Item = BodyContact> + Clone {
        (0..self.contacts.len()).map(|at| self.contacts.get(&self.store, at))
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
        let ends = self.contacts.by_body(&self.store);
        let slot = u64::from(body.slot);
        let ends = ends[ends.partition_point(|end| end >> 32 < slot)..].iter();
        Ok(ends.take_while(move |&end| end >> 32 == slot).filter_map(move |&end| {
            let contact = self.contacts.get(&self.store, end as u32 as usize);
            let swapped =
                || BodyContact::new([body, contact.a], contact.sensor, contact.manifold.swapped());
            // Neither end is this body if it took over the slot since the update.
            (contact.a == body).then_some(contact).or_else(|| (contact.b == body).then(swapped))
        }))
    }
}
