//! Layer bits, and the rule for which bodies can meet.

use std::ops::{BitAnd, BitOr, Not};

/// A set of up to 32 collision layers, such as teams or height levels.
///
/// Each body is on some layers and has a mask of the layers that it meets. Two bodies meet
/// only if each is on a layer in the other's mask. A `u32` converts to a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layers(u32);

impl Layers {
    /// No layer.
    pub const NONE: Self = Self(0);
    /// The lowest bit: where a body is unless told otherwise.
    pub const DEFAULT: Self = Self(1);
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);

    /// The set with one layer for each bit.
    #[inline]
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// One bit for each layer in the set.
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// Whether the sets share a layer.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl Default for Layers {
    #[inline]
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl From<u32> for Layers {
    #[inline]
    fn from(bits: u32) -> Self {
        Self(bits)
    }
}

impl BitOr for Layers {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Layers {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Layers {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// A body's layers with its mask, or the union of those of many bodies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LayerFilter {
    pub layers: Layers,
    pub mask: Layers,
}

impl Default for LayerFilter {
    fn default() -> Self {
        Self::NONE
    }
}

impl LayerFilter {
    pub const NONE: Self = Self { layers: Layers::NONE, mask: Layers::NONE };
    pub const ALL: Self = Self { layers: Layers::ALL, mask: Layers::ALL };

    /// For unions, false means that no member of one meets any member of the other.
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.layers.intersects(other.mask) & other.layers.intersects(self.mask)
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { layers: self.layers | other.layers, mask: self.mask | other.mask }
    }
}
