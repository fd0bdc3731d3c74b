//! Collision filtering: which entries of a search may pair, tested along with their bounds.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16, u32x16};

use super::layers::LayerFilter;
use super::records::PADDING;
use super::{Records, RowLayout};
use crate::scratch::Aligned;
use crate::simd::{load, prefetch};

/// Set in the label of an entry that pairs only with entries that lack it, such as a fixed body.
pub(crate) const PASSIVE: u32 = 1 << 31;
/// The bits of a label that index its [`LayerFilter`]. The bits between these and [`PASSIVE`] are
/// free for the caller to use.
pub(crate) const LABEL_INDEX: u32 = (1 << 28) - 1;

/// Layer filters are prefetched this many entries ahead.
const FETCH_AHEAD: usize = 96;

/// Keeps a search from pairing two [`PASSIVE`] entries, or two whose layers and masks do not match.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Filter<'a> {
    /// The layer filters of the active entries and of the passive ones, indexed by label. None if
    /// layers rule out no pair.
    pub layer_filters: Option<[&'a [LayerFilter]; 2]>,
}

impl Filter<'_> {
    #[inline(always)]
    pub fn bits(self, label: u32) -> FilterBits {
        let passive = label & PASSIVE != 0;
        let layer_filter = match self.layer_filters {
            Some(layer_filters) => {
                layer_filters[usize::from(passive)][(label & LABEL_INDEX) as usize]
            }
            None => LayerFilter::ALL,
        };
        FilterBits { layer_filter, passive }
    }
}

/// The filter data of one entry, or the union of that of all the entries below a tree node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FilterBits {
    pub layer_filter: LayerFilter,
    pub passive: bool,
}

impl Default for FilterBits {
    fn default() -> Self {
        Self { layer_filter: LayerFilter::ALL, passive: false }
    }
}

impl FilterBits {
    /// Adds nothing to a union.
    pub const NONE: Self = Self { layer_filter: LayerFilter::NONE, passive: true };

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        self.layer_filter.meets(other.layer_filter) & !(self.passive & other.passive)
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            layer_filter: self.layer_filter.union(other.layer_filter),
            passive: self.passive & other.passive,
        }
    }

    /// A hash of the bits. Sorting by it groups entries by whether they are passive, then by their
    /// layers and then by their masks.
    pub fn sort_key(self) -> u32 {
        let hash = |bits: u32| bits.wrapping_mul(0x9e37_79b1) >> 20;
        let LayerFilter { layers, mask } = self.layer_filter;
        u32::from(self.passive) << 24 | hash(layers.to_bits()) << 12 | hash(mask.to_bits())
    }
}

/// The layers, masks and labels of a table's entries.
#[derive(Debug, Default)]
pub(super) struct FilterColumns([Aligned<u32>; 3]);

impl FilterColumns {
    pub fn reserve(&mut self, len: usize) {
        self.0.iter_mut().for_each(|column| _ = column.room(len + PADDING));
    }

    pub fn fill(&mut self, filter: Filter<'_>, records: &Records) {
        let len = records.len;
        self.reserve(len);
        let [layers, masks, labels] = self.0.each_mut().map(|column| &mut column[..len]);
        if records.kind == RowLayout::Circles {
            labels
                .iter_mut()
                .zip(&*records.rows)
                .for_each(|(label, row)| *label = row[3].to_bits());
        } else {
            labels.copy_from_slice(&records.indices[..len]);
        }
        let Some(layer_filters) = filter.layer_filters else {
            layers.fill(u32::MAX);
            return masks.fill(u32::MAX);
        };
        let mut coming = labels.iter().skip(FETCH_AHEAD);
        for ((layers, mask), &label) in layers.iter_mut().zip(masks).zip(&*labels) {
            if let Some(label) = coming.next() {
                prefetch(
                    layer_filters[usize::from(label & PASSIVE != 0)],
                    (label & LABEL_INDEX) as usize,
                );
            }
            let layer_filter = filter.bits(label).layer_filter;
            (*layers, *mask) = (layer_filter.layers.to_bits(), layer_filter.mask.to_bits());
        }
    }

    #[inline(always)]
    pub fn view(&self, len: usize) -> Filters<'_> {
        let ([a, b, c], len) = (&self.0, len + PADDING);
        Filters([&a[..len], &b[..len], &c[..len]])
    }
}

/// A table's filter columns. Junk follows the last entry, as it does in the bounds.
#[derive(Clone, Copy, Default)]
pub(super) struct Filters<'a>([&'a [u32]; 3]);

impl Filters<'_> {
    #[inline(always)]
    pub fn window(self, start: usize, len: usize) -> Self {
        let ([a, b, c], range) = (self.0, start..start + len);
        Self([&a[range.clone()], &b[range.clone()], &c[range]])
    }

    #[inline(always)]
    pub fn block<S: Simd>(self, simd: S, start: usize) -> FilterBlock<S> {
        let [a, b, c] = self.0;
        FilterBlock([load(simd, a, start), load(simd, b, start), load(simd, c, start)])
    }

    /// One entry in every lane.
    #[inline(always)]
    pub fn splat<S: Simd>(self, simd: S, at: usize) -> FilterBlock<S> {
        let [a, b, c] = self.0;
        let (layers, mask) = (u32x16::splat(simd, a[at]), u32x16::splat(simd, b[at]));
        FilterBlock([layers, mask, u32x16::splat(simd, c[at])])
    }

    #[inline(always)]
    pub fn one(self, at: usize) -> FilterBits {
        let [layers, masks, labels] = self.0;
        let layer_filter = LayerFilter { layers: layers[at].into(), mask: masks[at].into() };
        FilterBits { layer_filter, passive: labels[at] & PASSIVE != 0 }
    }

    /// Moves the pairs that pass the filter to the front, and returns their count.
    #[inline(never)]
    pub fn retain(self, firsts: &mut [u32], seconds: &mut [u32]) -> usize {
        let (filters, seconds) = (self.window(0, self.0[0].len()), &mut seconds[..firsts.len()]);
        let mut kept = 0;
        for at in 0..firsts.len() {
            let (a, b) = (firsts[at], seconds[at]);
            (firsts[kept], seconds[kept]) = (a, b);
            kept += usize::from(filters.one(a as usize).meets(filters.one(b as usize)));
        }
        kept
    }

    pub fn union(self, run: Range<usize>) -> FilterBits {
        let [layers, masks, labels] = self.0.map(|column| &column[run.clone()]);
        let any = |column: &[u32]| column.iter().fold(0, |all, bits| all | bits).into();
        let passive = labels.iter().fold(PASSIVE, |all, label| all & label) != 0;
        FilterBits { layer_filter: LayerFilter { layers: any(layers), mask: any(masks) }, passive }
    }
}

#[derive(Clone, Copy)]
pub(super) struct FilterBlock<S: Simd>([u32x16<S>; 3]);

impl<S: Simd> FilterBlock<S> {
    #[inline(always)]
    pub fn meets(self, Self(other): Self) -> mask32x16<S> {
        let [layers, mask, label] = self.0;
        let shared_bits: i32x16<S> = (label & other[2]).bitcast();
        !((layers & other[1]).min(mask & other[0]).simd_eq(0) | shared_bits.simd_lt(0))
    }
}
