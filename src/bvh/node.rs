//! A BVH node, and the SIMD tests on its eight children. The children are stored as a structure of
//! arrays, one in each lane.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use crate::broad::layers::{LayerFilter, Layers};
use crate::geometry::{Aabb, Vec2};
use crate::simd::prefetch;

pub(crate) const WIDTH: usize = 8;
/// Set in an id that names a node rather than a body.
pub(super) const BRANCH: u32 = 1 << 31;

/// The location of an entry: a node, and one of its eight lanes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NodeLane {
    pub node: u32,
    pub lane: u8,
}

/// A body, or a whole subtree, as the tree sees it. It never straddles two cache lines.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(crate) struct BvhEntry {
    pub bounds: Aabb,
    pub layer_filter: LayerFilter,
    pub id: u32,
}

impl BvhEntry {
    /// Matches no search, and adds nothing to a union.
    pub const VACANT: Self = Self {
        bounds: Aabb {
            min: Vec2::new(f32::INFINITY, f32::INFINITY),
            max: Vec2::new(f32::NEG_INFINITY, f32::NEG_INFINITY),
        },
        layer_filter: LayerFilter::NONE,
        id: u32::MAX,
    };

    /// This entry, widened to stand for `other` too.
    #[inline]
    pub fn including(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            layer_filter: self.layer_filter.union(other.layer_filter),
            id: self.id,
        }
    }

    /// The box's width plus its height: the 2D analog of surface area as a BVH cost. It is above
    /// zero even for a point or a vacant entry.
    #[inline]
    pub(super) fn half_perimeter(self) -> f32 {
        let size = self.bounds.size();
        (size.x + size.y).max(f32::MIN_POSITIVE)
    }

    /// The node that this entry stands for, unless it is a body or vacant.
    #[inline]
    pub(super) fn branch(self) -> Option<u32> {
        (self.id & BRANCH != 0 && !self.is_vacant()).then_some(self.id & !BRANCH)
    }

    #[inline]
    pub(super) fn is_vacant(self) -> bool {
        self.id == Self::VACANT.id
    }
}

/// Eight children, each a body, a node or vacant. The fields are ordered so that a query reads only
/// the first three cache lines.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct BvhNode {
    pub min_x: [f32; WIDTH],
    pub min_y: [f32; WIDTH],
    pub max_x: [f32; WIDTH],
    pub max_y: [f32; WIDTH],
    pub ids: [u32; WIDTH],
    layers: [u32; WIDTH],
    masks: [u32; WIDTH],
    /// None for the root.
    pub(super) parent: Option<NodeLane>,
    /// The [half perimeter](BvhEntry::half_perimeter) of its box when it was built.
    pub(super) built_half_perimeter: f32,
}

impl BvhNode {
    pub const EMPTY: Self = Self {
        min_x: [BvhEntry::VACANT.bounds.min.x; WIDTH],
        min_y: [BvhEntry::VACANT.bounds.min.y; WIDTH],
        max_x: [BvhEntry::VACANT.bounds.max.x; WIDTH],
        max_y: [BvhEntry::VACANT.bounds.max.y; WIDTH],
        ids: [BvhEntry::VACANT.id; WIDTH],
        layers: [0; WIDTH],
        masks: [0; WIDTH],
        parent: None,
        built_half_perimeter: f32::MIN_POSITIVE,
    };

    #[inline(always)]
    pub fn prefetch_whole(&self) {
        prefetch(&self.min_x, 0);
        prefetch(&self.max_x, 0);
        prefetch(&self.ids, 0);
        prefetch(&self.masks, 0);
    }

    /// Whether no lane holds a node.
    #[inline]
    pub fn is_leaf(&self) -> bool {
        // Adding one turns the id of a vacant lane into zero.
        self.ids.iter().fold(0, |all, id| all | id.wrapping_add(1)) & BRANCH == 0
    }

    #[inline]
    pub fn get(&self, lane: usize) -> BvhEntry {
        BvhEntry {
            bounds: Aabb::new(
                [self.min_x[lane], self.min_y[lane]],
                [self.max_x[lane], self.max_y[lane]],
            ),
            layer_filter: LayerFilter {
                layers: self.layers[lane].into(),
                mask: self.masks[lane].into(),
            },
            id: self.ids[lane],
        }
    }

    #[inline]
    pub fn set(&mut self, lane: usize, entry: BvhEntry) {
        self.min_x[lane] = entry.bounds.min.x;
        self.min_y[lane] = entry.bounds.min.y;
        self.max_x[lane] = entry.bounds.max.x;
        self.max_y[lane] = entry.bounds.max.y;
        self.layers[lane] = entry.layer_filter.layers.to_bits();
        self.masks[lane] = entry.layer_filter.mask.to_bits();
        self.ids[lane] = entry.id;
    }

    /// The lanes whose boxes overlap the probe's, and whose layer filters allow the pair.
    #[inline(always)]
    pub fn pairing<S: Simd>(&self, simd: S, probe: &BvhEntry) -> mask32x8<S> {
        let area = probe.bounds;
        self.meeting(simd, probe.layer_filter)
            & f32x8::load_array_ref(simd, &self.min_x).simd_lt(area.max.x)
            & f32x8::load_array_ref(simd, &self.min_y).simd_lt(area.max.y)
            & f32x8::load_array_ref(simd, &self.max_x).simd_gt(area.min.x)
            & f32x8::load_array_ref(simd, &self.max_y).simd_gt(area.min.y)
    }

    /// The lanes with something on a layer in `mask`. Vacant lanes never are.
    #[inline(always)]
    pub fn on_layers<S: Simd>(&self, simd: S, mask: Layers) -> mask32x8<S> {
        !(u32x8::load_array_ref(simd, &self.layers) & mask.to_bits()).simd_eq(0)
    }

    /// The lanes whose layer filters allow a pair with `layer_filter`.
    #[inline(always)]
    pub fn meeting<S: Simd>(&self, simd: S, layer_filter: LayerFilter) -> mask32x8<S> {
        let wanted = u32x8::load_array_ref(simd, &self.masks) & layer_filter.layers.to_bits();
        self.on_layers(simd, layer_filter.mask) & !wanted.simd_eq(0)
    }
}

/// The positions of the set bits of a node's lane mask.
#[inline(always)]
pub(crate) fn lanes_in(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % WIDTH);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
