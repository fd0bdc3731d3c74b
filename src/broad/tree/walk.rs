//! Dual-tree traversal: descending one tree against another, or against itself.
//!
//! One test of two nodes rules out all the pairs below them. Of two inner nodes, the larger is
//! opened. Twigs and leaves are opened by vectors, with no branch for each test: most of a walk's
//! time would otherwise go to mispredictions.

use std::mem::take;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::node::{FlatNode, FlatTree};
use crate::broad::filter::Filters;
use crate::broad::hits::{HitBuffer, Hits, Outlet, SearchStop, Which};
use crate::broad::table::{EdgeBlock, EdgeColumns};
use crate::geometry::Aabb;
use crate::profile::zone;
use crate::simd::{LANES, bits, dispatch, lanes_below, set_lanes};

/// Pairs of nodes differ widely in cost, so each task gets many.
const NODE_PAIRS_PER_TASK: usize = 128;
/// A box is tested against this many others at once, one for each bit of a `u32`.
const SPAN: usize = 2 * LANES;
/// The overlaps of this many tests are collected before they are turned into pairs.
const MOST_PENDING: usize = 256;
/// Enough for any usual depth, so that warm frames allocate nothing.
const USUAL_STACK: usize = 512;

#[derive(Debug, Default)]
pub(super) struct TreeWalker {
    stack: Vec<[FlatNode; 2]>,
    leaf_pairs: Vec<Overlaps>,
    buffer: HitBuffer,
}

/// Opens the top of the trees until there are enough pairs of nodes to share out.
/// They stay in the order in which a single walk would reach them.
pub(super) fn split(
    trees: [&FlatTree; 2],
    same_set: bool,
    tasks: usize,
    frontier: &mut Vec<[FlatNode; 2]>,
) {
    frontier.clear();
    frontier.push(trees.map(FlatTree::root));
    let are_twigs = |[a, b]: &[FlatNode; 2]| a.is_twig && b.is_twig;
    while tasks > 1
        && frontier.len() < tasks * NODE_PAIRS_PER_TASK
        && !frontier.iter().all(are_twigs)
    {
        for pair in take(frontier) {
            let first = frontier.len();
            if are_twigs(&pair) {
                frontier.push(pair);
            } else {
                open(trees, same_set, pair, frontier);
                frontier[first..].reverse();
            }
        }
    }
}

/// Pushes the overlapping pairs one level below a pair of nodes that are not both twigs.
#[inline(always)]
fn open(
    trees: [&FlatTree; 2],
    same_set: bool,
    [a, b]: [FlatNode; 2],
    pairs: &mut Vec<[FlatNode; 2]>,
) {
    let half_perimeter = |child: FlatNode| child.bounds.size().x + child.bounds.size().y;
    if same_set && a.is(&b) {
        let children = trees[0].children(&a);
        for (index, child) in children.iter().enumerate() {
            for other in &children[index..] {
                if other.meets(child) {
                    pairs.push([*child, *other]);
                }
            }
        }
    } else if b.is_twig || (!a.is_twig && half_perimeter(a) > half_perimeter(b)) {
        for child in trees[0].children(&a) {
            if child.meets(&b) {
                pairs.push([*child, b]);
            }
        }
    } else {
        for child in trees[1].children(&b) {
            if child.meets(&a) {
                pairs.push([a, *child]);
            }
        }
    }
}

impl TreeWalker {
    pub fn walk(
        &mut self,
        outlet: &Outlet<'_>,
        trees: [&FlatTree; 2],
        pairs: &[[FlatNode; 2]],
    ) -> Result<(), SearchStop> {
        zone!("walk");
        let stack = &mut self.stack;
        stack.clear();
        stack.reserve(USUAL_STACK);
        self.leaf_pairs.clear();
        self.leaf_pairs.reserve(USUAL_STACK);
        stack.extend(pairs.iter().rev());
        dispatch!(scalar outlet.isa, simd => {
            let tables = [&trees[0].table.records, &trees[1].table.records];
            let edges = [trees[0].table.edges(), trees[1].table.edges()];
            let leaf_edges = [trees[0].leaf_edges(), trees[1].leaf_edges()];
            let filters =
                outlet.filter.map(|_| [trees[0].table.filters(), trees[1].table.filters()]);
            let mut hits = Hits::new(&mut self.buffer, outlet, tables);
            let (mut pending, mut len) = ([Overlaps::default(); MOST_PENDING], 0);
            let leaf_pairs = &mut self.leaf_pairs;
            while let Some([a, b]) = stack.pop() {
                if !(a.is_twig && b.is_twig) {
                    open(trees, outlet.same_set, [a, b], stack);
                    continue;
                }
                leaf_pairs.clear();
                for span in spans([&a, &b], outlet.same_set) {
                    span.test(simd, leaf_edges, Diagonal::Kept, #[inline(always)] |found| leaf_pairs.push(found));
                }
                for found in leaf_pairs.iter() {
                    let a = &trees[0].leaves[found.one as usize];
                    for lane in set_lanes(found.lanes) {
                        let b = &trees[1].leaves[found.first_other as usize + lane];
                        if filters.is_some() && !a.may_pair_with(b) {
                            continue;
                        }
                        for span in spans([a, b], outlet.same_set) {
                            span.test(simd, edges, Diagonal::Skipped, #[inline(always)] |found| {
                                pending[len % MOST_PENDING] = found;
                                len += usize::from(found.lanes != 0);
                            });
                            if len >= MOST_PENDING - SPAN {
                                push(simd, &mut hits, filters, &pending[..take(&mut len)])?;
                            }
                        }
                    }
                }
            }
            push(simd, &mut hits, filters, &pending[..len])?;
            hits.flush()
        })
    }
}

/// Which of a span of boxes one box overlaps.
#[derive(Clone, Copy, Debug, Default)]
struct Overlaps {
    one: u32,
    first_other: u32,
    lanes: u32,
}

/// Up to [`SPAN`] children of each of two nodes.
struct SpanPair {
    children: [Range<usize>; 2],
    /// The bounds of the second node.
    target: Aabb,
    /// Whether these are the same children, so that none meets those before it.
    is_same: bool,
}

/// Whether a child is paired with itself, as a leaf is and a body is not.
#[derive(Clone, Copy, PartialEq)]
enum Diagonal {
    Kept,
    Skipped,
}

#[inline(always)]
fn spans([a, b]: [&FlatNode; 2], same_set: bool) -> impl Iterator<Item = SpanPair> {
    let (is_same, target, ones, others) = (same_set & a.is(b), b.bounds, a.range(), b.range());
    let (mut one, mut other) = (ones.start, others.start);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let children = [one..ones.end.min(one + SPAN), other..others.end.min(other + SPAN)];
            let span = (one < ones.end).then_some(SpanPair {
                children,
                target,
                is_same: is_same & (one == other),
            });
            other += SPAN;
            if other >= others.end {
                one += SPAN;
                other = if is_same { one } else { others.start };
            }
            span
        },
    )
}

impl SpanPair {
    /// Only the children of the first node that reach into the second are tested against its own.
    #[inline(always)]
    fn test<S: Simd>(
        &self,
        simd: S,
        edges: [EdgeColumns<'_>; 2],
        diagonal: Diagonal,
        mut found: impl FnMut(Overlaps),
    ) {
        let [ones, others] = &self.children;
        let live = |run: &Range<usize>| ((1u64 << run.len()) - 1) as u32;
        let (first, second) =
            (edges[0].window(ones.start, SPAN), edges[1].window(others.start, SPAN));
        let blocks = [first.block(simd, 0), first.block(simd, LANES)];
        let reaching = overlapping(simd, self.target, blocks) & live(ones);
        let blocks = [second.block(simd, 0), second.block(simd, LANES)];
        let (any_order, live) = (if self.is_same { 0 } else { u32::MAX }, live(others));
        let partners = if diagonal == Diagonal::Kept { u32::MAX } else { u32::MAX << 1 };
        for at in set_lanes(reaching) {
            let lanes =
                overlapping(simd, first.one(at), blocks) & live & (any_order | partners << at);
            found(Overlaps {
                one: (ones.start + at) as u32,
                first_other: others.start as u32,
                lanes,
            });
        }
    }
}

#[inline(always)]
fn overlapping<S: Simd>(simd: S, bounds: Aabb, [low, high]: [EdgeBlock<S>; 2]) -> u32 {
    let bounds = EdgeBlock::splat(simd, bounds);
    bits(bounds.overlaps(low)) | bits(bounds.overlaps(high)) << LANES
}

/// Turns overlaps of bodies into candidates, except those that the filters reject.
#[inline(always)]
fn push<S: Simd>(
    simd: S,
    hits: &mut Hits<'_>,
    filters: Option<[Filters<'_>; 2]>,
    pending: &[Overlaps],
) -> Result<(), SearchStop> {
    for &Overlaps { one, first_other, mut lanes } in pending {
        let (one, start) = (one as usize, first_other as usize);
        if let Some([own, others]) = filters {
            let own = own.splat(simd, one);
            lanes &= bits(own.meets(others.block(simd, start)))
                | bits(own.meets(others.block(simd, start + LANES))) << LANES;
        }
        // A body's partners are near each other on the curve, so one block mostly holds them all.
        while lanes != 0 {
            let skipped = lanes.trailing_zeros();
            let block = lanes >> skipped & lanes_below(LANES);
            hits.push_partners(simd, (Which::First, one), block, start + skipped as usize)?;
            lanes ^= block << skipped;
        }
    }
    Ok(())
}
