//! Debug drawing.
