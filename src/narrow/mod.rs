//! Batched contact kernels.

pub(crate) mod basic;
mod contact;
pub(crate) mod labeled;
pub(crate) mod precise;
pub(crate) mod shapes;

pub(crate) use contact::PairResult;
pub use contact::{Contact, NearPair};
