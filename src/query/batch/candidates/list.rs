//! Gathering the candidates, and their bounds.

use std::ops::ControlFlow;

use crate::bodies::{BodyId, BodyRef, BodySet, BodyStore};
use crate::broad::rank_sort::{MOST_RANKED, rank_distinct};
use crate::broad::sort::{Keyed, RadixSorter};
use crate::geometry::{Aabb, ShapeKind, Vec2};
use crate::ids::BodyHandle;
use crate::query::filter::Filter;
use crate::query::queries::Queries;
use crate::scratch::room;
use crate::simd::{Isa, LANES};

/// The most queries in a packet.
pub(crate) const PACKET: usize = LANES;
/// A candidate's position fits in this many bits.
const POSITION_BITS: u32 = 12;
pub(super) const MOST_CANDIDATES: usize = 1 << POSITION_BITS;
/// A bound on the relative error of a distance computed in `f32`.
pub(crate) const TOLERANCE: f32 = 32.0 * f32::EPSILON;
/// The square of a shorter distance loses bits to underflow.
pub(crate) const TINY: f32 = 1e-15;
/// The cap on [`Backoff`]'s pause, so that packets are still retried after many failures.
const MOST_PACKETS_SKIPPED: u32 = 32;

/// An outer and an inner bound on a shape: one core box, inflated by two different radii.
#[derive(Clone, Copy)]
pub(crate) struct RoundedBox {
    pub(super) core: Aabb,
    /// No point of the shape is this far from the core.
    pub(super) outer: f32,
    /// Every point nearer than this to the core is inside the shape. It is negative if unknown.
    pub(super) inner: f32,
}

impl RoundedBox {
    /// The points within a radius of a box.
    #[inline]
    pub fn exactly(core: Aabb, radius: f32) -> Self {
        let (outer, inner) = (radius * (1.0 + TOLERANCE), radius * (1.0 - TOLERANCE));
        Self { core, outer: outer + TINY, inner: inner - TINY }
    }

    /// An unknown shape inside `bounds`. It has no inner bound.
    #[inline]
    pub fn within(bounds: Aabb) -> Self {
        Self { core: bounds, outer: rounding_in(bounds), inner: f32::NEG_INFINITY }
    }

    #[inline(never)]
    fn from_bounds(body: BodyRef) -> Self {
        let bounds = body.bounds();
        let margin = rounding_in(bounds);
        let inset = Vec2::new(margin, margin);
        let core = Aabb::new(bounds.min + inset, bounds.max - inset);
        let fills_bounds =
            matches!(body.shape().0, ShapeKind::Box(_)) && body.rotation().keeps_axes();
        if fills_bounds && core.min.x <= core.max.x && core.min.y <= core.max.y {
            Self { core, outer: 2.0 * margin, inner: 0.5 * margin }
        } else {
            Self::within(bounds)
        }
    }
}

/// A margin of several times the rounding error in a box's edges.
#[inline]
fn rounding_in(Aabb { min, max }: Aabb) -> f32 {
    (min.x.abs() + min.y.abs() + max.x.abs() + max.y.abs()) * (4.0 * f32::EPSILON) + 8.0 * TINY
}

/// Exponential backoff: skips packet traversal for a while where the queries prove to be too far
/// apart to share candidates.
#[derive(Default)]
pub(crate) struct Backoff {
    pause: u32,
    left: u32,
}

impl Backoff {
    /// Whether `gather` was tried and succeeded.
    pub fn attempt(&mut self, gather: impl FnOnce() -> bool) -> bool {
        if self.left > 0 {
            self.left -= 1;
            return false;
        }
        let succeeded = gather();
        self.pause = if succeeded { 0 } else { (2 * self.pause + 1).min(MOST_PACKETS_SKIPPED) };
        self.left = self.pause / 2;
        succeeded
    }
}

/// The bits of a sort key for each query of a packet.
pub(crate) type NearKeys = [u32; PACKET];

#[derive(Default)]
pub(crate) struct PacketCandidates {
    pub ids: Vec<BodyId>,
    /// Valid only after [`Self::sort_by_handle`].
    pub(super) handles: Vec<BodyHandle>,
    /// The four edges of each core, the outer radius and the inner one.
    pub(super) columns: [Vec<f32>; 6],
    /// Zero for a shape that is not a circle.
    pub(super) radii: Vec<f32>,
    pub(super) keys: Vec<NearKeys>,
    unsorted: Vec<(BodyId, BodyHandle)>,
    slots: Vec<u32>,
    sorted: Vec<Keyed>,
    sorter: RadixSorter,
}

impl PacketCandidates {
    /// Lists the bodies whose bounds reach an area, and that the filter sees apart from its
    /// predicates. Returns false if there are more than `most`. `prefetch` is given each row.
    pub fn gather(
        &mut self,
        queries: &Queries<'_>,
        area: Aabb,
        filter: &Filter<'_>,
        most: usize,
        prefetch: impl Fn(&BodySet, u32),
    ) -> bool {
        let (isa, mut room_left) = (queries.isa, most.min(MOST_CANDIDATES));
        self.ids.clear();
        if self.capacity() < room_left {
            self.reserve(room_left.next_power_of_two());
        }
        queries.store.sets().into_iter().all(|set| {
            let Some(lookup) = set.lookup_for(isa, filter.layers(), PACKET) else { return true };
            let gathered = lookup.gather(isa, area, filter.layers(), &mut |rows| {
                let Some(left) = room_left.checked_sub(rows.len()) else {
                    return ControlFlow::Break(());
                };
                room_left = left;
                rows.iter().for_each(|&row| prefetch(set, row));
                let bodies = rows.iter().map(|&row| BodyRef { set, row: row as usize });
                if filter.rules.skip_some_bodies() {
                    let seen = bodies.filter(|&body| !filter.rules.skip(body));
                    self.ids.extend(seen.map(BodyRef::id));
                } else {
                    self.ids.extend(bodies.map(BodyRef::id));
                }
                ControlFlow::Continue(())
            });
            gathered.is_continue()
        })
    }

    fn capacity(&self) -> usize {
        self.slots.len()
    }

    /// Makes room for the most that may be gathered, so that a warm batch does not allocate when
    /// one packet is fuller than any before.
    #[cold]
    fn reserve(&mut self, len: usize) {
        self.ids.reserve_exact(len);
        self.handles.resize(len, BodyHandle::from_bits(0));
        self.unsorted.resize(len, (0, BodyHandle::from_bits(0)));
        self.slots.resize(len, 0);
        self.keys.reserve(2 * len);
        self.sorter.reserve(len);
        room(&mut self.sorted, len);
        room(&mut self.radii, len);
        self.columns.iter_mut().for_each(|column| _ = room(column, len));
    }

    /// Sorts the candidates once, so that every query finds its results in order of handle.
    pub fn sort_by_handle(&mut self, isa: Isa, store: &BodyStore) {
        let (len, bodies) = (self.ids.len(), store.reader());
        let (unsorted, slots) = (&mut self.unsorted[..len], &mut self.slots[..len]);
        for ((&id, unsorted), slot) in self.ids.iter().zip(&mut *unsorted).zip(&mut *slots) {
            let handle = bodies.handle(id);
            (*unsorted, *slot) = ((id, handle), handle.slot);
        }
        let (ids, handles) = (&mut self.ids[..], &mut self.handles[..len]);
        if len <= MOST_RANKED {
            let mut ranks = [0; MOST_RANKED];
            rank_distinct(isa, slots, &mut ranks);
            for (&item, rank) in unsorted.iter().zip(ranks) {
                (ids[rank as usize], handles[rank as usize]) = item;
            }
            return;
        }
        self.sorter.sort(isa, slots, 0, &mut self.sorted[..len]);
        for ((id, handle), &[_, at]) in ids.iter_mut().zip(handles).zip(&self.sorted) {
            (*id, *handle) = unsorted[at as usize];
        }
    }

    /// Fills the columns from the bodies. Call it before any test.
    pub fn load(&mut self, store: &BodyStore) {
        let len = self.ids.len();
        let [min_x, min_y, max_x, max_y, outers, inners] =
            self.columns.each_mut().map(|column| &mut column[..len]);
        let (radii, bodies) = (&mut self.radii[..len], store.reader());
        for (at, &id) in self.ids.iter().enumerate() {
            let (center, radius) = bodies.circle(id);
            let RoundedBox { core: Aabb { min, max }, outer, inner } = match radius > 0.0 {
                true => RoundedBox::exactly(Aabb::new(center, center), radius),
                false => RoundedBox::from_bounds(store.get(id)),
            };
            radii[at] = radius;
            (min_x[at], min_y[at], max_x[at], max_y[at]) = (min.x, min.y, max.x, max.y);
            (outers[at], inners[at]) = (outer, inner);
        }
    }
}
