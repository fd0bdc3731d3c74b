//! A stable counting sort of points along one axis, into bins of a given width.
//!
//! The bins span only the points being sorted, and are never many more than the points. Where that
//! makes them too wide, a crowded bin is sorted again on its own (an MSD radix sort). Empty space
//! therefore costs nothing, however far apart the points are.

use super::block::PointRecord;
use super::real::{SimdScalar, greater, lesser};
use super::space::Interval;
use crate::scratch::room;
use crate::simd::{Isa, dispatch};

/// A bin's number must fit a `u16`.
const MAX_BINS: usize = 60_000;

/// Bins of one width along an axis. A greater coordinate never gets a lower bin.
#[derive(Clone, Copy, Debug)]
pub struct Bins<T> {
    /// The middle of the first bin.
    origin: T,
    scale: T,
    last: T,
    pub count: usize,
    /// Whether they are wider than was asked for.
    pub is_coarse: bool,
}

impl<T: SimdScalar> Bins<T> {
    /// At most about `most` bins over `extent`. Their edges are multiples of `width`, so that
    /// the rows of different layers line up.
    pub fn new(extent: Interval<T>, width: f64, most: usize) -> Self {
        let width = width.max(T::MIN_BIN_WIDTH);
        let widths_per_bin = libm::ceil(extent.length() / width / most as f64).max(1.0);
        let width = width * widths_per_bin;
        let first = libm::floor(extent.low.into() / width) * width;
        let last = (libm::floor((extent.high.into() - first) / width) as usize).min(most + 1);
        Self {
            origin: T::nearest_to(first + width / 2.0),
            scale: T::nearest_to(1.0 / width),
            last: T::nearest_to(last as f64),
            count: last + 1,
            is_coarse: widths_per_bin > 1.0,
        }
    }

    /// Fills `keys` with the bin of each coordinate, in vectors.
    pub fn of_all(&self, isa: Isa, coordinates: &[T], keys: &mut [u16]) {
        dispatch!(isa, _simd => {
            let bins = *self;
            keys.iter_mut()
                .zip(coordinates)
                .for_each(|(key, &coordinate)| *key = bins.of(coordinate));
        });
    }

    /// A coordinate beyond the extent gets the bin at that end.
    #[inline(always)]
    pub fn of(&self, coordinate: T) -> u16 {
        lesser(greater((coordinate - self.origin) * self.scale, T::ZERO), self.last).round_to_u16()
    }
}

/// How finely to sort.
#[derive(Clone, Copy, Debug)]
pub struct Resolution {
    pub axis: usize,
    /// A bin no wider than this needs no more sorting.
    pub width: f64,
    /// A bin with at most this many points needs no more sorting either.
    pub few: usize,
}

/// The sort's working memory.
#[derive(Debug)]
pub struct Sorter<T, const D: usize> {
    spare: Vec<PointRecord<T, D>>,
    keys: Vec<u16>,
    /// Where each bin ends, for each level of the recursion in turn.
    ends: Vec<u32>,
}

impl<T, const D: usize> Default for Sorter<T, D> {
    fn default() -> Self {
        Self { spare: Vec::new(), keys: Vec::new(), ends: Vec::new() }
    }
}

impl<T: SimdScalar, const D: usize> Sorter<T, D> {
    /// Makes room to sort this many points, so that small changes of a scene allocate nothing.
    pub fn reserve(&mut self, len: usize) {
        room(&mut self.spare, len);
        room(&mut self.keys, len);
        room(&mut self.ends, (3 * len).min(2 * MAX_BINS));
    }

    /// Sorts points that lie within `extent`. If `slabs` is given, the number of points in each
    /// slab (a row or a layer) is appended to it. A slab is one bin, or adjacent bins merged while
    /// they hold at most `resolution.few` points.
    pub fn sort(
        &mut self,
        records: &mut [PointRecord<T, D>],
        extent: Interval<T>,
        resolution: Resolution,
        mut slabs: Option<&mut Vec<u32>>,
    ) {
        if let Some(slabs) = &mut slabs {
            slabs.push(0);
        }
        self.sort_level(records, extent, resolution, 0, &mut slabs);
    }

    fn sort_level(
        &mut self,
        records: &mut [PointRecord<T, D>],
        extent: Interval<T>,
        resolution: Resolution,
        base: usize,
        slabs: &mut Option<&mut Vec<u32>>,
    ) {
        let Resolution { axis, width, few } = resolution;
        let len = records.len();
        // Rounding can make the points of one bin span a little more than its width.
        if len <= few || extent.length() <= 1.01 * width.max(T::MIN_BIN_WIDTH) {
            return add_slab(slabs, len, few);
        }
        let bins = Bins::new(extent, width, (16 * len / few).min(2 * len).min(MAX_BINS));
        let most_in_a_bin = self.counting_sort(records, axis, &bins, base);
        // If all points share a bin, the coordinates are too coarse to sort any further.
        let sorts_again = bins.is_coarse && few < most_in_a_bin && most_in_a_bin < len;
        if !sorts_again && slabs.is_none() {
            return;
        }
        let mut start = 0;
        for bin in base..base + bins.count {
            let bin = &mut records[start..self.ends[bin] as usize];
            start += bin.len();
            if sorts_again && bin.len() > few {
                self.sort_level(bin, extent_of(bin, axis), resolution, base + bins.count, slabs);
            } else {
                add_slab(slabs, bin.len(), few);
            }
        }
    }

    /// Leaves each bin's end in `ends` from `base` on, and returns the size of the fullest.
    fn counting_sort(
        &mut self,
        records: &mut [PointRecord<T, D>],
        axis: usize,
        bins: &Bins<T>,
        base: usize,
    ) -> usize {
        assert!(axis < D);
        let (spare, keys) =
            (room(&mut self.spare, records.len()), room(&mut self.keys, records.len()));
        let next = &mut room(&mut self.ends, base + bins.count)[base..];
        next.fill(0);
        spare.copy_from_slice(records);
        let bins = *bins;
        for (key, record) in keys.iter_mut().zip(&*spare) {
            *key = bins.of(record.at[axis]);
            next[usize::from(*key)] += 1;
        }
        let (mut total, mut most) = (0, 0);
        for count in &mut *next {
            most = most.max(*count);
            (*count, total) = (total, total + *count);
        }
        for (&key, &record) in keys.iter().zip(&*spare) {
            let next = &mut next[usize::from(key)];
            records[std::mem::replace(next, *next + 1) as usize] = record;
        }
        most as usize
    }
}

fn add_slab(slabs: &mut Option<&mut Vec<u32>>, len: usize, few: usize) {
    let Some(slabs) = slabs.as_mut().filter(|_| len > 0) else { return };
    match slabs.last_mut() {
        Some(last) if *last == 0 || *last as usize + len <= few => *last += len as u32,
        _ => slabs.push(len as u32),
    }
}

/// The least and greatest coordinate along an axis.
pub fn extent_of<T: SimdScalar, const D: usize>(
    records: &[PointRecord<T, D>],
    axis: usize,
) -> Interval<T> {
    assert!(axis < D);
    // Four independent accumulators hide the latency of a comparison.
    let mut extents = [Interval::empty(); 4];
    let (fours, rest) = records.as_chunks::<4>();
    for four in fours {
        for (extent, record) in extents.iter_mut().zip(four) {
            *extent = extent.union(Interval::at(record.at[axis]));
        }
    }
    let rest = rest.iter().map(|record| Interval::at(record.at[axis]));
    rest.chain(extents).fold(Interval::empty(), Interval::union)
}
