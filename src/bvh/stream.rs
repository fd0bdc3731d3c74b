//! Stream traversal: many nearest-first BVH traversals (walks) are interleaved, and each takes one
//! step per round.
//!
//! A single walk must wait for each node to load before it knows the next, and mispredicts a branch
//! at most nodes. Here a step is branchless and consecutive steps belong to different walks, so the
//! processor overlaps their work and their cache misses.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::node::{BRANCH, WIDTH};
use super::search::{Probe, RANK_TOLERANCE, boxes_of};
use super::tree::Bvh;
use crate::broad::layers::Layers;
use crate::scratch::room_of;
use crate::simd::compress;
use crate::simd::pack;
use crate::simd::{Isa, dispatch};

/// The most walks that advance together.
pub(crate) const WALKS: usize = 64;
/// Chosen to make a stack an odd number of cache lines long, so that the stacks do not evict each
/// other from the cache.
const STACK_LEN: usize = 13 * WIDTH;

/// All the bits of a rank but its sign and the lowest three.
const RANK_BITS: u32 = 0x7fff_fff8;

/// Takes the position of a walk and the row of a body that it has reached, and returns the walk's
/// limit from then on.
type VisitReached<'a> = dyn FnMut(usize, u32) -> f32 + 'a;

/// The nodes and bodies that one walk has yet to visit. The bottom eight entries are sentinels of
/// infinite rank, so that the top eight can always be loaded as one vector.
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
        // Non-negative floats order as their bits do. The lowest three bits are replaced by the
        // lane, which rounds the rank down, so it is still a lower bound.
        let lanes = u32x8::load_array(simd, [7, 6, 5, 4, 3, 2, 1, 0]);
        let key = (f32x8::from_slice(simd, ranks).to_bits() & RANK_BITS | lanes).reduce_min();
        let (rank, lane) = (f32::from_bits(key & RANK_BITS), !key as usize % WIDTH);
        let id = ids[lane];
        (ranks[lane], ids[lane]) = (ranks[WIDTH - 1], ids[WIDTH - 1]);
        (rank, id)
    }
}

/// The memory for walks.
#[derive(Default)]
pub(crate) struct Stream {
    stacks: Vec<Stack>,
}

/// The greatest rank that is still of interest. It is finite, so a sentinel never passes.
#[inline(always)]
fn greatest_rank(limit: f32) -> f32 {
    let rank = limit * RANK_TOLERANCE;
    if rank < f32::MAX { rank } else { f32::MAX }
}

impl Stream {
    /// Does what [`Bvh::visit_ranked`] does, for up to [`WALKS`] probes with a limit each.
    /// `prefetch` is given each row a little before it is visited.
    pub fn walk(
        &mut self,
        isa: Isa,
        tree: &Bvh,
        (probes, limits): (&[impl Probe], &mut [f32; WALKS]),
        mask: Layers,
        prefetch: impl Fn(u32),
        visit: &mut VisitReached,
    ) {
        let stacks = room_of(&mut self.stacks, WALKS, Stack::EMPTY);
        dispatch!(isa, simd => {
            let (stacks, mut lens) = (&mut stacks[..WALKS], [0; WALKS]);
            let mut active: [u32; WALKS] = std::array::from_fn(|walk| walk as u32);
            let (mut walking, mut taken) = (probes.len(), [(0.0, 0); WALKS]);
            // The walks that open a node in this round, and the ones that test a body.
            let (mut nodes, mut opening) = (active.map(|walk| (walk, tree.root)), walking);
            let (mut bodies, mut testing) = ([(0, 0); WALKS], 0);
            while walking > 0 {
                for &(walk, node) in &nodes[..opening] {
                    let walk = walk as usize % WALKS;
                    let (stack, len, probe) = (&mut stacks[walk], lens[walk], probes[walk]);
                    if len > Stack::MOST_BEFORE_PUSH {
                        let limit = &mut limits[walk];
                        walk_alone(isa, (tree, node), (walk, probe, limit), mask, visit);
                        continue;
                    }
                    let node = &tree.nodes[node as usize];
                    let (ranks, reached) = probe.rank(simd, boxes_of(simd, node));
                    let found = reached
                        & ranks.simd_le(greatest_rank(limits[walk]))
                        & node.on_layers(simd, mask);
                    let ranks: f32x8<_> = compress::narrow(ranks.bitcast(), found.to_bitmask() as u8).bitcast();
                    let ids = u32x8::load_array_ref(simd, &node.ids);
                    lens[walk] = len + pack(ids, found, &mut stack.ids[WIDTH + len..]);
                    ranks.store_slice(&mut stack.ranks[WIDTH + len..][..WIDTH]);
                }
                for &(walk, row) in &bodies[..testing] {
                    limits[walk as usize % WALKS] = visit(walk as usize, row);
                }

                let mut going_on = 0;
                (opening, testing) = (0, 0);
                for (taken, &walk) in taken.iter_mut().zip(&active[..walking]) {
                    let walk = walk as usize % WALKS;
                    *taken = stacks[walk].take_nearest(simd, lens[walk]);
                }
                for turn in 0..walking {
                    let walk = active[turn % WALKS] as usize % WALKS;
                    let (rank, id) = taken[turn % WALKS];
                    // If the nearest of the top eight is too far, all eight are.
                    let is_wanted = rank <= greatest_rank(limits[walk]);
                    let len = lens[walk].saturating_sub(select_unpredictable(is_wanted, 1, WIDTH));
                    lens[walk] = len;
                    nodes[opening % WALKS] = (walk as u32, id & !BRANCH);
                    opening += usize::from(is_wanted & (id & BRANCH != 0));
                    bodies[testing % WALKS] = (walk as u32, id);
                    testing += usize::from(is_wanted & (id & BRANCH == 0));
                    active[going_on % WALKS] = walk as u32;
                    going_on += usize::from(is_wanted | (len > 0));
                }
                walking = going_on;
                for &(_, node) in &nodes[..opening] {
                    tree.prefetch(node);
                }
                for &(_, row) in &bodies[..testing] {
                    prefetch(row);
                }
            }
        });
    }
}

/// Finishes a subtree for a walk whose stack is full.
#[cold]
#[inline(never)]
fn walk_alone(
    isa: Isa,
    (tree, top): (&Bvh, u32),
    (walk, probe, limit): (usize, impl Probe, &mut f32),
    mask: Layers,
    visit: &mut VisitReached,
) {
    tree.visit_ranked_below(isa, top, probe, mask, *limit, &mut |row| {
        *limit = visit(walk, row);
        *limit
    });
}
