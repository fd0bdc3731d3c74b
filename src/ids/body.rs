//! The two ways to name a body: by its place in the caller's slices, or by a handle.

use std::fmt;
use std::ops::{Index, IndexMut};

/// A body's position in the slices given to a [`Detector`](crate::Detector).
///
/// It indexes slices and vectors directly: `xs[contact.a]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct BodyIndex(pub(crate) u32);

impl BodyIndex {
    /// The body at this position.
    pub const fn new(index: u32) -> Self {
        Self(index)
    }

    /// The position as a plain number.
    #[inline]
    pub const fn get(self) -> usize {
        self.0 as usize
    }
}

impl From<BodyIndex> for usize {
    fn from(index: BodyIndex) -> Self {
        index.get()
    }
}

impl From<BodyIndex> for u32 {
    fn from(index: BodyIndex) -> Self {
        index.0
    }
}

impl fmt::Display for BodyIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

macro_rules! index_by_body {
    ($($column:ty),*) => {$(
        impl<T> Index<BodyIndex> for $column {
            type Output = T;

            #[inline]
            fn index(&self, body: BodyIndex) -> &T {
                &self[body.get()]
            }
        }

        impl<T> IndexMut<BodyIndex> for $column {
            #[inline]
            fn index_mut(&mut self, body: BodyIndex) -> &mut T {
                &mut self[body.get()]
            }
        }
    )*};
}
index_by_body!([T], Vec<T>);

/// Names a body in a [`World`](crate::World). It goes stale when the body is removed,
/// and never names another body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyHandle {
    pub(crate) slot: u32,
    pub(crate) generation: u32,
}

impl BodyHandle {
    /// The handle as one number, to send or store. The numbers sort as the handles do.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        (self.slot as u64) << 32 | self.generation as u64
    }

    /// The handle that gave these bits.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self { slot: (bits >> 32) as u32, generation: bits as u32 }
    }
}

impl fmt::Display for BodyHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.slot, self.generation)
    }
}
