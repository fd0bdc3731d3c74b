//! Batched contact kernels.

pub(crate) mod shapes;
