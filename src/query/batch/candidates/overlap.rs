//! Testing one query against all of a packet's candidates with SIMD.
//!
//! The outer bounds reject candidates and the inner bounds accept them. Only those in between need
//! an exact test.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::list::{PacketCandidates, RoundedBox};
use crate::geometry::Aabb;
use crate::ids::BodyHandle;
use crate::simd::{Isa, LANES, dispatch};

/// How many candidates are handled at once: one for each bit of a `u64`.
const RUN: usize = u64::BITS as usize;

/// Takes a candidate's position and whether it is sure to overlap, and says if it is an answer.
type Decide<'a> = dyn Fn(usize, bool) -> bool + 'a;

impl PacketCandidates {
    /// Appends the handles of the candidates that overlap a shape, in order. `decide` is called for
    /// those that the bounds cannot decide, or for all that may overlap if `asks_all`.
    #[inline]
    pub fn overlapping(
        &self,
        isa: Isa,
        shape: RoundedBox,
        asks_all: bool,
        found: &mut Vec<BodyHandle>,
        decide: &Decide,
    ) {
        let len = self.ids.len();
        let blocks = len.div_ceil(LANES);
        dispatch!(isa, simd => {
            let column = |at: usize| &self.columns[at].as_chunks::<LANES>().0[..blocks];
            let (min_x, min_y, max_x, max_y) = (column(0), column(1), column(2), column(3));
            let (outer, inner) = (column(4), column(5));
            let Aabb { min, max } = shape.core;
            let (left, top) = (f32x16::splat(simd, min.x), f32x16::splat(simd, min.y));
            for first in (0..len).step_by(RUN) {
                let (mut near, mut sure) = (0, 0);
                for block in (first / LANES..blocks.min((first + RUN) / LANES)).rev() {
                    let after_x = f32x16::load_array_ref(simd, &min_x[block]) - max.x;
                    let after_y = f32x16::load_array_ref(simd, &min_y[block]) - max.y;
                    let dx =
                        after_x.max(left - f32x16::load_array_ref(simd, &max_x[block])).max(0.0);
                    let dy =
                        after_y.max(top - f32x16::load_array_ref(simd, &max_y[block])).max(0.0);
                    let outer = f32x16::load_array_ref(simd, &outer[block]) + shape.outer;
                    let inner = f32x16::load_array_ref(simd, &inner[block]) + shape.inner;
                    let squared = dx * dx + dy * dy;
                    near = near << LANES | squared.simd_le(outer * outer).to_bitmask();
                    sure = sure << LANES | squared.simd_lt(inner * inner.abs()).to_bitmask();
                }
                near &= u64::MAX >> (first + RUN).saturating_sub(len);
                let open = if asks_all { near } else { near & !sure };
                if open != 0 {
                    near &= !refused(first, open, sure, decide);
                }
                let handles = &self.handles[first..len];
                found.extend((0..near.count_ones()).map(#[inline(always)] |_| {
                    let handle = handles[near.trailing_zeros() as usize];
                    near &= near - 1;
                    handle
                }));
            }
        });
    }
}

/// A bit for each undecided (`open`) candidate of a run that `decide` rejects.
#[cold]
#[inline(never)]
fn refused(first: usize, mut open: u64, sure: u64, decide: &Decide) -> u64 {
    let mut refused = 0;
    while open != 0 {
        let at = open.trailing_zeros();
        refused |= u64::from(!decide(first + at as usize, sure >> at & 1 == 1)) << at;
        open &= open - 1;
    }
    refused
}
