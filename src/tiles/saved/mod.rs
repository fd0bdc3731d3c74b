//! The saved forms of cells, kinds of tile and layers.

mod cells;
mod kind;
mod layer;

pub(crate) use layer::SavedLayer;
