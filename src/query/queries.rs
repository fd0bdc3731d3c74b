//! The parts of a world that queries read.

use crate::bodies::{BodyStore, TileLayers};
use crate::simd::Isa;

/// The other files of this module add its methods.
#[derive(Clone, Copy)]
pub(crate) struct Queries<'a> {
    pub isa: Isa,
    pub pair_limit: usize,
    pub store: &'a BodyStore,
    pub tiles: &'a TileLayers,
}
