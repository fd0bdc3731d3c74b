//! Morton (Z-order) and Hilbert space-filling curves, whose keys keep nearby cells close in order.

mod keys;
mod order;

pub(super) use keys::{Centers, Keyer};
pub(crate) use order::{SpatialOrder, unsorted};

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Curve {
    /// Visits the four quarters of each square in a Z, so every quadtree node is one run of keys.
    Morton,
    /// Never jumps, so any run of keys is compact.
    #[default]
    Hilbert,
}

impl Curve {
    /// The keys of cells whose coordinates have `levels` bits, at most 16.
    #[inline(always)]
    pub(crate) fn keys<S: Simd>(
        self,
        mut x: u32x16<S>,
        mut y: u32x16<S>,
        levels: u32,
    ) -> u32x16<S> {
        if self == Self::Morton {
            return spread(x) | spread(y) << 1;
        }
        // From the top level down, rotate or reflect the lower bits into their quadrant's frame.
        for level in (1..levels).rev() {
            let below = (1 << level) - 1;
            let is_lower = (y & (1 << level)).simd_eq(0);
            let is_right = (x & (1 << level)).simd_ne(0);
            let difference = (x ^ y) & below;
            let change = is_right.select(difference ^ below, difference);
            (x, y) = (is_lower.select(x ^ change, x), is_lower.select(y ^ change, y));
        }
        spread(x) << 1 | spread(x ^ y)
    }
}

/// Puts a zero before each of the low 16 bits.
#[inline(always)]
fn spread<S: Simd>(value: u32x16<S>) -> u32x16<S> {
    let value = (value | value << 8) & 0x00ff_00ff;
    let value = (value | value << 4) & 0x0f0f_0f0f;
    let value = (value | value << 2) & 0x3333_3333;
    (value | value << 1) & 0x5555_5555
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::lane_numbers;

    #[test]
    fn hilbert_keys_visit_each_cell_once_in_single_steps() {
        let simd = fearless_simd::Fallback::new();
        let mut path = [None; 256];
        for y in 0..16 {
            let keys = Curve::Hilbert.keys(lane_numbers(simd, 0), u32x16::splat(simd, y), 4);
            for x in 0..16 {
                path[keys[x as usize] as usize] = Some([x, y]);
            }
        }
        for step in path.map(Option::unwrap).windows(2) {
            assert_eq!(step[0][0].abs_diff(step[1][0]) + step[0][1].abs_diff(step[1][1]), 1);
        }
    }
}
