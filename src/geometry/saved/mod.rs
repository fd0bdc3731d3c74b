//! The saved forms of values and shapes.

mod document;
mod shapes;
mod values;

pub(crate) use document::{
    Document, Loaded, MaskNumber, NoExtras, ShapeNumber, Tables, saved_as_document,
};
