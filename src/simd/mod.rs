//! Choosing the instruction set, and the vector operations that the kernels share.

mod level;
mod ops;

pub use level::SimdLevel;
pub(crate) use level::{Isa, dispatch};
pub(crate) use ops::{
    SET_BITS, bits, compress_into, gather_rows, lane_numbers, lanes_below, load, load_padded,
    prefetch, set_lanes, store, to_columns, to_rows,
};

/// Kernels work in blocks of this many at every level, so that the order of results
/// does not depend on the width of the registers.
pub(crate) const LANES: usize = 16;
