//! The saved forms of values and shapes.

mod document;
mod shapes;
mod values;

pub(crate) use document::{Document, NoExtras, saved_as_document};
pub(crate) use shapes::{Loaded, MaskNumber, ShapeNumber, Tables};
