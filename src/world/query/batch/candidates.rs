//! The bodies near a packet of neighboring queries, copied into columns.
//!
//! One walk of the index serves the whole packet, and each query then meets all the candidates in
//! vector tests. Those tests only bound distances, with room for rounding. What the bounds leave
//! open goes to the exact tests.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use crate::broad::sort::{Keyed, Sorter};
use crate::geometry::{Aabb, Kind, Vec2};
use crate::ids::BodyHandle;
use crate::scratch::room;
use crate::simd::{Isa, LANES, bits, dispatch, load};
use crate::world::World;
use crate::world::query::QueryFilter;
use crate::world::store::{BodyId, Store};
use crate::world::view::BodyRef;

/// The most queries in a packet.
pub(super) const PACKET: usize = LANES;
/// A candidate's position fits in this many bits.
const POSITION_BITS: u32 = 12;
const MOST_CANDIDATES: usize = 1 << POSITION_BITS;
/// Candidates for which [`Candidates::overlaps`] gives one word of bits.
pub(super) const BLOCK: usize = u64::BITS as usize;
/// A distance in `f32` is off by less than this share.
pub(super) const TOLERANCE: f32 = 32.0 * f32::EPSILON;
/// The square of a shorter distance loses bits to underflow.
pub(super) const TINY: f32 = 1e-15;
/// After failing again and again, a packet is still tried this often.
const MOST_PACKETS_SKIPPED: u32 = 32;

/// Bounds a shape from both sides, by rounding a box with two radii.
#[derive(Clone, Copy)]
pub(super) struct RoundedBox {
    core: Aabb,
    /// No point of the shape is this far from the core.
    outer: f32,
    /// Every point nearer than this to the core is inside the shape. It is negative if unknown.
    inner: f32,
}

impl RoundedBox {
    /// The points within a radius of a box.
    #[inline]
    pub fn exactly(core: Aabb, radius: f32) -> Self {
        let (outer, inner) = (radius * (1.0 + TOLERANCE), radius * (1.0 - TOLERANCE));
        Self { core, outer: outer + TINY, inner: inner - TINY }
    }

    /// Some shape within a box.
    #[inline]
    pub fn within(bounds: Aabb) -> Self {
        Self { core: bounds, outer: rounding_in(bounds), inner: f32::NEG_INFINITY }
    }

    #[inline]
    fn of(body: BodyRef) -> Self {
        let radius = body.set.radii[body.row];
        if radius > 0.0 {
            return Self::exactly(Aabb::new(body.position(), body.position()), radius);
        }
        let bounds = body.bounds();
        let margin = rounding_in(bounds);
        let inset = Vec2::new(margin, margin);
        let core = Aabb::new(bounds.min + inset, bounds.max - inset);
        let fills_bounds = matches!(body.shape().0, Kind::Box(_)) && body.rotation().keeps_axes();
        if fills_bounds && core.min.x <= core.max.x && core.min.y <= core.max.y {
            Self { core, outer: 2.0 * margin, inner: 0.5 * margin }
        } else {
            Self::within(bounds)
        }
    }
}

/// Several times the rounding of a box's edges.
#[inline]
fn rounding_in(Aabb { min, max }: Aabb) -> f32 {
    (min.x.abs() + min.y.abs() + max.x.abs() + max.y.abs()) * (4.0 * f32::EPSILON) + 8.0 * TINY
}

/// Stops trying packets for a while where their queries prove to be too far apart.
#[derive(Default)]
pub(super) struct Backoff {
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

/// A candidate's position, under the high bits of a distance that it cannot be nearer than.
/// These sort by that distance, since floats that are not negative sort as their bits do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NearKey(pub u32);

impl NearKey {
    const POSITION: u32 = MOST_CANDIDATES as u32 - 1;
    /// Stands for no candidate, at an infinite distance.
    const NONE: Self = Self(f32::INFINITY.to_bits());

    #[inline]
    pub fn position(self) -> usize {
        (self.0 & Self::POSITION) as usize
    }

    #[inline]
    pub fn least_distance(self) -> f32 {
        f32::from_bits(self.0 & !Self::POSITION)
    }
}

/// The bits of a [`NearKey`] for each query of a packet.
pub(super) type NearKeys = [u32; PACKET];

#[derive(Default)]
pub(super) struct Candidates {
    pub ids: Vec<BodyId>,
    /// Only after [`Self::sort_by_handle`].
    pub handles: Vec<BodyHandle>,
    /// The four edges of each core, the outer radius and the inner one.
    columns: [Vec<f32>; 6],
    keys: Vec<NearKeys>,
    slots: Vec<u32>,
    sorted: Vec<Keyed>,
    sorter: Sorter,
}

impl Candidates {
    /// Lists the bodies whose bounds reach an area, and that the filter sees apart from its
    /// predicates. Returns false if there are more than `most`.
    pub fn gather(
        &mut self,
        world: &World,
        area: Aabb,
        filter: &QueryFilter<'_>,
        most: usize,
    ) -> bool {
        let (isa, mut room_left) = (world.detector.isa(), most.min(MOST_CANDIDATES));
        self.ids.clear();
        if self.ids.capacity() < room_left {
            self.reserve(room_left.next_power_of_two());
        }
        world.store.sets().into_iter().all(|set| {
            let Some(lookup) = set.lookup_for(isa, PACKET) else { return true };
            let gathered = lookup.gather(isa, area, filter.layers(), &mut |rows| {
                let Some(left) = room_left.checked_sub(rows.len()) else {
                    return ControlFlow::Break(());
                };
                room_left = left;
                set.prefetch(rows);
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

    /// Makes room for the most that may be gathered, so that a warm batch does not allocate when
    /// one packet is fuller than any before.
    #[cold]
    fn reserve(&mut self, len: usize) {
        self.ids.reserve_exact(len);
        self.handles.reserve(len);
        self.slots.reserve(len);
        self.keys.reserve(2 * len);
        self.sorter.reserve(len);
        room(&mut self.sorted, len);
        self.columns.iter_mut().for_each(|column| _ = room(column, len));
    }

    /// Sorts them once, so that every query finds its answers in order.
    pub fn sort_by_handle(&mut self, isa: Isa, store: &Store) {
        self.slots.clear();
        self.slots.extend(self.ids.iter().map(|&id| store.handle(id).slot));
        let sorted = room(&mut self.sorted, self.ids.len());
        self.sorter.sort(isa, &self.slots, 0, sorted);
        for [_, position] in sorted.iter_mut() {
            *position = self.ids[*position as usize];
        }
        self.ids.iter_mut().zip(sorted).for_each(|(id, sorted)| *id = sorted[1]);
        self.handles.clear();
        self.handles.extend(self.ids.iter().map(|&id| store.handle(id)));
    }

    /// Fills the columns. This comes before the tests below.
    pub fn load(&mut self, store: &Store) {
        let len = self.ids.len().next_multiple_of(LANES);
        let [min_x, min_y, max_x, max_y, outers, inners] =
            self.columns.each_mut().map(|column| room(column, len));
        for (at, &id) in self.ids.iter().enumerate() {
            let RoundedBox { core: Aabb { min, max }, outer, inner } =
                RoundedBox::of(store.get(id));
            (min_x[at], min_y[at], max_x[at], max_y[at]) = (min.x, min.y, max.x, max.y);
            (outers[at], inners[at]) = (outer, inner);
        }
    }

    /// For the [`BLOCK`] of candidates from `first` on, a bit for each that may overlap a shape,
    /// and a bit for each that surely does.
    #[inline(always)]
    pub fn overlaps<S: Simd>(&self, simd: S, first: usize, shape: RoundedBox) -> (u64, u64) {
        let count = (self.ids.len() - first).min(BLOCK);
        let (mut maybe, mut surely) = (0, 0);
        for offset in (0..count).step_by(LANES) {
            let [min_x, min_y, max_x, max_y, outer, inner] = &self.columns;
            let (at, Aabb { min, max }) = (first + offset, shape.core);
            let block: [f32x16<S>; 6] = [
                load(simd, min_x, at),
                load(simd, min_y, at),
                load(simd, max_x, at),
                load(simd, max_y, at),
                load(simd, outer, at),
                load(simd, inner, at),
            ];
            let [min_x, min_y, max_x, max_y, outer, inner] = block;
            let dx = (min_x - max.x).max(f32x16::splat(simd, min.x) - max_x).max(0.0);
            let dy = (min_y - max.y).max(f32x16::splat(simd, min.y) - max_y).max(0.0);
            let (squared, outer, inner) =
                (dx * dx + dy * dy, outer + shape.outer, inner + shape.inner);
            maybe |= u64::from(bits(squared.simd_le(outer * outer))) << offset;
            surely |= u64::from(bits(squared.simd_lt(inner * inner.abs()))) << offset;
        }
        let real = u64::MAX >> (BLOCK - count);
        (maybe & real, surely & real)
    }

    /// Gives every candidate a key for each of a packet's points, and fills `least` with each
    /// point's least keys in order.
    pub fn rank(&mut self, isa: Isa, [xs, ys]: [[f32; PACKET]; 2], least: &mut [NearKeys]) {
        /// This many keys sink through the list in one pass over it.
        const TOGETHER: usize = 4;
        let count = self.ids.len();
        let keys = room(&mut self.keys, count.next_multiple_of(TOGETHER));
        keys[count..].fill([NearKey::NONE.0; PACKET]);
        least.fill([NearKey::NONE.0; PACKET]);
        let [min_x, min_y, max_x, max_y, outer, _] = self.columns.each_ref().map(|c| &c[..count]);
        dispatch!(isa, simd => {
            let (x, y) = (f32x16::load_array(simd, xs), f32x16::load_array(simd, ys));
            for at in 0..count {
                let dx = (f32x16::splat(simd, min_x[at]) - x).max(x - max_x[at]).max(0.0);
                let dy = (f32x16::splat(simd, min_y[at]) - y).max(y - max_y[at]).max(0.0);
                let distance = (dx * dx + dy * dy).sqrt() * (1.0 - TOLERANCE) - outer[at];
                let bits: u32x16<_> = distance.max(0.0).abs().to_bits();
                (bits & !NearKey::POSITION | at as u32).store_slice(&mut keys[at]);
            }
            for [a, b, c, d] in keys.as_chunks::<TOGETHER>().0 {
                let mut sinking = [
                    u32x16::load_array_ref(simd, a),
                    u32x16::load_array_ref(simd, b),
                    u32x16::load_array_ref(simd, c),
                    u32x16::load_array_ref(simd, d),
                ];
                for place in least.iter_mut() {
                    let mut held = u32x16::load_array_ref(simd, place);
                    for key in &mut sinking {
                        (held, *key) = (held.min(*key), held.max(*key));
                    }
                    held.store_slice(place);
                }
            }
        });
    }

    /// The keys that [`Self::rank`] made for one point.
    pub fn near_keys(&self, lane: usize) -> impl Iterator<Item = NearKey> {
        self.keys[..self.ids.len()].iter().map(move |keys| NearKey(keys[lane]))
    }
}
