//! Choosing the instruction set, and the vector operations that the kernels share.

mod level;

pub use level::SimdLevel;
pub(crate) use level::{Isa, dispatch};

/// Kernels work in blocks of this many at every level, so that the order of results
/// does not depend on the width of the registers.
pub(crate) const LANES: usize = 16;
