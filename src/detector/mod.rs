//! One frame.
