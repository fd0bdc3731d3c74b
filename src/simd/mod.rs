//! Choosing the instruction set, and the vector operations that the kernels share.

pub(crate) mod compress;
mod level;
mod ops;

pub(crate) use compress::{SET_BITS, compress_into, pack};
pub use level::SimdLevel;
pub(crate) use level::{Isa, dispatch};
pub(crate) use ops::{
    bits, lane_numbers, lanes_below, load, load_padded, load_rows, prefetch, set_lanes, store,
    to_columns, to_rows,
};

/// Kernels work in blocks of this many at every level, so that the order of results
/// does not depend on the width of the registers.
pub(crate) const LANES: usize = 16;
