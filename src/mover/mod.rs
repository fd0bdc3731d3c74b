//! Moving a body.
