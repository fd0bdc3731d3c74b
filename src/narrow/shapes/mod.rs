//! Kernels for the shapes of a world.
