//! Tests a block's candidates and packs the pairs into columns (SIMD stream compaction), which
//! needs no branch for each pair.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::block::broadcast;
use super::candidates::{BlockCandidates, Stencil};
use super::cell::Shift;
use super::cutoff::{Cutoff, LaneResults, with_cutoff_test};
use super::real::{SimdScalar, WIDTH, WideVector, lane_bits, lesser, load, splat, window};
use super::rule::PairRule;
use super::space::length_squared;
use crate::ids::BodyIndex;
use crate::scratch::{prefetch_address, room, room_of};
use crate::simd::compress;
use crate::simd::{Isa, dispatch};

/// A batch is full at this many pairs, so that it stays in the first-level cache.
pub const BATCH: usize = 512;

/// What a result reports about a pair, besides its indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    None,
    /// The offset, and the squared distance.
    Square,
    /// The offset, and the distance.
    Distance,
    /// A unit vector, and the distance.
    Direction,
    /// A unit vector, and how far the distance is below the reach.
    Depth,
    /// The shift of the second point's image.
    Shift,
}

impl Detail {
    #[inline(always)]
    fn has_offsets(self) -> bool {
        !matches!(self, Self::None | Self::Shift)
    }

    fn has_direction(self) -> bool {
        matches!(self, Self::Direction | Self::Depth)
    }
}

/// An element of a result list, such as a pair or a neighbor.
pub trait ResultItem<T, const D: usize>: Copy + Send + Sync {
    const DETAIL: Detail;

    /// `vector` and `length` hold what [`DETAIL`](Self::DETAIL) asks for.
    fn new(a: BodyIndex, b: BodyIndex, vector: [T; D], length: T) -> Self;

    #[inline(always)]
    fn set_shift(&mut self, _shift: Shift<D>) {}

    /// Makes the directions of two coincident points, which are found alike, point at each other.
    /// This item is in the list of the point `own`.
    #[inline(always)]
    fn part_coincident(&mut self, _own: BodyIndex) {}
}

/// The placeholder that fills a list's unused capacity.
pub fn blank<T: SimdScalar, const D: usize, I: ResultItem<T, D>>() -> I {
    I::new(BodyIndex(0), BodyIndex(0), [T::ZERO; D], T::ZERO)
}

/// The address to which a batch of pairs will be copied. A long output list is not in the cache, so
/// prefetching it while the pairs are being found hides the latency.
#[derive(Clone, Copy, Debug)]
pub struct Destination {
    first: *const u8,
    item_size: usize,
}

impl Destination {
    /// For pairs that are not stored, or not stored contiguously.
    pub const NONE: Self = Self { first: &0, item_size: 0 };

    /// `place` is the index of the first pair, and may be past the end of the list.
    pub const fn of<I>(list: &[I], place: usize) -> Self {
        Self { first: list.as_ptr().wrapping_add(place).cast(), item_size: size_of::<I>() }
    }

    #[inline(always)]
    fn prefetch(self, pair: usize) {
        prefetch_address(self.first.wrapping_add(pair * self.item_size));
    }
}

/// Pairs as a structure of arrays. Each column has one vector of padding, because stores write
/// whole vectors.
#[derive(Debug)]
pub struct PointPairColumns<T, const D: usize> {
    pub len: usize,
    pub a: Vec<u32>,
    pub b: Vec<u32>,
    pub vectors: [Vec<T>; D],
    pub lengths: Vec<T>,
    shifts: Vec<Shift<D>>,
}

impl<T, const D: usize> Default for PointPairColumns<T, D> {
    fn default() -> Self {
        let (a, b, lengths, shifts) = Default::default();
        Self { len: 0, a, b, vectors: std::array::from_fn(|_| Vec::new()), lengths, shifts }
    }
}

/// Counts, for each point of a block, the candidates within the cutoff.
pub fn count<T: SimdScalar, const D: usize>(
    isa: Isa,
    cutoff: &Cutoff<T, D>,
    candidates: &BlockCandidates<T, D>,
) -> [u32; WIDTH] {
    dispatch!(isa, simd => {
        let (view, points) = (candidates.view(), candidates.block.vectors(simd));
        with_cutoff_test!(simd, cutoff, candidates, test => {
            let mut counts = fearless_simd::i32x8::splat(simd, 0);
            for candidate in 0..view.len() {
                counts -= T::narrow_mask(view.block_to_one(simd, test, &points, candidate).is_pair)
                    .to_vector();
            }
            counts.cast_unsigned().to_array()
        })
    })
}

impl<T: SimdScalar, const D: usize> PointPairColumns<T, D> {
    #[inline(always)]
    pub fn reserve(&mut self, len: usize) {
        if self.a.len() < len + 2 * WIDTH {
            // The largest block varies a lot from step to step, so leave plenty of room.
            self.grow(2 * len.max(2 * BATCH) + WIDTH);
        }
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        room(&mut self.a, len);
        room(&mut self.b, len);
        self.vectors.iter_mut().chain([&mut self.lengths]).for_each(|column| _ = room(column, len));
    }

    /// Appends the block's pairs with the candidates from `first` on, until the batch is full.
    /// Returns the first candidate that was not tested.
    pub fn add_pairs(
        &mut self,
        isa: Isa,
        cutoff: &Cutoff<T, D>,
        candidates: &BlockCandidates<T, D>,
        first: usize,
        detail: Detail,
        destination: Destination,
    ) -> usize {
        const ROOM: usize = BATCH + WIDTH;
        self.reserve(BATCH);
        dispatch!(isa, simd => {
            let (view, points) = (candidates.view(), candidates.block.vectors(simd));
            let ids = u32x8::load_array_ref(simd, &candidates.own_labels);
            let (a, b) = (&mut self.a[..ROOM], &mut self.b[..ROOM]);
            let mut vectors = self.vectors.each_mut().map(|column| &mut column[..ROOM]);
            let (len, next) = with_cutoff_test!(simd, cutoff, candidates, test => {
                let (mut len, mut candidate, destination) = (self.len, first, destination);
                let has_offsets = detail.has_offsets();
                while candidate < view.len() && len < BATCH {
                    let LaneResults { offsets, is_pair, .. } =
                        view.block_to_one(simd, test, &points, candidate);
                    let lanes = lane_bits(is_pair);
                    destination.prefetch(len);
                    u32x8::splat(simd, view.ids[candidate]).store_array(window(b, len));
                    compress::narrow(ids, lanes).store_array(window(a, len));
                    if has_offsets {
                        for (column, along) in vectors.iter_mut().zip(offsets) {
                            T::compress_to(along, lanes, window(column, len));
                        }
                    }
                    (len, candidate) = (len + lanes.count_ones() as usize, candidate + 1);
                }
                (len, candidate)
            });
            self.len = len;
            next
        })
    }

    /// Replaces the pairs with those of each point of a block in turn. Returns where each point's
    /// pairs start, and where the last one's end. The column `a` is left as it is.
    pub fn fill_by_point(
        &mut self,
        isa: Isa,
        cutoff: &Cutoff<T, D>,
        candidates: &BlockCandidates<T, D>,
        detail: Detail,
    ) -> [usize; WIDTH + 1] {
        self.reserve(WIDTH * candidates.len);
        if !detail.has_offsets()
            && candidates.is_plain()
            && let Some(starts) = self.fill_with_labels(isa, cutoff, candidates)
        {
            return starts;
        }
        let mut starts = [0; WIDTH + 1];
        dispatch!(isa, simd => {
            let (view, b) = (candidates.padded_view(), &mut self.b[..]);
            let mut vectors = self.vectors.each_mut().map(|column| &mut column[..b.len()]);
            self.len = with_cutoff_test!(simd, cutoff, candidates, test => {
                let (mut len, has_offsets) = (0, detail.has_offsets());
                for lane in 0..candidates.block.points().len() {
                    let point = broadcast(simd, candidates.block.point(lane));
                    let mut wanted = if lane < candidates.own { !(1 << lane) } else { u8::MAX };
                    for (vector, ids) in view.ids.as_chunks().0.iter().enumerate() {
                        let LaneResults { offsets, is_pair, .. } =
                            view.one_to_vector(simd, test, (lane, &point), vector);
                        let lanes = lane_bits(is_pair) & std::mem::replace(&mut wanted, u8::MAX);
                        compress::narrow(u32x8::load_array_ref(simd, ids), lanes)
                            .store_array(window(b, len));
                        if has_offsets {
                            for (column, along) in vectors.iter_mut().zip(offsets) {
                                T::compress_to(along, lanes, window(column, len));
                            }
                        }
                        len += lanes.count_ones() as usize;
                    }
                    starts[lane + 1] = len;
                }
                len
            });
        });
        starts
    }

    /// As [`Self::fill_by_point`] with no detail, in wide vectors. It gives up on a near-tie.
    fn fill_with_labels(
        &mut self,
        isa: Isa,
        cutoff: &Cutoff<T, D>,
        candidates: &BlockCandidates<T, D>,
    ) -> Option<[usize; WIDTH + 1]> {
        let (padded, [low, high]) = (candidates.len.next_multiple_of(T::WIDE), cutoff.band());
        let (mut starts, b, mut len) = ([0; WIDTH + 1], &mut self.b[..], 0);
        let (columns, labels) =
            (candidates.at.each_ref().map(|column| &column[..padded]), &candidates.ids[..padded]);
        let is_conclusive = dispatch!(isa, simd => {
            let mut farthest = WideVector::<T, _>::splat(simd, T::ZERO);
            for lane in 0..candidates.block.points().len() {
                let (point, mut wanted) = (candidates.block.point(lane), if lane < candidates.own { !(1 << lane) } else { u32::MAX });
                let mut start = 0;
                while start + T::WIDE <= padded {
                    let mut offsets = [farthest; D];
                    for axis in 0..D {
                        offsets[axis] = WideVector::<T, _>::from_slice(simd, &columns[axis][start..start + T::WIDE]) - point[axis];
                    }
                    let squares = length_squared(offsets);
                    let is_pair = squares.simd_lt(high);
                    farthest = farthest.max(T::keep_wide(is_pair, squares));
                    let lanes = is_pair.to_bitmask() as u32 & std::mem::replace(&mut wanted, u32::MAX);
                    match T::WIDE {
                        WIDTH => compress::narrow(u32x8::from_slice(simd, &labels[start..start + WIDTH]), lanes as u8).store_array(window(b, len)),
                        _ => compress::pack_sixteen(simd, &labels[start..start + T::WIDE], lanes, &mut b[len..len + T::WIDE]),
                    }
                    (len, start) = (len + lanes.count_ones() as usize, start + T::WIDE);
                }
                starts[lane + 1] = len;
            }
            farthest.simd_lt(low).all_true()
        });
        self.len = len;
        is_conclusive.then_some(starts)
    }

    /// Replaces the places in `a` and `b` with ids, the lower first, and finds the shifts.
    pub fn add_shifts(&mut self, rule: &PairRule<'_, T, D>) {
        let shifts = room_of(&mut self.shifts, self.a.len(), [0; D]);
        for ((a, b), shift) in self.a.iter_mut().zip(&mut self.b).zip(&mut shifts[..self.len]) {
            let ([own, other], found) = rule.pair_at([*a, *b]);
            // Of a point's two opposite pairs with its own images, the one with the greater shift counts.
            let is_in_order = (own < other) | (own == other && found > [0; D]);
            let sign = 2 * i32::from(is_in_order) - 1;
            (*a, *b, *shift) = (own.min(other), own.max(other), found.map(|count| count * sign));
        }
    }

    /// Keeps each distance below its pair's own reach, and turns it into a depth if that is wanted.
    pub fn apply_reaches(&mut self, reach: impl Fn([u32; 2]) -> f64, detail: Detail) {
        for ((&a, &b), length) in self.a.iter().zip(&self.b).zip(&mut self.lengths[..self.len]) {
            let reach = T::nearest_to(reach([a, b]));
            let distance = if *length < reach { *length } else { reach.step_down() };
            *length = if detail == Detail::Depth { reach - distance } else { distance };
        }
    }

    /// Swaps `a` and `b`, and negates the offset, wherever `a > b`. Pairs between two sets are left
    /// alone.
    pub fn put_lower_first(&mut self, isa: Isa, stencil: Stencil, detail: Detail) {
        if stencil == Stencil::OtherSet {
            return;
        }
        let vectors = self.len.div_ceil(WIDTH);
        dispatch!(isa, simd => {
            let (a, b) = (
                &mut self.a.as_chunks_mut().0[..vectors],
                &mut self.b.as_chunks_mut().0[..vectors],
            );
            let mut columns =
                self.vectors.each_mut().map(|column| &mut column.as_chunks_mut().0[..vectors]);
            for at in 0..vectors {
                let (first, second) =
                    (u32x8::load_array(simd, a[at]), u32x8::load_array(simd, b[at]));
                (a[at], b[at]) = (first.min(second).to_array(), first.max(second).to_array());
                if detail.has_offsets() {
                    let is_swapped =
                        T::widen_mask(first.cast_signed().simd_gt(second.cast_signed()));
                    // A select here would become a masked store, which is slow on AMD processors.
                    let one = splat(simd, T::nearest_to(1.0));
                    let sign = is_swapped.select(-one, one);
                    for column in &mut columns {
                        // Adding zero turns -0.0 into 0.0.
                        column[at] = (load(simd, &column[at]) * sign + T::ZERO).to_array();
                    }
                }
            }
        });
    }

    /// Computes the lengths and directions that `detail` asks for from the offsets. Lengths are
    /// clamped so that rounding never brings one up to the cutoff. Coincident points get a
    /// direction along x. Returns whether any points may be coincident.
    pub fn add_detail(&mut self, isa: Isa, cutoff: &Cutoff<T, D>, detail: Detail) -> bool {
        let most = match detail {
            Detail::None | Detail::Shift => return false,
            Detail::Square => cutoff.longest_square,
            Detail::Distance | Detail::Direction | Detail::Depth => cutoff.longest,
        };
        let (vectors, mut done) = (self.len.div_ceil(WIDTH), 0);
        for column in &mut self.vectors {
            // Overwrite the padding: a stale value there could be tiny or subnormal, and take a
            // slow path.
            column[self.len..self.len + WIDTH].fill(T::nearest_to(1.0));
        }
        while done < vectors {
            let has_tiny = dispatch!(isa, simd => {
                let lengths = &mut self.lengths.as_chunks_mut().0[..vectors];
                let mut columns =
                    self.vectors.each_mut().map(|column| &mut column.as_chunks_mut().0[..vectors]);
                for at in done..vectors {
                    let mut offsets = [splat(simd, T::ZERO); D];
                    for (along, column) in offsets.iter_mut().zip(&columns) {
                        *along = load(simd, &column[at]);
                    }
                    let mut length = length_squared(offsets);
                    if detail != Detail::Square {
                        if lane_bits(length.simd_lt(T::TINY_SQUARE)) != 0 {
                            return Some(at);
                        }
                        length = length.sqrt();
                    }
                    lengths[at] = length.min(splat(simd, most)).to_array();
                    if detail.has_direction() {
                        for (column, along) in columns.iter_mut().zip(offsets) {
                            column[at] = (along / length).to_array();
                        }
                    }
                }
                None
            });
            let Some(at) = has_tiny else { break };
            (at * WIDTH..(at + 1) * WIDTH)
                .for_each(|pair| self.add_detail_scalar(pair, most, detail));
            done = at + 1;
        }
        done > 0
    }

    /// The scalar path for one pair, which rescales an offset whose square may have underflowed.
    fn add_detail_scalar(&mut self, pair: usize, most: T, detail: Detail) {
        let mut offset = self.vectors.each_ref().map(|column| column[pair]);
        let mut scale = T::nearest_to(1.0);
        if length_squared(offset) < T::TINY_SQUARE {
            scale = T::UNDERFLOW_SCALE;
            offset = offset.map(|along| along * scale);
        }
        let length = length_squared(offset).square_root();
        self.lengths[pair] = lesser(length / scale, most);
        if detail.has_direction() {
            for (axis, column) in self.vectors.iter_mut().enumerate() {
                column[pair] = match axis {
                    _ if length > T::ZERO => offset[axis] / length,
                    0 => T::nearest_to(1.0),
                    _ => T::ZERO,
                };
            }
        }
    }

    /// Fills `items` with the pairs from `first` on.
    #[inline(always)]
    pub fn write<I: ResultItem<T, D>>(&self, first: usize, items: &mut [I]) {
        let len = items.len();
        let (a, b, lengths) =
            (&self.a[first..][..len], &self.b[first..][..len], &self.lengths[first..][..len]);
        let vectors: [_; D] = std::array::from_fn(|axis| &self.vectors[axis][first..][..len]);
        for at in 0..len {
            let vector = std::array::from_fn(|axis| vectors[axis][at]);
            items[at] = I::new(BodyIndex(a[at]), BodyIndex(b[at]), vector, lengths[at]);
            if I::DETAIL == Detail::Shift {
                items[at].set_shift(self.shifts[first + at]);
            }
        }
    }

    /// Like [`write`](Self::write) for all the pairs, compiled for the SIMD level.
    pub fn write_all<I: ResultItem<T, D>>(&self, isa: Isa, items: &mut [I]) {
        dispatch!(isa, _simd => self.write(0, items));
    }
}
