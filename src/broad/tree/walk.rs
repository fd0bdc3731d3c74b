//! Dual-tree traversal: descending one tree against another, or against itself.
//!
//! One test of two nodes rules out all the pairs below them. Of two inner nodes, the larger is
//! opened.

use fearless_simd::prelude::*;

use super::node::{FlatNode, FlatTree};
use crate::broad::filter::Filters;
use crate::broad::hits::{HitBuffer, Hits, Outlet, SearchStop, Which};
use crate::broad::table::{EdgeBlock, EdgeColumns};
use crate::profile::zone;
use crate::simd::{LANES, bits, dispatch, lanes_below, set_lanes};

/// Pairs of nodes differ widely in cost, so each task gets many.
const NODE_PAIRS_PER_TASK: usize = 256;
/// Enough for any usual depth, so that warm frames allocate nothing.
const USUAL_STACK: usize = 512;

#[derive(Debug, Default)]
pub(super) struct TreeWalker {
    stack: Vec<[FlatNode; 2]>,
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
    let are_leaves = |[a, b]: &[FlatNode; 2]| a.is_leaf && b.is_leaf;
    while tasks > 1
        && frontier.len() < tasks * NODE_PAIRS_PER_TASK
        && !frontier.iter().all(are_leaves)
    {
        for pair in std::mem::take(frontier) {
            let first = frontier.len();
            if are_leaves(&pair) {
                frontier.push(pair);
            } else {
                open(trees, same_set, pair, frontier);
                frontier[first..].reverse();
            }
        }
    }
}

/// Pushes the overlapping pairs one level below a pair of nodes that are not both leaves.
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
    } else if b.is_leaf || (!a.is_leaf && half_perimeter(a) > half_perimeter(b)) {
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
        stack.extend(pairs.iter().rev());
        dispatch!(outlet.isa, simd => {
            let tables = [&trees[0].table.records, &trees[1].table.records];
            let edges = [trees[0].table.edges(), trees[1].table.edges()];
            let filters =
                outlet.filter.map(|_| [trees[0].table.filters(), trees[1].table.filters()]);
            let mut hits = Hits::new(&mut self.buffer, outlet, tables);
            while let Some([a, b]) = stack.pop() {
                if !(a.is_leaf && b.is_leaf) {
                    open(trees, outlet.same_set, [a, b], stack);
                } else if outlet.same_set && a.is(&b) {
                    within_leaf(simd, &mut hits, (edges[0], filters), &a)?;
                } else {
                    between_leaves(simd, &mut hits, (edges, filters), [&a, &b])?;
                }
            }
            hits.flush()
        })
    }
}

#[inline(always)]
fn within_leaf<S: Simd>(
    simd: S,
    hits: &mut Hits<'_>,
    (edges, filters): (EdgeColumns<'_>, Option<[Filters<'_>; 2]>),
    leaf: &FlatNode,
) -> Result<(), SearchStop> {
    let run = leaf.range();
    for one in run.clone() {
        let bounds = EdgeBlock::splat(simd, edges.one(one));
        hits.test_run(simd, (Which::First, one), bounds, (edges, filters), one + 1..run.end)?;
    }
    Ok(())
}

/// Only the bodies of `a` that reach into `b`'s bounds are tested against its bodies.
#[inline(always)]
fn between_leaves<S: Simd>(
    simd: S,
    hits: &mut Hits<'_>,
    ([first, second], filters): ([EdgeColumns<'_>; 2], Option<[Filters<'_>; 2]>),
    [a, b]: [&FlatNode; 2],
) -> Result<(), SearchStop> {
    let (run, target) = (a.range(), EdgeBlock::splat(simd, b.bounds));
    for start in run.clone().step_by(LANES) {
        let reaching =
            bits(first.block(simd, start).overlaps(target)) & lanes_below(run.end - start);
        for lane in set_lanes(reaching) {
            let bounds = EdgeBlock::splat(simd, first.one(start + lane));
            hits.test_run(
                simd,
                (Which::First, start + lane),
                bounds,
                (second, filters),
                b.range(),
            )?;
        }
    }
    Ok(())
}
