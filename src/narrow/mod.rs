//! Batched contact kernels.

pub(crate) mod basic;
mod contact;
pub(crate) mod labeled;
pub(crate) mod precise;
pub(crate) mod shapes;

pub use contact::Contact;
