//! Stream traversal: many nearest-first walks that advance together, a step each in every round.
//!
//! A single walk waits for each node before it knows the next, and mispredicts a branch at most of
//! them. Here a step has no branch, and neighboring steps belong to different walks, so the
//! processor overlaps their work and their cache misses.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::Tree;
use super::gather::pack;
use super::node::{BRANCH, WIDTH};
use super::search::{Probe, RANK_SLACK, boxes_of};
use crate::scratch::room_of;
use crate::simd::{Isa, dispatch};
use crate::world::layers::Layers;

/// The most walks that advance together.
pub(in crate::world) const WALKS: usize = 64;
/// It makes a stack an odd number of cache lines long, so that the stacks do not evict each other.
const STACK_LEN: usize = 13 * WIDTH;

/// A body that a walk has reached.
#[derive(Clone, Copy, Default)]
pub(in crate::world) struct Reached {
    pub walk: usize,
    pub row: u32,
}

/// Takes bodies that walks have reached, and may lower the limits of those walks.
pub(in crate::world) type VisitReached<'a> = dyn FnMut(&[Reached], &mut [f32]) + 'a;

/// The nodes and bodies that one walk has yet to visit. They follow a vector of infinite ranks,
/// so that the top of the stack can always be read as a whole vector.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Stack {
    ranks: [f32; STACK_LEN],
    ids: [u32; STACK_LEN],
}

impl Stack {
    const EMPTY: Self = Self { ranks: [f32::INFINITY; STACK_LEN], ids: [0; STACK_LEN] };
    /// With more items than this, a node's children may not fit.
    const MOST_BEFORE_PUSH: usize = STACK_LEN - 2 * WIDTH;

    /// Takes the least of the top eight out of a stack of `len` items, and returns its rank and id.
    /// Of equals it takes the newest, which keeps the stack short.
    #[inline(always)]
    fn take_nearest<S: Simd>(&mut self, simd: S, len: usize) -> (f32, u32) {
        let (ranks, ids) = (&mut self.ranks[len..len + WIDTH], &mut self.ids[len..len + WIDTH]);
        let top = f32x8::from_slice(simd, ranks);
        let rank = top.reduce_min();
        let lane = (top.simd_eq(rank).to_bitmask() | 1).ilog2() as usize % WIDTH;
        let id = ids[lane];
        (ranks[lane], ids[lane]) = (ranks[WIDTH - 1], ids[WIDTH - 1]);
        (rank, id)
    }
}

/// The memory for walks.
#[derive(Default)]
pub(in crate::world) struct Stream {
    stacks: Vec<Stack>,
}

/// The greatest rank that is still of interest. It is finite, unlike those under a stack.
#[inline(always)]
fn greatest_rank(limit: f32) -> f32 {
    let rank = limit * RANK_SLACK;
    if rank < f32::MAX { rank } else { f32::MAX }
}

impl Stream {
    /// Does what [`Tree::visit_ranked`] does, for up to [`WALKS`] probes with a limit each.
    pub fn walk(
        &mut self,
        isa: Isa,
        tree: &Tree,
        (probes, limits): (&[impl Probe], &mut [f32]),
        mask: Layers,
        visit: &mut VisitReached,
    ) {
        let stacks = room_of(&mut self.stacks, WALKS, Stack::EMPTY);
        let mut lens = [0; WALKS];
        let (mut active, mut walking): ([usize; WALKS], _) =
            (std::array::from_fn(|walk| walk), probes.len());
        // The walks that open a node in this round, and the ones that test a body.
        let (mut nodes, mut opening) = (active.map(|walk| (walk, tree.root)), walking);
        let mut bodies = [Reached::default(); WALKS];
        dispatch!(isa, simd => while walking > 0 {
            for &(walk, node) in &nodes[..opening] {
                let (walk, probe) = (walk % WALKS, probes[walk]);
                let (stack, len) = (&mut stacks[walk], lens[walk]);
                if len > Stack::MOST_BEFORE_PUSH {
                    walk_alone(isa, (tree, node), (walk, probe, limits), mask, visit);
                    continue;
                }
                let node = &tree.nodes[node as usize];
                let (ranks, reached) = probe.rank(simd, boxes_of(simd, node));
                let found = reached
                    & ranks.simd_le(greatest_rank(limits[walk]))
                    & node.on_layers(simd, mask);
                ranks.compress(found).store_slice(&mut stack.ranks[WIDTH + len..][..WIDTH]);
                let ids = u32x8::load_array_ref(simd, &node.ids);
                lens[walk] = len + pack(ids, found, &mut stack.ids[WIDTH + len..]);
            }

            let (mut testing, mut going_on) = (0, 0);
            opening = 0;
            for turn in 0..walking {
                let walk = active[turn] % WALKS;
                let (rank, id) = stacks[walk].take_nearest(simd, lens[walk]);
                // If the nearest of the top eight is too far, all eight are.
                let is_wanted = rank <= greatest_rank(limits[walk]);
                lens[walk] = lens[walk].saturating_sub(if is_wanted { 1 } else { WIDTH });
                nodes[opening % WALKS] = (walk, id & !BRANCH);
                opening += usize::from(is_wanted & (id & BRANCH != 0));
                bodies[testing % WALKS] = Reached { walk, row: id };
                testing += usize::from(is_wanted & (id & BRANCH == 0));
                active[going_on % WALKS] = walk;
                going_on += usize::from(is_wanted | (lens[walk] > 0));
            }
            walking = going_on;
            for &(_, node) in &nodes[..opening] {
                tree.prefetch(node);
            }
            if testing > 0 {
                visit(&bodies[..testing], limits);
            }
        });
    }
}

/// Finishes a subtree for a walk whose stack is full.
#[cold]
#[inline(never)]
fn walk_alone(
    isa: Isa,
    (tree, top): (&Tree, u32),
    (walk, probe, limits): (usize, impl Probe, &mut [f32]),
    mask: Layers,
    visit: &mut VisitReached,
) {
    tree.visit_ranked_below(isa, top, probe, mask, limits[walk], &mut |row| {
        visit(&[Reached { walk, row }], limits);
        limits[walk]
    });
}
