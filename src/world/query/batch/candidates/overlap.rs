//! Testing one query for overlap with all the candidates.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::{Candidates, RoundedBox};
use crate::geometry::Aabb;
use crate::scratch::room;
use crate::simd::{Isa, LANES, bits, compress_into, dispatch, lanes_below, set_lanes};

/// Takes a candidate's position and whether it is sure to overlap, and says if it is an answer.
type Decide<'a> = dyn Fn(usize, bool) -> bool + 'a;

impl Candidates {
    /// The positions of the candidates that overlap a shape, in order, written to `found`. `decide`
    /// is asked about the doubtful ones, or about all if `asks_all`.
    #[inline]
    pub fn overlapping<'a>(
        &self,
        isa: Isa,
        shape: RoundedBox,
        asks_all: bool,
        found: &'a mut Vec<u32>,
        decide: &Decide,
    ) -> &'a [u32] {
        let (len, found) = (self.ids.len(), room(found, self.capacity() + LANES));
        let blocks = len.div_ceil(LANES);
        let count = dispatch!(isa, simd => {
            let column = |at: usize| &self.columns[at].as_chunks::<LANES>().0[..blocks];
            let (min_x, min_y, max_x, max_y) = (column(0), column(1), column(2), column(3));
            let (outer, inner) = (column(4), column(5));
            let (Aabb { min, max }, mut count) = (shape.core, 0);
            let (left, top) = (f32x16::splat(simd, min.x), f32x16::splat(simd, min.y));
            for block in 0..blocks {
                let after_x = f32x16::load_array_ref(simd, &min_x[block]) - max.x;
                let after_y = f32x16::load_array_ref(simd, &min_y[block]) - max.y;
                let dx = after_x.max(left - f32x16::load_array_ref(simd, &max_x[block])).max(0.0);
                let dy = after_y.max(top - f32x16::load_array_ref(simd, &max_y[block])).max(0.0);
                let outer = f32x16::load_array_ref(simd, &outer[block]) + shape.outer;
                let inner = f32x16::load_array_ref(simd, &inner[block]) + shape.inner;
                let (squared, first) = (dx * dx + dy * dy, block * LANES);
                let mut lanes = bits(squared.simd_le(outer * outer)) & lanes_below(len - first);
                let sure = bits(squared.simd_lt(inner * inner.abs()));
                let open = if asks_all { lanes } else { lanes & !sure };
                if open != 0 {
                    lanes &= !refused(first, open, sure, decide);
                }
                compress_into(simd, lanes, first, &mut found[count..]);
                count += lanes.count_ones() as usize;
            }
            count
        });
        &found[..count]
    }
}

/// Those of the `open` lanes of a block that `decide` refuses.
#[cold]
#[inline(never)]
fn refused(first: usize, open: u32, sure: u32, decide: &Decide) -> u32 {
    let is_refused = |lane: usize| !decide(first + lane, sure >> lane & 1 == 1);
    set_lanes(open).fold(0, |refused, lane| refused | u32::from(is_refused(lane)) << lane)
}
