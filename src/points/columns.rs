//! Compressing the pairs among a block's candidates into columns.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::block::broadcast;
use super::candidates::{Candidates, Stencil};
use super::compress;
use super::cutoff::{Cutoff, Reading, with_gauge};
use super::real::{Real, WIDTH, lane_bits, lesser, load, splat, window};
use super::space::length_squared;
use crate::ids::BodyIndex;
use crate::scratch::{prefetch_address, room};
use crate::simd::{Isa, dispatch};

/// A batch is full at this many pairs, so that it stays in the first-level cache.
pub const BATCH: usize = 512;

/// What a result tells of a pair, besides its indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    None,
    /// The offset, and the squared distance.
    Square,
    /// The offset, and the distance.
    Distance,
    /// A unit vector, and the distance.
    Direction,
}

/// An item of a list.
pub trait Item<T, const D: usize>: Copy + Send + Sync {
    const DETAIL: Detail;

    /// `vector` and `length` hold what [`DETAIL`](Self::DETAIL) asks for.
    fn new(a: BodyIndex, b: BodyIndex, vector: [T; D], length: T) -> Self;
}

/// Where the pairs in some columns will be written. A long list is far from the cache, and asking
/// for its lines while the pairs are being found hides the wait for them.
#[derive(Clone, Copy, Debug)]
pub struct Destination {
    first: *const u8,
    item_size: usize,
}

impl Destination {
    /// For pairs that go to no list, or not to one place.
    pub const NONE: Self = Self { first: &0, item_size: 0 };

    /// The place of the first pair, which may be past the list's end.
    pub const fn of<I>(list: &[I], place: usize) -> Self {
        Self { first: list.as_ptr().wrapping_add(place).cast(), item_size: size_of::<I>() }
    }

    #[inline(always)]
    fn prefetch(self, pair: usize) {
        prefetch_address(self.first.wrapping_add(pair * self.item_size));
    }
}

/// Pairs, with room for a vector of junk after the last.
#[derive(Debug)]
pub struct Columns<T, const D: usize> {
    pub len: usize,
    pub a: Vec<u32>,
    pub b: Vec<u32>,
    pub vectors: [Vec<T>; D],
    pub lengths: Vec<T>,
}

impl<T, const D: usize> Default for Columns<T, D> {
    fn default() -> Self {
        let (a, b, lengths) = Default::default();
        Self { len: 0, a, b, vectors: std::array::from_fn(|_| Vec::new()), lengths }
    }
}

/// For each point of a block, how many of the candidates are its pairs.
pub fn count<T: Real, const D: usize>(
    isa: Isa,
    cutoff: &Cutoff<T, D>,
    candidates: &Candidates<T, D>,
) -> [u32; WIDTH] {
    dispatch!(isa, simd => {
        let (view, points) = (candidates.view(), candidates.block.vectors(simd));
        with_gauge!(simd, cutoff, candidates.local, gauge => {
            let mut counts = fearless_simd::i32x8::splat(simd, 0);
            for candidate in 0..view.len() {
                counts -= T::narrow_mask(view.block_to_one(simd, gauge, &points, candidate).is_pair).to_vector();
            }
            counts.cast_unsigned().to_array()
        })
    })
}

impl<T: Real, const D: usize> Columns<T, D> {
    #[inline(always)]
    pub fn reserve(&mut self, len: usize) {
        if self.a.len() < len + WIDTH {
            self.grow(len.max(2 * BATCH) + WIDTH);
        }
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        room(&mut self.a, len);
        room(&mut self.b, len);
        self.vectors.iter_mut().chain([&mut self.lengths]).for_each(|column| _ = room(column, len));
    }

    /// Adds a block's pairs with the candidates from `first` on, until the batch is full.
    /// Returns the first candidate that is left.
    pub fn add_pairs(
        &mut self,
        isa: Isa,
        cutoff: &Cutoff<T, D>,
        candidates: &Candidates<T, D>,
        first: usize,
        detail: Detail,
        destination: Destination,
    ) -> usize {
        const ROOM: usize = BATCH + WIDTH;
        self.reserve(BATCH);
        dispatch!(isa, simd => {
            let (view, points) = (candidates.view(), candidates.block.vectors(simd));
            let ids = u32x8::load_array_ref(simd, &candidates.block.ids);
            let (a, b) = (&mut self.a[..ROOM], &mut self.b[..ROOM]);
            let mut vectors = self.vectors.each_mut().map(|column| &mut column[..ROOM]);
            let (len, next) = with_gauge!(simd, cutoff, candidates.local, gauge => {
                let (mut len, mut candidate) = (self.len, first);
                while candidate < view.len() && len < BATCH {
                    let Reading { offsets, is_pair, .. } = view.block_to_one(simd, gauge, &points, candidate);
                    let lanes = lane_bits(is_pair);
                    destination.prefetch(len);
                    u32x8::splat(simd, view.ids[candidate]).store_array(window(b, len));
                    compress::narrow(ids, lanes).store_array(window(a, len));
                    if detail != Detail::None {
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
        candidates: &Candidates<T, D>,
        detail: Detail,
        destination: Destination,
    ) -> [usize; WIDTH + 1] {
        self.reserve(WIDTH * candidates.len);
        let mut starts = [0; WIDTH + 1];
        dispatch!(isa, simd => {
            let (view, b) = (candidates.view(), &mut self.b[..]);
            let mut vectors = self.vectors.each_mut().map(|column| &mut column[..b.len()]);
            self.len = with_gauge!(simd, cutoff, candidates.local, gauge => {
                let mut len = 0;
                for lane in 0..candidates.block.points().len() {
                    let (point, mut first) = (broadcast(simd, candidates.block.point(lane)), 0);
                    let mut wanted = if lane < candidates.own { !(1 << lane) } else { u8::MAX };
                    while first < view.len() {
                        let Reading { offsets, is_pair, .. } = view.one_to_vector(simd, gauge, &point, first);
                        let lanes = lane_bits(is_pair) & std::mem::replace(&mut wanted, u8::MAX);
                        destination.prefetch(len);
                        let ids = u32x8::from_slice(simd, &view.ids[first..][..WIDTH]);
                        compress::narrow(ids, lanes).store_array(window(b, len));
                        if detail != Detail::None {
                            for (column, along) in vectors.iter_mut().zip(offsets) {
                                T::compress_to(along, lanes, window(column, len));
                            }
                        }
                        (len, first) = (len + lanes.count_ones() as usize, first + WIDTH);
                    }
                    starts[lane + 1] = len;
                }
                len
            });
        });
        starts
    }

    /// Turns around each pair of one set whose higher index comes first.
    pub fn put_lower_first(&mut self, isa: Isa, stencil: Stencil, detail: Detail) {
        if stencil == Stencil::OtherSet {
            return;
        }
        let vectors = self.len.div_ceil(WIDTH);
        dispatch!(isa, simd => {
            let (a, b) = (&mut self.a.as_chunks_mut().0[..vectors], &mut self.b.as_chunks_mut().0[..vectors]);
            let mut columns = self.vectors.each_mut().map(|column| &mut column.as_chunks_mut().0[..vectors]);
            for at in 0..vectors {
                let (first, second) = (u32x8::load_array(simd, a[at]), u32x8::load_array(simd, b[at]));
                (a[at], b[at]) = (first.min(second).to_array(), first.max(second).to_array());
                if detail != Detail::None {
                    let is_turned = T::widen_mask(first.cast_signed().simd_gt(second.cast_signed()));
                    // A select here would become a masked store, which is slow on AMD processors.
                    let one = splat(simd, T::nearest_to(1.0));
                    let sign = is_turned.select(-one, one);
                    for column in &mut columns {
                        // Adding zero turns a negative zero back.
                        column[at] = (load(simd, &column[at]) * sign + T::ZERO).to_array();
                    }
                }
            }
        });
    }

    /// Works out the detail from the offsets. Rounding never brings a length up to the cutoff.
    /// Two points on one spot get a direction along x. Returns whether there may be such a pair.
    pub fn add_detail(&mut self, isa: Isa, cutoff: &Cutoff<T, D>, detail: Detail) -> bool {
        let most = match detail {
            Detail::None => return false,
            Detail::Square => cutoff.limit.step_down(),
            Detail::Distance | Detail::Direction => cutoff.longest,
        };
        let (vectors, mut done) = (self.len.div_ceil(WIDTH), 0);
        for column in &mut self.vectors {
            // Junk could be tiny, or subnormal, and so slow.
            column[self.len..self.len + WIDTH].fill(T::nearest_to(1.0));
        }
        while done < vectors {
            let has_tiny = dispatch!(isa, simd => {
                let lengths = &mut self.lengths.as_chunks_mut().0[..vectors];
                let mut columns = self.vectors.each_mut().map(|column| &mut column.as_chunks_mut().0[..vectors]);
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
                    if detail == Detail::Direction {
                        for (column, along) in columns.iter_mut().zip(offsets) {
                            column[at] = (along / length).to_array();
                        }
                    }
                }
                None
            });
            let Some(at) = has_tiny else { break };
            (at * WIDTH..(at + 1) * WIDTH)
                .for_each(|pair| self.add_detail_plainly(pair, most, detail));
            done = at + 1;
        }
        done > 0
    }

    /// The distance or direction of one pair, whose square may have underflowed.
    fn add_detail_plainly(&mut self, pair: usize, most: T, detail: Detail) {
        let mut offset = self.vectors.each_ref().map(|column| column[pair]);
        let mut scale = T::nearest_to(1.0);
        if length_squared(offset) < T::TINY_SQUARE {
            scale = T::UNDERFLOW_SCALE;
            offset = offset.map(|along| along * scale);
        }
        let length = length_squared(offset).root();
        self.lengths[pair] = lesser(length / scale, most);
        if detail == Detail::Direction {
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
    pub fn write<I: Item<T, D>>(&self, first: usize, items: &mut [I]) {
        let pairs = first..first + items.len();
        let (a, b, lengths) =
            (&self.a[pairs.clone()], &self.b[pairs.clone()], &self.lengths[pairs.clone()]);
        let vectors: [_; D] = std::array::from_fn(|axis| &self.vectors[axis][pairs.clone()]);
        for (at, item) in items.iter_mut().enumerate() {
            let vector = std::array::from_fn(|axis| vectors[axis][at]);
            *item = I::new(BodyIndex(a[at]), BodyIndex(b[at]), vector, lengths[at]);
        }
    }
}
