//! Sweeping a shape against many solids as if they were one, in `f64`.
//!
//! The layer's casts and the mover are both built on this.

mod keepout;
mod piece;
mod pinch;
mod solid;
mod touch;

pub(crate) use keepout::Keepout;
pub(crate) use piece::{Meeting, Piece, enter_box, is_within, keepout_box, middle_of_both};
pub(crate) use pinch::Pinches;
pub(crate) use solid::{Figure, FirstTouch, Form, Solid, enclosing};
pub(crate) use touch::{Face, Path, Spot, Touch, is_along_axis};
